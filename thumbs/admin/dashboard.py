"""The dashboard."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from heapq import nlargest
from operator import itemgetter
from typing import Any

from django.contrib.auth import get_user_model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from thumbs.access import limits
from thumbs.admin import actions, chart
from thumbs.admin.base import PageAdmin, register_page, thumbs_url, user_url
from thumbs.admin.browsing import midnight
from thumbs.admin.names import rows_of, usernames
from thumbs.db import rankings
from thumbs.errors import InvalidId, Unavailable
from thumbs.ops.status import Status
from thumbs.registry import all_types
from thumbs.values.ids import user_key
from thumbs.values.items import Item
from thumbs.values.rankings import Ranking
from thumbs.values.times import day_of

SHOWN = 10


class Dashboard(PageAdmin):
    permission = "thumbs.view_thumb"

    def get_urls(self) -> list[URLPattern]:
        return [*super().get_urls(), self.route("remove/<pk>/", self.remove_likes, "remove")]

    def context(self, request: HttpRequest, found: Status) -> dict[str, Any]:
        per_day = chart.likes_per_day()
        return {
            "chart": per_day,
            "bars": [(bar, self._day_url(bar)) for bar in per_day.bars],
            "top_today": self._items(_top("day")),
            "top_ever": self._items(_top("all")),
            "hot": self._items((Item.of(hot.type, hot.id), hot) for hot in found.hot_items[:SHOWN]),
            "limited": self._limited() if found.redis_up else [],
            "may_remove": request.user.has_perm(actions.PERMISSION),
        }

    def remove_likes(self, request: HttpRequest, pk: str) -> HttpResponse:
        try:
            users = get_user_model()._base_manager.filter(pk=user_key().canonical(pk))
        except InvalidId:
            raise Http404 from None
        if not users:
            raise Http404
        return actions.remove_all_likes(self, request, users) or redirect(
            reverse("admin:thumbs_dashboard_changelist", current_app=self.admin_site.name)
        )

    def _day_url(self, bar: chart.Bar) -> str:
        start, end = midnight(bar.day), midnight(bar.day + timedelta(days=1))
        return thumbs_url(liked_at__gte=str(start), liked_at__lt=str(end))

    def _items(self, figures: Iterable[tuple[Item, object]]) -> list[dict[str, object]]:
        by_item = dict(figures)
        rows = rows_of(by_item)
        return [
            {"item": item, "title": str(rows.get(item, "")), "url": thumbs_url(q=item), "figure": n}
            for item, n in by_item.items()
        ]

    def _limited(self) -> list[dict[str, object]]:
        refusals = {}
        with suppress(Unavailable):
            refusals = dict(limits.most_limited(SHOWN))
        names = usernames(refusals)
        return [
            {"pk": pk, "name": names[pk], "url": user_url(pk), "refusals": count}
            for pk, count in refusals.items()
            if pk in names
        ]


def _top(period: str) -> list[tuple[Item, int]]:
    """Give the most liked of all types' leaders, whether or not their rankings are public."""
    leaders = (
        (Item.of(each.name, place.id), place.likes)
        for each in all_types()
        for place in rankings.first(Ranking(each.name, period, day_of(timezone.now())), SHOWN)
    )
    return nlargest(SHOWN, leaders, key=itemgetter(1))


register_page("Dashboard", _("Dashboard"), Dashboard)
