"""Guests' ids. A guest has no row among the users, and an id that no user can have.

That is minus the guest's number or, where users have UUIDs, the number after a fixed start.
"""

from thumbs.values.ids import UuidKey, user_key

_UUID_START = "67756573-7400-4000-8000-"


def guest_id(number: int) -> str:
    return f"{_UUID_START}{number:012d}" if isinstance(user_key(), UuidKey) else f"-{number}"


def guest_number(user: str) -> int | None:
    """Give None for any id but a guest's."""
    if not user.startswith(("-", _UUID_START)):
        return None
    digits = user.rpartition("-")[2]
    is_number = digits.isascii() and digits.isdigit() and len(digits) <= 12
    return int(digits) if is_number and int(digits) and guest_id(int(digits)) == user else None


def is_guest(user: str) -> bool:
    return guest_number(user) is not None
