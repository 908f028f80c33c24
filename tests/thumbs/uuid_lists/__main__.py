"""Check the lists with UUID keys. The argument is `native` or `char32`, the type of the column."""

import os
import sys
from uuid import uuid1, uuid4

import django
import environ
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from thumbsite.redis_settings import from_url

database = environ.Env().db()
settings.configure(
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", __package__, "thumbs"],
    AUTH_USER_MODEL="uuid_lists.Member",
    MIGRATION_MODULES={"auth": None, "contenttypes": None, "thumbs": None},
    DATABASES={"default": {**database, "TEST": {"NAME": f"{database['NAME']}_uuid"}}},
    CACHES=dict.fromkeys(("default", "thumbs"), from_url(os.environ["REDIS_URL"]).cache),
    THUMBS_CACHE=None if os.environ.get("THUMBS_CACHE") == "none" else "thumbs",
    THUMBS_SHARDS=3,
    THUMBS_ACCEPT_LOSS=True,
)
django.setup()


def check():
    from tests.thumbs.uuid_lists.models import Member
    from thumbs import registry, selectors, services
    from thumbs.models import ThumbCount

    registry.register(Member)
    members = Member.objects.bulk_create(Member(pk=make()) for make in [uuid1, uuid4] * 15)
    star, ids = members[0], sorted((str(each.pk) for each in members), reverse=True)
    services.set_many([(each, "member", star.pk, True) for each in ids])
    services.set_many([(str(star.pk), "member", each, True) for each in ids])

    def walk(selector, *args):
        page = selector(*args, limit=4)
        results = page.results
        while page.next:
            page = selector(*args, limit=4, cursor=page.next)
            results += page.results
        return results

    def lists():
        likers = walk(selectors.likers, star, "member", star.pk)
        assert [str(each.user.pk) for each in likers] == ids
        history = walk(selectors.history, star)
        assert sorted((each.id for each in history), reverse=True) == ids
        return likers, history

    before = lists()
    call_command("sync_thumbs")
    assert lists() == before
    assert selectors.ranking(star, "member", period="week")[0].count == len(ids)

    ThumbCount.objects.bulk_create(
        ThumbCount(item_type="member", item_id=str(uuid4()), count=1) for _ in range(500)
    )
    counted = selectors.with_thumb_count(Member.objects.all()).order_by("-like_count")
    assert [each.like_count for each in counted] == [len(ids)] + [1] * (len(ids) - 1)
    if connection.vendor == "mysql":
        assert "eq_ref" in counted.explain(format="traditional")


if sys.argv[1] == "char32":
    connection.features.has_native_uuid_field = False
original = connection.settings_dict["NAME"]
connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
try:
    check()
finally:
    connection.creation.destroy_test_db(original, verbosity=0)
