"""Somebody else's Django project, to which docs/django-app.md is applied as a reader would."""

import json
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path
from textwrap import dedent

from thumbsite.dev.home import IMPORT_ROOT as CHECKOUT
from thumbsite.dev.process import Process

# What the project has before it meets thumbs.
BEFORE = {
    "shop/settings.py": """
        import os
        import environ

        INSTALLED_APPS += ["rest_framework", "users", "recipes"]
        AUTH_USER_MODEL = "users.Member"
        TIME_ZONE = "Asia/Tokyo"
        DATABASES = {"default": {**environ.Env().db_url(), "ATOMIC_REQUESTS": True}}
        CACHES = {
            "default": {
                "BACKEND": "django.core.cache.backends.redis.RedisCache",
                "LOCATION": os.environ["CACHE_URL"],
            }
        }
        THUMBS_ACCEPT_LOSS = os.environ["THUMBS_ACCEPT_LOSS"] == "true"
        CELERY_BROKER_URL = os.environ["BROKER_URL"]
        REST_FRAMEWORK = {
            "DEFAULT_AUTHENTICATION_CLASSES": [
                "users.authentication.ByEmail",
                "rest_framework.authentication.SessionAuthentication",
            ],
            "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
        }
    """,
    "shop/__init__.py": "from shop.celery import app",
    "shop/celery.py": """
        import os
        from celery import Celery

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "shop.settings")
        app = Celery("shop")
        app.config_from_object("django.conf:settings", namespace="CELERY")
        app.autodiscover_tasks()
    """,
    "shop/urls.py": """
        from recipes import views

        urlpatterns += [
            path("recipes", views.Recipes.as_view()),
            path("recipes/<uuid:pk>", views.Page.as_view()),
            path("recipes/<uuid:pk>/like-and-fail", views.LikeAndFail.as_view()),
        ]
    """,
    "users/__init__.py": "",
    "users/migrations/__init__.py": "",
    "users/models.py": """
        import uuid
        from django.contrib.auth.models import AbstractBaseUser, BaseUserManager, PermissionsMixin
        from django.db import models

        class Member(AbstractBaseUser, PermissionsMixin):
            key = models.UUIDField(primary_key=True, default=uuid.uuid4)
            email = models.EmailField(unique=True)
            is_staff = models.BooleanField(default=False)
            USERNAME_FIELD = "email"
            objects = BaseUserManager()
    """,
    "users/authentication.py": """
        from rest_framework.authentication import BaseAuthentication
        from users.models import Member

        class ByEmail(BaseAuthentication):
            def authenticate(self, request):
                if email := request.headers.get("Member"):
                    return Member.objects.get(email=email), None

            def authenticate_header(self, request):
                return "Member"
    """,
    "recipes/__init__.py": "",
    "recipes/migrations/__init__.py": "",
    "recipes/views.py": """
        from django.views.generic import DetailView
        from rest_framework import exceptions, generics
        from recipes.models import Recipe
        from recipes.serializers import RecipeSerializer
        from thumbs import services

        class Recipes(generics.ListAPIView):
            queryset = Recipe.objects.order_by("title")
            serializer_class = RecipeSerializer

        class Page(DetailView):
            model = Recipe

        class LikeAndFail(generics.GenericAPIView):
            def post(self, request, pk):
                services.like(request.user, "recipe", pk)
                raise exceptions.ValidationError("This rolls the request's transaction back.")
    """,
}


def build_app(folder):
    """Build django-thumbsite, by way of its source distribution. Give the unpacked wheel."""
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, "packaging/app"]
    subprocess.run(command, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "installed")
    return folder / "installed"


def guide_examples(*, with_redis):
    guide = (CHECKOUT / "docs" / "django-app.md").read_text()
    guide = guide if with_redis else guide.partition("\n## Add Redis")[0]
    examples = re.findall(r"^```\w+\n\{?# (\S+).*?\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
    assert len(examples) * 2 == guide.count("```")
    return examples


class Project:
    def __init__(self, folder, installed, libraries=None, **env):
        self.folder = folder
        libraries = libraries or {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
        self.env = {**env, "PYTHONPATH": ":".join(map(str, [folder, installed, *libraries]))}
        self.python = [sys.executable, "-S"]  # No .pth file can lead back to the checkout.

    def build(self, before, *, with_redis):
        self.folder.mkdir()
        self.run("-m", "django", "startproject", "shop", ".")
        self.append([*before.items(), *guide_examples(with_redis=with_redis)])
        self.manage("makemigrations")
        self.manage("migrate")

    def append(self, texts):
        for name, text in texts:
            path = Path(self.folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write(f"\n{dedent(text)}\n")

    def run(self, *arguments, check=True, stdin=None, **env):
        result = subprocess.run(
            [*self.python, *arguments],
            cwd=self.folder,
            env=self.env | env,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def manage(self, *arguments, **options):
        return self.run("manage.py", *arguments, **options)

    def shell(self, code):
        """Run code with the models imported, and give what it leaves in `result`."""
        code = f"result = None\n{dedent(code)}\nimport json; print(json.dumps(result, default=str))"
        return json.loads(self.manage("shell", "--command", code).stdout.splitlines()[-1])

    def process(self, name, *arguments):
        command = ["/bin/sh", "-c", 'cd "$0" && exec "$@"', self.folder, *self.python, *arguments]
        return Process(name, self.folder / "logs", command, env=self.env)
