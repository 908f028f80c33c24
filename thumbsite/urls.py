from django.conf import settings
from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "Thumbsite"
admin.site.site_url = settings.LOGIN_REDIRECT_URL if settings.BLOG_SITE else None

urlpatterns = [
    path("api/v1/", include("thumbsite.api_urls")),
    path("admin/", admin.site.urls),
]
if settings.BLOG_SITE:
    urlpatterns.append(path("", include("blogs.pages.urls")))
