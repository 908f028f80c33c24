"""The thumbs API. Include it under any prefix."""

from django.urls import path

from thumbs.api import list_views, views

urlpatterns = [
    path("thumbs/<type>/<id>", views.ThumbView.as_view(), name="thumbs-item"),
    path("thumbs/<type>", views.StatesView.as_view(), name="thumbs-states"),
    path("thumbs/<type>/<id>/users", list_views.LikersView.as_view(), name="thumbs-likers"),
    path("users/me/thumbs", list_views.OwnHistoryView.as_view(), name="thumbs-own-history"),
    path("users/<id>/thumbs", list_views.HistoryView.as_view(), name="thumbs-history"),
    path("rankings/<type>", list_views.RankingView.as_view(), name="thumbs-ranking"),
]
