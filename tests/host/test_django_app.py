"""The guide's project has UUID keys, its own authentication and ATOMIC_REQUESTS."""

import re
from uuid import uuid4

import pytest
from redis import Redis

from thumbsite.dev.waiting import wait_for


def like(browser, name, recipe):
    return browser(name).put(f"/api/thumbs/recipe/{recipe}").raise_for_status().json()


def results(client, path):
    return client.get(path).raise_for_status().json()["results"]


def stored(host):
    """Give the number of rows, and each recipe's mirrored count."""
    return host.shell(
        "result = [Thumb.objects.count(), dict(Recipe.objects.values_list('title', 'thumb_count'))]"
    )


@pytest.mark.with_redis
def test_a_store_that_can_lose_likes_is_refused_at_the_first_like(host, ids):
    code = f"""from thumbs import services
services.like(Member.objects.first(), "tip", {ids.tip})"""
    result = host.manage("shell", "--command", code, check=False, THUMBS_ACCEPT_LOSS="false")
    assert "UnsafeStore" in result.stderr
    assert "appendonly no" in result.stderr


def test_it_needs_thumbs_alone_and_no_checkout(host, installed):
    loaded, apps = host.shell("""
        import sys
        from django.conf import settings
        from django.core.management import call_command
        call_command("check", fail_level="WARNING")
        call_command("makemigrations", check=True)
        names = ("thumbs", "thumbsite", "blogs")
        files = [sys.modules[name].__file__ for name in names if name in sys.modules]
        result = files, settings.INSTALLED_APPS
    """)
    assert loaded == [str(installed / "thumbs/__init__.py")]
    others = [app for app in apps if not app.startswith("django.contrib.")]
    assert others == ["rest_framework", "users", "recipes", "thumbs"]


@pytest.mark.with_redis
def test_a_redis_database_shared_with_a_cache_is_refused(host):
    result = host.manage("check", check=False, CACHE_URL=host.env["THUMBS_REDIS_URL"])
    assert result.returncode == 1
    assert "share a Redis database" in result.stderr


@pytest.mark.with_redis
def test_the_projects_own_celery_stores_a_like(host, browser, ids):
    assert browser().put(f"/api/thumbs/recipe/{ids.pie}").status_code == 401
    outcome = like(browser, "ben", ids.pie.upper().replace("-", ""))
    assert (outcome["id"], outcome["count"], outcome["changed"]) == (ids.pie, 1, True)

    celery = ("-m", "celery", "--app", "shop")
    with (
        host.process("worker", *celery, "worker", "--pool", "solo", "--without-mingle"),
        host.process("beat", *celery, "beat"),
    ):
        wait_for(lambda: results(browser("ben"), "/api/rankings/recipe?period=all"))
    assert stored(host) == [1, {"Pie": 1, "Soup": 0}]


@pytest.mark.with_redis
def test_the_loop_does_celerys_work_and_syncs_once_more_as_it_stops(host, browser, ids):
    host.shell("""
        DeadLetter.objects.create(record="x", cause="y")
    """)
    host.append(
        [
            (
                "shop/settings.py",
                """
        ADMINS = [("Root", "root@shop.example")]
        EMAIL_BACKEND = "django.core.mail.backends.console.EmailBackend"
    """,
            )
        ]
    )
    like(browser, "ben", ids.pie)
    with host.process("loop", "manage.py", "sync_thumbs", "--loop", "30") as loop:
        wait_for(lambda: results(browser("ben"), "/api/rankings/recipe?period=all"))
        wait_for(lambda: "New dead letters: 1" in loop.log.read_text())
        like(browser, "ann", ids.pie)
    assert stored(host) == [2, {"Pie": 2, "Soup": 0}]


@pytest.mark.with_redis
@pytest.mark.parametrize("number", [5, 6], ids=["in use", "still empty"])
def test_the_projects_tests_never_touch_its_redis(host, browser, ids, redis_server, number):
    like(browser, "ben", ids.pie)
    url = f"{redis_server.url}?db={number}"
    with Redis.from_url(url) as redis:
        before = set(redis.keys())
        assert "OK" in host.manage("test", THUMBS_REDIS_URL=url).stderr
        code = "from django.core.management import call_command; call_command('test')"
        forgetful = host.manage("shell", "--command", code, check=False, THUMBS_REDIS_URL=url)
        assert "Set THUMBS_CACHE = None" in forgetful.stderr
        assert set(redis.keys()) <= before


