from django.urls import path

from users.api import accounts, merges, service

urlpatterns = [
    path("thumbs", service.BatchView.as_view(), name="thumbs-batch"),
    path("tokens", accounts.TokensView.as_view(), name="tokens"),
    path("tokens/current", accounts.CurrentTokenView.as_view(), name="tokens-current"),
    path("users", accounts.UsersView.as_view(), name="users"),
    path("users/me", accounts.ProfileView.as_view(), name="users-me"),
    path("users/me/password", accounts.PasswordView.as_view(), name="users-password"),
    path("items/<str:type>/<str:id>", service.ItemView.as_view(), name="external-item"),
    path("external-users/<str:id>", service.ExternalUserView.as_view(), name="external-user"),
    path("external-users/<str:id>/merge", merges.MergeView.as_view(), name="external-merge"),
]
