"""How long `migrate` takes on a large database of 0.1.0's."""

from datetime import UTC, datetime

from benchmarks.figures import Figures
from benchmarks.stack import Stack

OLD = "old"
STEPS = {"Migrations before ids": ["0010"], "Widening ids": ["0011"], "Later migrations": []}
NUMBERS = {"MySQL": "seq_1_to_{}", "PostgreSQL": "generate_series(1, {}) AS seq"}
COUNTS = """
    INSERT INTO thumbs_thumbcount (item_type, item_id, count)
    SELECT item_type, item_id, COUNT(*) FROM thumbs_thumb GROUP BY 1, 2
"""
DAILY_COUNTS = """
    INSERT INTO thumbs_dailycount (item_type, item_id, day, count)
    SELECT item_type, item_id, DATE(liked_at), COUNT(*) FROM thumbs_thumb GROUP BY 1, 2, 3
"""


def run(stack: Stack, figures: Figures, *, rows: int) -> None:
    stack.pause_sync()
    stack.query(f"CREATE DATABASE {OLD}")
    stack.env = stack.env | {"DATABASE_URL": stack.database.url_of(OLD)}
    stack.manage("migrate", "thumbs", "0001")
    _fill(stack, rows)
    before = _checksum(stack)
    for name, target in STEPS.items():
        cpu = stack.cpu_seconds(stack.web)["Database"]
        seconds, _ = stack.timed_command("migrate", "thumbs", *target)
        figures.add(f"{name}, seconds with start-up", seconds)
        figures.add(f"{name}, database CPU seconds", stack.cpu_seconds(stack.web)["Database"] - cpu)
    if _checksum(stack) != before:
        raise RuntimeError("The migration changed the likes.")
    figures.add("Likes migrated", before[0])


def _fill(stack: Stack, rows: int) -> None:
    """Spread likes over 10,007 items and a month. The numbers need MariaDB or PostgreSQL."""
    numbers, today = NUMBERS[stack.database.title].format(rows), datetime.now(UTC).date()
    if stack.database.title == "MySQL":
        ago = f"INTERVAL ({rows} - seq) SECOND"
    else:
        ago = f"({rows} - seq) * INTERVAL '1 second'"
    likes = f"""
        INSERT INTO thumbs_thumb (item_type, item_id, user_id, liked_at)
        SELECT 'blog', MOD(seq, 10007), MOD(seq, 20011), TIMESTAMP '{today} 00:00:00' - {ago}
        FROM {numbers}
    """
    for statement in (likes, COUNTS, DAILY_COUNTS):
        stack.query(statement, database=OLD)


def _checksum(stack: Stack) -> tuple[int, ...]:
    sums = "SELECT COUNT(*), SUM(CAST(item_id AS DECIMAL) * user_id) FROM thumbs_thumb"
    return stack.query(sums, database=OLD)[0]