def test_python_the_serializer_and_the_template(host, browser, ids):
    like(browser, "ben", ids.pie)
    assert browser("ben").get("/recipes").json() == [
        {"id": ids.pie, "title": "Pie", "thumb_count": 1, "liked": True},
        {"id": ids.soup, "title": "Soup", "thumb_count": 0, "liked": False},
    ]
    page = browser().get(f"/recipes/{ids.pie}").text
    assert f'<thumb-button item="{ids.pie}" type="recipe">' in page
    assert 'data-api="/api"' in page
    assert (
        "thumb-button" in browser().get(re.search(r'src="(.*?)"', page)[1]).raise_for_status().text
    )

    assert host.shell("""
        from recipes import examples
        from thumbs.ops import jobs
        from thumbs import selectors, services
        ann = Member.objects.get(email="ann@shop.example")
        stale = Recipe.objects.get(title="Pie")
        services.like(ann, "tip", Tip.objects.create(text="Pepper").pk)
        count = examples.like_and_unlike(ann, stale)
        jobs.sync_all()
        stale.save()
        recipes = selectors.with_thumb_count(Recipe.objects.order_by("title"))
        result = [
            count,
            [[tip.text, tip.like_count] for tip in examples.best_tips()],
            [[recipe.thumb_count, recipe.like_count] for recipe in recipes],
        ]
    """) == [1, [["Pepper", 1], ["Salt", 0]], [[1, 1], [0, 0]]]


@pytest.mark.with_redis
def test_a_first_like_outlives_the_rollback_of_its_request(host, browser, ids):
    assert browser("ben").post(f"/recipes/{ids.pie}/like-and-fail").status_code == 400
    assert like(browser, "ann", ids.pie)["count"] == 2
    host.manage("sync_thumbs")
    assert stored(host) == [2, {"Pie": 2, "Soup": 0}]


def test_the_hook_covers_every_list_and_an_unlike_outlives_access(host, browser, ids):
    ann, ben = browser("ann"), browser("ben")
    for name, recipe in (("ben", ids.pie), ("ann", ids.pie), ("ben", ids.soup)):
        like(browser, name, recipe)
    pie, both = f"/api/thumbs/recipe/{ids.pie}", [ids.pie, ids.soup]

    def likers():
        return [each["user"] for each in results(ann, f"{pie}/users")]

    pending = likers()
    assert pending == [
        {"id": ids.ann, "username": "ann@shop.example"},
        {"id": ids.ben, "username": "ben@shop.example"},
    ]
    host.manage("sync_thumbs")
    assert likers() == pending
    lists = [f"/api/thumbs/recipe?ids={','.join(both)}", "/api/rankings/recipe?period=week"]
    lists.append("/api/users/me/thumbs")
    for path in lists:
        assert {each["id"] for each in results(ben, path)} == set(both)

    host.shell("Recipe.objects.filter(title='Pie').update(public=False)")
    for path in lists:
        assert [each["id"] for each in results(ben, path)] == [ids.soup]
        assert ids.pie in [each["id"] for each in results(ann, path)]
    absent = ben.delete(f"/api/thumbs/recipe/{uuid4()}")
    for answer in (ben.get(pie), ben.get(f"{pie}/users"), ben.put(pie), ben.delete(pie)):
        assert (answer.status_code, answer.json()) == (404, absent.json())
    assert likers() == pending[:1]
    host.manage("sync_thumbs")
    assert stored(host) == [2, {"Pie": 1, "Soup": 1}]


def test_lists_are_private_until_a_type_opts_in(browser, ids):
    ann = browser("ann")
    assert ann.put(f"/api/thumbs/tip/{ids.tip}").json()["count"] == 1
    for path in (f"/api/thumbs/tip/{ids.tip}/users", "/api/rankings/tip"):
        assert ann.get(path).json()["code"] == "private_type"


