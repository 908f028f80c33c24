import os

import django
import environ
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.urls import include, path

from thumbsite.redis_settings import from_url

database = environ.Env().db()
settings.configure(
    INSTALLED_APPS=[
        "django.contrib.contenttypes",
        "django.contrib.auth",
        "tests.thumbs.uuid_lists",
        "thumbs",
    ],
    AUTH_USER_MODEL="uuid_lists.Member",
    MIGRATION_MODULES={"auth": None, "contenttypes": None, "thumbs": None},
    DATABASES={"default": {**database, "TEST": {"NAME": f"{database['NAME']}_guests"}}},
    CACHES=dict.fromkeys(("default", "thumbs"), from_url(os.environ["REDIS_URL"]).cache),
    THUMBS_CACHE=None if os.environ.get("THUMBS_CACHE") == "none" else "thumbs",
    THUMBS_ACCEPT_LOSS=True,
    ROOT_URLCONF=__name__,
    ALLOWED_HOSTS=["testserver"],
    REST_FRAMEWORK={"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]},
)
django.setup()
urlpatterns = [path("", include("thumbs.api.urls"))]


def check():
    from rest_framework.test import APIClient
    from rest_framework.views import APIView

    from tests.thumbs.uuid_lists.models import Member
    from thumbs import registry, selectors
    from thumbs.ops import jobs

    urlpatterns.append(path("own", APIView.as_view()))
    registry.register(Member, guests=True, likers=True)
    star, fan = Member.objects.bulk_create([Member(), Member()])
    token = Client().post("/guests").json()["token"]
    guest, like = Client(headers={"Authorization": f"Bearer {token}"}), f"/thumbs/member/{star.pk}"
    assert guest.put(like).json()["changed"]
    assert guest.options("/own").status_code == guest.get(f"{like}/users").status_code == 403
    call_command("sync_thumbs")
    assert guest.get(like).json()["liked"]
    assert selectors.likers(fan, star).results == []
    assert Member.objects.count() == 2

    member = APIClient()
    member.force_authenticate(fan)
    assert member.post("/users/me/merge", {"guest": token}, format="json").status_code == 204
    assert guest.get(like).status_code == 401
    assert [each.user for each in selectors.likers(fan, star, among=[fan, star]).results] == [fan]
    assert (selectors.state(fan, star).count, jobs.compensate(dry_run=True).drifted) == (1, 0)


original = connection.settings_dict["NAME"]
connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
try:
    check()
finally:
    connection.creation.destroy_test_db(original, verbosity=0)
