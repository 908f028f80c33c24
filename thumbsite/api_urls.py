"""Everything under /api/v1. The list is flat, with the busiest routes first."""

from django.conf import settings
from django.urls import URLPattern, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from blogs.api import urls as blogs
from thumbs.api import urls as thumbs
from thumbs.api.paths import with_any_id
from thumbsite.views import no_such_route
from users.api import urls as users

urlpatterns: list[URLPattern] = [
    *thumbs.urlpatterns,
    *with_any_id(users.urlpatterns),
    *(blogs.urlpatterns if settings.BLOG_SITE else ()),
    path("schema", SpectacularAPIView.as_view(authentication_classes=[]), name="schema"),
    path("docs", SpectacularSwaggerView.as_view(authentication_classes=[]), name="docs"),
    re_path("", no_such_route),
]