def test_deletion_and_compensation(host, browser, ids):
    for name in ("ann", "ben"):
        like(browser, name, ids.pie)
        like(browser, name, ids.soup)
    host.manage("sync_thumbs")
    host.shell(f"Member.objects.get(pk='{ids.ben}').delete(); Recipe(pk='{ids.soup}').delete()")
    host.manage("sync_thumbs")
    assert stored(host) == [1, {"Pie": 1}]

    host.shell(f"""
        from django.utils import timezone
        Recipe.objects.update(thumb_count=9)
        ThumbCount.objects.update(count=7)
        for member, recipe in [("{ids.ben}", "{ids.pie}"), ("{ids.ann}", "{ids.soup}")]:
            Thumb.objects.create(
                user_id=member, item_type="recipe", item_id=recipe, liked_at=timezone.now()
            )
    """)
    host.manage("compensate_thumbs")
    assert stored(host) == [1, {"Pie": 1}]
    assert browser("ann").get(f"/api/thumbs/recipe/{ids.pie}").json()["count"] == 1


def test_the_admin_pages(host, browser, ids):
    like(browser, "ben", ids.pie)
    host.manage("sync_thumbs")
    session, thumb = host.shell("""
        from django.test import Client
        client = Client()
        client.force_login(Member.objects.create(email="s@x.y", is_staff=True, is_superuser=True))
        result = client.cookies["sessionid"].value, Thumb.objects.get().pk
    """)
    staff = browser()
    staff.cookies["sessionid"] = session
    pages = set(re.findall(r'href="(/admin/thumbs/\w+/)"', staff.get("/admin/").text))
    assert {"/admin/thumbs/thumb/", "/admin/thumbs/dashboard/"} < pages
    for page in pages:
        assert staff.get(page).status_code == 200, page
    assert ids.pie in staff.get("/admin/thumbs/dashboard/").text
    for search in ("", "ben@shop.example", f"user={ids.ben}", f"recipe:{ids.pie}"):
        found = staff.get("/admin/thumbs/thumb/", params={"q": search}).text
        assert f'name="_selected_action" value="{thumb}"' in found, search


def test_export_and_import(host, browser, ids):
    like(browser, "ben", ids.pie)
    like(browser, "ann", ids.pie)
    exported = host.manage("export_thumbs").stdout
    assert {line.split(",")[0] for line in exported.splitlines()} == {"user", ids.ann, ids.ben}
    for name in ("ann", "ben"):
        browser(name).delete(f"/api/thumbs/recipe/{ids.pie}").raise_for_status()
    host.manage("sync_thumbs")
    assert stored(host) == [0, {"Pie": 0, "Soup": 0}]

    stranger = f"ext:1,recipe,{ids.pie},1710495000\n"
    result = host.manage("import_thumbs", "-", "--restore", stdin=exported + stranger, check=False)
    assert "line 4: user 'ext:1': This project has no external users." in result.stderr
    assert stored(host) == [2, {"Pie": 2, "Soup": 0}]
    assert (
        host.shell("""
        from io import StringIO
        from django.core.management import call_command
        from thumbs.transfer import exporting
        exporting.PAGE = 1
        call_command("export_thumbs", stdout=(out := StringIO()))
        result = out.getvalue()
    """)
        == exported
    )


def test_the_projects_default_permissions_and_caching_apply(browser, ids):
    like(browser, "ben", ids.pie)
    item = f"/api/thumbs/recipe/{ids.pie}"
    paths = [item, f"{item}/users", f"/api/thumbs/recipe?ids={ids.pie}", "/api/rankings/recipe"]
    assert [browser().get(path).status_code for path in paths] == [401] * 4
    for path in (*paths, "/api/users/me/thumbs", "/recipes"):
        assert browser("ben").get(path).raise_for_status().headers["Cache-Control"] == "no-store"


def test_the_projects_default_throttles_apply(host, ids):
    statuses = host.shell(f"""
        from django.conf import settings
        from django.test import Client, override_settings
        throttled = dict(
            settings.REST_FRAMEWORK,
            DEFAULT_THROTTLE_CLASSES=["rest_framework.throttling.UserRateThrottle"],
            DEFAULT_THROTTLE_RATES=dict(user="2/hour"),
            DEFAULT_PERMISSION_CLASSES=[
                "rest_framework.permissions.DjangoModelPermissionsOrAnonReadOnly"
            ],
        )
        with override_settings(REST_FRAMEWORK=throttled):
            client = Client(HTTP_HOST="localhost")
            result = [client.get("/api/thumbs/tip/{ids.tip}").status_code for _ in range(3)]
    """)
    assert statuses == [200, 200, 429]
