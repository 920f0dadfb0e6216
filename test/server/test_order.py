"""Ordering, paging, min and max by the time use the key, and keep every row in its place."""

import pytest
from formats import SQL_TYPES
from plans import EVENTS, assert_served, checked_rows, make_events, rows_read, tables_read

NOON = "'2024-02-01 12:00+00'::timestamptz"

# Each query on a relation v with a column created_at, and the most rows that it may read.
QUERIES = {
    "SELECT n FROM v ORDER BY created_at LIMIT 20": 20,
    "SELECT n FROM v ORDER BY created_at DESC LIMIT 20": 20,
    "SELECT n FROM v ORDER BY created_at DESC, id DESC LIMIT 20": 20,
    "SELECT n FROM v ORDER BY created_at DESC, n LIMIT 20": 40,
    "SELECT n FROM v WHERE tenant = 3 ORDER BY created_at DESC LIMIT 20": 200,
    "SELECT n FROM v ORDER BY created_at FETCH FIRST 5 ROWS WITH TIES": 6,
    "SELECT row_number() OVER (ORDER BY created_at), n FROM v LIMIT 5": 7,
    "SELECT DISTINCT ON (created_at) n FROM v ORDER BY created_at DESC, id DESC LIMIT 5": 6,
    "SELECT min(created_at), max(created_at) FROM v": 2,
    "SELECT max(created_at) FROM v WHERE tenant = 3": 10,
    """SELECT n FROM generate_series(1, 3) k,
       LATERAL (SELECT n FROM v WHERE tenant = k ORDER BY created_at DESC LIMIT 3) newest""": 90,
    f"SELECT n FROM v WHERE created_at < {NOON} ORDER BY created_at DESC LIMIT 20": 20,
    f"SELECT n FROM v WHERE created_at IN ({NOON}, '2024-03-01', NULL) ORDER BY n": 2,
    f"SELECT n FROM v WHERE created_at = ANY (ARRAY[(SELECT {NOON}), now()]) ORDER BY n": 2,
    f"SELECT n FROM v WHERE created_at = ANY (ARRAY(SELECT {NOON})) ORDER BY n": 2,
    "SELECT n FROM v WHERE created_at IS NULL": 0,
}


def make_view(db, name="ulid", time="{}_timestamp(id)"):
    db.rows(f"CREATE VIEW v AS SELECT *, {time.format(name)} AS created_at FROM t")


def assert_all_served(db):
    for sql, at_most in QUERIES.items():
        assert_served(db, sql, at_most)


@pytest.mark.parametrize("name", SQL_TYPES)
def test_each_format(db, name):
    own_type = SQL_TYPES[name] == name
    make_events(db, name, "" if own_type else f", CHECK ({name}_timestamp(id) IS NOT NULL)")
    make_view(db, name)
    assert_all_served(db)


def test_cast_of_a_domain(db):
    make_events(db)
    db.rows("CREATE DOMAIN event_id AS ulid; ALTER TABLE t ALTER id TYPE event_id; ANALYZE t")
    make_view(db, time="id::timestamptz")
    assert_all_served(db)


def test_partitions_are_read_only_as_needed(db):
    make_events(db, partitioned=True)
    make_view(db)
    assert_all_served(db)
    for sql in [
        "SELECT n FROM v WHERE created_at < (SELECT now()) ORDER BY created_at LIMIT 20",
        "SELECT n FROM v WHERE tenant = 3 ORDER BY created_at, id LIMIT 20",
        "SELECT min(created_at) FROM v",
    ]:
        assert tables_read(db, sql) == {"t_p20240101"}, sql

    # Pruning at run time must outlast the ordering.
    late = "SELECT n FROM v WHERE created_at >= (SELECT '2024-04-09'::date) ORDER BY created_at"
    assert tables_read(db, late) == {"t_p20240408"}


def test_union_all(db):
    make_events(db)
    db.rows(
        """CREATE VIEW v AS SELECT n, ulid_timestamp(id) created_at FROM t
           UNION ALL SELECT n, id::timestamptz FROM t"""
    )
    assert_served(db, "SELECT n FROM v ORDER BY created_at DESC LIMIT 20", 22)
    assert_served(db, f"SELECT n FROM v WHERE created_at = {NOON}", 2)


