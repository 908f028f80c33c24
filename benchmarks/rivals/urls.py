from django.urls import include, path

from benchmarks.rivals import views

urlpatterns = [
    path("lua/<int:pk>", views.LuaLike.as_view()),
    path("vote/<int:pk>", views.VoteLike.as_view()),
    path("blogs", views.BlogList.as_view()),
    path("", include("thumbs.api.urls")),
]
