import pytest

from tests.likes import assert_settled, stored_count
from tests.scale_out.rabbitmq import RabbitMQ
from tests.scale_out.stores import syncs_by
from thumbs import services
from thumbsite.celery import app
from thumbsite.dev.app import BEAT, WORKER
from thumbsite.dev.process import Process
from thumbsite.dev.waiting import wait_for


@pytest.fixture
def rabbitmq(tmp_path):
    with RabbitMQ(tmp_path / "rabbitmq") as broker:
        yield broker


@pytest.fixture
def worker(rabbitmq, child_env, tmp_path):
    env = {**child_env, "CELERY_BROKER_URL": rabbitmq.url}
    with (
        Process("worker", tmp_path, [*WORKER, "--loglevel=INFO"], env=env) as worker,
        Process("beat", tmp_path, BEAT, env=env),
    ):
        yield worker


def test_beat_and_a_worker_sync_through_rabbitmq(worker, alice, blog):
    services.like(alice, "blog", blog.pk)

    wait_for(lambda: stored_count(blog.pk) and syncs_by(worker))

    assert_settled(blog, alice)


@pytest.mark.scale_out
@pytest.mark.parametrize("end", ["stop", "kill"])
def test_likes_wait_out_a_restart_of_the_broker(rabbitmq, worker, alice, bob, blog, end):
    services.like(alice, "blog", blog.pk)
    wait_for(lambda: syncs_by(worker))

    getattr(rabbitmq, end)()
    before = syncs_by(worker)
    assert services.like(bob, "blog", blog.pk).count == 2
    rabbitmq.start()

    wait_for(lambda: stored_count(blog.pk) == 2 and syncs_by(worker) > before)
    assert_settled(blog, alice, bob)


def test_no_queue_is_both_transient_and_shared_which_rabbitmq_4_refuses():
    mailbox = app.control.mailbox
    queues = [*app.amqp.queues.values(), mailbox.get_queue("worker"), mailbox.get_reply_queue()]

    assert [queue.name for queue in queues if not (queue.durable or queue.exclusive)] == []
