from django.urls import path

from blogs.api import views

urlpatterns = [
    path("blogs", views.BlogsView.as_view(), name="blogs"),
    path("blogs/<id>", views.BlogView.as_view(), name="blog"),
    path("blogs/<id>/comments", views.CommentsView.as_view(), name="comments"),
    path("comments/<id>", views.CommentView.as_view(), name="comment"),
]
