"""Finding the model fields that `register` names, and checking that each fits its use."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth import get_user_model
from django.core.exceptions import ImproperlyConfigured
from django.db.models import BooleanField, Model


def mirror(model: type[Model], name: str | None, kind: type[Any]) -> Any:
    field: Any = model._meta.get_field(name) if name else None
    if field is not None and not isinstance(field, kind):
        raise ImproperlyConfigured(
            f"{field} must be a thumbs.fields.{kind.__name__}, which a stale save() leaves alone."
        )
    if field is not None and not _holds_key(model._meta.pk, field.model):
        raise ImproperlyConfigured(
            f"{model._meta.label} has a key of its own, so it cannot use {field} as its count."
        )
    return field


def owner(model: type[Model], name: str | None) -> Any:
    what = "a foreign key to the user's primary key"
    return _column(model, name, lambda field: _holds_key(field, get_user_model()), what)


def group(model: type[Model], name: str | None) -> Any:
    return _column(model, name, bool, "a field with a column")


def boolean(model: type[Model], name: str | None) -> Any:
    return _column(model, name, _holds_boolean, "a boolean field")


def _column(model: type[Model], name: str | None, fits: Callable[[Any], bool], what: str) -> Any:
    found = {field.name: field for field in model._meta.concrete_fields}.get(name or "")
    if name and not (found and fits(found)):
        raise ImproperlyConfigured(f"{model._meta.label}.{name} is not {what}.")
    return found


def _holds_key(field: Any, model: type[Model]) -> bool:
    while field != model._meta.pk and field.is_relation:
        field = field.target_field
    return bool(field == model._meta.pk)


def _holds_boolean(field: Any) -> bool:
    return isinstance(getattr(field, "output_field", field), BooleanField)
