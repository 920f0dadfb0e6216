"""The loader behind "make demo FILE=..." reads a file rightly, or says why it cannot."""

import subprocess

import pytest
from formats import SQL_TYPES
from manual import ROOT

A, B = "01ARZ3NDEKTSV4RRFFQ69G5FAV", "01BX5ZZKBKACTAV9WEVGEMMVRY"
SNOWFLAKE = "1050118621198921728"


@pytest.fixture
def load(server, dbname, tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "ids.csv").write_bytes(text.encode(encoding))
        return subprocess.run(
            [ROOT / "scripts/demo/load.sh", tmp_path / "ids.csv"],
            env={**server.environment(), "PGDATABASE": dbname},
            capture_output=True,
            text=True,
        )

    return run


# Name: the file, its encoding, and the text that it has beside A. Beside B it has "x".
READABLE = {
    "no header": (f"{A},café\n{B},x", "utf-8-sig", "café"),
    "Windows": (f"name;id\r\ncafé;{A}\r\n\r\nx;{B}\r\n", "cp1252", "café"),
    "UTF-16": (f"id\tname\r\n{A}\t1,5\r\n{B}\tx\r\n", "utf-16", "1,5"),
    "other delimiters": (f"id,name\n{A},a;b|c\td\n{B},x\n", "utf-8", "a;b|c\td"),
    "quoted": (f'id,name\n" {A.lower()}","a,\n\n""b"""\n{B},x\n', "utf-8", 'a,\n\n"b"'),
}


@pytest.mark.parametrize("name", READABLE)
def test_readable(db, load, name):
    text, encoding, cell = READABLE[name]
    assert load(text, encoding).stderr == ""
    assert [set(row) for row in db.rows("TABLE imported ORDER BY id")] == [{A, cell}, {B, "x"}]


@pytest.mark.parametrize("name", SQL_TYPES)
def test_every_format_gets_its_type(db, load, name):
    id = db.value(f"SELECT {name}_generate()::text")
    done = load(f"count,customeridentifier,id\n42,someone,{id}\n")
    assert f"as {name}\n" in done.stdout
    assert db.rows("SELECT pg_typeof(id)::text, id::text FROM imported") == [(SQL_TYPES[name], id)]


def test_a_ulid_may_date_from_the_future(db, load):
    assert load("7" + "z" * 25).stderr == ""
    assert db.value("TABLE imported") == "7" + "Z" * 25


# Name: the file, and what the message must say.
REFUSED = {
    "rounded": (f"1.59357E+18\n{SNOWFLAKE}\n", "rounded an ID to 1.59357E+18"),
    "rounded later": (f"id\n{SNOWFLAKE}\n1.59357E+18\n", "line 3"),
    "damaged first row": (f"{A[:10]},x\n{B},x\n", "neither a heading nor an ID"),
    "random UUID": ("9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d\n", "no valid ID with a time"),
    "NUL": (f"{A},a\0b\n{B}\n", "NUL byte"),
    "end marker": (f"{A}\n\\.\n{B}\n", "line 2"),
    "title": (f"Orders\n\nid\n{A}\n", "line 4"),
    "empty": ("", "no line holds an ID"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(db, load, name):
    text, message = REFUSED[name]
    done = load(text)
    assert done.returncode != 0 and message in done.stderr
    assert db.value("SELECT to_regclass('imported')") is None
