"""The recipes of docs/migrating.md keep the data, and lock and rewrite what they say."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone
from functools import partial

import pytest
from cluster import wait_until
from formats import IDENTITY
from manual import example
from psycopg import errors

PAGE = "docs/migrating.md"

# pg_locks' names, weakest first.
LOCK_MODES = """AccessShare RowShare RowExclusive ShareUpdateExclusive
                Share ShareRowExclusive Exclusive AccessExclusive""".split()

USER_TABLES = """
    SELECT oid, relname::text, relfilenode FROM pg_class
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
      AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"""

LOCKS = "SELECT relation, mode FROM pg_locks WHERE pid = %s"

ROWS = 200
PAST = "timestamptz '2024-01-01' + n * interval '1 hour'"


def claims(sql):
    """What a recipe's opening comment says: the lock on each table, and those rewritten."""
    pattern = r"-- Locks: ([A-Z ]+) on ([\w, ]+)\.\s(?:-- )?Rewrites: ([\w, ]+)\."
    mode, locked, rewritten = re.match(pattern, sql).groups()
    locks = dict.fromkeys(locked.split(", "), mode.title().replace(" ", ""))
    return locks, set(rewritten.split(", ")) - {"nothing"}


def in_transaction(db, sql):
    """The statement's rows and the locks held at its end."""
    with db.connection.transaction():
        rows = db.rows(re.sub(r"^(BEGIN|COMMIT);$", "", sql, flags=re.MULTILINE))
        return rows, db.rows(LOCKS, db.connection.info.backend_pid)


def beside_a_writer(writer, table, db, sql):
    """The same for a CONCURRENTLY statement, caught while it waits for the writer."""
    pid = db.connection.info.backend_pid
    with ThreadPoolExecutor() as pool, writer.connection.transaction():
        writer.rows(f"LOCK {table} IN ROW EXCLUSIVE MODE")
        running = pool.submit(db.rows, sql)
        blocked = f"SELECT pg_blocking_pids({pid}) <> '{{}}'"
        wait_until(lambda: running.done() or writer.value(blocked), "the statement to wait")
        held = writer.rows(LOCKS, pid)
    return running.result(), held


def follow(db, label, run=in_transaction):
    """Run a recipe, hold it to its claims, and return its rows."""
    sql = example(PAGE, label)
    before = db.rows(USER_TABLES)
    rows, held = run(db, sql)

    names = {oid: name for oid, name, _ in before}
    modes = [(names[oid], mode.removesuffix("Lock")) for oid, mode in held if oid in names]
    strongest = dict(sorted(modes, key=lambda lock: LOCK_MODES.index(lock[1])))
    rewritten = {name for _, name, _ in set(before) - set(db.rows(USER_TABLES))}
    assert (strongest, rewritten) == claims(sql)
    return rows


def make_table(db, name, definition, value="DEFAULT"):
    """A table whose rows are numbered by n, with that primary key."""
    db.rows(f"CREATE TABLE {name} (id {definition} PRIMARY KEY, n int)")
    columns, values = ("n", "n") if value == "DEFAULT" else ("id, n", f"{value}, n")
    db.rows(f"INSERT INTO {name} ({columns}) SELECT {values} FROM generate_series(1, {ROWS}) n")


def make_child(db, name, column, sql_type, parent):
    db.rows(
        f"""CREATE TABLE {name} ({column} {sql_type} REFERENCES {parent}, n int);
        CREATE INDEX ON {name} ({column});
        INSERT INTO {name} SELECT id, n FROM {parent}"""
    )


def contents(db, **expressions):
    """For each table named, an expression's value in every row."""
    return {
        table: db.rows(f"SELECT n, {expression} FROM {table} ORDER BY n")
        for table, expression in expressions.items()
    }


def insert(db, table, returning="id"):
    return db.value(f"INSERT INTO {table} DEFAULT VALUES RETURNING {returning}")


def type_of(db, table, column="id"):
    return db.value(f"SELECT DISTINCT pg_typeof({column})::text FROM {table}")


def assert_default_has_time(db, table, time):
    assert insert(db, table, f"{time} BETWEEN now() - interval '1 min' AND now() + '1 min'")


def assert_foreign_key_holds(db, child, column, parent):
    new = insert(db, parent)
    db.rows(f"INSERT INTO {child} ({column}) SELECT id FROM {parent} WHERE id = %s", new)
    with pytest.raises(errors.ForeignKeyViolation):
        db.rows(f"DELETE FROM {parent} WHERE n = 1")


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


@pytest.mark.parametrize("table", ["users", "orders"])
def test_uuid_to_ulid_one_table_at_a_time(db, uuid_users, table):
    db.rows(re.search(f"ALTER TABLE {table} .*", example(PAGE, "uuid-to-ulid"))[0])

    assert {type_of(db, "users"), type_of(db, "orders", "user_id")} == {"ulid", "uuid"}
    key = db.value("SELECT id::ulid FROM users WHERE n = 1")
    joined = "SELECT orders.n FROM users JOIN orders ON user_id = id"
    assert db.value(f"{joined} WHERE id = %s::ulid AND user_id = %s::ulid", key, key) == 1
    assert_foreign_key_holds(db, "orders", "user_id", "users")


