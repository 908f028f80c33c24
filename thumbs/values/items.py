"""The things that are liked."""

from typing import Self


class Item(str):
    """A type and an id. As text it is `type:id`, which is how Redis and the logs name it."""

    __slots__ = ()

    @classmethod
    def of(cls, type_name: str, item_id: object) -> Self:
        return cls(f"{type_name}:{item_id}")

    @property
    def parts(self) -> tuple[str, str]:
        type_name, _, item_id = self.partition(":")
        return type_name, item_id

    @property
    def type(self) -> str:
        return self.parts[0]

    @property
    def id(self) -> str:
        return self.parts[1]


Pair = tuple[Item, str]  # An item, and a user's id.
