"""Importing likes. They pass through slices like any other change, so live writes never pause."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from thumbs import reactions
from thumbs.conf import conf
from thumbs.db import details, stored, unlikes
from thumbs.errors import InvalidId, ThumbsError, UnknownReaction, UnknownType
from thumbs.redis import slices
from thumbs.redis.keys import by_shard, shards
from thumbs.redis.room import room
from thumbs.registry import ItemType, all_types, get_type
from thumbs.sync import direct, runs
from thumbs.sync.loop import WINDOW, Loop
from thumbs.transfer import external_users, files, guests, spoiled
from thumbs.transfer.clock import Clock
from thumbs.transfer.external_users import PREFIX
from thumbs.transfer.files import BadRow, Row
from thumbs.transfer.layout import COLUMNS, Layout
from thumbs.transfer.marks import MARK
from thumbs.values import people
from thumbs.values.batches import batched
from thumbs.values.ids import user_key
from thumbs.values.items import Item
from thumbs.values.records import Record
from thumbs.values.weights import REACTION_PATTERN

BATCH = WINDOW
LOOKUP = 10_000  # Ids in one query.
_LABELS = (PREFIX, guests.PREFIX)


class Problem(NamedTuple):
    line: int
    text: str
    cause: str  # The text without what is particular to the row.


@dataclass
class Batch:
    good: int
    problems: list[Problem]


def import_likes(
    lines: Iterable[str],
    *,
    clock: Clock,
    layout: Layout | None = None,
    all_external: bool = False,
    exact: bool = False,
    restore: bool = False,
    dry_run: bool = False,
) -> Iterator[Batch]:
    """Store a file's good rows a batch at a time, and tell of each batch once it is stored.

    A pair that is liked keeps its time, and a later unlike stands, so a second run changes nothing.
    With `restore`, the file overrules the unlikes.
    """
    layout = layout or Layout()
    if not dry_run:
        _expect_import()
    size = BATCH if dry_run or conf().direct else _batch_size()
    for rows in batched(files.read(lines, layout, exact=exact), size):
        likes, problems = _parse(rows, layout, clock, all_external)
        records = _check(likes, problems)
        if not dry_run:
            _store(records, restore=restore, made_up_ms=clock.default)
        yield Batch(len(records), sorted(problems))


def _parse(
    rows: Iterable[tuple[int, Row | BadRow]], layout: Layout, clock: Clock, all_external: bool
) -> tuple[dict[int, Record], list[Problem]]:
    """Give the well-formed likes by line, and what is wrong with the other rows."""
    user_of = cache(partial(_user, all_external))

    @cache
    def type_of(text: str) -> Callable[[str], Item]:
        item_type = type_named(layout.type or text)
        if text != item_type.name and any(text == each.name for each in all_types()):
            raise BadRow("--type names another.")
        return cache(lambda item_id: Item.of(item_type.name, item_type.canonical(item_id)))

    reaction_of = cache(partial(_reaction, layout))
    likes, problems, ms_of = {}, [], clock.ms
    for line, row in rows:
        if isinstance(row, BadRow):
            problems.append(Problem(line, str(row), row.cause))
            continue
        try:
            user = user_of(row[column := 0])
            item_of = type_of(row[column := 1])
            item = item_of(row[column := 2])
            ms = ms_of(row[column := 3])
            reaction = row[column := 4] and reaction_of(item.type, row[column])
            likes[line] = Record.imported(item, user, ms, reaction)
        except (BadRow, ThumbsError) as error:
            bad = _explain(COLUMNS[column], row[column], error)
            problems.append(Problem(line, str(bad), bad.cause))
    return likes, problems


def _user(all_external: bool, text: str) -> str:
    if guests.is_label(text):
        return text
    if not all_external and not text.startswith(PREFIX):
        try:
            return user_key().canonical(text)
        except InvalidId as error:
            raise BadRow(f"{error}{_hint()}") from None
    if not (directory := people.directory()):
        raise BadRow("This project has no external users.")
    return PREFIX + directory.checked(text.removeprefix(PREFIX))


def type_named(name: str) -> ItemType:
    try:
        return get_type(name)
    except UnknownType as error:
        names = ", ".join(each.name for each in all_types())
        raise BadRow(f"{error} The types are: {names}.") from None


def _reaction(layout: Layout, type_name: str, text: str) -> str:
    """Give the stored name. An export marks one that its type has dropped, for a new database."""
    item_type, name = get_type(type_name), layout.reactions.get(text, text)
    try:
        return reactions.stored(item_type, name.removeprefix(MARK), held=True)
    except UnknownReaction as error:
        if re.fullmatch(MARK + REACTION_PATTERN, name):
            return name.removeprefix(MARK)
        advice = " To rename the file's, pass --reactions." if item_type.reactions else ""
        raise BadRow(f"{error}{advice}") from None


def _hint() -> str:
    return " For another system's users, pass --external-users." if people.directory() else ""


def _explain(column: str, text: str, error: Exception) -> BadRow:
    if not text:
        advice = " To give such rows a time, pass --liked-at." if column == "liked_at" else ""
        return BadRow(f"{column} is empty.{advice}")
    if "\ufffd" in text:
        return BadRow.of_cell(column, text, "It has bytes of another encoding. Check --encoding.")
    return BadRow.of_cell(column, text, spoiled.cause(text) or error)


def _check(likes: dict[int, Record], problems: list[Problem]) -> list[Record]:
    """Give the likes whose item and user exist, and add the others to the problems."""
    items = {like.item for like in likes.values()}
    local_users = {like.user for like in likes.values() if not like.user.startswith(_LABELS)}
    present, absent_users = _ask(details.existing, items), _ask(stored.absent_users, local_users)
    records, no_user = [], f"There is no such user.{_hint()}"
    for line, like in likes.items():
        if like.item not in present:
            kind, item_id = like.item.parts
            advice = " List it first, with PUT /items." if get_type(kind).listed else ""
            text, cause = f"There is no {kind} {item_id}.", f"There is no such {kind}."
            problems.append(Problem(line, text + advice, cause + advice))
        elif like.user in absent_users:
            problems.append(Problem(line, f"There is no user {like.user}.", no_user))
        else:
            records.append(like)
    return records


def _ask(query: Callable[[Collection[Any]], Iterable[str]], ids: Iterable[str]) -> set[str]:
    return set(chain.from_iterable(map(query, batched(ids, LOOKUP))))


def _batch_size() -> int:
    """Take an eighth of the backlog's room, so that even beside batches single likes have some."""
    bounds = [each for shard in shards() for each in room(shard) if each is not None]
    return max(min(BATCH, min(bounds) // 8), 1)


def _expect_import() -> None:
    (direct if conf().direct else slices).expect_import()


def _store(records: list[Record], *, restore: bool, made_up_ms: int | None) -> None:
    _expect_import()
    keys: dict[str, str] = {}
    users = {each.user for each in records}
    for prefix, keys_of in (PREFIX, external_users.keys), (guests.PREFIX, guests.keys):
        for named in batched((user for user in users if user.startswith(prefix)), LOOKUP):
            keys |= keys_of(named)
    keyed = (Record(r.item, keys[r.user], *r[2:]) if r.user in keys else r for r in records)
    for shard, of_shard in by_shard(keyed, attrgetter("item")).items():
        if restore or made_up_ms:
            Loop(shard).drain()  # So that no unlike is still to be noted.
        if restore:
            unlikes.forget(of_shard)
        # A like with no time of its own is older than any unlike here, or a rerun would undo those.
        timeless = [r._replace(time=0) for r in of_shard if made_up_ms and r.ms == made_up_ms]
        undone = {each[:2] for each in unlikes.taken_back(timeless)}
        runs.store(shard, [r for r in of_shard if r[:2] not in undone] if undone else of_shard)
