"""The real nginx with deploy/nginx/, changed only in its addresses and paths."""

import json
import socket
import ssl
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import quote

import httpx
import pytest

from tests.deploy.gateway import nginx, tls_site
from thumbsite.dev.process import free_port
from users import tokens

BURST = 400
NO_REFILL = {"rate=200r/s": "rate=1r/m"}
BALANCER = "set_real_ip_from 127.0.0.1; real_ip_header X-Forwarded-For; set $client_scheme https;"


@pytest.fixture
def gateway(tmp_path):
    """Start nginx in front of a port, and give a client of it."""
    with ExitStack() as stack:

        def start(upstream, **options):
            running = stack.enter_context(nginx(tmp_path, upstream, **options))
            return stack.enter_context(httpx.Client(base_url=running.url, timeout=60))

        yield start


@pytest.fixture
def echo():
    """The port of a server that tells which headers it got, and on which connection."""

    class Echo(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            body = json.dumps({"headers": self.headers.items(), "peer": self.client_address})
            self.send_response_only(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.server_port
        server.shutdown()


def from_address(client, address):
    """The same site, for a client at another loopback address."""
    transport = httpx.HTTPTransport(local_address=address)
    return httpx.Client(base_url=client.base_url, transport=transport, timeout=60)


def use_up_the_burst(client, **options):
    assert {client.get("/healthz", **options).status_code for _ in range(BURST + 1)} == {200}


def assert_problem(answer, status, code):
    assert answer.status_code == answer.json()["status"] == status
    assert answer.json()["code"] == code
    assert answer.headers["Content-Type"] == "application/problem+json"


def sign_up(client, origin):
    page = client.get("/sign-up")
    form = dict.fromkeys(("password", "password1", "password2"), "a long pass phrase")
    form |= {"username": "carol", "csrfmiddlewaretoken": page.cookies["csrftoken"]}
    return client.post("/sign-up", data=form, headers={"Origin": origin})


def test_serves_the_product_and_any_id_but_not_its_metrics(gateway, make_web, make_blog):
    make_blog(), make_blog()
    with make_web(THUMBS_EXTERNAL_TYPES="page") as web:
        client = gateway(web.port)
        origin = str(client.base_url).rstrip("/")
        forged = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "stranger"}
        page = client.get("/api/v1/blogs?limit=1", headers=forged).json()
        assert page["next"].startswith(f"{origin}/api/v1/blogs?")
        assert client.get("/static/admin/css/base.css").headers["Content-Type"][:8] == "text/css"
        assert sign_up(client, origin).status_code == 302

        for each in ("/", "x/users", "gid://shop//1/", "/a/../b", "100%2F", "绿茶", "😀" * 200):
            assert client.get(f"/api/v1/thumbs/page/{quote(each, safe='')}").json()["id"] == each
        ids = [f"{n:/>100}" for n in range(100)]
        states = client.get("/api/v1/thumbs/page", params={"id": ids}).json()["results"]
        assert [each["id"] for each in states] == ids

        scraper = {"Authorization": "Bearer scrape-token"}
        assert httpx.get(f"{web.url}/metrics", headers=scraper).status_code == 200
        for path in ("/metrics", "/metrics/", "//metrics", "/%6detrics", "/x/%2e%2e/metrics"):
            assert client.get(origin + path, headers=scraper).status_code == 404


def test_the_products_limit_follows_the_real_address(gateway, make_web, alice, blog):
    def like(client, claim):
        headers = {"Authorization": f"Bearer {token}", "X-Forwarded-For": claim}
        return client.put(f"/api/v1/thumbs/blog/{blog.pk}", headers=headers).status_code

    token = tokens.issue(alice)[0]
    with make_web(THUMBS_IP_RATE="2/hour") as web:
        client = gateway(web.port)
        assert [like(client, f"192.0.2.{n}") for n in range(3)] == [200, 200, 429]
        with from_address(client, "127.0.0.2") as neighbour:
            assert like(neighbour, "127.0.0.1") == 200


def test_limits_each_address(gateway, make_web):
    with make_web() as web:
        client = gateway(web.port, changes={**NO_REFILL, "default 0;": "default 0; 127.0.0.3 1;"})
        use_up_the_burst(client)
        refused = client.get("/static/a.css", headers={"X-Forwarded-For": "192.0.2.1"})
        assert_problem(refused, 429, "rate_limited")
        assert refused.headers["Retry-After"] == "1"

        with from_address(client, "127.0.0.2") as neighbour:
            assert neighbour.get("/healthz").status_code == 200
        with from_address(client, "127.0.0.3") as exempt:
            use_up_the_burst(exempt)
            assert exempt.get("/healthz").status_code == 200


def test_behind_a_balancer_limits_each_ipv6_network(gateway, echo):
    client = gateway(echo, site=BALANCER, changes=NO_REFILL)
    use_up_the_burst(client, headers={"X-Forwarded-For": "2001:db8:0:a::1"})
    assert client.get("/", headers={"X-Forwarded-For": "2001:db8:0:a::2"}).status_code == 429
    seen = client.get("/", headers={"X-Forwarded-For": "2001:db8:0:b::1"}).json()["headers"]
    assert ["X-Forwarded-For", "2001:db8:0:b::1"] in seen
    assert ["X-Forwarded-Proto", "https"] in seen


def test_an_ipv6_visitor_keeps_their_address(gateway, echo):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6 loopback.")
    port = gateway(echo, ipv6=True).base_url.port
    seen = httpx.get(f"http://[::1]:{port}", trust_env=False).json()["headers"]
    assert ["X-Forwarded-For", "::1"] in seen


def test_passes_on_no_claim_of_the_client(gateway, echo):
    names = ["For", "Proto", "Host", "Port"]
    claims = [f"X-Forwarded-{name}" for name in names]
    claims += ["X_Forwarded_For", "X-Real-IP", "Forwarded", "X-Request-ID"]
    answer = gateway(echo).get("/", headers=dict.fromkeys(claims, "forged"))
    assert "forged" not in answer.text
    assert ["X-Forwarded-For", "127.0.0.1"] in answer.json()["headers"]


def test_keeps_its_connection_to_the_product(gateway, echo):
    client = gateway(echo)
    answers = [client.get("/", headers={"Connection": "close"}) for _ in range(5)]
    assert len({tuple(answer.json()["peer"]) for answer in answers}) == 1


def test_its_own_errors_are_problem_documents(gateway, tmp_path):
    client = gateway(free_port())
    unanswered = client.put("/api/v1/thumbs/blog/1?secret")
    assert_problem(unanswered, 503, "unavailable")
    assert unanswered.headers["Retry-After"] == "1"
    assert_problem(client.post("/api/v1/blogs", content=b"x" * (2**20 + 1)), 413, "body_too_large")
    assert "secret" not in (tmp_path / "access.log").read_text()


def test_over_tls_links_forms_and_cookies_are_https(gateway, make_web, make_blog, tmp_path):
    make_blog(), make_blog()
    origin, tls = tls_site(tmp_path)
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

    with make_web(HTTPS="true") as web, httpx.Client(base_url=origin, verify=trust) as client:
        gateway(web.port, site=tls)
        assert client.get("/api/v1/blogs?limit=1").json()["next"].startswith(f"{origin}/")
        assert sign_up(client, "https://stranger.example").status_code == 403
        assert sign_up(client, origin).status_code == 302
        assert {c.name for c in client.cookies.jar if c.secure} >= {"sessionid", "csrftoken"}
