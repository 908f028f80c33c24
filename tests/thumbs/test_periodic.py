"""`sync_thumbs --loop`. tests/host runs the command itself."""

from threading import Event, Thread, current_thread

import pytest

from tests.likes import stored_count
from tests.transfer import run
from thumbs import services
from thumbs.models import Compensation
from thumbs.ops import jobs, periodic, schedules
from thumbs.signals import thumb_changed
from thumbsite.dev.waiting import wait_for


def test_it_outlives_a_failure_and_stores_delivers_and_compensates(alice, blog, monkeypatch):
    sync_all, faults, stop, heard = jobs.sync_all, [KeyError], Event(), Event()

    def fail_once(**options):
        if faults:
            raise faults.pop()
        return sync_all(**options)

    def receiver(**_):
        heard.set()

    monkeypatch.setattr(jobs, "sync_all", fail_once)
    monkeypatch.setattr(schedules, "compensation_is_due", lambda: True)
    thumb_changed.connect(receiver)
    services.like(alice, blog)
    loop = Thread(target=periodic.run, args=[stop], kwargs={"seconds": 0.05})
    loop.start()
    try:
        wait_for(lambda: Compensation.objects.exclude(finished_at=None) and heard.is_set())
        services.unlike(alice, blog)
        wait_for(lambda: not stored_count(blog.pk))
    finally:
        stop.set()
        loop.join()
    assert not faults


@pytest.mark.with_redis
@pytest.mark.parametrize(("busy", "pause"), [(0, 5), (1, 10)])
def test_a_busy_shard_halves_the_pause(monkeypatch, busy, pause):
    class Stop(Event):
        def wait(self, timeout):
            if current_thread() is syncing:
                pauses.append(timeout)
                self.set()
            return super().wait()

    pauses, syncing = [], current_thread()
    monkeypatch.setattr(periodic, "monotonic", lambda: 0)
    monkeypatch.setattr(periodic.runs, "BUSY", busy)
    periodic.run(Stop(), seconds=10)
    assert pauses == [pause]


def test_a_pause_that_would_read_as_lag_is_refused():
    assert "up to 30" in run("sync_thumbs", "--loop", "60").failed
