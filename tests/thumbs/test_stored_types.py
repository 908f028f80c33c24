"""Likes of a type that nothing registers, as after a model is renamed, do not go unnoticed."""

import pytest
from django.core.management import CommandError, call_command, execute_from_command_line

from tests.likes import sync
from thumbs import registry
from thumbs.models import Thumb, ThumbCount
from thumbs.services import like, unlike


@pytest.fixture
def orphans(alice, blog):
    """Likes of `article` and `zine`, which are no longer registered. `clip` has none left."""
    like(alice, "blog", blog.pk)
    for name in ("article", "clip", "zine"):
        registry.register_external(name)
        like(alice, name, "7")
    sync()
    unlike(alice, "clip", "7")
    sync()
    for name in ("article", "clip", "zine"):
        registry.unregister(name)


@pytest.mark.parametrize(
    "command",
    [
        ["migrate", "--no-input"],
        ["check", "--database", "default"],
        ["check", "--deploy"],
        ["check", "--deploy", "--database", "default"],
        ["thumb_status"],
    ],
    ids=" ".join,
)
def test_the_usual_commands_name_them_once(orphans, capsys, command):
    execute_from_command_line(["manage.py", *command])
    output = "".join(capsys.readouterr())
    assert output.count("nothing registers: article, zine.") == 1
    assert 'register(Model, "article")' in output


def test_a_plain_check_asks_no_database(orphans, django_assert_num_queries):
    with django_assert_num_queries(0):
        call_command("check", fail_level="WARNING")


def test_registering_or_dropping_each_ends_the_warning(orphans, request):
    registry.register_external("article")
    request.addfinalizer(lambda: registry.unregister("article"))
    with pytest.raises(CommandError, match="is registered"):
        call_command("drop_thumb_type", "article")
    call_command("drop_thumb_type", "zine")
    call_command("check", "--database", "default", "--tag", "database", fail_level="WARNING")
    assert sorted(Thumb.objects.values_list("item_type", flat=True)) == ["article", "blog"]
    assert not ThumbCount.objects.filter(item_type="zine").exists()
