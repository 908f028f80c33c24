"""Power over other people's things, outside the admin."""

from typing import Any


def staff_may(user: Any, permission: str) -> bool:
    """Ask what the admin asks: being staff opens the door, and the model permission decides."""
    return bool(getattr(user, "is_staff", False) and user.has_perm(permission))
