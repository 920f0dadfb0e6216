"""The loader behind "make demo FILE=..." reads a file rightly, or says why it cannot."""

import re
import subprocess
import sys

import pytest
from formats import SQL_TYPES
from manual import ROOT

A, B = "01ARZ3NDEKTSV4RRFFQ69G5FAV", "01BX5ZZKBKACTAV9WEVGEMMVRY"
LOADER = [sys.executable, "-X", "utf8", ROOT / "scripts/demo/load.py"]
TWEET = "1050118621198921728"

# The loader must not depend on the locale.
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture(scope="module")
def shared_db(server):
    """One database for all, since making one takes longer than a load."""
    server.sql("CREATE DATABASE demo")
    with server.connect("demo") as session:
        session.rows("CREATE EXTENSION ksid")
        yield session
    server.sql("DROP DATABASE demo WITH (FORCE)")


@pytest.fixture
def db(shared_db):
    shared_db.rows("DROP TABLE IF EXISTS imported")
    return shared_db


@pytest.fixture
def load(server, db, tmp_path):
    def run(text, encoding="utf-8", layout="", named=""):
        (tmp_path / "ids.csv").write_bytes(text.encode(encoding))
        return subprocess.run(
            [*LOADER, tmp_path / "ids.csv", layout, named],
            env={**server.environment(), "PGDATABASE": "demo", "PGTZ": "UTC", **ASCII},
            capture_output=True,
            text=True,
        )

    return run


def imported(db):
    return db.column("SELECT to_json(imported) FROM imported")


# Name: the file, its encoding, and the name that it has beside A. Beside B it has "x".
READABLE = {
    "Windows": (f"name;id\r\ncafé;{A}\r\n\r\nx;{B}\r\n", "utf-8-sig", "café"),
    "UTF-16": (f"id\tname\r\n{A}\t1,5\r\n{B}\tx\r\n", "utf-16", "1,5"),
    "other delimiters": (f"id,name\n{A},a;b|c\td\\N\n{B},x\n", "utf-8", "a;b|c\td\\N"),
    "quoted": (f'id,name\n" {A.lower()}","a,\n\n""b"""\n{B},x\n', "utf-8", 'a,\n\n"b"'),
    "sep": (f"sep=;\nid;name\n{A};a\n{B};x\n", "utf-8-sig", "a"),
    "titles": (f"2024 orders by id,\n,\nMade:,2024-01-01\nid,name\n{A},a\n{B},x\n", "utf-8", "a"),
    "dated titles": (f"orders-2024-export\n2024-12-01\nid,name\n{A},a\n{B},x\n", "utf-8", "a"),
    "groups above the names": (f"Order,Customer\nid,name\n{A},a\n{B},x\n", "utf-8", "a"),
    "types below the names": (f"id,name\nulid,text\n{A},a\n{B},x\n", "utf-8", "a"),
    "a separator after each row": (f"id,name\n{A},a,\n{B},x,\n", "utf-8", "a"),
    "one after the names too": (f"id,name,\n{A},a,\n{B},x,\n", "utf-8", "a"),
    "units below the names": (f"id,name\n,(short)\n{A},a\n{B},x\n", "utf-8", "a"),
}


@pytest.mark.parametrize("name", READABLE)
def test_readable(db, load, name):
    text, encoding, cell = READABLE[name]
    assert load(text, encoding).stderr == ""
    assert imported(db) == [{"id": A, "name": cell}, {"id": B, "name": "x"}]


@pytest.mark.parametrize("encoding, name", [("cp1252", "café"), ("cp1251", "Иван Петров")])
def test_code_page_must_be_named(db, load, encoding, name):
    text = f"id;name\r\n{A};{name}\r\n"
    assert "ENCODING=" in load(text, encoding).stderr
    assert "unknown encoding" in load(text, encoding, named="windows").stderr
    assert load(text, encoding, named=encoding).stderr == ""
    assert imported(db) == [{"id": A, "name": name}]


def test_no_header(db, load):
    assert load(f"café,{A}\n,{B}", "utf-8-sig").stderr == ""
    assert imported(db) == [{"column1": "café", "id": A}, {"column1": None, "id": B}]


def test_awkward_column_names_are_kept(db, load):
    key, long = """the "key"; :id 'x' %s \\q""", "é" * 40
    header = ['"' + key.replace('"', '""') + '"', "column4", "a", "a", "xmin", "", long, long]
    assert load(f"{','.join(header)}\n{A},,,,,,,\n").stderr == ""
    names = list(imported(db)[0])
    assert names == [key, "column4", "a", "a_4", "xmin_5", "column6", long[:31], long[:25] + "_8"]


