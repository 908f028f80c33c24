"""The database that an operator brings."""

import subprocess
from contextlib import closing

import pytest
from django.db import IntegrityError

from thumbs.db.dialect import sql
from thumbsite.dev.app import MANAGE
from users.models import User


@pytest.mark.database("mysql")
def test_a_latin1_database_still_holds_any_text(database_server, child_env):
    with closing(database_server.connect()) as connection:
        cursor = connection.cursor()
        cursor.execute("CREATE DATABASE narrow CHARACTER SET latin1")
        env = {**child_env, "DATABASE_URL": database_server.url_of("narrow")}
        subprocess.run([*MANAGE, "migrate", "blogs"], env=env, check=True, capture_output=True)
        cursor.execute(
            "SELECT DISTINCT character_set_name FROM information_schema.columns"
            " WHERE table_schema = 'narrow' AND column_name IN ('content', 'first_name')"
        )
        assert cursor.fetchall() == (("utf8mb4",),)


def test_names_that_differ_in_a_rare_han_character_are_two_accounts(make_user):
    assert make_user("𠀀").pk != make_user("𠀁").pk


@pytest.mark.database("mysql", "postgres")
@pytest.mark.parametrize("twin", ["RENÉ", "rene"])
def test_names_that_differ_by_case_or_accents_are_one_account(make_user, twin):
    user = make_user("René")
    assert User.objects.get(username=twin) == user
    assert User.objects.get(username__istartswith=twin[:3]) == user
    assert User.objects.get(username__contains="ené") == user
    with pytest.raises(IntegrityError):
        make_user(twin)


@pytest.mark.parametrize(
    "path",
    [
        "/?search=",
        "/api/v1/blogs?search=",
        "/admin/users/user/?q=",
        "/admin/thumbs/thumb/?q=",
        "/admin/blogs/blog/?q=",
        "/admin/thumbs/thumb/?after=1:0:x&q=",
    ],
)
@pytest.mark.parametrize("text", ["", "a%00b"])
def test_text_that_no_column_can_hold_is_no_fault(admin_client, blog, path, text):
    assert admin_client.get(path + text).status_code < 500


@pytest.mark.parametrize("path", ["/", "/admin/login/", "/api/v1/blogs"])
def test_a_malformed_session_cookie_is_a_visitors(client, path):
    assert client.get(path, headers={"Cookie": r'sessionid="abcdefgh\000"'}).status_code == 200


@pytest.mark.parametrize("odd", ['a"b\\c', "line\nbreak", "NULL", "{a, b}", " ", "", "赞", None])
def test_rows_reach_the_database_as_they_are(odd):
    rows = [("plain", 2**63 - 1), (odd, None)]
    source = sql.rows(name=sql.TEXT, number=sql.NUMBER)
    assert sql.run(f"SELECT j.name, j.number FROM {source} ORDER BY j.n", rows) == rows
