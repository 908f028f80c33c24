"""What the admin's pages have in common."""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse

from thumbs.admin import health
from thumbs.admin.search import USER_PREFIX
from thumbs.models import SyncCursor
from thumbs.ops.status import Status, pulse, status

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    ModelAdmin = admin.ModelAdmin[Any]
else:
    ModelAdmin = admin.ModelAdmin


def thumbs_url(**query: str) -> str:
    return reverse("admin:thumbs_thumb_changelist", query=query)


def user_url(pk: object) -> str:
    return thumbs_url(q=f"{USER_PREFIX}{pk}")


class ReadOnlyAdmin(ModelAdmin):
    ordering = ["-pk"]
    sortable_by = ()
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    class Media:
        css = {"all": ["thumbs/admin.css"]}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def route(self, route: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
        # Outside ATOMIC_REQUESTS: a view that syncs must commit before Redis lets go of a change.
        guarded = transaction.non_atomic_requests(self.admin_site.admin_view(view))
        return path(route, guarded, name=f"thumbs_{self.opts.model_name}_{name}")

    def button(
        self, route: str, act: Callable[[HttpRequest], HttpResponse | None], permission: str
    ) -> URLPattern:
        """Route a button's POST. A GET, which follows a sign-in, only leads back to the page."""

        def view(request: HttpRequest) -> HttpResponse:
            if not request.user.has_perm(permission):
                raise PermissionDenied
            answer = act(request) if request.method == "POST" else None
            return answer or redirect(f"admin:thumbs_{self.opts.model_name}_changelist")

        return self.route(route, view, route.strip("/"))


class ShowsFaults(ModelAdmin):
    """Gives its templates what `faults.html` shows."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"faults": _faults_now(), **(extra_context or {})})

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        return super().render_change_form(
            request, {"faults": _faults_now(), **context}, *args, **kw
        )


def _faults_now() -> Callable[[], list[str]]:
    """The template calls it, so only a page that is allowed and shown asks the stores."""
    return cache(lambda: health.faults(pulse()))


class PageAdmin(ReadOnlyAdmin):
    """A page with no table behind it, which the admin's index lists like a model."""

    permission: str

    def context(self, request: HttpRequest, found: Status) -> dict[str, Any]:
        raise NotImplementedError

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(self.permission)

    def get_urls(self) -> list[URLPattern]:
        return [self.route("", self.changelist_view, "changelist")]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        request.current_app, found = self.admin_site.name, status()
        return TemplateResponse(
            request,
            f"admin/thumbs/{self.opts.model_name}.html",
            {
                **self.admin_site.each_context(request),
                **self.context(request, found),
                "status": found,
                "faults": health.faults(found),
                "warnings": health.warnings(found),
                "title": self.opts.verbose_name,
                "opts": self.opts,
            },
        )


def register_page(name: str, title: "StrOrPromise", page: type[PageAdmin]) -> None:
    """The admin lists only models, so a page gets a stand-in with a model's options."""
    options = copy(SyncCursor._meta)
    options.object_name, options.model_name = name, name.lower()
    options.verbose_name = options.verbose_name_plural = title
    admin.site.register([type(name, (), {"_meta": options})], page)
