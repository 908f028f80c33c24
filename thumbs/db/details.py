"""Items' owners, groups and openness: from `ItemDetail`, or from a model's own fields."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from thumbs.db.dialect import sql
from thumbs.db.expressions import as_keys
from thumbs.db.stored import by_type, counts
from thumbs.models import ItemDetail
from thumbs.registry import ItemType, stored_type
from thumbs.values.batches import batched
from thumbs.values.details import LONGEST_GROUP, Details
from thumbs.values.ids import PrimaryKey
from thumbs.values.items import Item
from thumbs.values.rules import CLOSED, OPEN, UNLISTED, Rule

_ROWS_AT_ONCE = 5000


def of(items: Iterable[Item]) -> dict[Item, Details]:
    """Give the details of those of the items that have any."""
    return {
        item: details
        for item_type, ids in by_type(items).items()
        for item, details in _of_type(item_type, ids).items()
    }


def groups_of(items: Iterable[Item]) -> dict[Item, str]:
    """Give the group of each of the items that is in one."""
    return {item: each.group for item, each in of(items).items() if each.group}


def owners_of(items: Iterable[Item]) -> dict[Item, str]:
    """Give the owner of each of the items that has one, as `Details.owner` spells it."""
    return {item: each.owner for item, each in of(items).items() if each.owner}


def rules(items: Iterable[Item]) -> dict[Item, Rule]:
    """Give the rule of each of the items that has one."""
    found: dict[Item, Rule] = {}
    for item_type, ids in by_type(items).items():
        if item_type.external or item_type.policy:
            named = [Item.of(item_type.name, each) for each in ids] if item_type.policy else []
            known = dict.fromkeys(named) | _of_type(item_type, ids)
            found |= {item: rule_of(item_type, each) for item, each in known.items()}
    return {item: rule for item, rule in found.items() if any(rule)}


def rule_of(item_type: ItemType, details: Details | None) -> Rule:
    if details is None:
        return Rule(item_type.policy, UNLISTED if item_type.listed else OPEN)
    owner = "" if item_type.self_likes else details.owner
    return Rule(item_type.policy, OPEN if details.open else CLOSED, owner)


def unlisted(items: Iterable[Item]) -> set[Item]:
    """Give the items of listed types that the host has not listed. Their likes are kept."""
    asked = {item for item in items if stored_type(item.type).listed}
    return asked - of(asked).keys()


def existing(items: Collection[Item]) -> set[Item]:
    """Give those of the items that exist, and may be shown."""
    return counts(items).keys() - unlisted(items)


def _of_type(item_type: ItemType, ids: Sequence[str]) -> dict[Item, Details]:
    found = _of_rows(item_type, item_type.key, ids) if item_type.key else _listed(item_type, ids)
    return {Item.of(item_type.name, item_id): details for item_id, details in found}


def _listed(item_type: ItemType, ids: Sequence[str]) -> Iterator[tuple[str, Details]]:
    for n, owner, group, is_open in sql.run(
        f"""
        SELECT j.n, i.owner, i.{sql.quoted("group")}, i.{sql.quoted("open")}
        FROM {sql.item_rows()} {sql.join(ItemDetail, "i", sql.same_item("i"), "itemdetail_once")}
        """,
        [(item_type.name, each) for each in ids],
    ):
        yield ids[n - 1], Details(owner, group, bool(is_open))


def _of_rows(
    item_type: ItemType, key: PrimaryKey, ids: Sequence[str]
) -> Iterator[tuple[str, Details]]:
    if not (fields := item_type.detail_fields):
        return
    for some in batched((each for each in ids if key.to_db(each) is not None), _ROWS_AT_ONCE):
        wanted = set(some)  # The column's collation may ignore case.
        rows = key.model._base_manager.filter(pk__in=as_keys(key, some)).order_by()
        for pk, *values in rows.values_list("pk", *(f.attname for f in fields.values())):
            if str(pk) in wanted:
                yield str(pk), _from_columns(**dict(zip(fields, values, strict=True)))


def _from_columns(owner: object = None, group: object = None, open: object = True) -> Details:
    owner_key, name = ("" if each is None else str(each) for each in (owner, group))
    return Details(owner_key, name if len(name) <= LONGEST_GROUP else "", open is not False)
