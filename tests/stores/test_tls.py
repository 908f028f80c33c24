"""A URL that asks for TLS gets it, from the server that it names, or gets no connection."""

import asyncio
import os
import subprocess
import sys
from contextlib import closing, nullcontext

import pytest
from django.core.exceptions import ImproperlyConfigured
from redis import RedisError

from tests.deploy.files import program
from tests.downtime import NOWHERE, redis_at
from thumbs.events.stream import stream_client
from thumbs.ops.status import pulse
from thumbsite import redis_settings
from thumbsite.dev.databases import MySQL
from thumbsite.dev.home import IMPORT_ROOT
from thumbsite.dev.process import free_port
from thumbsite.dev.servers import Redis

BROKER = """
from thumbsite.celery import app
app.connection_for_write().ensure_connection(max_retries=0)
"""
CIPHER = """
from django.db import connection
with connection.cursor() as cursor:
    cursor.execute("SHOW STATUS LIKE 'Ssl_cipher'")
    print(cursor.fetchone()[1])
"""


def run(code, **env):
    env = {**os.environ, "DJANGO_SETTINGS_MODULE": "thumbsite.settings", **env}
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env=env, cwd=IMPORT_ROOT, capture_output=True, text=True, check=False
    )


@pytest.fixture(scope="module")
def certs(tmp_path_factory):
    """`ca.pem` signed `server.pem`, which is for 127.0.0.1 alone. `other.pem` signed nothing."""
    folder = tmp_path_factory.mktemp("certs")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    for name, rest in {
        "ca": "-subj /CN=ca",
        "other": "-subj /CN=other",
        "server": f"-subj /CN=server -addext subjectAltName=IP:127.0.0.1 {signed}",
    }.items():
        arguments = f"req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.pem {rest}"
        command = [program("openssl"), *arguments.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def tls_redis(tmp_path_factory, certs):
    options = {
        "bind": "127.0.0.1 127.0.0.2",
        "tls-port": str(free_port()),
        "tls-cert-file": f"{certs}/server.pem",
        "tls-key-file": f"{certs}/server.key",
        "tls-auth-clients": "no",
    }
    with Redis(tmp_path_factory.mktemp("redis"), options=options) as server:
        yield server


@pytest.mark.parametrize(
    ("host", "ca", "trusted"),
    [
        ("127.0.0.1", "ca", True),
        ("127.0.0.1", None, False),
        ("127.0.0.1", "other", False),
        ("localhost", "ca", False),
    ],
)
def test_every_redis_client_checks_the_certificate(settings, tls_redis, certs, host, ca, trusted):
    url = f"rediss://{host}:{tls_redis.options['tls-port']}/0"
    url += f"?ssl_ca_certs={certs}/{ca}.pem" if ca else ""
    for variable in ("REDIS_URL", "CELERY_BROKER_URL"):
        errors = run(BROKER, **{variable: url}).stderr
        assert (errors == "") if trusted else ("CERTIFICATE_VERIFY_FAILED" in errors)
    with redis_at(url):
        assert pulse().redis_up is trusted
    settings.THUMBS_STREAM_URL = url
    with nullcontext() if trusted else pytest.raises(RedisError, match="CERTIFICATE_VERIFY_FAILED"):
        assert asyncio.run(ping_the_stream())


async def ping_the_stream():
    async with stream_client() as stream:
        return await stream.ping()


def test_an_amqp_broker_must_have_the_name_in_its_certificate(tls_redis, certs):
    """The handshake comes before any AMQP, so any TLS server can stand for the broker."""
    url = f"amqps://127.0.0.2:{tls_redis.options['tls-port']}//"
    errors = run(BROKER, CELERY_BROKER_URL=url, SSL_CERT_FILE=f"{certs}/ca.pem").stderr
    assert "IP address mismatch" in errors


@pytest.mark.parametrize(
    "url",
    [
        "redis://localhost:1/0?ssl=true",
        "redis+cluster://localhost:1?ssl_ca_certs=/ca.pem",
        "redis+sentinel://localhost:1/likes?ssl=true",
    ],
)
def test_tls_options_on_a_plain_redis_url_are_refused(url):
    with pytest.raises(ImproperlyConfigured, match="rediss"):
        redis_settings.from_url(url)


@pytest.fixture(scope="module")
def mysql(tmp_path_factory, certs, request):
    """The port of a MySQL that offers TLS, or that does not."""
    server, port = MySQL(tmp_path_factory.mktemp("mysql"), durable=False), free_port()
    server.command.remove("--skip-networking")
    server.command += ["--bind-address=127.0.0.1", f"--port={port}"]
    if request.param == "tls":
        server.command += [f"--ssl-cert={certs}/server.pem", f"--ssl-key={certs}/server.key"]
    else:
        server.command += ["--skip-ssl" if server.is_mariadb else "--tls-version="]
    with server, closing(server.connect()) as root:
        root.query("CREATE USER app@'127.0.0.1'")
        root.query("GRANT ALL ON thumbsite.* TO app@'127.0.0.1'")
        yield port


def connect(port, query, certs):
    url = f"mysql://app@127.0.0.1:{port}/thumbsite?{query.format(certs)}"
    return run(CIPHER, DATABASE_URL=url)


@pytest.mark.parametrize("mysql", ["plain"], indirect=True)
@pytest.mark.parametrize(
    "query", ["ssl=true", "ssl_mode=REQUIRED", "ssl-mode=verify_ca", "ssl-ca={}/ca.pem"]
)
def test_mysql_without_tls_is_refused(mysql, certs, query):
    assert "OperationalError: (2026" in connect(mysql, query, certs).stderr


@pytest.mark.parametrize("mysql", ["plain"], indirect=True)
def test_mysql_needs_no_tls_unless_the_url_asks(mysql, certs):
    assert connect(mysql, "ssl=false", certs).stdout == "\n"


@pytest.mark.parametrize("mysql", ["tls"], indirect=True)
@pytest.mark.parametrize(
    ("query", "trusted"),
    [
        ("ssl-ca={}/ca.pem", True),
        ("ssl=true&ssl_ca={}/ca.pem", True),
        ("ssl_mode=REQUIRED", True),
        ("ssl=true", False),
        ("ssl-ca={}/other.pem", False),
        ("ssl_mode=REQUIRED&ssl-ca={}/other.pem", False),
    ],
)
def test_mysql_shows_a_certificate_that_is_checked(mysql, certs, query, trusted):
    result = connect(mysql, query, certs)
    if trusted:
        assert result.stdout.strip(), result.stderr
    else:
        assert "OperationalError: (2026" in result.stderr


@pytest.mark.parametrize("query", ["ssl=maybe", "ssl-mode=strict", "sslaccept=strict", "useSSL=1"])
def test_a_tls_option_that_would_be_ignored_is_refused(query):
    errors = run(CIPHER, DATABASE_URL=f"mysql://localhost/x?unix_socket={NOWHERE}&{query}").stderr
    assert "ImproperlyConfigured: DATABASE_URL" in errors
