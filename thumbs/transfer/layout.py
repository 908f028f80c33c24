"""Where a file has what an import needs, and what to advise when that is not known."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from shlex import quote

from thumbs.registry import all_types

COLUMNS = ("user", "type", "id", "liked_at", "reaction")

# What other systems call the columns. These only shape advice, and never decide an import.
_USUAL = {
    "user": r"(user|uid|member|account|customer|person|voter|liker|reviewer|fan)(id|name)?",
    "liked_at": r"(creat|lik|vot|add|insert)e?d?(at|on)|.*(time|date|timestamp)|ts|when",
    "reaction": r"reaction(type|name)?|emoji|vote(type)?|action",
    "id": r".+(id|slug|key)|item|post|article|page|url|path|slug|isbn|asin",
}
_is_time = re.compile(r"[0-9]{9,13}([.,][0-9]+)?|[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9].*").fullmatch


class BadFile(Exception):
    """Nothing in the file can be read."""


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, str] = field(default_factory=dict)  # The file's names, or numbers from 1.
    type: str = ""  # Of every row.
    timeless: bool = False  # Whether a row may lack a time.
    reactions: Mapping[str, str] = field(default_factory=dict)  # By the file's word for each.

    @property
    def numbered(self) -> bool:
        return any(each.isdecimal() for each in self.columns.values())

    @property
    def needed(self) -> list[str]:
        spared = {"type": self.type, "liked_at": self.timeless, "reaction": not self.reactions}
        return [name for name in COLUMNS if name in self.columns or not spared.get(name)]

    def places(self, labels: Sequence[str]) -> list[int | None] | None:
        """Give each column's place among a header's labels, or None if one that is needed lacks."""
        have, taken = [*map(plain, labels)], {*map(plain, self.columns.values())}
        wanted = {name: plain(name) for name in COLUMNS if plain(name) not in taken}
        wanted |= {name: plain(label) for name, label in self.columns.items()}
        found = {name: have.index(label) for name, label in wanted.items() if label in have}
        if not found.keys() >= set(self.needed):
            return None
        if twice := [name for name in found if have.count(wanted[name]) > 1]:
            raise BadFile(f"The file has the column {self.columns.get(twice[0], twice[0])} twice.")
        return [found.get(name) for name in COLUMNS]

    def misfit(self, cells: Sequence[str]) -> BadFile:
        """Describe a file by its first row, and give the options that it seems to need."""
        shown = [repr(each.strip()[:40]) for each in cells[:50]]
        if is_header(cells):
            labels, guess = [each.strip() for each in cells], _guess(cells)
            found = f"The file's columns are {', '.join(shown)}."
        else:
            labels = [str(n) for n in range(1, len(cells) + 1)]
            times = [n for n, cell in enumerate(cells) if _is_time(cell.strip())]
            guess = {"liked_at": times[-1]} if times and len(cells) > 2 else {}
            listed = ", ".join(map(": ".join, zip(labels, shown, strict=False)))
            found = f"The file seems to have no header. Its columns are {listed}."
        spare = (n for n in range(len(cells)) if n not in guess.values())
        chosen = {name: labels[n] for name, n in guess.items()}
        for name in ("user", "id"):
            if name not in chosen:
                chosen[name] = "COLUMN" if (n := next(spare, None)) is None else labels[n]
        if not any(each.reactions for each in all_types()):
            chosen.pop("reaction", None)
        known = {*map(plain, labels)}
        chosen |= {name: label for name, label in self.columns.items() if plain(label) in known}
        return BadFile(
            f"{found}\nThe import needs {', '.join(self.needed)}. Check and add these options:"
            f"\n  {self._options(chosen)}\n"
            "If the users are another system's, add --external-users too."
        )

    def _options(self, chosen: Mapping[str, str]) -> str:
        renamed = [f"{n}={chosen[n]}" for n in COLUMNS if plain(chosen.get(n, n)) != plain(n)]
        options = [f"--columns {quote(','.join(renamed))}"] if renamed else []
        if "type" not in chosen:
            options.append(f"--type {self.type or 'TYPE'}")
        if "liked_at" not in chosen and not self.timeless:
            options.append("--liked-at now")
        return " ".join(options)


def plain(label: str) -> str:
    return re.sub(r"[\s_\ufeff-]", "", label.lower())


def is_header(cells: Sequence[str]) -> bool:
    """Tell whether a row seems to hold names, and not values."""
    return "user" in _guess(cells) or not any(re.search("[0-9/]", cell) for cell in cells)


def names_user(cell: str) -> bool:
    return bool(re.fullmatch(_USUAL["user"], plain(cell)))


def _guess(labels: Sequence[str]) -> dict[str, int]:
    """Beside `post_id`, a column called `id` is the row's own."""
    have = [*map(plain, labels)]
    guess = {name: have.index(plain(name)) for name in COLUMNS if plain(name) in have}
    own_id = guess.pop("id", None)
    for name, pattern in _USUAL.items():
        for n, label in enumerate(have):
            if n not in guess.values() and re.fullmatch(pattern, label):
                guess.setdefault(name, n)
    return guess if own_id is None else {"id": own_id} | guess
