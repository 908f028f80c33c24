"""Passing on a change of an item's details, to the rankings and to Redis."""

from collections.abc import Mapping
from contextlib import suppress

from django.db import transaction

from thumbs.conf import conf
from thumbs.db.details import rule_of
from thumbs.errors import Unavailable
from thumbs.models import StaleRule
from thumbs.redis import entries
from thumbs.redis.keys import by_shard
from thumbs.registry import stored_type
from thumbs.signals import item_regrouped
from thumbs.sync import runs
from thumbs.values.details import Details
from thumbs.values.items import Item
from thumbs.values.records import Record
from thumbs.values.rules import Rule

RULES_PER_STEP = 20_000


def follow(item: Item, before: Details | None, after: Details | None) -> None:
    """Call it in the transaction that makes the change. None stands for no details."""
    previous, group = (each.group if each else "" for each in (before, after))
    if group != previous:
        item_regrouped.send(Item, item=item, group=group, previous=previous)
    item_type = stored_type(item.type)
    if not conf().direct and (rule := rule_of(item_type, after)) != rule_of(item_type, before):
        StaleRule.objects.create(item_type=item.type, item_id=item.id)
        transaction.on_commit(lambda: _try_to_tell({item: rule}))


def _try_to_tell(rules: Mapping[Item, Rule]) -> None:
    with suppress(Unavailable):  # The sync does it again.
        entries.doubt_rules(rules)


def catch_up() -> None:
    """Pass the items whose rules changed through a slice, whose release checks each rule.

    That moves the mark too, so a stale fill is refused, and a Redis that goes back is healed.
    """
    if stale := list(StaleRule.objects.order_by("pk")[:RULES_PER_STEP]):
        items = {Item.of(each.item_type, each.item_id) for each in stale}
        for shard, own in () if conf().direct else by_shard(items).items():
            runs.store(shard, [Record(item, "-") for item in own])  # Of no user: it stores nothing.
        StaleRule.objects.filter(pk__in=[each.pk for each in stale]).delete()