@pytest.mark.parametrize("generic", [False, True])
def test_keyset_paging_within_one_tick(db, generic):
    """All of these KSUIDs hold one of three seconds, and a page must not read a whole one."""
    db.rows(
        f"""CREATE TABLE t (id ksuid PRIMARY KEY);
            INSERT INTO t SELECT ksuid_generate_at({NOON} + n % 3 * interval '1 s')
            FROM generate_series(1, 6000) n; ANALYZE t"""
    )
    ids = db.column("SELECT id::text FROM t ORDER BY id")
    hide = "(SELECT {})" if generic else "{}"
    time = hide.format("'2024-02-01 12:00:01+00'::timestamptz")

    for operator, direction in [("<", "DESC"), ("<=", "DESC"), (">", ""), (">=", "")]:
        # The ID is in the time's tick, before it, after it, or unknown.
        for id in [f"'{ids[3000]}'", f"'{ids[100]}'", f"'{ids[5900]}'", "NULL"]:
            assert_served(
                db,
                f"""SELECT id FROM t
                    WHERE (id::timestamptz, id) {operator} ({time}, {hide.format(id + "::ksuid")})
                    ORDER BY id::timestamptz {direction}, id {direction} LIMIT 20""",
                21,
            )


@pytest.mark.parametrize("index", ["id", "id DESC", "id NULLS FIRST", "id DESC NULLS LAST"])
def test_nulls_keep_their_place(db, index):
    db.rows(
        f"""CREATE TABLE t AS SELECT CASE WHEN n % 2 = 0 THEN ulid_min(to_timestamp(n)) END id
            FROM generate_series(1, 4000) n; CREATE INDEX ON t ({index}); ANALYZE t"""
    )
    newest = "SELECT ulid_timestamp(id) FROM t ORDER BY 1 {} LIMIT 3"
    for order in ["", "DESC", "NULLS FIRST", "DESC NULLS LAST"]:
        checked_rows(db, newest.format(order))
    assert_served(db, newest.format(index.removeprefix("id")), 3)
    assert_served(db, "SELECT min(id::timestamptz), max(id::timestamptz) FROM t", 2)


def test_merge_join_on_the_time(db):
    make_events(db)
    db.rows("SET enable_hashjoin = off; SET enable_nestloop = off; SET enable_sort = off")
    sql = "SELECT count(*) FROM t a JOIN t b ON ulid_timestamp(a.id) = ulid_timestamp(b.id)"
    assert "Sort" not in db.plan(sql)
    assert db.value(sql) == EVENTS


def test_inner_side_of_a_join_on_the_id(db):
    """The ordered scan must take none of the join's conditions."""
    make_events(db)
    sql = "SELECT a.n FROM t a JOIN t b ON a.id = b.id AND b.n > 5 ORDER BY a.id::timestamptz"
    assert_served(db, f"{sql} DESC LIMIT 5", 12)


NEWEST = "SELECT {}_timestamp(id) FROM t {} ORDER BY 1 DESC LIMIT 3"


@pytest.mark.parametrize(
    "name, stranger, proof",
    [
        ("snowflake", "-5", "id >= 0"),
        ("snowflake", "-5", "snowflake_timestamp(id) IS NOT NULL"),
        ("uuidv7", "'00000000-0000-4000-8000-000000000000'", "uuidv7_timestamp(id) IS NOT NULL"),
    ],
)
def test_values_with_no_time_must_be_ruled_out(db, name, stranger, proof):
    make_events(db, name)
    newest = NEWEST.format(name, "")
    db.rows("CREATE TABLE child (PRIMARY KEY (id)) INHERITS (t)")
    db.rows(f"INSERT INTO child VALUES ({stranger})")
    assert_served(db, NEWEST.format(name, f"WHERE {proof}"), 5)
    assert_served(db, NEWEST.format(name, f"WHERE {name}_timestamp(id) > (SELECT {NOON})"), 5)

    for weak in ["NOT VALID", "NO INHERIT"]:
        db.rows(f"ALTER TABLE t ADD CONSTRAINT c CHECK ({proof}) {weak}")
        assert checked_rows(db, newest)[0] == (None,)
        db.rows("ALTER TABLE t DROP CONSTRAINT c")

    db.rows(f"DROP TABLE child; ALTER TABLE t ADD CONSTRAINT c CHECK ({proof}); ANALYZE t")
    assert_served(db, newest, 3)

    # A cached plan ends with the constraint.
    db.rows(f"PREPARE q AS {newest}; EXECUTE q; ALTER TABLE t DROP CONSTRAINT c")
    assert db.column(f"INSERT INTO t VALUES ({stranger}); EXECUTE q")[0] is None


def test_constraint_with_a_function_that_can_be_replaced(db):
    make_events(db, "snowflake")
    newest = NEWEST.format("snowflake", "")
    define = "CREATE OR REPLACE FUNCTION ok(id bigint) RETURNS bool IMMUTABLE RETURN id >= {}"
    db.rows(f"{define.format(0)}; ALTER TABLE t ADD CHECK (ok(id)); PREPARE q AS {newest}")
    db.rows(f"EXECUTE q; {define.format(-5)}; INSERT INTO t VALUES (-5)")
    assert db.column("EXECUTE q")[0] is None and db.column(newest)[0] is None


