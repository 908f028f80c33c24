"""Pages, the admin and API errors come in Chinese when asked, and the catalogues are complete.

After marking or changing a string, refresh the catalogues, translate the new and fuzzy entries in
the .po files, and run this again:

    scripts/translate
"""

import gettext
import io
import re
import shutil
import subprocess
import sys

import pytest
from django.contrib.auth.password_validation import MinimumLengthValidator
from django.core.exceptions import ValidationError
from django.utils import translation

from thumbsite.dev.home import IMPORT_ROOT as CHECKOUT

APPS = ["thumbs", "users", "blogs", "thumbsite"]
PO = "locale/zh_Hans/LC_MESSAGES/django.po"
CHINESE = {"Accept-Language": "zh-CN"}
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}")

needs_gettext = pytest.mark.skipif(not shutil.which("xgettext"), reason="gettext is not on PATH.")


def entries(mo):
    """Give a compiled catalogue's translations. A plural's key is its singular and a number."""
    catalogue = gettext.GNUTranslations(io.BytesIO(mo))._catalog
    return {key: text for key, text in catalogue.items() if key}


def shipped(app):
    return entries((CHECKOUT / app / PO).with_suffix(".mo").read_bytes())


def output(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, check=True).stdout


@needs_gettext
@pytest.mark.parametrize("app", APPS)
def test_every_marked_string_is_translated(app, tmp_path, monkeypatch):
    copy = shutil.copytree(CHECKOUT / app, tmp_path / app, ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE", raising=False)
    # Without -P, an app's selectors.py would hide the standard library's.
    output(sys.executable, "-P", "-m", "django", "makemessages", "--locale=zh_Hans", cwd=copy)
    for lacking in ("--untranslated", "--only-fuzzy"):
        found = output("msgattrib", lacking, "--no-obsolete", copy / PO).decode()
        assert not found, f"Run scripts/translate, and translate these:\n{found}"


@needs_gettext
@pytest.mark.parametrize("app", APPS)
def test_the_compiled_catalogue_matches_its_source(app):
    compiled = output("msgfmt", "--check", "--output-file=-", CHECKOUT / app / PO)
    assert shipped(app) == entries(compiled), "Run scripts/translate."


@pytest.mark.parametrize("app", APPS)
def test_translations_keep_their_placeholders(app):
    assert shipped(app)
    for key, text in shipped(app).items():
        english = key if isinstance(key, str) else key[0]
        assert sorted(PLACEHOLDER.findall(text)) == sorted(PLACEHOLDER.findall(english)), english


def test_apps_agree_on_the_strings_they_share():
    """Django merges the catalogues, so one app's wording would show in another's pages."""
    merged = {}
    for app in APPS:
        for key, text in shipped(app).items():
            assert merged.setdefault(key, text) == text, key


def test_a_page(api):
    client = api()
    chinese = client.get("http://localhost/rankings", headers=CHINESE)
    assert '<html lang="zh-hans">' in chinese.text
    assert "<h1>排行榜</h1>" in chinese.text
    assert "<h1>Rankings</h1>" in client.get("http://localhost/rankings").text


def test_each_language_is_offered_in_its_own_words(api):
    page = api().get("http://localhost/", headers=CHINESE).text
    assert re.findall(r'name="language".*>(.+)</button>', page) == ["English", "简体中文"]


def test_an_admin_page(api, admin_client):
    client = api(Cookie=f"sessionid={admin_client.cookies['sessionid'].value}")
    url = "http://localhost/admin/thumbs/dashboard/"
    assert "<h2>每日点赞</h2>" in client.get(url, headers=CHINESE).text
    assert "<h2>Likes per day</h2>" in client.get(url).text


def test_an_api_call_after_a_chinese_page_is_english(api):
    client = api()
    client.get("http://localhost/", headers=CHINESE)
    assert client.get("/thumbs/blog/404").json()["detail"] == "There is no such item."


def test_a_validation_error(api, alice):
    client, body = api(alice), {"content": "No title"}
    chinese = client.post("/blogs", json=body, headers=CHINESE).json()
    english = client.post("/blogs", json=body).json()
    assert chinese["errors"] == [{"field": "title", "detail": "该字段是必填项。"}]
    assert english["errors"] == [{"field": "title", "detail": "This field is required."}]
    assert chinese["code"] == english["code"] == "invalid"


def test_a_message_that_django_leaves_untranslated():
    with translation.override("zh-hans"), pytest.raises(ValidationError) as refusal:
        MinimumLengthValidator(8).validate("short")
    assert refusal.value.messages == ["密码太短，至少需要 8 个字符。"]


def test_a_404_problem(api):
    client = api()
    chinese = client.get("/thumbs/blog/404", headers=CHINESE).json()
    english = client.get("/thumbs/blog/404").json()
    assert (english["code"], english["detail"]) == ("item_not_found", "There is no such item.")
    assert chinese == {**english, "detail": "该内容不存在。"}


def test_a_429_problem(api, alice, blog, settings):
    settings.THUMBS_USER_RATE = "1/hour"
    client, url = api(alice), f"/thumbs/blog/{blog.pk}"
    client.put(url)
    chinese = client.put(url, headers=CHINESE).json()
    english = client.put(url).json()
    assert english["code"] == "rate_limited"
    assert english["detail"] == "Too many requests. Try again in a moment."
    assert chinese == {**english, "detail": "请求太频繁，请稍后再试。"}
