"""Where an item's owner, group and openness come from."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from blogs.models import Blog
from thumbs import registry
from thumbs.db import details
from thumbs.items import listing
from thumbs.signals import item_regrouped
from thumbs.values.items import Item


@pytest.fixture
def moves():
    heard = []

    def hear(item, group, previous, **_):
        heard.append((item, previous, group))

    item_regrouped.connect(hear)
    yield heard
    item_regrouped.disconnect(hear)


@pytest.fixture
def essay():
    yield registry.register(Blog, "essay", owner="author", group="title")
    registry.unregister("essay")


def test_external_items_and_rows_give_their_owners_and_groups(essay, blog):
    clip, bare, row = Item("clip:a"), Item("clip:A"), Item.of("essay", blog.pk)
    listing.put(clip, owner="u1", group="音乐")
    listing.put(bare)
    asked = [clip, bare, row, Item("clip:b"), Item("essay:0")]

    assert details.groups_of(asked) == {clip: "音乐", row: "A title"}
    assert details.owners_of(asked) == {clip: "u1", row: str(blog.author_id)}


def test_only_a_change_of_group_is_signalled(essay, blog, moves):
    clip = Item("clip:a")
    for fields in ({"group": "a"}, {"owner": "u1"}, {"group": "a"}, {"group": ""}):
        listing.put(clip, **fields)
    blog.title = "Another"
    blog.save(update_fields=["content"])
    blog.save()
    blog.save()

    assert moves == [(clip, "", "a"), (clip, "a", ""), (f"essay:{blog.pk}", "A title", "Another")]


@pytest.mark.parametrize(
    "options",
    [
        {"owner": "title"},
        {"owner": "id"},
        {"group": "nil"},
        {"open": "title"},
        {"self_likes": False},
    ],
)
def test_a_field_that_cannot_hold_the_detail_is_refused(options):
    with pytest.raises(ImproperlyConfigured, match="Blog"):
        registry.register(Blog, "essay", **options)
