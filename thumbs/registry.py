"""The types of thing that can be liked."""

import dataclasses
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.core.exceptions import EmptyResultSet, ImproperlyConfigured
from django.db import models
from django.dispatch import Signal

from thumbs.conf import conf
from thumbs.db.expressions import as_keys
from thumbs.errors import InvalidId, ItemNotFound, UnknownType
from thumbs.fields import ThumbCountField, ThumbScoreField
from thumbs.values import columns
from thumbs.values.ids import TYPE_PATTERN, PrimaryKey, external_id, primary_key
from thumbs.values.items import Item
from thumbs.values.rules import LISTED, NO_SELF, OPEN_FIELD
from thumbs.values.weights import Reactions, weights_of

Visible = Callable[[Any, models.QuerySet[Any]], models.QuerySet[Any]]

type_registered = Signal()


@dataclass(frozen=True, slots=True)
class ItemType:
    name: str
    key: PrimaryKey | None = None  # None for an external type, whose items have no table here.
    count_field: "models.Field[Any, Any] | None" = None
    likers: bool = False
    rankings: bool = False
    visible: Visible | None = None
    filters: bool = False  # Whether the default manager may leave rows out, such as trashed ones.
    guests: bool = False
    views: bool = False
    owner_field: "models.Field[Any, Any] | None" = None
    group_field: "models.Field[Any, Any] | None" = None
    open_field: "models.Field[Any, Any] | None" = None
    self_likes: bool = True
    listed: bool = False  # Whether only the external items that have an ItemDetail exist.
    reactions: Mapping[str, int] = dataclasses.field(default_factory=dict, hash=False)  # Weights.
    score_field: "models.Field[Any, Any] | None" = None
    # A letter for each of `listed`, `self_likes` and `open_field` that may refuse a like.
    policy: str = dataclasses.field(init=False)

    def __post_init__(self) -> None:
        options = {LISTED: self.listed, NO_SELF: not self.self_likes, OPEN_FIELD: self.open_field}
        object.__setattr__(self, "policy", "".join(k for k, is_on in options.items() if is_on))

    @property
    def mirrors(self) -> dict[str, "models.Field[Any, Any]"]:
        """Give the model's fields that the sync keeps, by the ThumbCount column of each."""
        fields = {"count": self.count_field, "score": self.score_field}
        return {column: field for column, field in fields.items() if field}

    @property
    def detail_fields(self) -> dict[str, "models.Field[Any, Any]"]:
        """Give the model's own fields, by the part of `Details` that each holds."""
        fields = {"owner": self.owner_field, "group": self.group_field, "open": self.open_field}
        return {part: field for part, field in fields.items() if field}

    @property
    def has_groups(self) -> bool:
        return self.external or self.group_field is not None

    @property
    def external(self) -> bool:
        return self.key is None

    def canonical(self, item_id: object) -> str:
        """Give the one spelling of an id or of an instance's id, or raise InvalidId."""
        if not isinstance(item_id, str) and isinstance(item_id, models.Model):
            if self.key and self not in types_of(item_id.__class__):
                raise TypeError(f"{item_id._meta.label} is not of the type {self.name!r}.")
            if item_id.pk is None:
                raise ItemNotFound
            item_id = self.id_of(item_id)
        return self.key.canonical(str(item_id)) if self.key else external_id(str(item_id))

    def item_of(self, instance: models.Model) -> Item | None:
        """Give None for a row that no id can name, such as one with a tab in its key."""
        try:
            return Item.of(self.name, self.canonical(instance))
        except InvalidId:
            return None

    def id_of(self, instance: models.Model) -> str:
        """A child model may have a key of its own, beside its parent's."""
        if self.key and isinstance(instance, self.key.model):
            return str(getattr(instance, self.key.model._meta.pk.attname))
        return str(instance.pk)

    @property
    def hides(self) -> bool:
        """Tell whether a query must decide who may see an item."""
        return self.visible is not None or self.filters

    def hidden_from(self, user: Any, item_ids: Collection[str]) -> set[str]:
        """Give those of the canonical ids that the model's manager or the type's hook leaves out.

        With None for a user, the hook is not asked.
        """
        hook = None if user is None else self.visible
        if self.key is None or not (hook or self.filters):
            return set()
        rows = self.key.model._default_manager.all()
        if not hook and _is_whole_table(rows):
            return set()
        items = rows.filter(pk__in=as_keys(self.key, item_ids))
        shown = hook(user, items) if hook else items
        return set(item_ids) - {str(pk) for pk in shown.values_list("pk", flat=True)}


def _is_whole_table(rows: models.QuerySet[Any]) -> bool:
    """Ask it of each queryset, since a manager may filter only now and then, as for a tenant."""
    try:
        return _as_sql(rows) == _as_sql(models.QuerySet(rows.model))
    except EmptyResultSet:
        return False


