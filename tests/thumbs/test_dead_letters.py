"""A record that can never apply is set aside. One that might later never is."""

import pytest
from django.db import OperationalError

from tests import databases
from tests.likes import assert_settled, sync
from thumbs import selectors
from thumbs.models import DeadLetter
from thumbs.redis import slices
from thumbs.redis.keys import shard_of
from thumbs.services import like
from thumbs.sync import counts

pytestmark = pytest.mark.with_redis


def test_a_row_that_the_database_rejects_is_undone_in_redis(alice, bob, blog, request):
    trigger = "CREATE TRIGGER no_alice BEFORE INSERT ON thumbs_thumb FOR EACH ROW"
    hers = f"NEW.user_id = {alice.pk}"
    signal = "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'Not her'"
    body = "$$ BEGIN RAISE 'Not her'; END $$"
    databases.run(
        mysql=f"{trigger} IF {hers} THEN {signal}; END IF",
        postgresql=[
            f"CREATE FUNCTION no_alice() RETURNS trigger LANGUAGE plpgsql AS {body}",
            f"{trigger} WHEN ({hers}) EXECUTE FUNCTION no_alice()",
        ],
        sqlite=f"{trigger} WHEN {hers} BEGIN SELECT RAISE(ABORT, 'Not her'); END",
    )
    drop = dict.fromkeys(("mysql", "sqlite"), "DROP TRIGGER no_alice")
    request.addfinalizer(lambda: databases.run(**drop, postgresql="DROP FUNCTION no_alice CASCADE"))
    like(alice, "blog", blog.pk)
    like(bob, "blog", blog.pk)
    sync()
    assert_settled(blog, bob)
    assert not selectors.state(alice, "blog", blog.pk).liked
    letter = DeadLetter.objects.get()
    assert letter.record.startswith(f"blog:{blog.pk}:{alice.pk} ")
    assert "Not her" in letter.cause


@pytest.mark.parametrize("pair", ["garbage", ":x", "Blog:1:1", "博客:1:1"])
def test_a_malformed_record_does_not_block_its_slice(redis, alice, blog, pair):
    like(alice, "blog", blog.pk)
    redis.zadd(shard_of(f"blog:{blog.pk}").open, {pair: 2 * 10**15})
    sync()
    assert_settled(blog, alice)
    assert DeadLetter.objects.count() == 1
    assert sum(backlog.records for backlog in slices.backlogs()) == 0


@pytest.mark.database("mysql", "postgres")
def test_a_deadlock_is_retried(alice, blog, monkeypatch):
    def deadlock(deltas, **_):
        monkeypatch.undo()
        databases.run(
            mysql="SIGNAL SQLSTATE '40001' SET MYSQL_ERRNO = 1213",
            postgresql="DO $$ BEGIN RAISE deadlock_detected; END $$",
        )

    like(alice, "blog", blog.pk)
    monkeypatch.setattr(counts, "add", deadlock)
    sync()
    assert_settled(blog, alice)
    assert not DeadLetter.objects.exists()


def test_an_outage_leaves_the_slice_for_the_next_run(alice, blog, monkeypatch):
    def outage(deltas, **_):
        raise OperationalError(2013, "Lost connection")

    like(alice, "blog", blog.pk)
    with monkeypatch.context() as patch:
        patch.setattr(counts, "add", outage)
        with pytest.raises(OperationalError):
            sync()
    sync()
    assert_settled(blog, alice)
    assert not DeadLetter.objects.exists()


def test_the_admin_deletes_a_letter_that_was_dealt_with(admin_client):
    letter = DeadLetter.objects.create(record="a", cause="A cause")
    admin_client.post(f"/admin/thumbs/deadletter/{letter.pk}/delete/", {"post": "yes"})
    assert not DeadLetter.objects.exists()
