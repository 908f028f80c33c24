"""The admin's pages for users, groups, service keys and its own log, and its password forms."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib import admin, messages
from django.contrib.admin.actions import delete_selected
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.contrib.auth.views import PasswordChangeView
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from thumbs.admin.actions import RemovesLikes, remove_all_likes
from thumbs.admin.base import ReadOnlyAdmin
from thumbs.admin.counting import CountsAhead
from thumbs.admin.related import LinksToLikes
from thumbs.errors import Unavailable
from users import external, service_keys
from users.forms import AdminSignInForm, ChangePasswordForm, LimitedView, answers_429
from users.models import ServiceKey, User
from users.rights import WithinOwnRights, beyond
from users.tokens import digest
from users.versions import VersionedAdmin


class ChangeOwnPassword(LimitedView, PasswordChangeView):
    form_class = ChangePasswordForm
    success_url = reverse_lazy("admin:password_change_done")

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return admin.site.each_context(self.request) | super().get_context_data(**kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        changes = [{"changed": {"fields": ["Password"]}}]
        LogEntry.objects.log_actions(form.user.pk, [form.user], CHANGE, changes)
        return response


admin.site.password_change = ChangeOwnPassword.as_view()  # type: ignore[method-assign]
admin.site.login_form = AdminSignInForm
admin.site.login = answers_429(admin.site.login)  # type: ignore[method-assign]


class RevokingAdmin(admin.ModelAdmin):
    """Withdrawing a credential needs Redis. Without it, say so instead of failing."""

    def get_urls(self) -> list[URLPattern]:
        patterns = super().get_urls()
        for pattern in patterns:
            pattern.callback = self._telling_outages(pattern.callback)
        return patterns

    def _telling_outages(self, view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
            try:
                return view(request, *args, **kwargs)
            except Unavailable as error:
                if request.method != "POST":
                    raise
                messages.error(request, _("The change was not made. %s") % error)
                return HttpResponseRedirect(request.get_full_path())

        return guarded


admin.site.unregister(Group)


@admin.register(Group)
class GroupAdmin(VersionedAdmin, WithinOwnRights, auth_admin.GroupAdmin):
    fields = ["name", "permissions"]


class AccountAdmin(auth_admin.UserAdmin):
    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj and obj.external_id:
            return [(None, {"fields": ["external_id", "is_active", "date_joined"]})]
        return super().get_fieldsets(request, obj)

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> Any:
        fixed, staff = ["external_id", "last_login", "date_joined"], cast(User, request.user)
        return fixed if staff.is_superuser else [*fixed, "is_superuser"]


@admin.register(User)
class UserAdmin(
    CountsAhead,
    LinksToLikes,
    RemovesLikes,
    RevokingAdmin,
    VersionedAdmin,
    WithinOwnRights,
    AccountAdmin,
):
    list_display = ["username", "email", "external_id", "is_active", "is_staff", "date_joined"]
    list_filter = ["is_active", "is_staff"]
    sortable_by = []  # Any other order would sort the whole table.
    ordering = ["-pk"]
    show_facets = admin.ShowFacets.NEVER
    search_help_text = _("The start of a username or e-mail address, an id, or an external id.")
    actions = [
        "deactivate",
        "activate",
        remove_all_likes,
        transaction.atomic(delete_selected),  # So that a deletion that fails is not logged.
    ]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[User], search_term: str
    ) -> tuple[QuerySet[User], bool]:
        """Search only in ways that an index serves."""
        if not (term := search_term.strip()):
            return queryset, False
        match = Q(username__istartswith=term) | Q(email__istartswith=term)
        if external.is_id(term):
            match |= Q(external_id=term)
            if term.isdigit():
                match |= Q(pk=term)
        return queryset.filter(match), False

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Nobody may delete log entries, but a superuser may delete another user who made some."""
        listed, summary, lacking, protected = super().get_deleted_objects(objs, request)
        if cast(User, request.user).is_superuser and request.user not in objs:
            lacking.discard(LogEntry._meta.verbose_name)
        return listed, summary, lacking, protected

    @admin.action(description=_("Deactivate selected users"), permissions=["change"])
    def deactivate(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        own_pk: Any = request.user.pk
        if queryset.filter(pk=own_pk).exists():
            messages.warning(request, _("You cannot deactivate yourself."))
        number = self._set_active(request, queryset.exclude(pk=own_pk), active=False)
        text = ngettext("Deactivated %d user.", "Deactivated %d users.", number)
        messages.success(request, text % number)

    @admin.action(description=_("Activate selected users"), permissions=["change"])
    def activate(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        number = self._set_active(request, queryset, active=True)
        messages.success(
            request, ngettext("Activated %d user.", "Activated %d users.", number) % number
        )

    @transaction.atomic
    def _set_active(self, request: HttpRequest, queryset: QuerySet[User], *, active: bool) -> int:
        users = queryset.exclude(is_active=active)
        if beyond(request.user, users).exists():
            raise PermissionDenied
        for user in users:
            self.log_change(request, user, [{"changed": {"fields": ["Active"]}}])
        return users.update(is_active=active)


@admin.register(ServiceKey)
class ServiceKeyAdmin(RevokingAdmin):
    list_display = ["name", "prefix", "works", "created_at", "revoked_at"]
    search_fields = ["name"]
    ordering = ["-pk"]
    actions = ["revoke"]

    def get_readonly_fields(self, request: HttpRequest, obj: ServiceKey | None = None) -> list[str]:
        return ["prefix", "created_at", "revoked_at"] if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: ServiceKey | None = None) -> bool:
        return False  # A revoked key stays on record.

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            obj.save(update_fields=["name"])  # A whole save could undo a revocation.
            return
        # The answer holds the secret, and so cannot be kept. The same form leads to the same key.
        nonce = request.POST.get("csrfmiddlewaretoken") or get_token(request)
        obj.secret = service_keys.secret_for(f"{nonce} {obj.name}")
        obj.earlier = ServiceKey.objects.filter(digest=digest(obj.secret)).first()
        obj.pk = (obj.earlier or service_keys.create(obj.name, obj.secret)[1]).pk

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        return obj.earlier or super().log_addition(request, obj, message)

    def response_change(self, request: HttpRequest, obj: ServiceKey) -> HttpResponse:
        if "_revoke" not in request.POST:
            return super().response_change(request, obj)
        self.revoke(request, ServiceKey.objects.filter(pk=obj.pk))
        return self.response_post_save_change(request, obj)

    def response_add(
        self, request: HttpRequest, obj: Any, post_url_continue: str | None = None
    ) -> HttpResponse:
        """Show the secret in this answer alone. A message would put it in a cookie."""
        if obj.earlier and obj.earlier.revoked_at:
            return redirect("admin:users_servicekey_change", obj.pk)
        context = {
            **self.admin_site.each_context(request),
            "title": _("Your new service key"),
            "opts": self.opts,
            "key": obj,
            "secret": obj.secret,
        }
        return TemplateResponse(request, "admin/users/servicekey/created.html", context)

    @admin.display(description=_("works"), boolean=True)
    def works(self, key: ServiceKey) -> bool:
        return key.revoked_at is None

    @admin.action(description=_("Revoke selected service keys"), permissions=["change"])
    @transaction.atomic
    def revoke(self, request: HttpRequest, queryset: QuerySet[ServiceKey]) -> None:
        keys = list(queryset.filter(revoked_at=None))
        for key in keys:
            service_keys.revoke(key)
            self.log_change(request, key, [{"changed": {"fields": ["Revoked at"]}}])
        text = ngettext("Revoked %d key.", "Revoked %d keys.", len(keys))
        messages.success(request, text % len(keys))


@admin.register(LogEntry)
class LogAdmin(CountsAhead, ReadOnlyAdmin):
    list_display = ["action_time", "user", "action_flag", "content_type", "object_repr", "what"]
    fields = ["action_time", "user", "action_flag", "content_type", "object_repr", "what"]
    list_filter = ["action_flag"]
    list_select_related = ()  # With a join to a small table, MariaDB would sort every entry.

    def get_queryset(self, request: HttpRequest) -> QuerySet[LogEntry]:
        return super().get_queryset(request).prefetch_related("user", "content_type")

    @admin.display(description=_("details"))
    def what(self, entry: LogEntry) -> str:
        return entry.get_change_message()
