"""The Chinese admin shows in Chinese what a worker found, and why a store failed."""

import pytest
from django.db import OperationalError
from django.utils import translation

from blogs.models import Blog
from tests.likes import sync
from thumbs import services
from thumbs.admin.wording import TEXTS, translated
from thumbs.db.outages import describe
from thumbs.errors import RedisIsCluster, RedisReadOnly, RedisUnavailable
from thumbs.models import Compensation, Thumb, ThumbCount
from thumbs.ops import jobs


def test_findings(admin_client, alice, make_blog):
    blogs = [make_blog() for _ in range(3)]
    for blog in blogs:
        services.like(alice, blog)
    sync()
    ThumbCount.objects.filter(item_id=blogs[0].pk).update(count=7)
    Thumb.objects.update(user_id=alice.pk + 100)
    Blog.objects.filter(pk=blogs[1].pk).update(id=blogs[1].pk + 100)
    jobs.request_compensation(dry_run=True)
    jobs.compensate_if_requested()

    run = Compensation.objects.filter(dry_run=True).get()
    path = f"/admin/thumbs/compensation/{run.pk}/change/"
    english, chinese = (
        admin_client.get(path, HTTP_ACCEPT_LANGUAGE=c).text for c in ("en", "zh-hans")
    )
    assert run.examples
    assert run.held
    for line in (*run.examples, *run.held):
        assert (line in english, line in chinese) == (True, False), line
    assert "--delete-gone-users" in chinese


@pytest.mark.parametrize(
    "error", [OperationalError("x"), RedisUnavailable(), RedisReadOnly(), RedisIsCluster("u")]
)
def test_a_stores_error_reads_the_same_whether_it_is_new_or_stored(error):
    stored = describe(error)
    with translation.override("zh-hans"):
        assert translated(stored) == describe(error) != stored


def test_every_stored_text_has_its_chinese():
    with translation.override("zh-hans"):
        assert [text for text in TEXTS if translation.gettext(text) == text] == []
        assert translated("100% unknown") == "100% unknown"
