"""The recipes that work in place keep the data, and lock and rewrite what they say."""

import re

import pytest
from psycopg import errors
from recipes import (
    assert_default_has_time,
    assert_foreign_key_holds,
    contents,
    follow,
    insert,
    make_child,
    make_table,
    reading_nothing,
    recipe,
    type_of,
)

PAST = "timestamptz '2024-01-01' + n * interval '1 hour'"


@pytest.fixture
def uuid_users(db):
    make_table(db, "users", "uuid DEFAULT gen_random_uuid()")
    make_child(db, "orders", "user_id", "uuid", "users")


def test_uuid_to_ulid(db, uuid_users):
    before = contents(db, users="id", orders="user_id")
    follow(db, "uuid-to-ulid")

    assert contents(db, users="id::uuid", orders="user_id::uuid") == before
    assert type_of(db, "users") == type_of(db, "orders", "user_id") == "ulid"
    n, old_id = before["users"][0]
    assert db.value(f"SELECT n FROM users WHERE id = '{old_id}'") == n
    assert_default_has_time(db, "users", "ulid_timestamp(id)")
    assert_foreign_key_holds(db, "orders", "user_id", "users")


def test_uuid_to_ulid_reads_the_tables_under_its_lock(db, uuid_users):
    """Which also shows that the online recipes are held to something."""
    with pytest.raises(AssertionError, match="read under the lock"):
        follow(db, "uuid-to-ulid", reading_nothing)


def test_uuid_to_ulid_keeps_other_indexes_in_use(db, uuid_users):
    db.rows(
        """CREATE EXTENSION btree_gist; CREATE EXTENSION btree_gin;
        DROP INDEX orders_user_id_idx;
        ALTER TABLE orders ADD CONSTRAINT by_gist EXCLUDE USING gist (user_id WITH =, n WITH =);
        CREATE INDEX by_gin ON orders USING gin (user_id);
        CREATE INDEX by_bloom ON orders USING brin (user_id uuid_bloom_ops)"""
    )
    follow(db, "uuid-to-ulid")

    classes = """SELECT opcintype::regtype::text FROM pg_index JOIN pg_opclass ON oid = indclass[0]
        WHERE indrelid = 'orders'::regclass ORDER BY indexrelid::regclass::text"""
    assert db.column(classes) == ["uuid", "ulid", "ulid"]
    with pytest.raises(errors.ExclusionViolation):
        db.rows("INSERT INTO orders TABLE orders")

    db.rows("SET enable_seqscan = off")
    lookup = f"SELECT n FROM orders WHERE user_id = '{insert(db, 'users')}'"
    for drop in "ALTER TABLE orders DROP CONSTRAINT by_gist", "DROP INDEX by_gin":
        db.rows(drop)
        assert "Index Cond" in db.plan(lookup)


@pytest.mark.parametrize("table", ["users", "orders"])
def test_uuid_to_ulid_one_table_at_a_time(db, uuid_users, table):
    db.rows(re.search(f"ALTER TABLE {table} .*", recipe("uuid-to-ulid"))[0])

    assert {type_of(db, "users"), type_of(db, "orders", "user_id")} == {"ulid", "uuid"}
    key = db.value("SELECT id::ulid FROM users WHERE n = 1")
    joined = "SELECT orders.n FROM users JOIN orders ON user_id = id"
    assert db.value(f"{joined} WHERE id = %s::ulid AND user_id = %s::ulid", key, key) == 1
    assert_foreign_key_holds(db, "orders", "user_id", "users")


def test_keeping_a_uuid_column(db, uuid_users):
    before = contents(db, users="id")
    follow(db, "keep-uuid", reading_nothing)
    assert contents(db, users="id") == before
    assert type_of(db, "users") == "uuid"

    named = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
    db.rows("INSERT INTO users VALUES (%s::ulid)", named)
    recent = insert(db, "users", "id::ulid")
    assert sorted(follow(db, "uuid-as-ulid")) == [(named,), (recent,)]

    db.rows("SET enable_seqscan = off")
    assert db.plan(recipe("uuid-as-ulid")).count("Index Cond") == 2


def test_valid_as_both(db):
    make_table(db, "users", "ulid DEFAULT ulid_generate()")
    follow(db, "valid-as-both")

    assert insert(db, "users", "id::uuid").version == 7
    assert insert(db, "users", "ulid_timestamp(id) = uuidv7_timestamp(id)")


@pytest.fixture
def string_tables(db):
    make_table(db, "tickets", "text DEFAULT ''", f"lower(ulid_generate_at({PAST})::text)")
    make_child(db, "replies", "ticket_id", "char(26)", "tickets")
    make_table(db, "payments", "char(27)", f"ksuid_generate_at({PAST})::text")
    make_table(db, "files", "bytea", f"ulid_generate_at({PAST})::bytea")


