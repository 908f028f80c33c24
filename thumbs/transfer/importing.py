"""Importing likes. They pass through slices like any other change, so live writes never pause."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from thumbs.conf import conf
from thumbs.db import stored, unlikes
from thumbs.errors import ThumbsError, UnknownType
from thumbs.redis import slices
from thumbs.redis.keys import Shard, shard_of, shards
from thumbs.redis.room import room
from thumbs.registry import all_types, get_type
from thumbs.sync import direct, runs
from thumbs.sync.loop import Loop
from thumbs.transfer import external_users, files, spoiled
from thumbs.transfer.clock import Clock
from thumbs.transfer.external_users import PREFIX
from thumbs.transfer.files import BadRow, Row
from thumbs.values import people
from thumbs.values.batches import batched
from thumbs.values.ids import user_key
from thumbs.values.items import Item
from thumbs.values.records import Record

BATCH = 100_000
LOOKUP = 10_000  # Ids in one query.


class Problem(NamedTuple):
    line: int
    cause: str


@dataclass
class Batch:
    good: int
    problems: list[Problem]


def import_likes(
    lines: Iterable[str],
    *,
    clock: Clock,
    all_external: bool = False,
    exact: bool = False,
    restore: bool = False,
    dry_run: bool = False,
) -> Iterator[Batch]:
    """Store a file's good rows a batch at a time, and tell of each batch once it is stored.

    A pair that is liked keeps its time, and a later unlike stands, so a second run changes nothing.
    With `restore`, the file overrules the unlikes.
    """
    if not dry_run:
        _expect_import()
    size = BATCH if dry_run or conf().direct else _batch_size()
    for rows in batched(files.read(lines, exact=exact), size):
        likes, problems = _parse(rows, clock, all_external)
        records = _check(likes, problems)
        if not dry_run:
            _store(records, restore=restore)
        yield Batch(len(records), sorted(problems))


def _parse(
    rows: Iterable[tuple[int, Row | BadRow]], clock: Clock, all_external: bool
) -> tuple[dict[int, Record], list[Problem]]:
    """Give the well-formed likes by line, and what is wrong with the other rows."""
    directory = people.directory()

    @cache
    def user_of(text: str) -> str:
        if not all_external and not text.startswith(PREFIX):
            return user_key().canonical(text)
        if not directory:
            raise BadRow("This project has no external users.")
        return PREFIX + directory.checked(text.removeprefix(PREFIX))

    @cache
    def type_of(text: str) -> Callable[[str], Item]:
        try:
            item_type = get_type(text)
        except UnknownType as error:
            names = ", ".join(each.name for each in all_types())
            raise BadRow(f"{error} The types are: {names}.") from None
        return cache(lambda item_id: Item.of(text, item_type.canonical(item_id)))

    likes, problems, ms_of = {}, [], clock.ms
    for line, row in rows:
        if isinstance(row, BadRow):
            problems.append(Problem(line, str(row)))
            continue
        try:
            user = user_of(row[column := 0])
            item_of = type_of(row[column := 1])
            item = item_of(row[column := 2])
            likes[line] = Record.imported(item, user, ms_of(row[column := 3]))
        except (BadRow, ThumbsError) as error:
            problems.append(Problem(line, _cause(files.COLUMNS[column], row[column], error)))
    return likes, problems


def _cause(column: str, text: str, error: Exception) -> str:
    if not text:
        return f"{column} is empty."
    return f"{column} {text[:80]!r}: {spoiled.cause(text) or error}"


def _check(likes: dict[int, Record], problems: list[Problem]) -> list[Record]:
    """Give the likes whose item and user exist, and add the others to the problems."""
    items = {like.item for like in likes.values()}
    local_users = {like.user for like in likes.values() if not like.user.startswith(PREFIX)}
    present, absent_users = _ask(stored.counts, items), _ask(stored.absent_users, local_users)
    records = []
    for line, like in likes.items():
        if like.item not in present:
            problems.append(Problem(line, f"There is no {like.item.type} {like.item.id}."))
        elif like.user in absent_users:
            problems.append(Problem(line, f"There is no user {like.user}."))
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


def _store(records: list[Record], *, restore: bool) -> None:
    _expect_import()
    keys: dict[str, str] = {}
    for named in batched({each.user for each in records if each.user.startswith(PREFIX)}, LOOKUP):
        keys |= external_users.keys(named)
    by_shard: dict[Shard, list[Record]] = defaultdict(list)
    place = cache(shard_of)
    for item, user, kind, time, *_ in records:
        by_shard[place(item)].append(Record(item, keys.get(user, user), kind, time))
    for shard, of_shard in by_shard.items():
        if restore:
            Loop(shard).drain()  # So that no unlike is still to be noted.
            unlikes.forget(of_shard)
        runs.store(shard, of_shard)
