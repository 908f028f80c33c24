"""A file as people save it gives the same likes as a clean one, or a message with the cause."""

import json
import re
from datetime import datetime

import pytest

from tests.transfer import TIME, csv_of, likes, run_import, video  # noqa: F401
from thumbsite.dev.home import IMPORT_ROOT as CHECKOUT
from users.models import User

pytestmark = pytest.mark.usefixtures("video")

CLEAN = csv_of(("ext:u", "video", "007"), ("ext:U", "video", "9007199254740993"))
JSONL = (
    f'{{"user": "ext:u", "type": "video", "id": "007", "liked_at": "{TIME}"}}\n'
    '{"user": "ext:U", "type": "video", "id": 9007199254740993, "liked_at": 1710495005.25}\n'
)
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr, and no last newline": CLEAN.strip().replace("\n", "\r"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "title": 'Likes; "März, 2024\n\n' + CLEAN,
    "joined": CLEAN + "\ufeff" + CLEAN,
    "header case and order, and more columns": (
        f'Liked At,Note,ID,Type,USER\n{TIME},"a,\nb",007,video,ext:u\n'
        f"{TIME},,9007199254740993,video,ext:U,,\n"
    ),
    "json lines": JSONL,
    "json lines with bom, crlf and blanks": "\ufeff\r\n" + JSONL.replace("\n", "\r\n\r\n"),
    "json keys": JSONL.replace('"liked_at"', '"more": [], "likedAt"'),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_saved_forms(tmp_path, content):
    result = run_import(tmp_path, content)
    assert (result.err, result.failed) == ("", "")
    time = datetime.fromisoformat(TIME)
    assert likes() == {
        ("ext:u", "video", "007", time),
        ("ext:U", "video", "9007199254740993", time),
    }


def test_time_forms(tmp_path):
    forms = [
        "2024-03-15T09:30:00Z",
        "2024-03-15 09:30:00.000999+00:00",
        "2024-03-15T17:30:00+0800",
        "2024-03-15 09:30:00 UTC",
        "2024-03-15 10:30:00",
        "2024/3/15 10:30",
        "1710495000",
        "1710495000.0",
        "1710495000000",
    ]
    text = csv_of(*[("ext:u", "video", n, form) for n, form in enumerate(forms)])
    assert run_import(tmp_path, text, "--timezone", "Europe/Berlin").err == ""
    assert [like[3].timestamp() for like in likes()] == [1710495000] * len(forms)


def test_a_time_format_settles_the_order_of_day_and_month(tmp_path):
    text = csv_of(("ext:u", "video", "a", "01/02/2024 09:30"), ("ext:u", "video", "b", TIME))
    result = run_import(tmp_path, text, "--time-format", "%d/%m/%Y %H:%M", "--timezone", "UTC")
    assert [like[3].isoformat() for like in likes()] == ["2024-02-01T09:30:00+00:00"]
    assert "does not match --time-format" in result.err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("ext:u,video,a,01/02/2024 09:30", "The date is ambiguous"),
        ("ext:u,video,a,45366.39", "The number is ambiguous"),
        ("ext:u,video,a,20240315", "The number is ambiguous"),
        ("ext:u,video,a,202403150930", "The number is ambiguous"),
        ("ext:u,video,a,2024-10-27 02:30", "it came twice in Europe/Berlin"),
        ("ext:u,video,a,2024-03-31 02:30", "never came in Europe/Berlin"),
        ("ext:u,video,a,2024-02-30 02:30", "no such time"),
        ("ext:u,video,a,9999-12-31 23:59", "in the future"),
        ("ext:u,video,a,0001-01-01 00:00", "1970"),
        ("ext:u,video,a,yesterday", "neither an ISO 8601 time"),
        ("ext:u,video,a,NULL", "liked_at 'NULL': This stands for a missing value"),
        (f"ext:u,NULL,a,{TIME}", "type 'NULL': This stands for a missing value"),
        ("ext:u,video,a,", "liked_at is empty"),
        ("ext:u,video,a,1.7105E+12", "A spreadsheet"),
        (f"ext:u,video,1.2E+17,{TIME}", "id '1.2E+17': A spreadsheet"),
        (f'ext:u,blog,"1,2E+17",{TIME}', "A spreadsheet"),
        (f"ext:1.2E+17,video,a,{TIME}", "A spreadsheet"),
        (f"ext:u,video,1,234,{TIME}", "The table has 4 columns, and this row 5."),
        ("ext:u,video", "The table has 4 columns, and this row 2."),
        (f'ext:u,video,"a,{TIME}\nmore', "Not CSV from here to line 4"),
    ],
)
def test_a_bad_row_names_its_line_and_cause(tmp_path, row, cause):
    text = f"A title\nuser,type,id,liked_at\n{row}\n"
    result = run_import(tmp_path, text, "--timezone", "Europe/Berlin")
    assert result.err.startswith("line 3: ")
    assert cause in result.err
    assert result.failed
    assert not likes()


