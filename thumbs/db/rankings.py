"""The queries of rankings. A top is in the order of rank: by count, and then by id."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date, timedelta
from itertools import chain

from django.db.models import Model

from thumbs.db.dialect import sql
from thumbs.models import DailyCount, ThumbCount, UnrankedChange, Week, WeekLeader
from thumbs.values.batches import batched
from thumbs.values.items import Item

Top = list[tuple[str, int]]  # Item id, count.

_IN_LIST = 900  # MariaDB makes a join of a longer list, which would read each item's whole past.


def of_all_time(type_name: str, size: int) -> Top:
    return _top(ThumbCount, "thumbcount_top", size, item_type=type_name)


def of_day(type_name: str, day: date, size: int) -> Top:
    return _top(DailyCount, "dailycount_top", size, item_type=type_name, day=day)


def leaders(type_name: str, last_day: date, size: int) -> Top:
    return _top(WeekLeader, "weekleader_top", size, item_type=type_name, day=last_day)


def summed_week(type_name: str, last_day: date, size: int) -> Top:
    """Sort all the week's daily counts. Grouping them in a temporary table is far slower."""
    return sql.select(
        f"""
        SELECT {sql.SORT_TO_GROUP} item_id, {sql.as_number("SUM(count)")} AS total
        FROM {sql.indexed(DailyCount, "c", "dailycount_top")}
        WHERE item_type = %s AND day BETWEEN %s AND %s AND count > 0
        GROUP BY item_id ORDER BY total DESC, item_id LIMIT %s
        """,
        type_name,
        last_day - timedelta(Week.DAYS - 1),
        last_day,
        size,
    )


def _top(model: type[Model], index: str, size: int, **equal: object) -> Top:
    return sql.select_in_order(
        f"""
        SELECT item_id, count FROM {sql.indexed(model, "c", index)}
        WHERE {" AND ".join(f"{column} = %s" for column in equal)} AND count > 0
        ORDER BY count DESC, item_id LIMIT %s
        """,
        *equal.values(),
        size,
    )


def counts_between(
    model: type[DailyCount | WeekLeader], type_name: str, ids: Iterable[str], first: int, last: int
) -> dict[tuple[str, int], int]:
    """Give some items' counts by id and day. Days are ordinals, which cost less than dates."""
    found = {}
    for some in batched(ids, _IN_LIST):
        for item_id, day, count in sql.select(
            f"""
            SELECT item_id, {sql.days_since_1970("day")} + %s, count
            FROM {sql.indexed(model, "c", "PRIMARY")}
            WHERE item_type = %s AND item_id IN ({", ".join(["%s"] * len(some))})
                AND day BETWEEN %s AND %s
            """,
            date(1970, 1, 1).toordinal(),
            type_name,
            *some,
            date.fromordinal(first),
            date.fromordinal(last),
        ):
            found[item_id, day] = count
    return found


def count_changes(type_name: str, by_week: Mapping[int, int]) -> None:
    """Add to the weeks' `changes`. That locks their rows, in an order that all callers share."""
    source = sql.rows(item_type=sql.TYPE, day=sql.DATE, more=sql.NUMBER)
    sql.run(
        sql.upsert(source, Week, ["item_type", "day"], "changes", "j.more", add=True),
        [(type_name, date.fromordinal(day), more) for day, more in sorted(by_week.items())],
    )


def note_unranked(changed: Iterable[tuple[Item, date, int]]) -> None:
    if values := [(*item.parts, day, likes) for item, day, likes in changed]:
        sql.select(
            f"INSERT INTO {sql.table(UnrankedChange)} (item_type, item_id, day, likes)"
            f" VALUES {', '.join(['(%s, %s, %s, %s)'] * len(values))}",
            *chain.from_iterable(values),
        )


def busy_weeks(type_name: str, weeks: Collection[int], quiet: int) -> list[Week]:
    """Give those of the weeks that have had more than `quiet` changes."""
    found = sql.select(
        f"""
        SELECT {sql.days_since_1970("day")} + %s, changes, leaders, cutoff_count, cutoff_id
        FROM {sql.table(Week)} WHERE item_type = %s AND day BETWEEN %s AND %s AND changes > %s
        """,
        date(1970, 1, 1).toordinal(),
        type_name,
        date.fromordinal(min(weeks)),
        date.fromordinal(max(weeks)),
        quiet,
    )
    return [
        Week(
            item_type=type_name,
            day=date.fromordinal(day),
            changes=changes,
            leaders=number,
            cutoff_count=cutoff_count,
            cutoff_id=cutoff_id,
        )
        for day, changes, number, cutoff_count, cutoff_id in found
        if day in weeks
    ]


def count_leaders(type_name: str, weeks: Iterable[Week]) -> None:
    """Store the weeks' number of leaders."""
    source = sql.rows(item_type=sql.TYPE, day=sql.DATE, total=sql.NUMBER)
    same = "m.item_type = j.item_type AND m.day = j.day"
    sql.run(
        sql.update(source, Week, same, "leaders", "j.total", "PRIMARY"),
        [(type_name, week.day, week.leaders) for week in weeks],
    )


def put_leaders(type_name: str, counts: Mapping[tuple[str, int], int]) -> None:
    source, key = sql.item_rows(day=sql.DATE, total=sql.NUMBER), ["item_type", "item_id", "day"]
    sql.run(
        sql.upsert(source, WeekLeader, key, "count", "j.total", add=False),
        [(type_name, each, date.fromordinal(day), n) for (each, day), n in counts.items()],
    )


def drop_leaders(type_name: str, keys: Iterable[tuple[str, int]]) -> None:
    same = f"{sql.same_item('c')} AND c.day = j.day"
    sql.run(
        sql.delete(sql.item_rows(day=sql.DATE), WeekLeader, "c", same, "PRIMARY"),
        [(type_name, each, date.fromordinal(day)) for each, day in keys],
    )
