"""Staff without the permission get nowhere, by any route or action that the admin has."""

import re
from io import StringIO

import pytest
from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group, Permission
from django.core.management import call_command
from django.urls import URLResolver
from django.utils import timezone
from django.utils.timezone import now
from django_celery_beat.models import ClockedSchedule, SolarSchedule

from blogs.models import Comment
from tests.likes import sync
from thumbs import services
from thumbs.models import Compensation, DeadLetter, ItemDetail, Rebuild, SliceLog
from thumbs.ops import schedules
from thumbs.ops.status import status
from thumbs.sync import boards
from users import service_keys

READING = ("changelist", "change", "history")


@pytest.fixture
def rows(alice, bob, blog):
    """Give the key of a row for each admin. A page with no table gets a user's."""
    schedules.install()
    service_keys.create("shop")
    Group.objects.create(name="editors")
    Comment.objects.create(blog=blog, author=alice, content="Hi")
    ClockedSchedule.objects.create(clocked_time=timezone.now())
    SolarSchedule.objects.create(event="sunrise", latitude=0, longitude=0)
    DeadLetter.objects.create(record="x", cause="y")
    ItemDetail.objects.create(item_type="video", item_id="a")
    LogEntry.objects.log_actions(alice.pk, [blog], CHANGE)
    Compensation.objects.create()
    Rebuild.objects.create(shard=0, cause="wiped")
    services.like(alice, "bookmark", blog.pk)
    sync()
    services.like(bob, "bookmark", blog.pk)
    boards.catch_up()
    SliceLog.objects.get_or_create(shard=0, defaults={"sealed_at": now(), "size": 1, "seconds": 0})
    return {
        each: model.objects.earliest("pk").pk if hasattr(model, "objects") else alice.pk
        for model, each in admin.site._registry.items()
    }


@pytest.fixture
def sign_in(client, make_user):
    def as_staff(**lookups):
        user = make_user(is_staff=True)
        if lookups:
            user.user_permissions.set(Permission.objects.filter(**lookups))
        client.force_login(user)

    return as_staff


def list_url(model_admin):
    return f"/admin/{model_admin.opts.app_label}/{model_admin.opts.model_name}/"


def routes(rows):
    """Give the last word of each route's name, and its URL for a row that exists."""
    for model_admin, pk in rows.items():
        for route in model_admin.urls:
            if route.name:  # The one without a name only redirects to the change page.
                url = list_url(model_admin) + re.sub("<.*?>", str(pk), str(route.pattern))
                yield route.name.split(f"{model_admin.opts.model_name}_")[-1], url


def everything():
    dump = StringIO()
    call_command("dumpdata", exclude=["sessions"], stdout=dump)
    return dump.getvalue(), status().pending


@pytest.mark.parametrize("may_view", [False, True], ids=["no permission", "view only"])
def test_every_route_needs_its_permission(client, sign_in, rows, may_view):
    sign_in(**{"codename__startswith": "view_"} if may_view else {})
    before = everything()
    for name, url in routes(rows):
        read, written = client.get(url), client.post(url, {"post": "yes"})
        if may_view and name in READING:
            assert read.status_code == 200, url
            assert "no-store" in read["Cache-Control"], url
            assert written.status_code == (403 if name == "change" else 200), url
        else:
            assert read.status_code == 403, url
            assert written.status_code == 403, url
    assert everything() == before


@pytest.mark.parametrize("may_view", [False, True], ids=["no permission", "view only"])
def test_every_action_needs_its_permission(client, sign_in, rows, rf, admin_user, may_view):
    sign_in(**{"codename__startswith": "view_"} if may_view else {})
    request, before, tried = rf.get("/"), everything(), set()
    request.user = admin_user
    for model_admin, pk in rows.items():
        for action in model_admin.get_actions(request):
            form = {"action": action, "_selected_action": pk, "post": "yes", "index": 0}
            response = client.post(list_url(model_admin), form)
            assert response.status_code == (200 if may_view else 403), action
            assert not may_view or response.context["action_form"] is None, action
            tried.add(action)
    assert {"disable_tasks", "run_tasks", "remove_all_likes", "revoke"} <= tried
    assert everything() == before


def test_the_sites_own_routes_show_no_row(client, sign_in, rows):
    own = {each.name for each in admin.site.get_urls() if not isinstance(each, URLResolver)}
    harmless = {None, "login", "logout", "password_change", "password_change_done", "jsi18n"}
    assert own - harmless == {"index", "app_list", "autocomplete", "view_on_site"}
    sign_in()
    assert client.get("/admin/").context["app_list"] == []
    assert {client.get(f"/admin/{each.opts.app_label}/").status_code for each in rows} == {404}
    authors = {"app_label": "blogs", "model_name": "blog", "field_name": "author"}
    assert client.get("/admin/autocomplete/", authors).status_code == 403


@pytest.mark.with_redis
def test_the_sync_page_names_likers_only_to_those_who_may_see_likes(client, sign_in, rows):
    sign_in(codename="view_slicelog")
    assert "bob" not in client.get("/admin/thumbs/sync/").text
    sign_in(codename__in=["view_slicelog", "view_thumb"])
    assert "bob" in client.get("/admin/thumbs/sync/").text


def test_the_permission_to_change_tasks_allows_their_actions(client, sign_in, rows):
    sign_in(codename="change_periodictask")
    page = client.get("/admin/django_celery_beat/periodictask/")
    assert "Disable selected tasks" in page.text
