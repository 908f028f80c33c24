"""The external items that hosts have listed."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from thumbs.admin import search
from thumbs.admin.base import thumbs_url
from thumbs.admin.counting import CountsAhead
from thumbs.errors import ThumbsError
from thumbs.items import listing
from thumbs.models import ItemDetail
from thumbs.registry import all_types
from thumbs.values.ids import external_id

DETAILS = ("owner", "group", "open")


def _external_types() -> list[tuple[str, str]]:
    return [(each.name, each.name) for each in all_types() if each.external]


class ItemForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        for name, value in list(self.cleaned_data.items()):
            try:
                if name in DETAILS:
                    self.cleaned_data |= listing.checked(**{name: value})
                elif name == "item_id":
                    external_id(value)
            except ThumbsError as error:
                self.add_error(name, str(error))
        return self.cleaned_data


class TypeFilter(admin.SimpleListFilter):
    title, parameter_name = _("type"), "type"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return _external_types()

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        known = self.value() in dict(self.lookup_choices)
        return queryset.filter(item_type=self.value()) if known else queryset


@admin.register(ItemDetail)
class ItemAdmin(CountsAhead):
    """Deleting a row unlists its item, and keeps the likes."""

    form = ItemForm
    fields = ["item_type", "item_id", *DETAILS]
    list_display = ["__str__", *DETAILS, "likes"]
    list_filter = [TypeFilter]
    search_fields = ["item_id"]
    search_help_text = _("An item's id, an owner or a group, spelt exactly.")
    ordering = ["-pk"]
    sortable_by = ()
    show_facets = admin.ShowFacets.NEVER

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return super().get_model_perms(request) if _external_types() else {}

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["item_type", "item_id"] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "item_type":
            return forms.ChoiceField(label=_("Type"), choices=_external_types)
        return super().formfield_for_dbfield(db_field, request, **options)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[ItemDetail], search_term: str
    ) -> tuple[QuerySet[ItemDetail], bool]:
        if not (text := search_term.strip()):
            return queryset, False
        of_types = {"item_type__in": list(dict(_external_types()))}
        lookups = [of_types | {"item_id": text}, of_types | {"group": text}]
        if text.isascii():
            lookups.append({"owner": text})
        if item := search.item(text):
            lookups.append({"item_type": item.type, "item_id": item.id})
        # One at a time, so that each has its index.
        found = (rows for each in lookups if (rows := queryset.filter(**each)).exists())
        return next(found, queryset.none()), False

    def save_model(self, request: HttpRequest, obj: ItemDetail, form: Any, change: bool) -> None:
        names = [name for name in DETAILS if name in form.changed_data or not change]
        listing.put(obj.item, **{name: getattr(obj, name) for name in names})
        obj.pk = ItemDetail.objects.get(item_type=obj.item_type, item_id=obj.item_id).pk

    def delete_model(self, request: HttpRequest, obj: ItemDetail) -> None:
        listing.drop(ItemDetail.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[ItemDetail]) -> None:
        listing.drop(queryset)

    @admin.display(description=_("thumbs"))
    def likes(self, row: ItemDetail) -> str:
        return format_html('<a href="{}">{}</a>', thumbs_url(q=row.item), _("Likes"))