def _as_sql(rows: models.QuerySet[Any]) -> str:
    return str(rows.order_by().values("pk").query)


_types: dict[str, ItemType] = {}


def register(
    model: type[models.Model],
    name: str | None = None,
    *,
    count_field: str | None = None,
    likers: bool = False,
    rankings: bool = False,
    visible: Visible | None = None,
    owner: str | None = None,
    group: str | None = None,
    open: str | None = None,
    self_likes: bool = True,
    guests: bool = False,
    reactions: Reactions = (),
    score_field: str | None = None,
    views: bool = False,
) -> ItemType:
    """Let users like a model's rows. Call it from `AppConfig.ready()`.

    `name` is the type's name in URLs and in storage, by default the model's in lower case.
    `count_field` names a ThumbCountField that the sync keeps equal to the stored count.
    `likers` and `rankings` publish who liked an item, and the most liked items.
    `visible(user, queryset)` narrows the queryset to what that user may see and like.
    `guests` lets visitors with no account like it. `visible` sees them as anonymous.
    `views` counts views too, and shows them in states.
    `owner` names a foreign key to the user, who cannot like the row if `self_likes` is false.
    `group` names the field to rank by, and `open` a boolean field that stops likes while false.
    `reactions` lists names, or maps them to weights. `score_field` names a ThumbScoreField.
    """
    if not (self_likes or owner):
        raise ImproperlyConfigured(f"self_likes=False needs the `owner` of {model._meta.label}.")
    return _add(
        ItemType(
            name or model.__name__.lower(),
            key=primary_key(model),
            count_field=columns.mirror(model, count_field, ThumbCountField),
            score_field=columns.mirror(model, score_field, ThumbScoreField),
            owner_field=columns.owner(model, owner),
            group_field=columns.group(model, group),
            open_field=columns.boolean(model, open),
            likers=likers,
            rankings=rankings,
            visible=visible,
            filters=type(model._default_manager).get_queryset is not models.Manager.get_queryset,
            self_likes=self_likes,
            guests=guests,
            reactions=weights_of(reactions),
            views=views,
        )
    )


def register_external(
    name: str,
    *,
    public: bool = False,
    listed: bool = False,
    self_likes: bool = True,
    guests: bool = False,
    reactions: Reactions = (),
    views: bool = False,
) -> ItemType:
    """Let users like items that live in another system, under that system's ids."""
    return _add(
        ItemType(
            name,
            likers=public,
            rankings=public,
            listed=listed,
            self_likes=self_likes,
            guests=guests,
            reactions=weights_of(reactions),
            views=views,
        )
    )


def _add(item_type: ItemType) -> ItemType:
    if not re.fullmatch(TYPE_PATTERN, item_type.name):
        raise ImproperlyConfigured(
            f"The type name {item_type.name!r} is not 1 to 32 lower-case letters, digits or "
            "underscores, starting with a letter."
        )
    if item_type.name in _types:
        raise ImproperlyConfigured(f"The type {item_type.name!r} is registered twice.")
    if item_type.name in conf().reactions:
        item_type = replace(item_type, reactions=weights_of(conf().reactions[item_type.name]))
    _types[item_type.name] = item_type
    type_registered.send(ItemType, item_type=item_type)
    return item_type


def unregister(name: str) -> None:
    del _types[name]


def get_type(name: str) -> ItemType:
    try:
        return _types[name]
    except KeyError:
        raise UnknownType from None


def allows_guests(name: str) -> bool:
    return name in _types and _types[name].guests


def stored_type(name: str) -> ItemType:
    """Give the type of a like that was acknowledged, even if this process never heard of it.

    A worker may run older code or settings than the web server, and must still store the like.
    """
    return _types.get(name) or ItemType(name)


def all_types() -> list[ItemType]:
    return list(_types.values())


def types_of(model: type[models.Model]) -> list[ItemType]:
    """Give the types whose items are rows of this model's table, or of a parent's."""
    return [
        each
        for each in all_types()
        if each.key and issubclass(model, each.key.model._meta.concrete_model or each.key.model)
    ]


def type_of(model: type[models.Model]) -> ItemType:
    """Give the type under which the model, or else its nearest parent, was first registered."""
    types = types_of(model)
    nearest = [
        each for cls in model.__mro__ for each in types if each.key and each.key.model is cls
    ]
    for item_type in nearest or types:
        return item_type
    raise ImproperlyConfigured(f"{model._meta.label} is not registered with thumbs.")


def identify(item: str | models.Model, item_id: object = None) -> tuple[ItemType, object]:
    """Read the two ways to name an item: an instance, or a type's name and an id or instance."""
    if isinstance(item, models.Model) and item_id is None:
        return type_of(item.__class__), item
    if isinstance(item, str) and item_id is not None:
        return get_type(item), item_id
    raise TypeError("Give a model instance, or a type's name and an id.")
