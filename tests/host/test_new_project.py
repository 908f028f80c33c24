"""`startproject` on SQLite, with only the packages that django-thumbsite asks for."""

from importlib.metadata import distribution, distributions

import pytest
from packaging.requirements import Requirement

from tests.host.project import Project

BEFORE = {
    "shop/settings.py": 'INSTALLED_APPS += ["recipes"]',
    "recipes/__init__.py": "",
    "recipes/migrations/__init__.py": "",
}
FAMILY = {
    "recipes/models.py": """
        class LongTip(Tip):
            pass

        class CodedTip(Tip):
            code = models.IntegerField(primary_key=True)

        class TipProxy(Tip):
            class Meta:
                proxy = True

        class Tag(models.Model):
            name = models.CharField(max_length=20, primary_key=True)

        class LongRecipe(Recipe):
            pass

        class CodedRecipe(Recipe):
            code = models.IntegerField(primary_key=True)
    """,
    "recipes/tests.py": """
        from django.contrib.auth.models import AnonymousUser
        from django.core.exceptions import ImproperlyConfigured
        from django.db import connection, transaction
        from django.template import Context, Template
        from django.template.loader import render_to_string
        from django.test import TransactionTestCase
        from django.test.utils import CaptureQueriesContext
        from recipes.models import CodedRecipe, CodedTip, LongRecipe, LongTip, Recipe, Tag, TipProxy
        from thumbs import registry, selectors
        from thumbs.api.mixins import ThumbsMixin
        from thumbs.models import Thumb

        class Isolation:
            def test_one(self):
                user, tip = get_user_model().objects.create(pk=1), Tip.objects.create(pk=1)
                self.client.force_login(user)
                for _ in range(12):  # Enough to make it hot.
                    self.assertEqual(selectors.state(AnonymousUser(), tip).count, 0)
                for _ in range(3):
                    self.assertEqual(self.client.put("/api/thumbs/tip/1").json()["count"], 1)

            test_another = test_one

        class RolledBack(Isolation, TestCase):
            pass

        class Flushed(Isolation, TransactionTestCase):
            pass

        class OtherDatabase(TestCase):
            databases = {"default", "archive"}

            def test_deleting_a_copy_keeps_the_likes(self):
                user, tip = get_user_model().objects.create(), Tip.objects.create()
                services.like(user, tip)
                for row in (tip, user):
                    row.save(using="archive")
                    row.delete(using="archive")
                    self.assertEqual(Thumb.objects.count(), 1)

        class Family(TestCase):
            def register(self, model, **options):
                self.addCleanup(registry.unregister, registry.register(model, **options).name)

            def test_callbacks_that_ran_change_no_later_count_of_queries(self):
                self.register(Tag, reactions=["like", "love"])
                user, tag = get_user_model().objects.create(), Tag.objects.create(name="a")
                counts = set()
                for _ in range(2):
                    with transaction.atomic():
                        callbacks = self.captureOnCommitCallbacks(execute=True)
                        with callbacks, CaptureQueriesContext(connection) as queries:
                            services.like(user, tag)
                        counts.add(len(queries))
                        transaction.set_rollback(True)
                self.assertEqual(len(counts), 1)

            def test_a_serializer_takes_mixed_types_and_keys_that_are_no_ids(self):
                self.register(Tag)
                rows = [Tag.objects.create(name=name) for name in ("1", "two words")]
                rows.append(Tip.objects.create(pk=1))
                services.like(get_user_model().objects.create(), rows[0])
                shown = ThumbsMixin(rows, many=True).data
                self.assertEqual([each["thumb_count"] for each in shown], [1, 0, 0])

            def test_an_inherited_count_field_needs_the_parents_key(self):
                self.register(LongRecipe, count_field="thumb_count")
                with self.assertRaisesMessage(ImproperlyConfigured, "key of its own"):
                    self.register(CodedRecipe, count_field="thumb_count")

            def test_children_and_proxies_have_the_parents_type(self):
                user = get_user_model().objects.create()
                for model, fields in ((LongTip, {}), (CodedTip, {"code": 99}), (TipProxy, {})):
                    child = model.objects.create(**fields)
                    services.like(user, child)
                    self.assertTrue(selectors.state(user, Tip.objects.get(pk=child.id)).liked)
                    counted = selectors.with_thumb_count(model.objects.all())
                    self.assertEqual(counted.get().like_count, 1)
                    self.assertEqual(list(selectors.liked_by(user, model.objects.all())), [child])
                    button = Template("{% load thumbs %}{% thumb_button child %}")
                    html = button.render(Context({"child": child}))
                    self.assertIn(f'item="{child.id}" type="tip"', html)
                    child.delete()
                    self.assertFalse(Thumb.objects.exists())

            def test_a_parent_that_is_kept_keeps_its_likes(self):
                services.like(get_user_model().objects.create(), child := LongTip.objects.create())
                child.delete(keep_parents=True)
                self.assertTrue(Thumb.objects.exists())

            def test_the_list_and_the_admin(self):
                user = get_user_model().objects.create(is_staff=True, is_superuser=True)
                services.like(user, Recipe.objects.create(author=user, title="Pie"))
                context = {"user": user, "recipe_list": Recipe.objects.all()}
                html = render_to_string("recipes/recipe_list.html", context)
                self.assertIn("Pie has 1 likes", html)
                self.client.force_login(user)
                for page in ("dashboard", "sync", "thumb"):
                    self.assertNotContains(self.client.get(f"/admin/thumbs/{page}/"), "errornote")
    """,
    "shop/settings.py": """
        import os
        DATABASES["archive"] = {**DATABASES["default"], "NAME": BASE_DIR / "archive.sqlite3"}
        THUMBS_USER_RATE = "4/min"
        THUMBS_WEBHOOK_URL = os.environ.get("WEBHOOK", "")
        if "REDIS" in os.environ:
            dummy = {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}
            CACHES = {"default": dummy, "thumbs": dummy}
    """,
}


