"""A file as another system wrote it imports with options alone, and the error gives them."""

import csv
import json
import shlex
from datetime import datetime

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from tests.transfer import TIME, csv_of, likes, run, run_import, video  # noqa: F401
from thumbs import services
from thumbs.transfer import files, writing
from thumbs.transfer.layout import Layout
from users.models import User

pytestmark = pytest.mark.usefixtures("video")

WHEN = datetime.fromisoformat(TIME)
WANTED = {("ext:7", "video", "a1", WHEN), ("ext:8", "video", "绿茶", WHEN)}
ROWS = f"7,a1,{TIME}\n8,绿茶,{TIME}\n"
NAMED = "user_id,post_id,created_at\n" + ROWS
OPTIONS = ("--columns", "user=user_id,id=post_id,liked_at=created_at", "--type", "video")
FOREIGN = {
    "other names": NAMED,
    "a key of its own": f"id,post_id,user_id,created_at\n1,a1,7,{TIME}\n2,绿茶,8,{TIME}\n",
    "a title, and spaces in names": f"All likes\nMember ID,Page,Date\n{ROWS}",
    "no header": ROWS,
    "tabs and a rating": f"7\ta1\t5\t{TIME}\n8\t绿茶\t3\t{TIME}\n",
    "remarks": f"sep=,\n# From: a shop, 2024\n\n% Rows: 2\n{ROWS}",
    "double colons": ROWS.replace(",", "::"),
    "spaces": ROWS.replace(",", " "),
    "no times": "userId;movieId\n7;a1\n8;绿茶\n",
    "json": "".join(
        json.dumps({"reviewerID": user, "asin": item, "unixReviewTime": 1710495005.25}) + "\n"
        for user, item in ((7, "a1"), (8, "绿茶"))
    ),
}


@pytest.mark.parametrize("content", FOREIGN.values(), ids=FOREIGN)
def test_the_options_that_the_error_gives_import_the_file(tmp_path, content):
    advice = run_import(tmp_path, content).failed.splitlines()[2]
    assert not likes()
    options = shlex.split(advice.replace("TYPE", "video").replace("now", TIME))
    assert run_import(tmp_path, content, *options, "--external-users").err == ""
    assert likes() == WANTED


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (NAMED, "", "The file's columns are 'user_id', 'post_id', 'created_at'."),
        (ROWS, "", "no header. Its columns are 1: '7', 2: 'a1', 3: '2024"),
        (NAMED, "--columns user=usr,id=post_id", "--columns user=user_id,id=post_id,"),
        (ROWS, "--columns user=1,id=9 --type video --liked-at now", "--columns user=1,id=2"),
        (NAMED, "--columns user=1,id=2 --type video --liked-at now", "--columns user=user_id"),
        ('[\n  {\n    "user": 1,\n    "id": 2\n  }\n]', "", "jq -c"),
        (NAMED, "--columns user_id=user", "'user_id' is none of user, type"),
        (NAMED, "--columns user", "Write it as a=b"),
        (NAMED, "--columns user=1,id=post_id", "only names, or only numbers"),
        (NAMED, "--columns user=1,id=1", "two things"),
        (NAMED, "--columns type=kind --type video", "not by both"),
        (NAMED, "--type film", "The types are: "),
        (NAMED, "--liked-at 2024-01-01", "Pass --timezone"),
        (NAMED, "--encoding base64", "not an encoding"),
    ],
)
def test_options_that_do_not_fit_store_nothing(tmp_path, content, options, message):
    assert message in run_import(tmp_path, content, *options.split(), "--external-users").failed
    assert not User.objects.exists()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "gbk"])
def test_another_encoding_is_asked_for(tmp_path, encoding):
    content, options = NAMED.encode(encoding), (*OPTIONS, "--external-users")
    assert "--encoding" in run_import(tmp_path, content, *options).failed
    assert not likes()
    assert not run_import(tmp_path, content, *options, "--encoding", encoding).failed
    assert likes() == WANTED


def test_in_a_named_encoding_a_stray_byte_spoils_only_its_row(tmp_path):
    content = NAMED.encode() + b"9,caf\xe9,1710495005\n"
    result = run_import(tmp_path, content, *OPTIONS, "--external-users", "--encoding", "utf-8")
    assert result.err.startswith("line 4: id ")
    assert "Check --encoding" in result.err
    assert likes() == WANTED


def test_bad_rows_are_summed_up_by_cause(tmp_path):
    rows = [("", "video", n) for n in range(1200)] + [("ext:u", "blog", n) for n in range(5)]
    text = csv_of(*rows, ("ext:u", "video", "a"))
    assert run_import(tmp_path, text).err.splitlines() == [
        *(f"line {n}: user is empty." for n in (2, 3, 4)),
        *(f"line {1202 + n}: There is no blog {n}." for n in range(3)),
        "1,200 rows in all: user is empty.",
        "5 rows in all: There is no such blog.",
    ]
    assert run_import(tmp_path, text, "-v", "2").err.count("line ") == len(rows)


def test_one_type_for_all_does_not_overrule_a_row_of_another(tmp_path):
    text = csv_of(("ext:u", "Clip", "1"), ("ext:u", "blog", "2"))
    assert "--type names another" in run_import(tmp_path, text, "--type", "video").err
    assert [like[2] for like in likes()] == ["1"]


def test_a_given_time_fills_only_the_gaps_and_undoes_no_unlike(tmp_path, alice):
    text = csv_of(*((alice.pk, "video", *r) for r in (("a", TIME), ("b", ""), ("c", "NULL"))))
    before = timezone.now().replace(microsecond=0)
    assert not run_import(tmp_path, text, "--liked-at", "now").failed
    times = {like[2]: like[3] for like in likes()}
    assert times["a"] == WHEN
    assert before <= times["b"] == times["c"]

    services.unlike(alice, "video", "b")
    run_import(tmp_path, text, "--liked-at", "now")
    assert {like[2] for like in likes()} == {"a", "c"}
    run_import(tmp_path, text, "--liked-at", "now", "--restore")
    assert len(likes()) == len(times)


ODD = ["a,b", '"q"', "=1+1", "a;=1+1;", "＝1", "@x", "'=1", "'tis", "'007", "'NULL", "绿茶", "{}"]


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_any_id_comes_back_from_an_export(tmp_path, alice, form):
    for each in ODD:
        services.like(alice, "video", each)
    exported, before = run("export_thumbs", "--format", form).out, likes()
    for each in ODD:
        services.unlike(alice, "video", each)
    assert run_import(tmp_path, exported, "--restore").err == ""
    assert likes() == before


@given(st.lists(st.sampled_from([*"'\";,=-+@ a1", "NULL"]), min_size=1).map("".join))
def test_no_id_is_a_formula_in_csv_and_each_is_read_back(item_id):
    row = ("1", "video", item_id.strip() or "a", TIME, "")
    line = writing.as_csv([row[:4]])
    for delimiter in ",;":
        cells = next(csv.reader([line], delimiter=delimiter))
        assert not [cell for cell in cells if cell.strip(' "').startswith(tuple("=+-@"))]
    assert list(files.read([csv_of(), line], Layout())) == [(2, row)]
