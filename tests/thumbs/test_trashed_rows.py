"""A row that its model's default manager leaves out is absent, and keeps its likes."""

import pytest
from django.db import models
from django.test.utils import isolate_apps

from blogs.models import Blog
from tests.likes import sync
from tests.lists import registered
from tests.transfer import run
from thumbs import registry, services
from thumbs.errors import ItemNotFound


@pytest.fixture
def note():
    class Kept(models.Manager):
        def get_queryset(self):
            return super().get_queryset().exclude(title="trash")

    with isolate_apps("tests"):

        class Note(Blog):
            objects = Kept()

            class Meta:
                app_label, proxy = "tests", True

    with registered(registry.register(Note, likers=True, rankings=True)):
        yield


@pytest.mark.usefixtures("note")
def test_it_is_left_out_everywhere_until_it_is_restored(api, alice, bob, blog):
    client, url = api(alice), f"/thumbs/note/{blog.pk}"
    lists = [f"/thumbs/note?ids={blog.pk}", "/rankings/note", "/users/me/thumbs"]
    client.put(url)
    Blog.objects.update(title="trash")
    sync()
    assert not run("compensate_thumbs").failed
    answers = [api(bob).put(url), client.get(url), client.get(f"{url}/users")]
    assert [each.status_code for each in answers] == [404] * 3
    assert [client.get(path).json()["results"] for path in lists] == [[]] * 3
    (refusal,) = services.set_many([(str(bob.pk), "note", blog.pk, True)])
    assert isinstance(refusal, ItemNotFound)

    Blog.objects.update(title="Back")
    assert [len(client.get(path).json()["results"]) for path in lists] == [1] * 3
    assert (client.get(url).json()["liked"], client.get(url).json()["count"]) == (True, 1)