def needed_by(package):
    wanted = (Requirement(each) for each in package.requires or ())
    own = {each.name for each in wanted if not each.marker or each.marker.evaluate({"extra": ""})}
    return {name.lower() for name in own}.union(*(needed_by(distribution(name)) for name in own))


@pytest.fixture(scope="module")
def needs(installed):
    (app,) = distributions(path=[str(installed)])
    return needed_by(app)


@pytest.fixture(scope="module")
def project(tmp_path_factory, installed, needs):
    libraries = tmp_path_factory.mktemp("libraries")
    for package in map(distribution, needs):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (libraries / top).symlink_to(package.locate_file(top))
    project = Project(tmp_path_factory.mktemp("new") / "project", installed, [libraries])
    project.build(BEFORE, with_redis=False)
    project.append(FAMILY.items())
    project.manage("makemigrations")
    return project


def test_it_is_one_package_that_brings_few(installed, needs, project):
    assert [each.name for each in installed.iterdir() if not each.suffix] == ["thumbs"]
    assert (installed / "thumbs/lua/write.lua").exists()
    assert len(needs) < 15
    project.manage("startapp", "users")


def test_the_projects_tests_need_no_server_and_leak_nothing(project):
    assert "Ran 12 tests" in project.manage("test").stderr


def test_every_command_works(project):
    project.manage("migrate")
    assert project.shell("""
        from django.core.management import call_command, get_commands, load_command_class
        from recipes import examples
        from thumbs import services
        for name, app in get_commands().items():
            app == "thumbs" and load_command_class(app, name)
        user = User.objects.create()
        recipe = Recipe.objects.create(author=user, title="Pie")
        services.like(user, recipe)
        for name in ("sync_thumbs", "compensate_thumbs", "thumb_status", "export_thumbs"):
            call_command(name)
        result = [each.thumb_count for each in examples.favourites(user)]
    """) == [1]


def test_a_setting_that_needs_an_extra_names_it(project):
    errors = project.manage("check", check=False, WEBHOOK="http://localhost/", REDIS="1").stderr
    assert "django-thumbsite[webhooks]" in errors
    assert "django-thumbsite[redis]" in errors