def test_reader_need_not_run_the_schemas_functions(db):
    db.rows(
        """BEGIN; CREATE FUNCTION most() RETURNS int IMMUTABLE RETURN 100;
           REVOKE EXECUTE ON FUNCTION most FROM PUBLIC"""
    )
    due = "due timestamptz GENERATED ALWAYS AS (to_timestamp(n + most())) STORED"
    make_events(db, "snowflake", f", {due}, CHECK (id >= 0 AND tenant < most())")
    db.rows("CREATE ROLE reader; GRANT SELECT ON t TO reader; SET ROLE reader")
    assert_served(db, NEWEST.format("snowflake", ""), 3)
    assert db.value("SELECT count(*) FROM t WHERE due < now()") == EVENTS


def test_constraint_of_a_domain(db):
    make_events(db, "snowflake")
    newest = NEWEST.format("snowflake", "")
    db.rows(
        """CREATE DOMAIN base AS bigint; CREATE DOMAIN event_id AS base;
           ALTER TABLE t ALTER id TYPE event_id; ANALYZE t;
           ALTER DOMAIN base ADD CONSTRAINT c CHECK (VALUE > 0) NOT VALID"""
    )
    assert rows_read(db, newest) == EVENTS
    db.rows("ALTER DOMAIN base VALIDATE CONSTRAINT c")
    assert_served(db, newest, 3)

    db.rows(f"PREPARE q AS {newest}; EXECUTE q; ALTER DOMAIN base DROP CONSTRAINT c")
    assert db.column("INSERT INTO t VALUES (-5); EXECUTE q")[0] is None


@pytest.fixture
def core(db):
    if db.connection.info.server_version < 180000:
        pytest.skip("uuid_extract_timestamp() reads version 7 from 18")
    make_events(db, "uuidv7")
    return db


@pytest.mark.parametrize(
    "check",
    [
        "uuid_extract_version(id) IS NOT DISTINCT FROM 7",
        "(uuid_extract_version(id) = 7) IS TRUE",
        "uuid_extract_version(id) = 7 AND uuid_extract_version(id) IS NOT NULL",
        "uuidv7_timestamp(id) IS NOT NULL",
    ],
)
def test_servers_own_extractor(core, check):
    core.rows(
        f"""ALTER TABLE t ADD CHECK ({check}), ADD created_at timestamptz
            GENERATED ALWAYS AS (uuid_extract_timestamp(id)) VIRTUAL; CREATE VIEW v AS TABLE t"""
    )
    assert_all_served(core)


def test_servers_own_extractor_with_other_uuids(core):
    version_1 = "'00000000-d000-11ee-8000-000000000000'"
    in_february = """SELECT count(*) FROM t
        WHERE uuid_extract_timestamp(id) BETWEEN '2024-02-20' AND '2024-02-22'"""
    before = core.value(in_february)
    core.rows(f"INSERT INTO t VALUES ({version_1})")
    assert checked_rows(core, in_february) == [(before + 1,)]

    # This CHECK is NULL for the nil UUID, and so lets it in.
    core.rows(
        f"""UPDATE t SET id = '{"0" * 32}' WHERE id = {version_1};
            ALTER TABLE t ADD CHECK (uuid_extract_version(id) = 7)"""
    )
    assert_served(core, in_february, 200)
    assert_served(core, "SELECT max(uuid_extract_timestamp(id)) FROM t", 1)
    newest = "SELECT uuid_extract_timestamp(id) FROM t {} ORDER BY 1 DESC LIMIT 3"
    assert checked_rows(core, newest.format(""))[0] == (None,)
    assert_served(core, newest.format("WHERE uuid_extract_version(id) = 7"), 3)


def test_array_that_plpgsql_has_built(db):
    """It is passed by a pointer, which stays the same while the elements change."""
    make_events(db)
    db.rows(
        f"""CREATE FUNCTION counts() RETURNS SETOF bigint LANGUAGE plpgsql AS $$
            DECLARE times timestamptz[];
            BEGIN
                FOR i IN 1..3 LOOP
                    times[i] := {NOON} + i * interval '1 day';
                    RETURN QUERY SELECT count(*) FROM t WHERE ulid_timestamp(id) = ANY (times);
                END LOOP;
            END $$;
            SET plan_cache_mode = force_generic_plan; SET enable_bitmapscan = off"""
    )
    assert db.column("SELECT counts()") == [1, 2, 3]
