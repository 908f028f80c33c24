"""Once a user is deleted, no table names them."""

from importlib import import_module

import orjson
from django.apps import apps
from django.contrib.admin.models import CHANGE, LogEntry

from thumbs.models import DeadLetter, EventBatch


def test_the_admins_log_keeps_the_deed_and_not_the_name(admin_client, admin_user, alice, bob):
    LogEntry.objects.log_actions(admin_user.pk, [alice, bob], CHANGE)
    admin_client.post(f"/admin/users/user/{alice.pk}/delete/", {"post": "yes"})
    names = LogEntry.objects.order_by("pk").values_list("object_repr", flat=True)
    assert list(names) == [f"deleted user {alice.pk}", "bob", f"deleted user {alice.pk}"]


def test_their_changes_that_could_not_be_stored_go(alice):
    pk, stamp = alice.pk, 1_800_000_000_000_000
    others = [f"blog:{pk}:1{pk} {stamp}", f"blog:7:{pk}1 {stamp}"]
    for record in [f"blog:7:{pk} {stamp}", f"blog:8:{pk} -{stamp}", *others]:
        DeadLetter.objects.create(record=record)
    alice.delete()
    assert [letter.record for letter in DeadLetter.objects.order_by("pk")] == others


def test_the_upgrade_takes_the_names_out_of_stored_events():
    def payload(**user):
        event = {"id": "e", "type": "thumb.liked", "item_id": "7", "user": {"id": "4", **user}}
        return orjson.dumps({"events": [event]}).decode()

    named = payload(username="ext:u-1", external_id="u-1")
    EventBatch.objects.create(destination="webhook", payload=named)
    for cause in ("signal: a receiver raised KeyError('u-1')", "webhook: HTTP 503"):
        DeadLetter.objects.create(kind="events", record=named, cause=cause)
    DeadLetter.objects.create(record="blog:7:4 1", cause="DataError(1)")
    import_module("thumbs.migrations.0003_unname_events").unname(apps, None)
    assert EventBatch.objects.get().payload == payload()
    assert list(DeadLetter.objects.order_by("pk").values_list("record", "cause")) == [
        (payload(), "signal: a receiver raised KeyError"),
        (payload(), "webhook: HTTP 503"),
        ("blog:7:4 1", "DataError(1)"),
    ]
