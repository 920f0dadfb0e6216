"""docs/migrating-extensions.md, against the extensions themselves.

A test is skipped unless the server has its extension: pass the PG_CONFIG of one that does.
"""

import re
from datetime import datetime, timezone

import pytest
from manual import table
from psycopg import errors
from recipes import (
    assert_default_has_time,
    assert_foreign_key_holds,
    contents,
    follow,
    in_transaction,
    make_child,
    make_table,
    recipe,
)

PAGE = "docs/migrating-extensions.md"

(PGEDGE_LAYOUT,) = re.findall(r"'.*'", recipe("from-pgedge"))
SWAPPED_LAYOUT = "'epoch=2023-01-01 time=41 sequence=12 node=10'"

TIME = "2024-02-03 04:05:06.789123"


def install(db, extension):
    if not db.rows("SELECT name FROM pg_available_extensions WHERE name = %s", extension):
        pytest.skip(f"this server has no extension {extension}; set PG_CONFIG to one that has")
    db.rows(f"CREATE EXTENSION {extension}")


def assert_equivalents(db, heading, sample, id_type, time_of, schema="public"):
    """Both sides of each row of a table give one value or, if they make IDs, one time."""
    db.rows("SET timezone = 'Asia/Kolkata'")

    def evaluate(expression, search_path):
        db.rows(f"SET search_path = {search_path}")
        return db.value(
            f"""SELECT ({expression})::text
            FROM (SELECT '{sample}'::{id_type}, timestamptz '{TIME}', timestamp '{TIME}')
                 AS given (id, t, ts)"""
        )

    def time_in(text):
        return db.value(f"SELECT {time_of.format(repr(text))}")

    for their_cell, our_cell in table(PAGE, heading):
        ours = our_cell.strip("`")
        for theirs in re.findall("`(.*?)`", their_cell):
            expected, found = evaluate(theirs, "public"), evaluate(ours, schema)
            if expected == evaluate(theirs, "public"):
                assert found == expected, theirs
                continue
            assert found != evaluate(ours, schema), theirs
            allowed = 60 if theirs.endswith("()") else 0
            assert abs(time_in(found) - time_in(expected)).total_seconds() <= allowed, theirs


def test_pgedge_layout_reads_a_recorded_id(db):
    """This one runs everywhere. pgEdge 2.6.0 made the ID, and read these fields from it."""
    (parts,) = db.rows(f"SELECT * FROM snowflake_parts(527059775740598440, {PGEDGE_LAYOUT})")
    assert parts[:3] == (datetime(2026, 12, 25, 9, 47, 22, 833000, timezone.utc), 677, 2216)


def test_the_swapped_layout_collides_with_another_ksid_node(db):
    assert db.value(
        f"""SELECT snowflake_from_parts(now(), 7, 32, {SWAPPED_LAYOUT})
                 = snowflake_from_parts(now(), 8, 7, {PGEDGE_LAYOUT})"""
    )


@pytest.fixture
def pgedge(db):
    install(db, "snowflake")
    db.rows(
        """SET snowflake.node = 1;
        CREATE TABLE invoices (id bigint DEFAULT snowflake.nextval(), n int)"""
    )


def duplicates_side_by_side(db):
    """Fill invoices from its default and from pgEdge in turn, within the same milliseconds."""
    default = db.value("SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef")
    db.rows(
        f"""INSERT INTO invoices SELECT unnest(ARRAY[{default}, snowflake.nextval()]), n
        FROM generate_series(1, 50000) n"""
    )
    return set(db.column("SELECT id FROM invoices GROUP BY id HAVING count(*) > 1"))


def test_pgedge_equivalents(db, pgedge):
    db.rows("SET snowflake.node = 677")
    sample = db.value(
        """SELECT max(id) FROM (SELECT snowflake.nextval() FROM generate_series(1, 5000)) ids (id)
        WHERE snowflake.get_count(id) > 0"""
    )
    time_of = f"snowflake_timestamp({{}}, {PGEDGE_LAYOUT})"
    assert_equivalents(db, "pgEdge", sample, "bigint", time_of)

    theirs = db.value("SELECT snowflake.format(%s)", sample)
    ours = db.value(f"SELECT to_jsonb(snowflake_parts(%s, {PGEDGE_LAYOUT}))", sample)
    assert (theirs["id"], theirs["count"]) == (ours["node"], ours["sequence"])
    assert db.value("SELECT %s::timestamptz = %s::timestamptz", theirs["ts"], ours["created_at"])


