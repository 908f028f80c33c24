"""The thumbs API. Include it under any prefix."""

from django.urls import path

from thumbs.api import views

urlpatterns = [
    path("thumbs/<type>/<id>", views.ThumbView.as_view(), name="thumbs-item"),
    path("thumbs/<type>", views.StatesView.as_view(), name="thumbs-states"),
]
