"""The list of thumbs."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.exceptions import NotRegistered
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.utils import quote
from django.contrib.admin.views.main import ChangeList
from django.contrib.auth import get_user_model
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from thumbs import reactions
from thumbs.admin import actions, browsing, search
from thumbs.admin.base import ReadOnlyAdmin, ShowsFaults, thumbs_url, user_url
from thumbs.admin.names import rows_of
from thumbs.errors import Unavailable
from thumbs.lists.keyset import InvalidCursor
from thumbs.models import Thumb
from thumbs.redis import waiting
from thumbs.registry import all_types, stored_type
from thumbs.values.ids import TYPE_PATTERN
from thumbs.values.items import Item

CURSOR = "after"


class TypeFilter(admin.SimpleListFilter):
    title = _("type")
    parameter_name = "item_type"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(each.name, each.name) for each in all_types()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Thumb]) -> QuerySet[Thumb]:
        return queryset  # ThumbList applies it.


class Filters(forms.Form):
    item_type = forms.RegexField(rf"\A{TYPE_PATTERN}\Z", required=False)
    liked_at__gte = forms.DateTimeField(required=False)
    liked_at__lt = forms.DateTimeField(required=False)


class ThumbList(ChangeList):
    """Pages by keyset, and counts nothing."""

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet[Thumb]:
        # A link that changes the search or a filter starts again from the newest.
        self.params.pop(CURSOR, None)
        self.filter_params.pop(CURSOR, None)
        return super().get_queryset(request, exclude_parameters)

    def get_results(self, request: HttpRequest) -> None:
        filters, cursor = Filters(request.GET), request.GET.get(CURSOR, "")
        try:
            if not filters.is_valid():
                raise IncorrectLookupParameters
            page = browsing.page(
                text=self.query.strip(),
                item_type=filters.cleaned_data["item_type"],
                since=filters.cleaned_data["liked_at__gte"],
                before=filters.cleaned_data["liked_at__lt"],
                cursor=cursor,
                size=self.list_per_page,
            )
        except (InvalidCursor, OverflowError) as error:
            raise IncorrectLookupParameters from error
        found = self.root_queryset.order_by().in_bulk(page.results)
        self.result_list = _standing([found[pk] for pk in page.results if pk in found])
        rows = rows_of(map(_item, self.result_list))
        for thumb in self.result_list:
            thumb.row = rows.get(_item(thumb))
        self.subject = self._subject(request, self.query.strip())
        self.result_count = self.full_result_count = len(self.result_list)
        self.show_admin_actions = True
        self.show_full_result_count = self.can_show_all = self.multi_page = False
        self.newest_url = cursor and self.get_query_string()
        self.older_url = page.next and self.get_query_string({CURSOR: page.next})

    def _subject(self, request: HttpRequest, text: str) -> dict[str, Any] | None:
        """Describe the item or the user that was searched for."""
        if item := search.item(text):
            row = rows_of([item]).get(item)
            return {"item": item, "name": row or item, "url": self._page_of(request, row)}
        if text and (pk := search.user(text)):
            row = get_user_model()._base_manager.filter(pk=pk).first()
            name = row.get_username() if row else pk
            return {"name": name, "url": self._page_of(request, row)}
        return None

    def _page_of(self, request: HttpRequest, row: Model | None) -> str | None:
        site = self.model_admin.admin_site
        with suppress(NotRegistered):
            if row and site.get_model_admin(type(row)).has_view_permission(request, row):
                view = f"admin:{row._meta.app_label}_{row._meta.model_name}_change"
                return reverse(view, args=[quote(row.pk)])
        return None


def _item(thumb: Thumb) -> Item:
    return Item.of(thumb.item_type, thumb.item_id)


def _standing(thumbs: list[Thumb]) -> list[Thumb]:
    """Leave out the rows that the next sync removes."""
    by_pair = {(_item(t), str(t.user_id)): t for t in thumbs}
    with suppress(Unavailable):
        for pair in waiting.unliked(by_pair):
            del by_pair[pair]
    return list(by_pair.values())


@admin.register(Thumb)
class ThumbAdmin(ShowsFaults, ReadOnlyAdmin):
    list_display = ["liked_at", "liker", "item", "title", "choice"]
    fields = readonly_fields = ("liker", "item", "title", "choice", "liked_at")
    list_filter = [TypeFilter, "liked_at"]
    list_per_page = 50
    search_fields = ["item_id"]  # Shows the box. ThumbList does the search.
    search_help_text = _("An item, as blog:7. Or a user: an exact username, host's id or user id.")
    actions = ["delete_selected"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(actions.PERMISSION)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Thumb]:
        return super().get_queryset(request).prefetch_related("user")

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return ThumbList

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Thumb], search_term: str
    ) -> tuple[QuerySet[Thumb], bool]:
        return queryset, False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup in Filters.base_fields

    @admin.display(description=_("user"))
    def liker(self, thumb: Thumb) -> str:
        url = user_url(thumb.user_id)
        return format_html('<a href="{}">{}</a>', url, actions.liker_name(thumb))

    @admin.display(description=_("item"))
    def item(self, thumb: Thumb) -> str:
        item = _item(thumb)
        return format_html('<a href="{}">{}</a>', thumbs_url(q=item), item)

    @admin.display(description=_("title"))
    def title(self, thumb: Any) -> str | None:
        row = thumb.row if hasattr(thumb, "row") else rows_of([_item(thumb)]).get(_item(thumb))
        return Truncator(row).chars(80) if row else None

    @admin.display(description=_("reaction"))
    def choice(self, thumb: Thumb) -> str | None:
        return reactions.named(stored_type(thumb.item_type), thumb.reaction) or thumb.reaction

    @admin.action(description=_("Remove selected likes"), permissions=["delete"])
    def delete_selected(
        self, request: HttpRequest, queryset: QuerySet[Thumb]
    ) -> HttpResponse | None:
        """Takes the ticked rows only, never all that match."""
        ticked = [pk for pk in request.POST.getlist(ACTION_CHECKBOX_NAME) if pk.isdecimal()]
        return actions.remove_thumbs(self, request, list(queryset.filter(pk__in=ticked)))

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        thumb = self.get_object(request, object_id)
        if thumb is None:
            return super().delete_view(request, object_id)  # Says that it is gone.
        return actions.remove_thumbs(self, request, [thumb]) or redirect(thumbs_url())
