import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta

import httpx
import psutil
import pytest
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from prometheus_client import REGISTRY, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from tests.likes import sync
from thumbs.models import DeadLetter, EventBatch, SliceLog, ThumbCount
from thumbs.ops import jobs, metrics
from thumbsite.dev.app import Web
from thumbsite.dev.process import free_port
from thumbsite.dev.waiting import wait_for
from thumbsite.handlers import Handler
from thumbsite.metrics.endpoint import with_metrics
from users import tokens

TOKEN = "scrape-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
THUMB = "/api/v1/thumbs/<str:type>/<str:id>"
REQUESTS = "thumbs_http_requests_total"


class Page:
    """One scrape. Calling it sums the samples with a name and labels, and gives None for none."""

    def __init__(self, client):
        self.text = client.get("/metrics", headers=BEARER).raise_for_status().text
        families = text_string_to_metric_families(self.text)
        self.samples = [sample for family in families for sample in family.samples]

    def __call__(self, name, **labels):
        found = [
            each.value
            for each in self.samples
            if each.name == name and labels.items() <= each.labels.items()
        ]
        return sum(found) if found else None


def rise(client):
    """Give a function that tells how far a counter has risen since now."""
    before = Page(client)
    return lambda name, **labels: Page(client)(name, **labels) - (before(name, **labels) or 0)


def bearer(user):
    return {"Authorization": f"Bearer {tokens.issue(user)[0]}"}


@pytest.fixture
def site():
    transport = httpx.WSGITransport(with_metrics(Handler(), token=TOKEN))
    return httpx.Client(transport=transport, base_url="http://localhost")


@pytest.fixture
def temp(tmp_path):
    (folder := tmp_path / "temp").mkdir()
    return folder


@pytest.fixture
def serve(child_env, tmp_path, temp):
    """Start real servers. Each request takes a new connection, and so any of the workers."""
    with ExitStack() as stack:

        def start(workers=1, **env):
            env = {**child_env, "METRICS_TOKEN": TOKEN, "TMPDIR": str(temp), **env}
            port = free_port()
            web = stack.enter_context(
                Web(tmp_path / str(port), port=port, workers=workers, env=env)
            )
            client = httpx.Client(base_url=web.url, headers={"Connection": "close"}, timeout=60)
            return web, stack.enter_context(client)

        yield start


def test_is_off_without_a_token(serve):
    _, client = serve(METRICS_TOKEN="")
    assert client.get("/metrics").status_code == 404
    assert client.get("/metrics", headers=BEARER).status_code == 404


@pytest.mark.parametrize(
    "offered", ["", "Bearer", "Bearer wrong", f"Bearer {TOKEN}x", f"Basic {TOKEN}"]
)
def test_needs_the_token(site, offered):
    answer = site.get("/metrics", headers={"Authorization": offered})
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert "thumbs_" not in answer.text


def test_a_token_of_odd_bytes_is_only_wrong(serve):
    _, client = serve()
    for offered in (b"Bearer \xff", "Bearer 赞".encode()):
        assert client.get("/metrics", headers={"Authorization": offered}).status_code == 401


def test_is_read_only(site):
    assert site.post("/metrics", headers=BEARER).status_code == 405


@pytest.mark.parametrize("host", ["web:8000", "thumbsite_web_1", "172.18.0.5:8000"])
def test_answers_under_any_host(site, host):
    assert site.get("/metrics", headers={**BEARER, "Host": host}).status_code == 200


@pytest.mark.with_redis
def test_counts_likes_by_route_status_and_outcome(site, alice, blog):
    risen, headers = rise(site), bearer(alice)
    for item in (blog.pk, blog.pk, blog.pk + 1):
        site.put(f"/api/v1/thumbs/blog/{item}", headers=headers)

    assert risen(REQUESTS, route=THUMB, method="PUT", status="200") == 2
    assert risen(REQUESTS, route=THUMB, method="PUT", status="404") == 1
    assert risen("thumbs_http_request_seconds_count", route=THUMB, method="PUT") == 3
    for outcome in ("changed", "repeated", "not_found"):
        assert risen("thumbs_writes_total", outcome=outcome) == 1
    assert risen("thumbs_cache_misses_total", kind="item") >= 1
    assert risen("thumbs_redis_call_seconds_count") >= 3
    assert risen("thumbs_http_failures_total") == 0


def test_counts_limited_requests(site, settings, alice, blog):
    settings.THUMBS_USER_RATE = "1/hour"
    risen, headers = rise(site), bearer(alice)
    for _ in range(3):
        site.put(f"/api/v1/thumbs/blog/{blog.pk}", headers=headers)
    assert risen("thumbs_limited_total", limit="user") == 2


@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/", "/"),
        ("/blogs/7", "/blogs/<int:pk>"),
        ("/admin/users/user/7/change/", "/admin/"),
        ("/static/admin/css/base.css", "/static/"),
        ("/api/v1/thumbs/blog/7/", THUMB),
        ("/api/v1/nothing", "unmatched"),
        ("/nothing", "unmatched"),
    ],
)
@pytest.mark.parametrize("headers", [{}, {"Cookie": "sessionid=x"}, {"Host": "stranger"}])
def test_names_a_route_by_its_pattern(site, path, route, headers):
    risen = rise(site)
    site.get(path, headers=headers)
    assert risen(REQUESTS, route=route) == risen(REQUESTS) == 1


def test_leaves_out_probes_and_scrapes(site):
    site.get("/")
    risen = rise(site)
    for path in ("/healthz", "/readyz/", "/metrics"):
        site.get(path)
    assert risen(REQUESTS) == 0