def test_strings_to_ids(db, string_tables):
    db.rows("INSERT INTO tickets VALUES ('7ZZZZZZZZZZZZZZZZZZZZZZZZZ', 0)")
    db.rows("INSERT INTO payments VALUES ('aWgEPTl1tmebfsQzFP4bxwgy80V', 0)")
    before = contents(
        db, tickets="upper(id)", replies="upper(ticket_id)", payments="id", files="id"
    )
    assert follow(db, "find-bad-rows") == []
    follow(db, "strings-to-ids")

    after = contents(db, tickets="id", replies="ticket_id", payments="id", files="id::bytea")
    assert after == before
    for table, sql_type in {"tickets": "ulid", "payments": "ksuid", "files": "ulid"}.items():
        assert type_of(db, table) == sql_type
        assert_default_has_time(db, table, "id::timestamptz")
    assert_foreign_key_holds(db, "replies", "ticket_id", "tickets")


def test_bad_rows_are_found_and_stop_the_conversion(db, string_tables):
    twin = db.value("SELECT upper(id) FROM tickets WHERE n = 1")
    bad_rows = [
        ("tickets", "", "not a ULID"),
        ("tickets", "01ARZ3NDEKTSV4RRFFQ69G5FAU", "not a ULID"),
        ("tickets", "80000000000000000000000000", "not a ULID"),
        ("tickets", twin, "spelled twice"),
        ("tickets", db.value("SELECT %s::ulid::uuid::text", twin), "spelled twice"),
        ("payments", "short", "not a KSUID"),
        ("payments", "aWgEPTl1tmebfsQzFP4bxwgy80W", "not a KSUID"),
        ("files", "fifteen bytes..", "not 16 bytes"),
    ]
    for table, value, problem in bad_rows:
        with db.connection.transaction(force_rollback=True):
            db.rows(f"INSERT INTO {table} VALUES (%s)", value)
            assert db.column(recipe("find-bad-rows")) == [problem]
            with pytest.raises((errors.DataError, errors.UniqueViolation)):
                follow(db, "strings-to-ids")


def test_bigint_to_snowflake(db):
    make_table(db, "invoices", "bigserial")
    make_table(db, "shipments", "bigint GENERATED ALWAYS AS IDENTITY")
    before = contents(db, invoices="id", shipments="id")
    follow(db, "bigint-to-snowflake", reading_nothing)

    assert contents(db, invoices="id", shipments="id") == before
    for table in before:
        assert_default_has_time(db, table, "snowflake_timestamp(id)")


def test_integer_to_snowflake(db):
    make_table(db, "accounts", "serial")
    make_child(db, "logins", "account_id", "int", "accounts")
    before = contents(db, accounts="id", logins="account_id")
    follow(db, "integer-to-snowflake")

    assert contents(db, accounts="id", logins="account_id") == before
    assert_default_has_time(db, "accounts", "snowflake_timestamp(id)")
    assert_foreign_key_holds(db, "logins", "account_id", "accounts")


def test_backfill_snowflake(db):
    db.rows(
        """CREATE TABLE posts (id serial, n int, created_at timestamptz, snowflake_id bigint);
        INSERT INTO posts (n, created_at)
        SELECT n, timestamptz '2024-01-01' - n / 2 * interval '300 us' FROM generate_series(1, 99) n
        """
    )
    before = contents(
        db, posts="date_trunc('milliseconds', created_at), rank() OVER (ORDER BY created_at, id)"
    )
    follow(db, "backfill-snowflake")

    after = "snowflake_timestamp(snowflake_id), rank() OVER (ORDER BY snowflake_id)"
    assert contents(db, posts=after) == before


def test_leaving(db):
    make_table(db, "users", "ulid DEFAULT ulid_generate()")
    make_child(db, "orders", "user_id", "ulid", "users")
    make_table(db, "readings", "flake DEFAULT flake_generate()")
    make_table(db, "payments", "ksuid DEFAULT ksuid_generate()")
    make_table(db, "invoices", "bigint DEFAULT snowflake_generate()")

    ranked = "rank() OVER (ORDER BY id)"
    kept = {
        "users": f"id::uuid, {ranked}",
        "orders": "user_id::uuid",
        "readings": f"id::uuid, {ranked}",
        "payments": f"id::text, {ranked}",
        "invoices": "id",
    }
    before = contents(db, **kept)
    with pytest.raises(errors.DependentObjectsStillExist):
        db.rows("DROP EXTENSION ksid")
    follow(db, "leave")

    assert db.value("SELECT to_regtype('ulid')") is None
    assert contents(db, **kept) == before
    assert insert(db, "invoices") == before["invoices"][-1][1] + 1
    assert_foreign_key_holds(db, "orders", "user_id", "users")
