"""Taking no likes on stores that are set up so that they can lose one, unless that is accepted."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from time import monotonic

from django.core.signals import setting_changed
from django.dispatch import receiver
from django.utils.translation import gettext as _

from thumbs.conf import conf
from thumbs.db.dialect import sql
from thumbs.db.outages import DATABASE_OUTAGES
from thumbs.errors import UnsafeStore
from thumbs.redis import server as redis

SAFE_SECONDS = 60
UNSAFE_SECONDS = 1


@dataclass
class _Verdict:
    risks: list[str] | None = None  # None until the stores have been asked.
    until: float = -inf


_verdict = _Verdict()


def require() -> None:
    """Raise UnsafeStore if need be. Once the stores were found safe, this asks neither again."""
    if _verdict.risks != []:
        review()


def review(*, with_mysql: bool = True) -> None:
    """Raise UnsafeStore if need be, asking the stores again if the last answer is old."""
    if conf().accept_loss:
        return
    if monotonic() > _verdict.until:
        _verdict.risks = risks([] if conf().direct else redis.setups(), with_mysql=with_mysql)
        _verdict.until = monotonic() + (UNSAFE_SECONDS if _verdict.risks else SAFE_SECONDS)
    if found := _verdict.risks:
        raise UnsafeStore(found)


def risks(setups: Iterable[redis.Setup], *, with_mysql: bool = True) -> list[str]:
    """Give the losses that an operator must accept. A MySQL that is down adds none."""
    found = [risk for setup in setups for risk in setup.risks()]
    if with_mysql:
        with suppress(*DATABASE_OUTAGES):
            text = _("the last synced changes if %(database)s or its machine crashes (%(cause)s)")
            found += [text % {"database": sql.name, "cause": c} for c in sql.unsafe_settings()]
    return list(dict.fromkeys(found))


def loss_window(setups: list[redis.Setup], *, with_mysql: bool = True) -> str:
    """Say which answered changes can be lost."""
    doubts = dict.fromkeys(setup.doubt for setup in setups if setup.doubt)
    found = [*doubts, *risks(setups, with_mysql=with_mysql)]
    none = _("none (direct mode)") if conf().direct else _("none (appendfsync always)")
    return "; ".join(found) or none


@receiver(setting_changed)
def _forget(**_: object) -> None:
    _verdict.risks, _verdict.until = None, -inf