def test_pgedge_side_by_side(db, pgedge):
    follow(db, "from-pgedge")

    assert duplicates_side_by_side(db) == set()
    assert db.column("SELECT DISTINCT snowflake.get_node(id) FROM invoices ORDER BY 1") == [1, 7]
    assert_default_has_time(db, "invoices", "to_timestamp(snowflake.get_epoch(id))")


def test_pgedge_after_the_swapped_layout(db, pgedge):
    db.rows(f"ALTER TABLE invoices ALTER id SET DEFAULT snowflake_generate({SWAPPED_LAYOUT})")
    duplicates = duplicates_side_by_side(db)
    assert duplicates

    follow(db, "from-pgedge")
    assert db.value(
        f"""SELECT bool_and(snowflake_timestamp(id, {SWAPPED_LAYOUT})
                            = snowflake_timestamp(id, {PGEDGE_LAYOUT})) FROM invoices"""
    )
    assert {id for id, count in follow(db, "pgedge-suspects") if count > 1} == duplicates
    db.rows(
        """UPDATE invoices SET id = DEFAULT
        WHERE ctid IN (SELECT max(ctid) FROM invoices GROUP BY id HAVING count(*) > 1)"""
    )
    assert duplicates_side_by_side(db) == set()


def test_pg_uuidv7_equivalents(db):
    install(db, "pg_uuidv7")
    sample = db.value("SELECT uuid_generate_v7()")
    assert_equivalents(db, "pg_uuidv7", sample, "uuid", "uuidv7_timestamp({})")

    assert db.value("SELECT uuid_v7_to_timestamptz(gen_random_uuid()) IS NOT NULL")
    assert db.value("SELECT uuidv7_timestamp(gen_random_uuid()) IS NULL")


def test_from_pg_uuidv7(db):
    install(db, "pg_uuidv7")
    make_table(db, "users", "uuid DEFAULT uuid_generate_v7()")
    before = contents(db, users="id, uuid_v7_to_timestamptz(id)")
    follow(db, "from-pg-uuidv7")

    assert contents(db, users="id, uuidv7_timestamp(id)") == before
    assert_default_has_time(db, "users", "uuidv7_timestamp(id)")


@pytest.mark.parametrize("heading, extension", [("pg-ulid", "ulid"), ("pgx_ulid", "pgx_ulid")])
def test_ulid_equivalents(new_server, heading, extension):
    # pgx_ulid's monotonic generator needs preloading.
    server = new_server().start()
    with server.connect() as db:
        install(db, extension)
    server.stop()
    server.configure({"shared_preload_libraries": extension})

    with server.start().connect() as db:
        db.rows("CREATE SCHEMA ours; CREATE EXTENSION ksid SCHEMA ours")
        sample = db.value("SELECT gen_ulid()::text")
        assert_equivalents(db, heading, sample, "ulid", "ours.ulid_timestamp({})", "ours")


@pytest.mark.parametrize("extension", ["ulid", "pgx_ulid"])
def test_from_another_ulid(db, extension):
    db.rows("DROP EXTENSION ksid")
    install(db, extension)
    make_table(db, "users", "ulid DEFAULT gen_ulid()")
    make_child(db, "orders", "user_id", "ulid", "users")
    kept = "id::text, rank() OVER (ORDER BY id)"
    before = contents(db, users=f"{kept}, id::timestamp", orders="user_id::text")
    with pytest.raises(errors.DuplicateObject):
        db.rows("CREATE EXTENSION ksid")

    def under_its_name(db, sql):
        return in_transaction(db, sql.replace("EXTENSION ulid;", f"EXTENSION {extension};"))

    follow(db, "from-another-ulid", under_its_name)

    after = contents(db, users=f"{kept}, ulid_timestamp(id)::timestamp", orders="user_id::text")
    assert after == before
    assert_default_has_time(db, "users", "ulid_timestamp(id)")
    assert_foreign_key_holds(db, "orders", "user_id", "users")
