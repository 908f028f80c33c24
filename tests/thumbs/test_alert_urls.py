"""Alerts reach Apprise's services as well as the mail."""

import pytest

from tests.downtime import age_backlog, mysql_down
from tests.receiver import receiver
from thumbs.models import DeadLetter
from thumbs.ops import alerts, channels
from thumbs.services import like


@pytest.fixture
def chat(settings, monkeypatch):
    monkeypatch.setattr(alerts, "_mailed_at", {})
    monkeypatch.setattr(channels, "_failed_at", {})
    with receiver() as server:
        settings.ADMINS = [("", "ops@example.com")]
        settings.THUMBS_ALERT_URLS = [f"json://{server.address}/{name}" for name in ("a", "s3cret")]
        yield server


def test_each_url_gets_what_is_mailed_once(chat, mailoutbox):
    DeadLetter.objects.create(record="a", cause="<b>原因</b>")
    alerts.check_all()
    alerts.check_all()
    (mail,) = mailoutbox
    assert [(call.path, call.json["title"], call.json["message"]) for call in chat.taken] == [
        (path, mail.subject, mail.body) for path in ("/a", "/s3cret")
    ]


def test_only_the_url_that_failed_is_tried_again_after_a_rest(chat, mailoutbox, caplog):
    chat.answer = lambda call: 200 if call.path == "/a" else 500
    DeadLetter.objects.create(record="a", cause="A cause")
    alerts.check_all()
    alerts.check_all()
    assert len(chat.refused) == 1
    assert "s3cret" not in caplog.text

    chat.answer = lambda _call: 200
    channels._failed_at.clear()
    alerts.check_all()
    assert ([call.path for call in chat.taken], len(mailoutbox)) == (["/a", "/s3cret"], 1)


@pytest.mark.with_redis
def test_lag_reaches_the_urls_while_the_database_is_down(chat, redis, alice, blog):
    like(alice, "blog", blog.pk)
    age_backlog(redis, 90)
    with mysql_down():
        alerts.check_all()
        alerts.check_all()
    assert ["behind" in call.json["title"] for call in chat.taken] == [True, True]


@pytest.mark.parametrize("urls", [["nonsense://s3cret"], ["s3cret"], "json://127.0.0.1/s3cret"])
def test_a_bad_url_is_refused_and_not_shown(chat, settings, urls):
    assert channels.check_urls() == []
    settings.THUMBS_ALERT_URLS = urls
    (error,) = channels.check_urls()
    assert (error.id, "s3cret" in str(error)) == ("thumbs.E105", False)
