"""For the admin of users or of a registered model: links to likes, and what a deletion takes."""

from collections import Counter
from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import NestedObjects
from django.contrib.auth import get_user_model
from django.db import router
from django.db.models import Model, Sum
from django.http import HttpRequest
from django.utils.html import format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from thumbs.admin.base import ModelAdmin, thumbs_url, user_url
from thumbs.models import Thumb, ThumbCount
from thumbs.registry import types_of
from thumbs.values.batches import batched
from thumbs.values.items import Item

_LINKS = "links_to_likes"


class LinksToLikes(ModelAdmin):
    def get_list_display(self, request: HttpRequest) -> Any:
        first, *others = super().get_list_display(request)
        return [first, *_links_for(request), *others]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return [*super().get_readonly_fields(request, obj), _LINKS]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        (name, first), *others = super().get_fieldsets(request, obj)
        fields = [field for field in first["fields"] if field != _LINKS]
        return [(name, {**first, "fields": fields + (_links_for(request) if obj else [])}), *others]

    @admin.display(description=gettext_lazy("list of likes"))
    def links_to_likes(self, obj: Model) -> str:
        links = [(thumbs_url(q=Item.of(t.name, obj.pk)), t.name) for t in types_of(type(obj))]
        if isinstance(obj, get_user_model()):
            links.append((user_url(obj.pk), _("Likes given")))
        return format_html_join(", ", '<a href="{}">{}</a>', links)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        listed, summary, *refusals = super().get_deleted_objects(objs, request)
        return listed, {**summary, **_likes_that_go(self.model, objs)}, *refusals


def _links_for(request: HttpRequest) -> list[str]:
    return [_LINKS] if request.user.has_perm("thumbs.view_thumb") else []


def _likes_that_go(model: type[Model], objs: Any) -> dict[str, int]:
    """Count the stored likes of and by these rows, and the rows that their deletion cascades to."""
    collector: Any = NestedObjects(using=router.db_for_write(model))
    collector.collect(objs)
    likes: Counter[str] = Counter()
    for kind, rows in collector.model_objs.items():
        for ids in batched([row.pk for row in rows], 500):
            for item_type in types_of(kind):
                counts = ThumbCount.objects.filter(item_type=item_type.name, item_id__in=ids)
                label = _("Likes received (%(type)s)") % {"type": item_type.name}
                likes[label] += counts.aggregate(likes=Sum("count", default=0))["likes"]
            if issubclass(kind, get_user_model()):
                likes[_("Likes given")] += Thumb.objects.filter(user__in=ids).count()
    return +likes
