"""The reactions of each type: their names, in the API and in storage, and their weights.

The reaction that was first when a type gained reactions is its plain one for good, because the
likes from before then count as that. The database remembers it, and every name's last weight.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from django.db import transaction
from django.dispatch import receiver

from thumbs.db import shared_settings
from thumbs.db.testing import in_isolated_tests
from thumbs.errors import UnknownReaction
from thumbs.models import ThumbCount
from thumbs.registry import ItemType, all_types, type_registered
from thumbs.values.states import State
from thumbs.values.tallies import PLAIN

_PLAIN, _WEIGHT = "plain", "weight"


@dataclass(frozen=True)
class Palette:
    plain: str
    weights: Mapping[str, int]  # By stored name. Those that the type has dropped are there too.
    listed: tuple[str, ...] = ()

    def name(self, stored: str) -> str:
        return stored or self.plain

    def stored(self, name: str | None, *, held: bool = False) -> str:
        """None is the type's first. With `held`, it may also be one that the type has dropped."""
        name = self.listed[0] if name is None else name
        if name in self.listed or (held and name and name in {self.plain, *self.weights}):
            return PLAIN if name == self.plain else name
        raise UnknownReaction(self.listed)

    def describe(self, state: State, others: Mapping[str, int], own: str) -> None:
        """Add the reactions to a state. A name that the type has dropped shows while it is held."""
        weights, counts = self.weights, dict.fromkeys(self.listed, 0)
        plain, score = state.count, 0
        for name, count in others.items():
            counts[name], plain, score = count, plain - count, score + count * weights.get(name, 1)
        if plain > 0:
            counts[self.plain], score = plain, score + plain * weights[PLAIN]
        state.reaction = (own or self.plain) if state.liked else None
        state.counts, state.score = counts, score


_palettes: dict[str, Palette] = {}


def palette(item_type: ItemType) -> Palette | None:
    """Give a type's reactions, if it has any. The first call for such a type asks the database."""
    if not item_type.reactions:
        return None
    if found := _palettes.get(item_type.name):
        return found
    _announce(item_type)
    shared = shared_palettes()[item_type.name]
    weights = {**shared.weights, **_own_weights(item_type, shared.plain)}
    found = Palette(shared.plain, weights, tuple(item_type.reactions))
    if not in_isolated_tests():  # Whose database forgets it, and which may count their queries.
        transaction.on_commit(partial(_palettes.setdefault, item_type.name, found))
    return found


def stored(item_type: ItemType, name: str | None, *, held: bool = False) -> str:
    """Give the stored name of a reaction, or raise UnknownReaction. See `Palette.stored`."""
    if found := palette(item_type):
        return found.stored(name, held=held)
    if name is not None:
        raise UnknownReaction(())
    return PLAIN


def named(item_type: ItemType, stored: str) -> str | None:
    """Give a stored reaction's name, or None if the type has no reactions."""
    return found.name(stored) if (found := palette(item_type)) else None


def prepare() -> None:
    for item_type in all_types():
        palette(item_type)


def shared_palettes() -> dict[str, Palette]:
    """Give the palette of each type that ever had reactions, with the weights of stored scores."""
    shared = _parse(shared_settings.merge({}))
    if new := [each for each in all_types() if each.reactions and each.name not in shared]:
        for item_type in new:
            _announce(item_type)
        shared = _parse(shared_settings.merge({}))
    return shared


def changed_weights() -> dict[str, str]:
    """Give the shared settings that must change for stored scores to use this process's weights."""
    shared = shared_palettes()
    return {
        _setting(_WEIGHT, each.name, name): str(weight)
        for each in all_types()
        if each.reactions
        for name, weight in _own_weights(each, shared[each.name].plain).items()
        if shared[each.name].weights.get(name, 1) != weight
    }


def impose_weights() -> None:
    """The stored scores must be checked after this."""
    for name, value in changed_weights().items():
        shared_settings.overrule(name, value)


@receiver(type_registered)
def forget(**_: object) -> None:
    _palettes.clear()


def _announce(item_type: ItemType) -> None:
    name, key = item_type.name, _setting(_PLAIN, item_type.name)
    known = _palettes.get(name)  # A database that was restored may have forgotten it.
    plain = shared_settings.merge({key: known.plain if known else next(iter(item_type.reactions))})
    weights = _own_weights(item_type, plain[key])
    if weights.get(PLAIN, 1) != 1 and ThumbCount.objects.filter(item_type=name).exists():
        weights[PLAIN] = 1  # As the stored scores have it.
    shared_settings.merge({_setting(_WEIGHT, name, k): str(n) for k, n in weights.items()})


def _own_weights(item_type: ItemType, plain: str) -> dict[str, int]:
    return {PLAIN if name == plain else name: n for name, n in item_type.reactions.items()}


def _setting(*parts: str) -> str:
    return ".".join(parts)


def _parse(settings: Mapping[str, str]) -> dict[str, Palette]:
    plain = {}
    weights: dict[str, dict[str, int]] = defaultdict(lambda: {PLAIN: 1})
    for key, value in settings.items():
        match key.split("."):
            case [kind, type_name] if kind == _PLAIN:
                plain[type_name] = value
            case [kind, type_name, name] if kind == _WEIGHT:
                weights[type_name][name] = int(value)
    return {type_name: Palette(name, weights[type_name]) for type_name, name in plain.items()}
