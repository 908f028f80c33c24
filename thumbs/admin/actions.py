"""Removing likes: confirmed, checked against the permission to delete thumbs, and logged."""

from collections.abc import Sequence
from time import monotonic
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.models import CHANGE, DELETION, LogEntry
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from thumbs import services
from thumbs.errors import ThumbsError, Unavailable
from thumbs.models import Thumb
from thumbs.ops import moderation
from thumbs.values.guests import guest_number

PERMISSION = "thumbs.delete_thumb"
MAX_USERS = 100
REQUEST_SECONDS = 2


class RemovesLikes:
    """For an admin that offers `remove_all_likes`."""

    def has_remove_likes_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(PERMISSION)


@admin.action(
    description=gettext_lazy("Remove all likes of selected users"), permissions=["remove_likes"]
)
def remove_all_likes(
    modeladmin: "admin.ModelAdmin[Any]", request: HttpRequest, queryset: QuerySet[Any]
) -> HttpResponse | None:
    """An action for the admin of any user model. Gives the page that asks first, or None."""
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    users = list(queryset[: MAX_USERS + 1])
    if len(users) > MAX_USERS:
        messages.error(request, _("Select at most %(most)d users at a time.") % {"most": MAX_USERS})
        return None
    if not request.POST.get("post"):
        return _ask(
            modeladmin,
            request,
            {user.pk: user.get_username() for user in users},
            action="remove_all_likes",
            title=_("Remove all likes"),
            question=_("Remove every like of these users, of every type? It cannot be undone."),
        )
    deadline = monotonic() + REQUEST_SECONDS
    for user in users:
        _remove_all(request, user, deadline - monotonic())
    return None


def remove_thumbs(
    modeladmin: "admin.ModelAdmin[Any]", request: HttpRequest, thumbs: Sequence[Thumb]
) -> HttpResponse | None:
    """Unlike on the users' behalf. Gives the page that asks first, or None."""
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    if not request.POST.get("post"):
        return _ask(
            modeladmin,
            request,
            {t.pk: f"{liker_name(t)} → {t.item_type}:{t.item_id}" for t in thumbs},
            action="delete_selected",
            title=_("Remove likes"),
            question=_("Remove these likes? It is the same as if their users took them back."),
        )
    removed = []
    for thumb in thumbs:  # One by one: a batch that fails does not tell what other shards took.
        change = (str(thumb.user_id), thumb.item_type, thumb.item_id, False)
        try:
            (result,) = services.set_many([change])
        except Unavailable as error:
            text = _("The likes could not be removed. %(cause)s")
            messages.error(request, text % {"cause": error})
            break
        if isinstance(result, ThumbsError):
            text = _("%(thumb)s was not removed. %(cause)s")
            messages.warning(request, text % {"thumb": thumb, "cause": result})
        else:
            removed.append(thumb)
    if removed:
        _log(request, removed, DELETION)
        messages.success(request, _removed(len(removed)))
    return None


def liker_name(thumb: Thumb) -> str:
    """Name the user of a thumb that was fetched with `prefetch_related("user")`."""
    if user := getattr(thumb, "user", None):
        return str(user.get_username())
    if number := guest_number(str(thumb.user_id)):
        return _("guest %(number)d") % {"number": number}
    return _("deleted user %(id)s") % {"id": thumb.user_id}


def _remove_all(request: HttpRequest, user: Any, budget: float) -> None:
    removed, finished = moderation.begin_removal(user, budget=budget)
    report = _removed(removed)
    if not finished:
        report += " " + _("A worker is removing the rest.")
    _log(request, [user], CHANGE, f"{_('Remove all likes')}: {report}")
    messages.success(request, f"{user.get_username()}: {report}")


def _removed(count: int) -> str:
    text = ngettext("Removed %(count)d like.", "Removed %(count)d likes.", count)
    return text % {"count": count}


def _log(request: HttpRequest, objects: Sequence[Model], flag: int, message: str = "") -> None:
    LogEntry.objects.log_actions(request.user.pk, objects, flag, message)  # type: ignore[arg-type]


def _ask(
    modeladmin: "admin.ModelAdmin[Any]",
    request: HttpRequest,
    names: dict[Any, str],
    **context: str,
) -> HttpResponse:
    request.current_app = modeladmin.admin_site.name
    return TemplateResponse(
        request,
        "admin/thumbs/confirm.html",
        {
            **modeladmin.admin_site.each_context(request),
            **context,
            "opts": modeladmin.opts,
            "names": names,
            "checkbox_name": ACTION_CHECKBOX_NAME,
        },
    )
