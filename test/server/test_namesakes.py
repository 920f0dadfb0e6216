"""Nothing of ksid's takes the place of a function that has its name, in SQL or in C."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from psycopg.errors import DuplicateFunction

DISCORD_TIME = """
    CREATE FUNCTION {}snowflake_timestamp(numeric) RETURNS timestamptz
    RETURN timestamptz '2015-01-01Z' + div($1, 4194304) * interval '1 ms'
"""
YEAR = "SELECT extract(year FROM snowflake_timestamp(175928847299117063))"


@pytest.fixture
def bare(db):
    db.rows("DROP EXTENSION ksid; CREATE SCHEMA app; CREATE SCHEMA ids")
    return db


@pytest.mark.parametrize(
    "theirs, ours, setting",
    [
        ("public", "public", ""),
        ("app", "public", ""),
        ("ids", "ids", ""),
        ("public", "ids", "ALTER DATABASE {} SET search_path = public, IDS"),
        ("app", "ids", "ALTER ROLE postgres IN DATABASE {} SET search_path = ids, app"),
        ("public", "postgres", "CREATE SCHEMA postgres"),
    ],
)
def test_an_install_that_would_capture_a_call_fails(bare, dbname, theirs, ours, setting):
    bare.rows(DISCORD_TIME.format(f"{theirs}."))
    bare.rows(setting.format(dbname))
    with pytest.raises(DuplicateFunction, match=rf"for {theirs}\.snowflake_timestamp\(numeric\)"):
        bare.rows(f"CREATE EXTENSION ksid SCHEMA {ours}")


def test_a_schema_on_no_path_captures_nothing(bare):
    bare.rows(DISCORD_TIME.format(""))
    bare.rows("CREATE EXTENSION ksid SCHEMA ids")
    assert bare.value(YEAR) == 2016


def test_every_function_is_covered(db):
    """Each gets a namesake in another schema, which ours would hide from some search paths."""
    ours = db.rows(
        """SELECT DISTINCT proname, pronargs FROM pg_proc
           WHERE pronamespace = 'public'::regnamespace AND prokind = 'f'"""
    )
    db.rows("DROP EXTENSION ksid; CREATE SCHEMA app")
    theirs = {f"app.{name}({','.join(['name'] * count)})" for name, count in ours}
    db.rows(";".join(f"CREATE FUNCTION {function} RETURNS int RETURN 1" for function in theirs))
    with pytest.raises(DuplicateFunction) as caught:
        db.rows("CREATE EXTENSION ksid")
    assert set(re.findall(r"app\.\S+\)", caught.value.diag.message_primary)) == theirs


def test_namesakes_that_keep_their_calls_are_no_obstacle(bare):
    bare.rows(
        """CREATE FUNCTION ulid_timestamp(text) RETURNS text RETURN 'theirs';
           CREATE FUNCTION ulid_generate(prefix text) RETURNS text RETURN 'theirs';
           CREATE EXTENSION ksid"""
    )
    for argument in "'a'", "text 'a'", "varchar 'a'", "char(26) 'a'":
        assert bare.value(f"SELECT ulid_timestamp({argument})") == "theirs"
    assert bare.rows("SELECT * FROM ksid_check()") == []


def test_an_update_does_not_mind_the_namesakes_of_older_functions(bare):
    bare.rows(DISCORD_TIME.format(""))
    bare.rows("CREATE EXTENSION ksid VERSION '1.1.0'")
    bare.rows("ALTER EXTENSION ksid UPDATE")
    assert bare.column("SELECT problem FROM ksid_check()") == ["overloaded_function"]


def test_a_dump_restores_beside_a_namesake(server, db, dbname):
    """Another extension's can be restored before ksid is."""
    dump = server.run("pg_dump", dbname)
    db.rows("DROP EXTENSION ksid;" + DISCORD_TIME.format(""))
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", dbname, stdin=dump)
    assert db.column("SELECT problem FROM ksid_check()") == ["overloaded_function"]


def symbols(*arguments):
    listing = subprocess.check_output(["nm", "--defined-only", "-A", *arguments], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


@pytest.mark.skipif(sys.platform != "linux", reason="needs the GNU nm")
def test_no_symbol_has_the_name_of_one_of_the_servers():
    """Only the export map would keep the two apart, and only Linux has that."""
    ours = symbols("--extern-only", *Path("src").glob("**/*.o"))
    assert "base32_encode" in ours
    assert ours & symbols("--dynamic", shutil.which("postgres")) == set()
