"""A process that syncs with other settings than the worker's stores the same."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from unittest.mock import patch

import pytest
from django.core.management import call_command
from django.test import override_settings

from tests.likes import assert_settled, periodic_sync, sync
from thumbs import registry
from thumbs.models import DailyCount, StaleMirror
from thumbs.ops import jobs
from thumbs.redis.keys import shard_of
from thumbs.services import like
from thumbs.sync import runs
from thumbs.values.items import Item
from thumbs.values.records import Record
from thumbs.values.times import to_ms

EVENING = to_ms(datetime(2024, 5, 1, 20, tzinfo=UTC))  # The 2nd in Tokyo.


def store_in_the_evening(user, blog):
    item = Item.of("blog", blog.pk)
    runs.store(shard_of(item), [Record.imported(item, str(user.pk), EVENING)])


@contextmanager
def without_count_field():
    plain = replace(registry.get_type("blog"), count_field=None)
    with patch.dict(registry._types, blog=plain):
        yield


def test_days_are_counted_in_the_workers_time_zone(alice, blog):
    call_command("sync_thumbs")
    with override_settings(TIME_ZONE="Asia/Tokyo"):
        periodic_sync()
    call_command("export_thumbs")
    store_in_the_evening(alice, blog)
    assert DailyCount.objects.get().day == date(2024, 5, 2)


@pytest.mark.parametrize("work", [periodic_sync, jobs.sync_all])
def test_a_mirror_column_catches_up_at_the_next_sync(alice, blog, work):
    work()
    like(alice, "blog", blog.pk)
    with without_count_field():
        sync()
    work()
    assert_settled(blog, alice)


def test_a_mirror_column_that_was_given_up_is_forgotten(alice, bob, blog):
    periodic_sync()
    with without_count_field():
        like(alice, "blog", blog.pk)
        sync()
        assert StaleMirror.objects.exists()
        jobs.compensate()
        like(bob, "blog", blog.pk)
        sync()
    assert not StaleMirror.objects.exists()