def test_nothing_that_a_client_sends_becomes_a_label(site):
    for path in ("/odd", "/api/v1/odd", "/api/v1/thumbs/odd/odd", "/admin/odd", "/static/odd"):
        for method in ("GET", "ODD"):
            site.request(method, f"{path}?odd", headers={"thumbsite.route": "odd"})
    page = Page(site)
    assert page(REQUESTS, method="other") >= 5
    assert "odd" not in page.text.lower()


def test_a_bucket_includes_its_bound():
    def buckets():
        name = "thumbs_redis_call_seconds_bucket"
        return [REGISTRY.get_sample_value(name, {"le": le}) for le in ("0.002", "0.005", "+Inf")]

    before = buckets()
    for seconds in (0.005, 0.0051, 60):
        metrics.REDIS_SECONDS.observe(seconds)
    assert [now - then for now, then in zip(buckets(), before, strict=True)] == [0, 1, 3]
    assert b"thumbs_writes_total" in generate_latest()


def test_threads_lose_no_count():
    count, timings = metrics.Count(), metrics.Timings([1.0])

    def work(_):
        for _ in range(50_000):
            count.inc()
            timings.observe(0.5)

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(usual)
    assert (count.numbers, timings.numbers) == ([200_000], [200_000, 0, 100_000])


@pytest.mark.with_redis
def test_lag_rises_until_a_sync_and_the_total_outlives_the_slice_logs(site, alice, blog):
    site.put(f"/api/v1/thumbs/blog/{blog.pk}", headers=bearer(alice))
    waiting = Page(site)
    assert (waiting("thumbs_backlog_changes"), waiting("thumbs_changes_stored_total")) == (1, 0)
    wait_for(lambda: Page(site)("thumbs_sync_lag_seconds") > waiting("thumbs_sync_lag_seconds"))

    sync()
    SliceLog.objects.all().delete()
    synced = Page(site)
    assert (synced("thumbs_backlog_changes"), synced("thumbs_sync_lag_seconds")) == (0, 0)
    assert synced("thumbs_changes_stored_total") == 1


def test_reports_what_the_worker_recorded(site, alice, blog):
    site.put(f"/api/v1/thumbs/blog/{blog.pk}", headers=bearer(alice))
    sync()
    ThumbCount.objects.update(count=5)
    DeadLetter.objects.create(record="x", cause="y")
    EventBatch.objects.create(destination="webhook", payload="[]")
    installed = MigrationRecorder.Migration.objects.create(
        app="thumbs", name="earlier", applied=timezone.now() - timedelta(days=2)
    )
    try:
        before = Page(site)
        report = jobs.compensate()
        after = Page(site)
    finally:
        installed.delete()

    assert (before("thumbs_dead_letters"), before("thumbs_waiting_event_batches")) == (1, 1)
    assert before("thumbs_outbox_age_seconds") > 0
    assert (before("thumbs_compensation_due"), after("thumbs_compensation_due")) == (1, 0)
    assert before("thumbs_last_compensation_timestamp_seconds") is None
    assert after("thumbs_last_compensation_timestamp_seconds") > installed.applied.timestamp()
    assert after("thumbs_drift_repaired") == report.drifted > 0


@pytest.mark.parametrize(
    ("down", "up", "known", "unknown"),
    [
        ("redis", "mysql", "thumbs_dead_letters", "thumbs_backlog_changes"),
        ("mysql", "redis", "thumbs_backlog_changes", "thumbs_changes_stored_total"),
    ],
)
@pytest.mark.with_redis
def test_answers_with_a_store_down(serve, tmp_path, alice, blog, down, up, known, unknown):
    nowhere = {
        "redis": {"REDIS_URL": f"unix://{tmp_path}/absent"},
        "mysql": {"DATABASE_URL": f"mysql://root@localhost/x?unix_socket={tmp_path}/absent"},
    }
    _, client = serve(**nowhere[down])
    assert client.put(f"/api/v1/thumbs/blog/{blog.pk}", headers=bearer(alice)).status_code == 503
    page = Page(client)
    assert (page("thumbs_store_up", store=down), page("thumbs_store_up", store=up)) == (0, 1)
    assert (page(known), page(unknown)) == (0, None)
    assert page("thumbs_http_failures_total") == 1


def test_adds_up_all_workers_living_and_killed(serve, temp, blog):
    web, client = serve(workers=2)

    def read(times):
        for _ in range(times):
            client.get(f"/api/v1/thumbs/blog/{blog.pk}").raise_for_status()

    def settles_at(total):
        wait_for(lambda: Page(client)(REQUESTS) == total)
        return {Page(client)(REQUESTS) for _ in range(10)} == {total}

    def workers():
        return [
            child
            for child in psutil.Process(web.pid).children()
            if any("spawn_main" in word for word in child.cmdline())
        ]

    wait_for(lambda: len(list(temp.glob("*/*.json"))) == 2)
    read(40)
    assert settles_at(40)

    os.kill(workers()[0].pid, signal.SIGKILL)
    wait_for(lambda: len(list(temp.glob("*/*.json"))) == 3)
    assert settles_at(40)
    read(20)
    assert settles_at(60)


def test_servers_and_runs_share_nothing_and_leave_nothing(serve, temp):
    first, first_client = serve()
    first_client.get("/nothing")
    second, second_client = serve()
    assert (Page(first_client)(REQUESTS), Page(second_client)(REQUESTS)) == (1, None)

    first.kill()
    first.start()
    assert Page(first_client)(REQUESTS) is None
    first.stop()
    second.stop()
    assert not list(temp.iterdir())
