"""A type's list of reactions, as a setting or `register()` gives it."""

import re
from collections.abc import Mapping, Sequence

from django.core.exceptions import ImproperlyConfigured

MAX_REACTIONS, MAX_WEIGHT = 16, 1000
REACTION_PATTERN = r"[a-z0-9_+-]{1,24}"

Reactions = Sequence[str] | Mapping[str, int]  # Names, or their weights.


def weights_of(reactions: Reactions) -> dict[str, int]:
    weights = dict(reactions) if isinstance(reactions, Mapping) else dict.fromkeys(reactions, 1)
    if isinstance(reactions, str) or not len(weights) == len(reactions) <= MAX_REACTIONS:
        raise ImproperlyConfigured(
            f"{reactions!r} is not a list of at most {MAX_REACTIONS} different reactions."
        )
    for name, weight in weights.items():
        if not (isinstance(name, str) and re.fullmatch(REACTION_PATTERN, name)):
            raise ImproperlyConfigured(
                f"The reaction {name!r} is not 1 to 24 lower-case letters, digits or signs _ + -"
            )
        if type(weight) is not int or abs(weight) > MAX_WEIGHT:
            raise ImproperlyConfigured(
                f"The weight of {name!r} is not a whole number from -{MAX_WEIGHT} to {MAX_WEIGHT}."
            )
    return {str.__str__(name): weight for name, weight in weights.items()}  # An enum's value.


def parse_reactions(text: str) -> dict[str, dict[str, int]]:
    """Read `post=like|love,answer=up|down:-1`."""
    types = {}
    for part in filter(None, "".join(text.split()).split(",")):
        type_name, _, listed = part.partition("=")
        found = [re.fullmatch(r"([^:]+)(?::([+-]?[0-9]+))?", each) for each in listed.split("|")]
        weights = {match[1]: int(match[2] or 1) for match in found if match}
        if len(weights) < len(found) or type_name in types:
            raise ImproperlyConfigured(
                f"In THUMBS_REACTIONS, {part!r} repeats a name or is not like answer=up|down:-1."
            )
        types[type_name] = weights_of(weights)
    return types
