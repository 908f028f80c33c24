"""No form acts twice or loses its text."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from blogs import services
from blogs.models import Blog, Comment
from tests.downtime import mysql_down
from tests.forms import filled, send, submit, twin, visitor
from thumbs import services as thumbs
from users.models import Submission, User

TEXT = {"title": "Tea", "content": "My long thought"}
PASSWORD = "a long walk home"
SIGN_UP = {"username": "new", "password1": PASSWORD, "password2": PASSWORD}


@pytest.fixture
def author(blog):
    return visitor(blog.author)


@pytest.mark.parametrize(("path", "model"), [("/write", Blog), ("/blogs/{}/comment", Comment)])
def test_forms_sent_at_once_act_once(author, blog, path, model):
    path, start = path.format(blog.pk), Barrier(4)
    form = filled(author.get(path), **TEXT)

    def post(client):
        start.wait()
        try:
            return send(client, path, form).url
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        urls = set(threads.map(post, [twin(author) for _ in range(4)]))
    assert urls == {model.objects.get(content=TEXT["content"]).get_absolute_url()}


def test_a_changed_or_newly_opened_form_acts_again(author):
    form = filled(author.get("/write"), **TEXT)
    send(author, "/write", form)
    send(author, "/write", form | {"content": "Another"})
    submit(author, "/write", **TEXT)
    assert Blog.objects.filter(title="Tea").count() == 3


def test_a_deletion_sent_again_has_the_usual_result(author, blog):
    path = f"/blogs/{blog.pk}/delete"
    form = filled(author.get(path))
    send(twin(author), path, form)
    assert send(author, path, form, follow=True).text.count("Deleted.") == 1


@pytest.mark.parametrize("got_cookies", [False, True])
def test_a_sign_up_sent_again_signs_in(got_cookies):
    client = visitor()
    form = filled(client.get("/sign-up"), **SIGN_UP)
    send(client if got_cookies else twin(client), "/sign-up", form)
    assert send(client, "/sign-up", form, follow=True).context["user"] == User.objects.get()


def test_an_answer_is_repeated_only_to_the_same_browser():
    client, other = visitor(), visitor()
    form = filled(client.get("/sign-up"), **SIGN_UP)
    send(client, "/sign-up", form)
    other.get("/sign-up")
    assert send(other, "/sign-up", form).status_code == 403
    assert "sessionid" not in other.cookies


def test_an_answer_is_not_repeated_to_the_next_user_of_the_browser(author):
    form = filled(author.get("/write"), **TEXT)
    send(author, "/write", form, follow=True)
    submit(author, "/sign-out")
    page = send(author, "/write", form)
    assert (page.status_code, "messages" in page.cookies) == (403, False)


def test_a_refused_form_can_be_sent_again(author, settings):
    settings.THUMBS_USER_RATE = "1/hour"
    submit(author, "/write", title="First", content="x")
    form = filled(author.get("/write"), **TEXT)
    assert send(author, "/write", form).status_code == 429
    settings.THUMBS_USER_RATE = "9/hour"
    assert send(author, "/write", form).status_code == 302
    assert Blog.objects.filter(title="Tea").count() == 1


def test_a_form_whose_first_sending_never_ended_is_not_guessed_at(author, monkeypatch):
    monkeypatch.setattr("thumbsite.resending.WAIT_SECONDS", 0)
    form = filled(author.get("/write"), **TEXT)
    send(author, "/write", form)
    Submission.objects.update(location="")
    page = send(author, "/write", form)
    assert (page.status_code, TEXT["content"] in page.text) == (409, True)
    assert Blog.objects.filter(title="Tea").count() == 1


def test_old_answers_are_forgotten(author):
    submit(author, "/write", **TEXT)
    Submission.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    submit(author, "/write", **TEXT)
    assert Submission.objects.count() == 1


def test_a_form_that_cannot_be_saved_shows_its_text(author, blog):
    path = f"/blogs/{blog.pk}/comment"
    form = filled(author.get(path), **TEXT)
    signed_out = twin(author)
    del signed_out.cookies["sessionid"]
    pages = [send(signed_out, path, form), send(author, path, form | {"csrfmiddlewaretoken": "x"})]
    with mysql_down():
        pages.append(send(author, path, form))
    services.delete(blog)
    pages.append(send(author, path, form))
    assert [page.status_code for page in pages] == [403, 403, 503, 404]
    assert all(TEXT["content"] in page.text for page in pages)
    assert f'href="/sign-in?next={path}"' in pages[0].text


@pytest.mark.parametrize("path", ["/admin/blogs/blog/add/", "/admin/blogs/blog/{}/change/"])
def test_an_admin_form_shows_its_text_when_the_session_has_ended(admin_user, blog, path):
    client, path = visitor(admin_user), path.format(blog.pk)
    form = filled(client.get(path), author=blog.author_id, **TEXT)
    del client.cookies["sessionid"]
    page = send(client, path, form)
    assert (page.status_code, TEXT["content"] in page.text) == (403, True)
    assert client.get(path).url.startswith("/admin/login/")


@pytest.mark.parametrize(
    "path",
    [
        "/email",
        "/admin/users/user/add/",
        "/admin/auth/group/add/",
        "/admin/users/servicekey/add/",
        "/admin/django_celery_beat/periodictask/add/",
    ],
)
def test_any_form_shows_all_but_its_passwords_when_the_session_has_ended(admin_user, path):
    client, secrets = visitor(admin_user), dict.fromkeys(["password", "password1"], "hush-hush")
    form = filled(client.get(path), name="</script><b>typed", **secrets)
    del client.cookies["sessionid"]
    page = send(client, path, form)
    assert (page.status_code, "&lt;b&gt;typed" in page.text) == (403, True)
    assert "<b>" not in page.text
    assert "hush-hush" not in page.text
    assert 'id="unsent"' not in send(client, path, form | {"csrfmiddlewaretoken": "x"}).text


@pytest.mark.parametrize("path", ["/blogs/{}/edit", "/admin/blogs/blog/{}/change/"])
def test_an_older_form_warns_before_it_undoes_a_newer(admin_user, blog, path):
    client, path = visitor(admin_user), path.format(blog.pk)
    older = filled(client.get(path), author=blog.author_id, title="Tea", content="From tab one")
    submit(client, path, author=blog.author_id, title="Tea", content="From tab two")
    warning = send(client, path, older)
    assert "was changed after you opened" in warning.text
    assert "From tab one" in warning.text
    assert "/admin/" in path or "From tab two" in warning.text
    assert Blog.objects.get().content == "From tab two"
    send(client, path, older | filled(warning))
    assert Blog.objects.get().content == "From tab one"


def test_an_older_form_does_not_bring_back_a_deactivated_user(admin_user, alice):
    client, path = visitor(admin_user), f"/admin/users/user/{alice.pk}/change/"
    form = filled(client.get(path), username="alice", is_active="on")
    User.objects.filter(pk=alice.pk).update(is_active=False)
    assert "was changed after you opened" in send(client, path, form).text
    assert not User.objects.get(pk=alice.pk).is_active


def test_an_old_comment_is_shown_when_opened_or_edited(author, blog):
    comments = [
        Comment.objects.create(blog=blog, author=blog.author, content=f"No. {n}.")
        for n in range(45)
    ]
    for comment in (comments[n] for n in (0, 24, 25, 44)):
        assert comment.content in author.get(comment.get_absolute_url(), follow=True).text
    assert "Edited" in submit(author, f"/comments/{comments[0].pk}/edit", content="Edited").text


def test_a_line_break_counts_as_one_character(author, blog):
    text = "\r\n".join(["x" * 99] * 50)
    submit(author, f"/blogs/{blog.pk}/comment", content=text)
    assert Comment.objects.get().content == text.replace("\r", "")


def test_the_browser_cuts_no_pasted_text_short(author):
    assert "maxlength" not in author.get("/write").text
    assert "x" * 201 in submit(author, "/write", title="x" * 201, content="x").text


@pytest.mark.parametrize("blank", ["\u200b", "\u3164 \u2060", "\ufeff\ufe0f", "\u2800"], ids=ascii)
def test_text_that_shows_nothing_is_refused(api, admin_user, blank):
    client = visitor(admin_user)
    for text in ({"title": blank, "content": "x"}, {"title": "x", "content": blank}):
        assert api(admin_user).post("/blogs", json=text).status_code == 400
        for path in ("/write", "/admin/blogs/blog/add/"):
            assert "can be seen" in submit(client, path, author=admin_user.pk, **text).text
    assert not Blog.objects.exists()


@pytest.mark.parametrize("title", ["👨‍👩‍👧", "\U0001fae9", "…"], ids=ascii)
def test_any_sign_will_do_as_a_title(author, title):
    submit(author, "/write", title=title, content="x")
    assert Blog.objects.latest("pk").title == title


def test_deleting_tells_what_goes_with_it(author, blog, alice, bob):
    for user in (alice, bob):
        thumbs.like(user, "blog", blog.pk)
    Comment.objects.create(blog=blog, author=alice, content="Hi")
    assert re.search(r"(?s)2 likes.*1 comment", author.get(f"/blogs/{blog.pk}/delete").text)


def test_the_address_to_sign_out_asks_first(author):
    assert author.get("/sign-out").context["user"].is_authenticated
    assert not submit(author, "/sign-out").context["user"].is_authenticated


def test_a_trailing_slash_leads_to_the_page(client, blog):
    assert client.get(f"/blogs/{blog.pk}/?a=1").url == f"/blogs/{blog.pk}?a=1"
    assert client.get("/rankings/", follow=True).status_code == 200
    assert {client.get(path).status_code for path in ("/nowhere", "/nowhere/")} == {404}


def test_the_chinese_rule_for_usernames_is_the_real_one(client):
    page = client.post("/sign-up", SIGN_UP | {"username": "小 明"}, HTTP_ACCEPT_LANGUAGE="zh-CN")
    assert page.context["form"].has_error("username")
    assert "英文字母" not in page.text
