"""Choosing, changing and resetting a password on the site."""

import re

import pytest
from django.contrib.admin.models import LogEntry

from tests.downtime import redis_down
from tests.forms import filled, send, submit, twin, visitor
from users.models import User

OLD, NEW = "a long walk home", "a short ride back"
CHOSEN = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture(autouse=True)
def _quick_hashes(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def carol():
    return User.objects.create_superuser("carol", "carol@example.org", OLD)


def has_password(password):
    return User.objects.get().check_password(password)


def reset_link(mailoutbox, email="carol@example.org"):
    submit(visitor(), "/password/reset", email=email)
    return re.search(r"http://testserver(\S+)", mailoutbox[-1].body)[1]


def test_a_mistyped_password_makes_no_account():
    page = submit(visitor(), "/sign-up", username="new", password1=OLD, password2=NEW)
    assert page.context["form"].has_error("password2")
    assert not User.objects.exists()


def test_a_weak_password_is_refused_beside_its_field():
    page = submit(visitor(), "/sign-up", username="new", password1="short", password2="short")
    assert page.context["form"].has_error("password1")


def test_a_forgotten_password_is_reset_once_by_mail(api, mailoutbox):
    email = "new@example.org"
    submit(visitor(), "/sign-up", username="new", email=email, password1=OLD, password2=OLD)
    token, client, link = api(User.objects.get()), visitor(), reset_link(mailoutbox, email)
    assert link.startswith("/password/new?")  # Logs hold paths, so the secret is in the query.
    address = client.get(link).url
    assert "token" not in address
    assert submit(client, address, **CHOSEN).context["user"].username == "new"
    assert has_password(NEW)
    assert token.get("/users/me").status_code == 401
    assert "no longer works" in visitor().get(link, follow=True).text


@pytest.mark.parametrize("query", ["", "user=MQ", "user=MQ&token=/", "user=%00&token=", "token=x"])
def test_a_mangled_link_offers_a_new_one(client, carol, query):
    assert "no longer works" in client.get(f"/password/new?{query}", follow=True).text


def test_a_reset_does_not_tell_who_has_an_account(carol, mailoutbox):
    pages = [submit(visitor(), "/password/reset", email=e) for e in (carol.email, "x@example.org")]
    assert pages[0].redirect_chain == pages[1].redirect_chain
    assert len(mailoutbox) == 1


def test_a_site_without_mail_says_so(client, settings):
    assert "cannot send mail" not in client.get("/password/reset").text
    settings.EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    assert "cannot send mail" in client.get("/password/reset").text


@pytest.mark.parametrize("path", ["/password/change", "/admin/password_change/"])
def test_a_change_signs_out_all_but_this_browser_even_if_sent_twice(carol, path):
    client, elsewhere = visitor(carol), visitor(carol)
    form = filled(client.get(path), old_password=OLD, **CHOSEN)
    send(twin(client), path, form)
    assert send(client, path, form, follow=True).context["user"] == carol
    assert not elsewhere.get("/").context["user"].is_authenticated
    assert has_password(NEW)
    assert LogEntry.objects.count() == path.startswith("/admin/")


@pytest.mark.parametrize("path", ["/password/change", "/admin/password_change/"])
@pytest.mark.with_redis
def test_a_change_that_cannot_end_the_tokens_is_not_made(api, carol, path):
    api(carol)
    with redis_down():
        page = submit(visitor(carol), path, old_password=OLD, **CHOSEN)
    assert (page.status_code, "Redis is unavailable" in page.text) == (503, True)
    assert has_password(OLD)


def test_an_overlong_password_is_refused(carol):
    long = dict.fromkeys(CHOSEN, "x" * 1025)
    submit(visitor(carol), "/password/change", old_password=OLD, **long)
    assert has_password(OLD)


def test_changing_the_address_needs_the_password(carol):
    for password, email in [(NEW, carol.email), (OLD, "new@example.org")]:
        submit(visitor(carol), "/email", email="new@example.org", password=password)
        assert User.objects.get().email == email


def test_every_password_page_shares_the_login_limit(carol, settings, mailoutbox):
    settings.LOGIN_RATE = "1/hour"
    client = visitor(carol)
    confirm = client.get(reset_link(mailoutbox)).url
    for path in (
        confirm,
        "/password/change",
        "/password/reset",
        "/email",
        "/admin/password_change/",
    ):
        page = submit(client, path, email=carol.email, old_password=OLD, **CHOSEN)
        assert (page.status_code, "Retry-After" in page) == (429, True), path
    assert has_password(OLD)


@pytest.mark.parametrize("opened", [False, True])
def test_a_link_stops_working_when_its_account_is_deactivated(carol, mailoutbox, opened):
    client, link = visitor(), reset_link(mailoutbox)
    address = client.get(link).url if opened else link
    form = filled(client.get("/sign-in"), **CHOSEN)
    User.objects.update(is_active=False)
    assert "no longer works" in send(client, address, form, follow=True).text
    assert has_password(OLD)


def test_a_link_stops_working_when_the_address_changes(carol, mailoutbox):
    link = reset_link(mailoutbox)
    User.objects.update(email="new@example.org")
    assert "no longer works" in visitor().get(link, follow=True).text


def test_a_link_never_leads_to_a_host_that_the_request_made_up(client, carol, mailoutbox):
    page = client.post("/password/reset", {"email": carol.email}, HTTP_HOST="other.example")
    assert (page.status_code, mailoutbox) == (400, [])


@pytest.mark.parametrize(
    ("proxies", "host", "linked"),
    [
        (0, "likes.example:6666", "likes.example:8000"),
        (0, "likes.example", "likes.example"),
        (1, "likes.example:6666", "likes.example"),
        (1, "likes.example:8443", "likes.example:8443"),
        (1, "localhost:8080", "localhost:8080"),
    ],
)
def test_a_link_never_leads_to_a_port_that_the_request_made_up(
    client, carol, mailoutbox, settings, proxies, host, linked
):
    settings.ALLOWED_HOSTS, settings.THUMBS_NUM_PROXIES = ["likes.example", "localhost"], proxies
    settings.CSRF_TRUSTED_ORIGINS = ["https://likes.example:8443"]
    client.post("/password/reset", {"email": carol.email}, HTTP_HOST=host, SERVER_PORT="8000")
    assert f"http://{linked}/password/new" in mailoutbox[0].body


def test_a_site_on_https_mails_no_plain_link(carol, mailoutbox, settings):
    settings.SESSION_COOKIE_SECURE = True
    submit(visitor(), "/password/reset", email=carol.email)
    assert "https://testserver/password/new" in mailoutbox[0].body
