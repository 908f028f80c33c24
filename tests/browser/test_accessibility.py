"""Follow the links to every kind of page, and check each with axe-core."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group
from django.urls import URLResolver, resolve
from django.utils import timezone
from django_celery_beat import models as beat
from playwright.sync_api import expect

from blogs.models import Comment
from tests.browser.axe import violations
from tests.likes import sync
from thumbs import services
from thumbs.models import DeadLetter, Rebuild
from thumbs.ops import jobs
from users import service_keys

pytestmark = [pytest.mark.accessibility, pytest.mark.chromium_only]

SECTIONS = [str(each.pattern) for each in admin.site.get_urls() if isinstance(each, URLResolver)]


@pytest.fixture(autouse=True)
def _content(admin_user, alice, make_blog, change_blog_type):
    change_blog_type(reactions={"like": 1, "love": 1})
    blog = make_blog(author=admin_user)
    comment = Comment.objects.create(blog=blog, author=admin_user, content="A comment")
    for user in (admin_user, alice):
        for item_type, item in [("blog", blog), ("bookmark", blog), ("comment", comment)]:
            services.like(user, item_type, item.pk)
    sync()


def walk(page, site, start, within):
    """Give the faults of a page for each view, and each of its parameters, that links lead to."""
    faults, seen, waiting = {}, set(), [site + path for path in start]
    while waiting:
        url = urlsplit(waiting.pop(0))
        view = resolve(url.path).view_name
        parameters = parse_qs(url.query).keys() - {"_changelist_filters"}  # It is only a way back.
        kinds = {(view, parameter) for parameter in ["", *parameters]}
        if kinds <= seen or not view.startswith(within):
            continue
        seen |= kinds
        assert page.goto(url._replace(fragment="").geturl()).ok
        faults[f"{url.path}?{url.query}"] = violations(page)
        links = page.evaluate("[...document.links].map(link => link.href)")
        waiting += [link for link in links if link.startswith(site)]
    assert len(faults) >= len(start)
    where = {fault: path for path, found in faults.items() for fault in found}
    return [f"{fault} on {path}" for fault, path in where.items()]


def assert_none(faults):
    assert not faults, "\n".join(faults)


def test_the_pages_of_a_visitor(page, site):
    assert_none(walk(page, site, ["/"], "pages:"))


def test_the_pages_of_an_author(page, site, sign_in, admin_user):
    sign_in(admin_user)
    assert_none(walk(page, site, ["/"], "pages:"))


def test_the_page_of_an_error(page):
    assert page.goto("/blogs/0").status == 404
    assert_none(violations(page))


@pytest.fixture
def _a_row_of_each(admin_user):
    schedules = [
        beat.ClockedSchedule.objects.create(clocked_time=timezone.now()),
        beat.CrontabSchedule.objects.create(),
        beat.SolarSchedule.objects.create(event="sunrise", latitude=0, longitude=0),
        beat.IntervalSchedule.objects.create(every=1, period="days"),
    ]
    task = beat.PeriodicTask.objects.create(name="A task", task="task", interval=schedules[-1])
    rows = [*schedules, task, Group.objects.create(name="Editors"), service_keys.create("shop")[1]]
    for row in (*rows, admin_user):
        LogEntry.objects.log_actions(admin_user.pk, [row], CHANGE, "Changed.")
    DeadLetter.objects.create(record="A record", cause="A cause")
    Rebuild.objects.create(shard=0, cause=Rebuild.Cause.MANUAL)
    jobs.compensate()


@pytest.mark.usefixtures("_a_row_of_each")
@pytest.mark.parametrize("section", SECTIONS)
def test_the_admin(page, site, sign_in, admin_user, section):
    sign_in(admin_user)
    views = (f"admin:{section.replace('/', '_')}", "admin:auth_user_password_change")
    assert_none(walk(page, site, [f"/admin/{section}"], views))


def test_the_admins_pages_of_no_app_and_those_that_answer_a_form(page, sign_in, admin_user):
    faults = []

    def check(heading):
        expect(page.locator("body")).to_contain_text(heading)
        page.wait_for_load_state()
        faults.extend(f"{fault} on {page.url}" for fault in violations(page))

    page.goto("/admin/")
    check("Username")
    sign_in(admin_user)
    for path, heading in {
        "": "Site administration",
        "users/": "administration",
        "password_change/": "Old password",
        "password_change/done/": "was changed",
    }.items():
        page.goto(f"/admin/{path}")
        check(heading)
    for action in ("delete_selected", "remove_all_likes"):
        page.goto("/admin/users/user/")
        page.locator(".action-select").first.check()
        page.select_option("[name=action]", action)
        page.click("[name=index]")
        check("No, take me back")
    page.goto("/admin/users/servicekey/add/")
    page.click("[name=_save]")
    check("Please correct")
    page.fill("[name=name]", "shop")
    page.click("[name=_save]")
    check("Your new service key")
    page.click("#logout-form button")
    check("Sign in")

    sign_in(admin_user)
    page.goto("/admin/auth/group/add/")
    page.fill("[name=name]", "Editors")
    page.context.clear_cookies(name="sessionid")
    page.click("[name=_save]")
    check("You are signed out")
    assert_none(faults)
