"""A stored generated column that holds the time is served by the key."""

import pytest
from plans import assert_served, checked_rows, make_events, rows_read, table_scans, tables_read
from test_order import assert_all_served

STORED = ", created_at timestamptz GENERATED ALWAYS AS ({}) STORED"
NEWEST = "SELECT n FROM t ORDER BY created_at DESC LIMIT 20"
ONE_DAY = "SELECT count(*) FROM t WHERE created_at >= '2024-01-10' AND created_at < '2024-01-11'"


@pytest.mark.parametrize(
    "name, columns, partitioned",
    [
        ("ulid", STORED.format("ulid_timestamp(id)"), False),
        ("ksuid", STORED.format("id::timestamptz"), True),
        ("snowflake", STORED.format("snowflake_timestamp(id)") + ", CHECK (id >= 0)", False),
        (
            "uuidv7",
            STORED.format("uuidv7_timestamp(id)") + " CHECK (created_at IS NOT NULL)",
            False,
        ),
    ],
)
def test_gets_all_that_the_call_does(db, name, columns, partitioned):
    make_events(db, name, columns, partitioned)
    db.rows("CREATE VIEW v AS TABLE t")
    assert_all_served(db)
    assert_served(db, "SELECT count(*) FROM t WHERE created_at::date = '2024-01-10'", 96)
    assert len(tables_read(db, ONE_DAY)) == 1


@pytest.mark.parametrize("name", ["ulid", "ksuid", "flake"])
@pytest.mark.parametrize("layout", ["plain", "by id", "by tenant"])
def test_first_query_of_a_connection(server, dbname, db, name, layout):
    make_events(db, name, STORED.format(f"{name}_timestamp(id)"), layout == "by id")
    if layout == "by tenant":
        db.rows(
            """ALTER TABLE t RENAME TO rest;
               CREATE TABLE t (LIKE rest INCLUDING GENERATED) PARTITION BY LIST (tenant);
               ALTER TABLE t ATTACH PARTITION rest DEFAULT"""
        )
    for sql, at_most in [(NEWEST, 20), (ONE_DAY, 96)]:
        with server.connect(dbname) as fresh:
            assert rows_read(fresh, sql) <= at_most


@pytest.mark.parametrize("partitioned", [False, True])
def test_index_only_scan(db, partitioned):
    make_events(db, columns=STORED.format("ulid_timestamp(id)"), partitioned=partitioned)
    db.rows("VACUUM t")
    db.rows("SET enable_seqscan = off; SET enable_bitmapscan = off")
    since = "FROM t WHERE created_at > '2024-03-01'"
    for sql in [
        f"SELECT created_at::date, count(*) {since} GROUP BY 1 ORDER BY 1",
        f"SELECT count(DISTINCT created_at) {since} AND tenant = 3",
        "SELECT count(*) FROM t WHERE created_at::date = '2024-01-10'",
    ]:
        assert checked_rows(db, sql)
        assert {scan["Node Type"] for scan in table_scans(db, sql)} == {"Index Only Scan"}, sql

    db.rows(
        """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
           SET min_parallel_table_scan_size = 0; SET min_parallel_index_scan_size = 0"""
    )
    sql = f"SELECT sum(extract(epoch FROM created_at)) {since}"
    assert "Parallel Index Only Scan" in db.plan(sql) and checked_rows(db, sql)


def test_index_of_its_own_stays_in_use(db):
    make_events(db, columns=STORED.format("ulid_timestamp(id)"), partitioned=True)
    db.rows("CREATE INDEX by_time ON t_p20240108 (n, created_at)")
    assert "by_time" in db.plan(f"{ONE_DAY} AND n = 900")
    assert "created_at >=" in db.plan(ONE_DAY)


@pytest.mark.parametrize(
    "column",
    [
        "timestamptz(0) GENERATED ALWAYS AS (ulid_timestamp(id)) STORED",
        "timestamptz GENERATED ALWAYS AS (ulid_timestamp(other)) STORED",
        "timestamptz GENERATED ALWAYS AS (once_another(id)) STORED",
    ],
)
def test_other_expressions_are_not_taken_for_it(db, column):
    function = "CREATE OR REPLACE FUNCTION once_another(id ulid) RETURNS timestamptz IMMUTABLE"
    db.rows(
        f"""{function} RETURN timestamptz '2024-01-10+00';
            CREATE TABLE t (id ulid PRIMARY KEY, other ulid, created_at {column});
            INSERT INTO t VALUES (ulid_min('2024-01-09 23:59:59.6'), ulid_min('2024-01-10'));
            {function} RETURN ulid_timestamp(id)"""
    )
    assert checked_rows(db, ONE_DAY) == [(1,)]


def test_child_with_an_expression_of_its_own(db):
    if db.connection.info.server_version < 170000:
        pytest.skip("SET EXPRESSION is new in 17")
    make_events(db, columns=STORED.format("ulid_timestamp(id)"), partitioned=True)
    assert db.value(f"PREPARE q AS {ONE_DAY}; EXECUTE q") == 96

    # The cached plan has pruned this partition.
    db.rows("ALTER TABLE t_p20240401 ALTER created_at SET EXPRESSION AS ('2024-01-10+00')")
    assert db.value("EXECUTE q") == 96 + 7 * 96


def test_dropped_expression(db):
    make_events(db, columns=STORED.format("ulid_timestamp(id)"))
    assert_served(db, NEWEST, 20)
    db.rows("ALTER TABLE t ALTER created_at DROP EXPRESSION")
    db.rows("UPDATE t SET created_at = now() WHERE n = 5")
    assert db.column(NEWEST)[0] == 5


def test_column_that_is_added_later(db):
    make_events(db)
    assert db.value("SELECT count(*) FROM t WHERE n = 5") == 1
    db.rows(f"ALTER TABLE t ADD {STORED.format('ulid_timestamp(id)')[1:]}")
    assert_served(db, NEWEST, 20)
