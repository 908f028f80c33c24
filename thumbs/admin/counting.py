"""Admin lists that count only the next few pages, since counting all rows reads all rows."""

from typing import Any

from django.contrib.admin.views.main import PAGE_VAR
from django.http import HttpRequest

from thumbs.admin.base import ModelAdmin

PAGES_AHEAD = 10


class MoreThan(int):
    def __str__(self) -> str:
        return f"{int(self)}+"


class CountsAhead(ModelAdmin):
    show_full_result_count = False

    def get_paginator(
        self, request: HttpRequest, queryset: Any, per_page: int, *args: Any, **kwargs: Any
    ) -> Any:
        page = request.GET.get(PAGE_VAR, "")[:9]
        most = ((int(page) if page.isdecimal() else 1) + PAGES_AHEAD) * per_page
        count = queryset.order_by().values("pk")[: most + 1].count()
        paginator = super().get_paginator(request, queryset, per_page, *args, **kwargs)
        paginator.count = MoreThan(most) if count > most else count
        return paginator