SPOILED = {
    "stands for a missing value": [
        *("NULL", "null", "Null", "\\N", "None", "nan", "NaN", "undefined", "N/A", "n/a", "NA"),
        *("<NA>", "NaT", "nil", "<nil>", "(null)", "[NULL]", "(blank)", "missing", "-", "n.a."),
        "00000000-0000-0000-0000-000000000000",
    ],
    "failed calculation": [
        *("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NV", "####", "Err:502"),
        *("inf", "-Infinity", "-1.#IND"),
    ],
    "an object": ["[object Object]"],
    "decimal number": ["1.0", "42.00", "7,0", "9007199254740992.0"],
    "scientific notation": ["1E+5", "1e+05", "1,2E+17", "1.2345678E7", "1.00E-05", "12E+3"],
    "groups of digits": ["1,234", "1.234", "1.234.567", "12 345", "1'234", "1,234.00"],
    "into a date": ["1-Mar", "Sep-02"],
}


@pytest.mark.parametrize("form", ["csv", "jsonl"])
@pytest.mark.parametrize("cause", SPOILED)
def test_a_missing_or_mangled_id_is_a_bad_row(tmp_path, form, cause):
    rows = [
        (user, item_type, item_id, TIME)
        for text in SPOILED[cause]
        for user, item_type, item_id in [
            (text, "video", "a"),
            (f"ext:{text}", "video", "a"),
            ("u", "video", text),
            ("u", "blog", text),
        ]
    ]
    columns = ("user", "type", "id", "liked_at")
    if form == "csv":
        lines = map("\t".join, [columns, *rows])
    else:
        lines = (json.dumps(dict(zip(columns, row, strict=True))) for row in rows)
    result = run_import(tmp_path, "\n".join(lines), "--external-users")
    assert f"Good rows: 0. Bad rows: {len(rows)}." in result.out
    assert [line for line in result.err.splitlines() if cause not in line] == []
    assert not User.objects.exists()


def test_ids_that_only_resemble_those_are_kept(tmp_path):
    ids = ["nullable", "nancy", "0", "-1", "1.5", "v1.0", "1.0.0", "1e5", "1234e56", "1-march"]
    assert not run_import(tmp_path, csv_of(*[(f"ext:{i}", "video", i) for i in ids])).failed
    assert {like[2] for like in likes()} == set(ids)


def test_an_option_says_that_such_ids_are_real(tmp_path):
    text = csv_of(("ext:1E+5", "video", "NULL"))
    assert "--exact-ids" in run_import(tmp_path, text).err
    assert not run_import(tmp_path, text, "--exact-ids").failed
    assert [like[:3] for like in likes()] == [("ext:1E+5", "video", "NULL")]


def test_a_time_with_no_zone_needs_one(tmp_path):
    result = run_import(tmp_path, csv_of(("ext:u", "video", "a", "2024-03-15 09:30")))
    assert "Pass --timezone" in result.err
    assert not likes()


def test_a_json_float_is_no_id(tmp_path):
    line = '{"user": "ext:a", "type": "video", "id": 1.2e17, "liked_at": 1700000000}'
    assert "1.2E+17" in run_import(tmp_path, line).err
    assert not likes()


def test_bad_json_lines_leave_the_others(tmp_path):
    result = run_import(tmp_path, '{"user": \n[1]\n{"user": null}\n' + "[" * 9999 + "\n" + JSONL)
    assert result.err.splitlines() == [
        "line 1: Not JSON: Expecting value.",
        "line 2: Each line must be one JSON object.",
        "line 3: It lacks one of the keys user, type, id, liked_at.",
        "line 4: Not JSON: Nested too deeply.",
    ]
    assert len(likes()) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-8"),
        (CLEAN.replace("liked_at", "time"), "--columns liked_at=time"),
        (CLEAN.replace("liked_at", "liked_at,ID"), "the column id twice"),
    ],
)
def test_an_unreadable_file_is_refused(tmp_path, content, cause):
    assert cause in run_import(tmp_path, content).failed
    assert not likes()


def test_an_empty_file_is_said_to_be_so(tmp_path):
    assert run_import(tmp_path, "") == ("The file has no rows. Nothing was changed.\n", "", "")


@pytest.mark.parametrize(("form", "rows"), [("csv", 2), ("jsonl", 1)])
def test_the_examples_in_the_docs(tmp_path, make_blog, form, rows):
    User.objects.get_or_create(pk=17)
    make_blog(pk=42)
    example = re.search(
        f"```{form}\n(.*?)```", (CHECKOUT / "docs/moving.md").read_text(), re.DOTALL
    )
    assert not run_import(tmp_path, example[1]).failed
    assert len(likes()) == rows
