"""The moves from other extensions in docs/migrating.md, against the extensions themselves.

A test is skipped unless the server has its extension: pass the PG_CONFIG of one that does.
"""

import re
from datetime import datetime, timezone

import pytest
from conversion import convert
from manual import table
from recipes import (
    assert_default_has_time,
    assert_foreign_key_holds,
    contents,
    make_child,
    make_table,
)


ADVICE = dict(table("docs/migrating.md", "Extension"))

(PGEDGE_LAYOUT,) = re.findall(r"'.*'", ADVICE["pgEdge snowflake, from 1.2"])


def test_pgedge_layout_reads_a_recorded_id(db):
    """This one runs everywhere. pgEdge 2.6.0 made the ID, and read these fields from it."""
    (parts,) = db.rows(f"SELECT * FROM snowflake_parts(527059775740598440, {PGEDGE_LAYOUT})")
    assert parts[:3] == (datetime(2026, 12, 25, 9, 47, 22, 833000, timezone.utc), 677, 2216)


def test_pgedge_side_by_side(db, needs_extension):
    needs_extension("snowflake")
    db.rows(
        f"""CREATE EXTENSION snowflake; SET snowflake.node = 1;
        CREATE TABLE invoices (id bigint PRIMARY KEY DEFAULT snowflake_generate({PGEDGE_LAYOUT}));
        INSERT INTO invoices
        SELECT unnest(ARRAY[snowflake_generate({PGEDGE_LAYOUT}), snowflake.nextval()])
        FROM generate_series(1, 50000)"""
    )
    assert db.column("SELECT DISTINCT snowflake.get_node(id) FROM invoices ORDER BY 1") == [1, 7]
    assert_default_has_time(db, "invoices", "to_timestamp(snowflake.get_epoch(id))")


def test_from_pg_uuidv7(db, needs_extension):
    needs_extension("pg_uuidv7")
    db.rows("CREATE EXTENSION pg_uuidv7")
    make_table(db, "users", "uuid DEFAULT uuid_generate_v7()")
    theirs = contents(db, users="uuid_v7_to_timestamptz(id)")
    assert contents(db, users="uuidv7_timestamp(id)") == theirs


@pytest.mark.parametrize("extension", ["ulid", "pgx_ulid"])
def test_from_another_ulid(db, needs_extension, extension):
    needs_extension(extension)
    db.rows(f"DROP EXTENSION ksid; CREATE EXTENSION {extension}")
    make_table(db, "users", "ulid DEFAULT gen_ulid()")
    make_child(db, "orders", "user_id", "ulid", "users")
    kept = "id::text, rank() OVER (ORDER BY id)"
    before = contents(db, users=f"{kept}, id::timestamp", orders="user_id::text")

    db.rows(
        f"""ALTER TABLE orders DROP CONSTRAINT orders_user_id_fkey, ALTER user_id TYPE text;
        ALTER TABLE users ALTER id DROP DEFAULT, ALTER id TYPE text;
        ALTER TABLE orders ADD FOREIGN KEY (user_id) REFERENCES users ON DELETE CASCADE;
        DROP EXTENSION {extension}; CREATE EXTENSION ksid"""
    )
    convert(db, "users")

    after = contents(db, users=f"{kept}, ulid_timestamp(id)::timestamp", orders="user_id::text")
    assert after == before
    assert_foreign_key_holds(db, "orders", "user_id", "users")
