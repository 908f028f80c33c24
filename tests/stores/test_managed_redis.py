"""Servers that are not the plain Redis of the examples."""

import logging

import pytest
from django.core.checks import run_checks

from tests.downtime import mysql_down, redis_at, redis_down
from tests.likes import stored_count
from thumbs import tasks
from thumbs.db import outages
from thumbs.db.dialect import sql
from thumbs.services import like
from thumbsite.celery import app
from thumbsite.dev.app import CELERY
from thumbsite.dev.process import Process
from thumbsite.dev.servers import Redis
from thumbsite.dev.topologies import free_ports
from thumbsite.dev.waiting import wait_for


@pytest.fixture
def log(caplog, monkeypatch):
    monkeypatch.setattr(outages, "_quiet_until", {})
    caplog.set_level(logging.WARNING)
    return caplog


def test_a_plain_url_to_a_cluster_is_refused_with_the_right_one(tmp_path, api, log, alice, blog):
    port, bus_port = free_ports(2)
    options = {"cluster-enabled": "yes", "cluster-port": str(bus_port)}
    with Redis(tmp_path, port=port, options=options) as server, redis_at(server.url):
        messages = run_checks(tags=["thumbs_servers"], include_deployment_checks=True)
        (error,) = (message.msg for message in messages if message.is_serious())
        assert api(alice).put(f"/thumbs/blog/{blog.pk}").status_code == 503
    for text in (error, log.text):
        assert f"redis+cluster://127.0.0.1:{port}" in text
        assert server.password not in text


def test_each_cause_of_a_503_is_logged_once_in_a_while(api, client, log, monkeypatch, alice, blog):
    monkeypatch.setattr(outages, "LOG_PAUSE", 3600)
    hers = api(alice)
    with redis_down():
        assert {hers.put(f"/thumbs/blog/{blog.pk}").status_code for _ in range(5)} == {503}
    with mysql_down():
        assert {client.get("/").status_code for _ in range(5)} == {503}
    of_redis, of_mysql = (each.message for each in log.records)
    assert "Redis is unavailable: Error 20" in of_redis
    assert f"{sql.name} is unavailable: " in of_mysql


def test_a_worker_needs_no_channels(tmp_path, child_env, alice, blog):
    user = "default on nopass ~* resetchannels +@all -@pubsub -@dangerous"
    with Redis(tmp_path / "broker", durable=False, options={"user": user}) as broker:
        url = f"redis+socket://{broker.socket}"
        env = {**child_env, "CELERY_BROKER_URL": url}
        like(alice, "blog", blog.pk)
        with Process("worker", tmp_path, [*CELERY, "worker"], env=env) as worker:
            with app.connection(url) as connection:
                tasks.sync.apply_async(connection=connection)
            wait_for(lambda: stored_count(blog.pk) == 1 or "NoPerm" in worker.log.read_text())
            assert worker.running
            assert "permission" not in worker.log.read_text()
