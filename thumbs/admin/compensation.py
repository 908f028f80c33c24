"""Asking for a compensation, and watching it."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import floatformat
from django.urls import URLPattern, reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from thumbs.admin.base import ReadOnlyAdmin, ShowsFaults
from thumbs.admin.wording import translated
from thumbs.models import Compensation
from thumbs.ops import jobs

PERMISSION = "thumbs.add_compensation"


@admin.register(Compensation)
class CompensationAdmin(ShowsFaults, ReadOnlyAdmin):
    list_display = ["started_at", "kind", "result"]
    fields = ["kind", "result", "started_at", "finished_at", "findings"]

    def get_urls(self) -> list[URLPattern]:
        return [self.button("run/", self.run, PERMISSION), *super().get_urls()]

    def run(self, request: HttpRequest) -> HttpResponse:
        run = jobs.request_compensation(dry_run="dry_run" in request.POST)
        self.log_addition(request, run, self.kind(run))
        jobs.start_requested()
        return redirect(reverse("admin:thumbs_compensation_change", args=[run.pk]))

    @admin.display(description=gettext_lazy("kind"))
    def kind(self, run: Compensation) -> str:
        return _("Dry run") if run.dry_run else _("Check and repair")

    @admin.display(description=gettext_lazy("result"))
    def result(self, run: Compensation) -> str:
        if run.waiting:
            text = _("Waiting for the worker, which looks with each sync.")
        elif run.error:
            text = _("Failed after %(checked)s checked: %(error)s")
        elif not run.finished_at:
            text = _("Running. %(checked)s checked so far.")
        elif run.dry_run:
            text = _("%(checked)s checked, %(repaired)s to repair. Nothing was changed.")
        else:
            text = _("%(checked)s checked, %(repaired)s repaired.")
        figures = {name: floatformat(getattr(run, name), "0g") for name in ("checked", "repaired")}
        return text % {**figures, "error": translated(run.error)}

    @admin.display(description=gettext_lazy("first findings"))
    def findings(self, run: Compensation) -> Any:
        lines = [(translated(line),) for line in (*run.held, *run.examples)]
        return format_html_join("", "<div>{}</div>", lines) or self.get_empty_value_display()