def test_keeping_a_uuid_column(db, uuid_users):
    before = contents(db, users="id")
    follow(db, "keep-uuid")
    assert contents(db, users="id") == before
    assert type_of(db, "users") == "uuid"

    named = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
    db.rows("INSERT INTO users VALUES (%s::ulid)", named)
    recent = insert(db, "users", "id::ulid")
    assert sorted(follow(db, "uuid-as-ulid")) == [(named,), (recent,)]

    db.rows("SET enable_seqscan = off")
    assert db.plan(example(PAGE, "uuid-as-ulid")).count("Index Cond") == 2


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
        ("tickets", twin, "differs only in case"),
        ("payments", "short", "not a KSUID"),
        ("payments", "aWgEPTl1tmebfsQzFP4bxwgy80W", "not a KSUID"),
        ("files", "fifteen bytes..", "not 16 bytes"),
    ]
    for table, value, problem in bad_rows:
        with db.connection.transaction(force_rollback=True):
            db.rows(f"INSERT INTO {table} VALUES (%s)", value)
            assert db.column(example(PAGE, "find-bad-rows")) == [problem]
            with pytest.raises((errors.DataError, errors.UniqueViolation)):
                follow(db, "strings-to-ids")


def test_bigint_to_snowflake(db):
    make_table(db, "invoices", "bigserial")
    make_table(db, "shipments", "bigint GENERATED ALWAYS AS IDENTITY")
    before = contents(db, invoices="id", shipments="id")
    follow(db, "bigint-to-snowflake")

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


@pytest.fixture
def posts(db):
    """More than two batches, with several rows in each millisecond."""
    db.rows(
        """CREATE TABLE posts (id serial PRIMARY KEY, n int, created_at timestamptz DEFAULT now());
        INSERT INTO posts (n, created_at)
        SELECT n, timestamptz '2024-01-01' + n * interval '300 us' FROM generate_series(1, 2500) n
        """
    )
    return contents(db, posts="id, created_at, date_trunc('milliseconds', created_at)")


def test_backfill(server, dbname, db, posts):
    follow(db, "backfill-column")
    assert_default_has_time(db, "posts", "ulid_timestamp(public_id)")
    db.rows("DELETE FROM posts WHERE n IS NULL")

    with server.connect(dbname) as writer:
        follow(db, "backfill-index", partial(beside_a_writer, writer, "posts"))
    for _ in range(3):
        assert db.value("SELECT bool_or(public_id IS NULL) FROM posts")
        follow(db, "backfill-batch")
    follow(db, "backfill-check")
    follow(db, "backfill-validate")

    messages = []
    db.connection.add_notice_handler(lambda notice: messages.append(notice.message_primary))
    db.rows("SET client_min_messages = debug1")
    follow(db, "backfill-finish")
    assert any("sufficient to prove" in message for message in messages), "SET NOT NULL scanned"

    assert contents(db, posts="id, created_at, ulid_timestamp(public_id)") == posts
    with pytest.raises(errors.NotNullViolation):
        db.rows("INSERT INTO posts (public_id) VALUES (NULL)")


def test_backfill_snowflake(db, posts):
    db.rows("ALTER TABLE posts ADD snowflake_id bigint UNIQUE")
    follow(db, "backfill-snowflake")

    assert contents(db, posts="id, created_at, snowflake_timestamp(snowflake_id)") == posts


def test_from_another_ulid(db):
    # The stand-in is citext under other names: a base type with operators and an index.
    db.rows(
        """DROP EXTENSION ksid;
        CREATE EXTENSION citext;
        ALTER TYPE citext RENAME TO ulid;
        CREATE FUNCTION gen_ulid() RETURNS ulid
            RETURN '01' || upper(left(md5(random()::text), 24));
        ALTER EXTENSION citext ADD FUNCTION gen_ulid();
        UPDATE pg_extension SET extname = 'pgx_ulid' WHERE extname = 'citext'"""
    )
    make_table(db, "users", "ulid DEFAULT gen_ulid()")
    make_child(db, "orders", "user_id", "ulid", "users")
    before = contents(db, users="id", orders="user_id")
    with pytest.raises(errors.DuplicateObject):
        db.rows("CREATE EXTENSION ksid")
    follow(db, "from-another-ulid")

    assert contents(db, users="id", orders="user_id") == before
    assert_default_has_time(db, "users", "ulid_timestamp(id)")
    assert_foreign_key_holds(db, "orders", "user_id", "users")


def test_from_pgedge(db):
    # This ID, its time and its node are the example in pgEdge's manual. Its counter is
    # in bits 10 to 21.
    first = 136169504773242881
    made_at = datetime(2024, 1, 11, 18, 8, 59, 845000, timezone.utc)
    make_table(db, "invoices", "bigint", f"{first} + (n << 10)")
    follow(db, "from-pgedge")

    (layout,) = re.findall(r"'epoch=.*'", example(PAGE, "from-pgedge"))
    parts = f"(snowflake_parts(id, {layout}))"
    found = contents(db, invoices=f"{parts}.created_at, {parts}.node, {parts}.sequence")
    assert found["invoices"] == [(n, made_at, 1, n) for n in range(1, ROWS + 1)]
    assert insert(db, "invoices", "id & 1023") == IDENTITY["ksid.node_id"]
    assert_default_has_time(db, "invoices", f"snowflake_timestamp(id, {layout})")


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
