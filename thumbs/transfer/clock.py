"""Reading the time of a like, without ever guessing what it means."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from time import time

from django.utils.dateparse import parse_datetime

from thumbs.transfer import spoiled
from thumbs.transfer.files import BadRow
from thumbs.values.times import to_ms

SKEW_SECONDS = 60  # The clock that stamped a like may be a little ahead of this one.

_is_number = re.compile(r"-?[0-9]+([.,][0-9]+)?").fullmatch
# Other lengths could be a spreadsheet's day number, or a date with no separators.
_is_epoch = re.compile(r"([0-9]{9,10})(?:[.,]([0-9]+))?|(?!19|20)([0-9]{12,13})(?:\.0+)?").fullmatch
_is_year_last = re.compile(r"[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}\b").match
_year_first = re.compile(r"^([0-9]{4})[/.]([0-9]{1,2})[/.]")
_utc = re.compile(r" ?(UTC|GMT|z)$")


@dataclass(frozen=True, slots=True)
class Clock:
    """How a file writes its times."""

    zone: tzinfo | None = None  # Of the times that name none.
    pattern: str | None = None  # For strptime, in place of ISO 8601 and epoch times.
    default: int | None = None  # For a row that has none, in ms.

    def ms(self, text: str) -> int:
        """Give the time in milliseconds since 1970."""
        if self.default and spoiled.is_missing(text):
            return self.default
        if self.pattern:
            ms = self._placed(self._by_pattern(text, self.pattern))
        elif epoch := _is_epoch(text):
            seconds, fraction, millis = epoch.groups("")
            ms = int(millis or seconds + fraction[:3].ljust(3, "0"))
        else:
            ms = self._placed(self._by_iso(text))
        if ms <= 0:
            raise BadRow("It is not after the start of 1970.")
        if ms > (time() + SKEW_SECONDS) * 1000:
            raise BadRow("It is in the future.")
        return ms

    @staticmethod
    def _by_pattern(text: str, pattern: str) -> datetime:
        try:
            return datetime.strptime(text, pattern)  # noqa: DTZ007
        except (ValueError, re.error):
            raise BadRow(f"It does not match --time-format {pattern!r}.") from None

    @staticmethod
    def _by_iso(text: str) -> datetime:
        if _is_number(text):
            raise BadRow(
                "The number is ambiguous: seconds since 1970 have 9 or 10 digits, and "
                "milliseconds 12 or 13. For a date such as 20240131, pass --time-format."
            )
        try:
            parsed = parse_datetime(text) or parse_datetime(
                _utc.sub("Z", _year_first.sub(r"\1-\2-", text))
            )
        except ValueError as error:
            raise BadRow(f"There is no such time: {error}.") from None
        if parsed:
            return parsed
        if _is_year_last(text):
            raise BadRow(
                "The date is ambiguous: the day or the month may come first. "
                "Say which with --time-format, such as '%d/%m/%Y %H:%M'."
            )
        raise BadRow(
            "It is neither an ISO 8601 time, such as 2024-01-31T09:30:00Z, nor an epoch time. "
            "For another form, pass --time-format."
        )

    def _placed(self, moment: datetime) -> int:
        if moment.tzinfo:
            return to_ms(moment)
        if not self.zone:
            raise BadRow("It has no time zone. Pass --timezone, such as --timezone UTC.")
        early, late = moment.replace(tzinfo=self.zone), moment.replace(tzinfo=self.zone, fold=1)
        if early.utcoffset() != late.utcoffset():
            happened = "is ambiguous: it came twice" if to_ms(early) < to_ms(late) else "never came"
            raise BadRow(f"It {happened} in {self.zone}, as the clocks changed. Add its offset.")
        return to_ms(early)
