from django.urls import path

from benchmarks.rivals import views

urlpatterns = [
    path("lua/<int:pk>", views.LuaLike.as_view()),
    path("vote/<int:pk>", views.VoteLike.as_view()),
    path("blogs", views.BlogList.as_view()),
]
