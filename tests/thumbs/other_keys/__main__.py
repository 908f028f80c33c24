"""Check likes of items with text keys, by users of a child model."""

import os
import sys

import django
import environ
import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from thumbsite.redis_settings import from_url

settings.configure(
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", __package__, "thumbs"],
    AUTH_USER_MODEL="other_keys.Member",
    MIGRATION_MODULES={"auth": None, "contenttypes": None, "thumbs": None},
    DATABASES={"default": environ.Env().db()},
    CACHES=dict.fromkeys(("default", "thumbs"), from_url(os.environ["REDIS_URL"]).cache),
    THUMBS_CACHE=None if os.environ.get("THUMBS_CACHE") == "none" else "thumbs",
    THUMBS_SHARDS=3,
    THUMBS_ACCEPT_LOSS=True,
)
django.setup()

from tests.databases import rows_read  # noqa: E402
from tests.thumbs.other_keys.models import ARTICLES, Member  # noqa: E402
from thumbs import registry, selectors, services  # noqa: E402
from thumbs.errors import InvalidId, ItemNotFound  # noqa: E402
from thumbs.models import Thumb  # noqa: E402
from thumbs.ops import jobs  # noqa: E402


def check(model):
    kind = registry.register(
        model,
        count_field="likes",
        score_field="score",
        reactions={"up": 1, "down": -3},
        visible=lambda _, rows: rows,
    ).name
    ann, bo = (Member.objects.create(name=kind + name) for name in ("ann", "bo"))
    for slug in ("Hello-you", "007", "7", "ten-signs_"):
        model.objects.create(slug=slug)
    model.objects.create(slug="a\tb").delete()  # No id can name it, which breaks no write.
    model.objects.create(slug="a\tb")
    charset = str(model._meta.pk.db_collation).partition("_")[0]
    odd = ["a/b: c", "?", *{"ascii": [], "latin1": ["café"]}.get(charset, ["café", "绿茶", "😀"])]
    for slug in odd:
        model.objects.create(slug=slug)
        assert services.like(bo, kind, slug).count == 1
    jobs.sync_all()
    assert {each.pk for each in model.objects.filter(likes=1)} == set(odd)
    assert {each.pk for each in selectors.liked_by(bo, model.objects.all())} == set(odd)
    for slug in odd:
        services.unlike(bo, kind, slug)
    services.delete_item(kind, "😁")

    for user, slug in [(ann, "Hello-you"), (bo, "Hello-you"), (ann, "007")]:
        assert services.like(user, kind, slug).changed
    for near_miss in ("hello-you", "07", "cafe", "CAFÉ", "红", "😁", "ten-signs_2"):
        with pytest.raises(ItemNotFound):
            services.like(ann, kind, near_miss)
    with pytest.raises(InvalidId):
        services.like(ann, kind, "a\tb")
    jobs.sync_all()

    counted = selectors.with_thumb_count(model.objects.all())
    liked = {each.slug: (each.likes, each.like_count) for each in counted if each.like_count}
    assert liked == {"Hello-you": (2, 2), "007": (1, 1)}
    attached = selectors.attach_states(ann, model.objects.all())
    assert {each.slug for each in attached if each.thumbs.liked} == set(liked)
    assert [each.id for each in selectors.ranking(ann, kind, period="all")] == ["Hello-you", "007"]
    assert {each.user for each in selectors.likers(ann, kind, "Hello-you").results} == {ann, bo}
    assert {each.id for each in selectors.history(ann).results} == {"Hello-you", "007"}
    assert {each.pk for each in selectors.liked_by(ann, model.objects.all())} == set(liked)

    model.objects.filter(slug="7").update(likes=5)
    assert jobs.compensate().drifted == 1
    assert model.objects.get(slug="7").likes == 0

    if connection.vendor != "sqlite":
        model.objects.bulk_create(model(slug=f"s{n}") for n in range(1000))
        with rows_read() as read:
            assert selectors.existing(kind, ["s500", "S501"]) == {"s500"}
        assert read.count < 50

    stale = model.objects.get(slug="007")
    services.like(ann, stale, reaction="down")
    jobs.sync_all()
    stale.save()
    assert model.objects.values_list("slug", "likes", "score").earliest("score") == ("007", 1, -3)
    model.objects.filter(slug="007").update(score=0)
    assert jobs.compensate().drifted == 1
    assert model.objects.get(slug="007").score == -3

    model.objects.get(slug="007").delete()
    bo.delete()
    jobs.sync_all()
    assert [*Thumb.objects.filter(item_type=kind).values_list("item_id")] == [("Hello-you",)]
    assert model.objects.get(slug="Hello-you").likes == 1


if connection.vendor == "postgresql":
    connection.cursor().execute(
        "CREATE COLLATION caseless "
        "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
    )
call_command("migrate", run_syncdb=True, verbosity=0)
for article in ARTICLES:
    print(article._meta.pk.db_collation)
    check(article)

drivers = {"mysql": "MySQLdb", "postgresql": "psycopg"}
assert not {name for vendor, name in drivers.items() if vendor != connection.vendor} & {
    *sys.modules
}
