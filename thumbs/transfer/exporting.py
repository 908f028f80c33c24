"""Exporting the stored likes, a page at a time."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from thumbs import reactions
from thumbs.db import exports, stored
from thumbs.models import Deletion, ReactionCount
from thumbs.registry import all_types, stored_type
from thumbs.transfer import guests
from thumbs.transfer.external_users import PREFIX
from thumbs.transfer.files import Row
from thumbs.transfer.layout import COLUMNS
from thumbs.transfer.marks import MARK
from thumbs.values.items import Item

PAGE = 5_000


def columns() -> Sequence[str]:
    """Give the columns. `reaction` is one only if a type has reactions, or a like holds one."""
    held = ReactionCount.objects.filter(count__gt=0)
    return COLUMNS if any(t.reactions for t in all_types()) or held.exists() else COLUMNS[:-1]


def pages(width: int) -> Iterator[list[Row]]:
    """Give every stored like, leaving out those of deleted users and items."""
    name_of = cache(_reaction)
    for page in exports.pages(PAGE):
        items = {Item.of(*each) for each in {like[:2] for like in page}}
        present = {item.parts for item in stored.counts(items)}
        labels = _labels({like[2]: like[5] for like in page})
        yield [  # The times lose their microseconds.
            (labels[user], name, item_id, f"{time[:-4]}Z", name_of(name, reaction))[:width]
            for name, item_id, user, time, reaction, _ in page
            if user in labels and (name, item_id) in present
        ]


def _labels(external_ids: Mapping[str, str | None]) -> dict[str, str]:
    """Give what a file calls each of the users who exist."""
    labels = {user: PREFIX + each if each else user for user, each in external_ids.items()}
    rowless = [user for user, each in external_ids.items() if each is None]
    labels |= guests.labels(rowless)
    # A deleted user's key may have passed to another, while their likes wait to be removed.
    doubted = labels if Deletion.objects.filter(user_id__gt="").exists() else rowless
    for user in stored.absent_users(doubted):
        del labels[user]
    return labels


def _reaction(type_name: str, stored_name: str) -> str:
    """Mark one that the type has dropped, which an import would otherwise take for a mistake."""
    item_type = stored_type(type_name)
    name = reactions.named(item_type, stored_name) or stored_name
    return MARK + name if name and name not in item_type.reactions else name