@pytest.mark.parametrize("name", SQL_TYPES)
def test_every_format_gets_its_type_and_time(db, load, name):
    ids = db.column(f"SELECT {name}_generate()::text FROM generate_series(1, 100)")
    id = next(id for id in ids if not id.isalpha())  # or it could be a heading
    layout = {"snowflake": "twitter", "simpleflake": "simpleflake"}.get(name, "")
    done = load(f"count,customeridentifier,id\n42,someone,{id}\n", layout=layout)
    assert db.rows("SELECT pg_typeof(id)::text, id::text FROM imported") == [(SQL_TYPES[name], id)]
    assert db.value(f"SELECT {name}_timestamp(id)::text FROM imported") in done.stdout


def test_version_1_uuids(db, load):
    done = load("c232ab00-9414-11ec-b3c8-9f6bdeced846\n9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d\n")
    assert re.search(r"2 \| +1 \| 2022-02-22 19:22:22\+00 \| 2022-02-22 19:22:22\+00", done.stdout)


def test_a_ulid_may_date_from_the_future(db, load):
    assert load("7" + "z" * 25).stderr == ""
    assert db.value("TABLE imported") == "7" + "Z" * 25


def test_a_flake_with_no_digit_is_not_a_heading(db, load):
    assert load("AHFaRxqWtRlGDHnOxx\n8HFaR8qWtRlGDHnO57\n").stderr == ""
    assert len(imported(db)) == 2


def dates_by_layout(done):
    return dict(re.findall(r"^ (\w+) +\| (\d{4}-\d\d-\d\d)", done.stdout, re.MULTILINE))


def test_each_plausible_layout_is_shown(load):
    dates = dates_by_layout(load("175928847299117063\n"))
    assert (dates["discord"], dates["twitter"]) == ("2016-04-30", "2012-03-03")
    assert "mastodon" not in dates  # which would be 2055


def test_a_layout_must_suit_every_id(load):
    assert "mastodon" not in dates_by_layout(load(f"109000000000000000\n{TWEET}\n"))


@pytest.mark.parametrize("layout", ["", "twitter"])
def test_short_ids_are_loaded_but_not_dated(db, load, layout):
    done = load(f"likes,id\n1,20\n2,29700859247\n3,{TWEET}\n", layout=layout)
    assert [row["id"] for row in imported(db)] == [20, 29700859247, int(TWEET)]
    assert "2018-10-10 20:19:24.211" in done.stdout and "2010-11-04" not in done.stdout
    assert "The file has 2." in done.stdout


@pytest.mark.parametrize(
    "id, layout, message",
    [(TWEET, "it's", "snowflake_layout"), (A, "discord", "LAYOUT is for numbers")],
)
def test_a_wrong_layout(load, id, layout, message):
    done = load(id, layout=layout)
    assert done.returncode != 0 and message in done.stderr


# Name: the file, and what the message must say.
REFUSED = {
    "rounded": (f"1.59357E+18\n{TWEET}\n", "line 1: 1.59357E+18 may be a rounded ID"),
    "float": (f"id\n{TWEET}.0\n", f"line 2: {TWEET}.0 may be a rounded ID"),
    "rounded later": (f"id\n{TWEET}\n1.59357E+18\n", "line 3"),
    "damaged first row": (f"{A[:10]},x\n{B},x\n", "line 1"),
    "word below the header": (f"id,name\ninvalid,x\n{B},x\n", "line 2"),
    "no ID below the header": (f"id,total\n,12\n{B},5\n", "line 2"),
    "after titles and long cells": (f'Orders\n\nid,name\n{A},"a\nb"\n\nn/a,x\n', "line 7"),
    "duplicate": (f"id\n{A}\n{A.lower()}\n", "line 3"),
    "ragged": (f"{A},a\n{B}\n", "line 2"),
    "ragged first row": (f"id,name\n{A}\n{B},x\n", "line 2"),
    "row names, as from R": (f"id,name\n1,{A},a\n2,{B},x\n", "3 on line 2, but 2 on line 1"),
    "bare decimal commas": (f"id,total\n{A},19,99\n{B},7,50\n", "3 on line 2"),
    "every row short": (f"id,name,total\n{A},19\n{B},7\n", "2 on line 2"),
    "only a name below the header": (f"id,name\n,Ann\n{B},x\n", "line 2"),
    "a dash below the header": (f"id,name\n-,Ann\n{B},x\n", "line 2"),
    "a bad row or a header": (f"order,name\nn/a,Ann\n{B},x\n", "line 1 or 2 could be the header"),
    "another separator": (f"id name\n{A} a\n", f"Line 2 has the cells ['{A} a']"),
    "open quote": (f'{A},a\n{B},"x\n\n', "line 2"),
    "NUL": (f"{A},a\n{B},a\0b\n", "line 2"),
    "end marker": (f"{A}\n\\.\n{B}\n", "line 2"),
    "random UUID": ("9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d\n", "no column holds valid IDs"),
    "xid, which is a valid Flake": ("9m4e2mr0ui3e8a215n4g\n", "no column holds valid IDs"),
    "empty": ("", "it is empty"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused(db, load, name):
    text, message = REFUSED[name]
    done = load(text)
    assert done.returncode != 0 and message in done.stderr
    assert db.value("SELECT to_regclass('imported')") is None
