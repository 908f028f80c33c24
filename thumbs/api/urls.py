"""The thumbs API. Include it under any prefix."""

from django.urls import path

from thumbs.api import list_views, people_views, views
from thumbs.api.paths import with_any_id
from thumbs.api.session import session
from thumbs.api.streams.views import MixedStreamView, StreamView
from thumbs.api.view_counts import ViewCountView

urlpatterns = [
    path("thumbs/<str:type>/<str:id>", views.ThumbView.as_view(), name="thumbs-item"),
    path("thumbs/<str:type>", views.StatesView.as_view(), name="thumbs-states"),
    path("thumbs/<str:type>/<str:id>/users", list_views.LikersView.as_view(), name="thumbs-likers"),
    path("views/<str:type>/<str:id>", ViewCountView.as_view(), name="thumbs-view"),
    path("thumbs-session", session, name="thumbs-session"),
    path("streams", MixedStreamView.as_view(), name="thumbs-mixed-stream"),
    path("streams/<str:type>", StreamView.as_view(), name="thumbs-stream"),
    path("users/me/thumbs", list_views.OwnHistoryView.as_view(), name="thumbs-own-history"),
    path("users/<str:id>/thumbs", list_views.HistoryView.as_view(), name="thumbs-history"),
    path("rankings/<str:type>", list_views.RankingView.as_view(), name="thumbs-ranking"),
    path("guests", people_views.GuestsView.as_view(), name="thumbs-guests"),
    path("users/me/merge", people_views.OwnMergeView.as_view(), name="thumbs-own-merge"),
]
urlpatterns = with_any_id(urlpatterns)
