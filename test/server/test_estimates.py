"""Row estimates for ranges of IDs are within a factor of 2."""

import pytest
from formats import SQL_TYPES, id_at

# ANALYZE reads all of a table this small, so the statistics are the same every time.
ROWS = 30000
NAMES = ["ulid", "ksuid", "flake", "snowflake", "simpleflake"]


def at(row):
    return f"to_timestamp(1704067200 + {row} * 60)"


def add_rows(db, name, first, count):
    rows = f"generate_series({first}, {first + count - 1}) n"
    db.rows(f"INSERT INTO t SELECT {id_at(name, at('n'), 'n')}, {at('n')} FROM {rows}")


def create(db, name):
    db.rows(
        f"""CREATE TABLE t (id {SQL_TYPES[name]} PRIMARY KEY, created_at timestamptz UNIQUE)
            WITH (autovacuum_enabled = off)"""
    )
    add_rows(db, name, 0, ROWS)
    db.rows("ANALYZE t")


def estimate(db, where):
    return db.value(f"EXPLAIN (FORMAT json) SELECT FROM t WHERE {where}")[0]["Plan"]["Plan Rows"]


def error(db, where):
    ratio = estimate(db, where) / db.value(f"SELECT count(*) FROM t WHERE {where}")
    return max(ratio, 1 / ratio)


@pytest.mark.parametrize("name", SQL_TYPES)
def test_ranges(db, name):
    create(db, name)
    time = f"{name}_timestamp(id)"
    for share in [0.001, 0.005, 0.02, 0.1, 0.5]:
        size = int(ROWS * share)
        for first in [0, 137, 12345, ROWS - size]:
            a, b = at(first), at(first + size)
            for where in [
                f"{time} >= {a} AND {time} < {b}",
                f"id BETWEEN {name}_min({a}) AND {name}_max({b})",
                f"{name}_max({b}) > id AND {name}_min({a}) < id AND id > {name}_min({at(0)})",
                f"{time} BETWEEN {a} AND {b} OR {time} BETWEEN {at(20000)} AND {at(20030)}",
                f"{time} BETWEEN {a}::text::timestamptz AND {b}::text::timestamptz",
            ]:
                assert error(db, where) < 2, where
        assert error(db, f"{time} < {at(size)}") < 2
        assert error(db, f"{time} > {at(ROWS - size)}") < 2


@pytest.mark.parametrize("name", ["ulid", "ksuid", "uuidv7"])
@pytest.mark.parametrize("added", [100, 3000, 30000])
@pytest.mark.parametrize("vacuumed", [False, True])
def test_rows_newer_than_the_statistics(db, name, added, vacuumed):
    create(db, name)
    add_rows(db, name, ROWS, added)
    if vacuumed:
        db.rows("VACUUM t")
    for first in [ROWS, ROWS + added // 2]:
        ours = error(db, f"{name}_timestamp(id) >= {at(first)}")
        assert ours <= 1.2 * error(db, f"created_at >= {at(first)}") or ours < 1.5
        assert vacuumed or ours < 2


@pytest.mark.parametrize("index", ["id", "id DESC", "id NULLS FIRST"])
@pytest.mark.parametrize(
    "mishap",
    [
        ["INSERT INTO t VALUES (NULL, NULL)"],
        [f"DELETE FROM t WHERE created_at >= {at(ROWS + 2500)}", "VACUUM (INDEX_CLEANUP on) t"],
        ["BEGIN; INSERT INTO t VALUES (ulid_generate_at('3000-01-01'), NULL); ROLLBACK"],
    ],
    ids=["null", "empty last leaf", "future rolled back"],
)
def test_newest_row_is_found(db, index, mishap):
    db.rows("CREATE TABLE t (id ulid, created_at timestamptz) WITH (autovacuum_enabled = off)")
    add_rows(db, "ulid", ROWS - 6000, 6000)
    db.rows(f"CREATE INDEX ON t ({index}); CREATE INDEX ON t (created_at); ANALYZE t")
    add_rows(db, "ulid", ROWS, 3500)
    for statement in mishap:
        db.rows(statement)
    recent = f"BETWEEN {at(ROWS + 200)} AND {at(ROWS + 4000)}"
    assert estimate(db, f"ulid_timestamp(id) {recent}") > 50
    assert error(db, f"ulid_timestamp(id) {recent}") <= 1.2 * error(db, f"created_at {recent}")


def test_kept_condition_is_counted_once(db):
    create(db, "uuidv7")
    day = "uuidv7_timestamp(id)::date = '2024-01-10'"
    assert error(db, day) < 1.2
    assert error(db, f"{day} OR extract(epoch FROM uuidv7_timestamp(id)) < 1704070000") < 1.2
    db.rows("CREATE INDEX ON t (created_at) WHERE uuidv7_timestamp(id) > '2025-01-01'")
    assert error(db, f"uuidv7_timestamp(id) BETWEEN {at(1000)} AND {at(1500)}") < 1.2


def test_nulls_and_common_values(db):
    db.rows(
        f"""CREATE TABLE t AS SELECT CASE WHEN n % 3 = 0 THEN ulid_min({at("n")})
            WHEN n % 3 = 1 THEN ulid_min({at(500)}) END id FROM generate_series(1, {ROWS}) n;
            ANALYZE t"""
    )
    for first, last in [(0, 499), (500, 500), (501, 900), (1000, ROWS)]:
        assert error(db, f"ulid_timestamp(id) BETWEEN {at(first)} AND {at(last)}") < 1.2


@pytest.mark.parametrize("name", NAMES)
def test_unknown_bounds_are_guessed_as_for_timestamptz(db, name):
    create(db, name)
    unknown = "(SELECT now())"
    for test in [f"> {unknown}", f"< {unknown}", f"BETWEEN {unknown} AND {unknown}"]:
        wanted = estimate(db, f"created_at {test}")
        assert estimate(db, f"{name}_timestamp(id) {test}") == pytest.approx(wanted, rel=0.01)


def test_partition_key_on_the_extractor_is_counted_once(db):
    db.rows(
        """CREATE TABLE t (id ulid, created_at timestamptz) PARTITION BY RANGE (ulid_timestamp(id));
           CREATE TABLE rest PARTITION OF t DEFAULT; CREATE INDEX ON t (ulid_timestamp(id))"""
    )
    add_rows(db, "ulid", 0, ROWS)
    db.rows("ANALYZE t")
    assert error(db, f"ulid_timestamp(id) BETWEEN {at(1000)} AND {at(1500)}") < 2


def test_partitioned_index_is_not_read(db):
    if db.connection.info.server_version < 180000:
        pytest.skip("only restored statistics can describe a parent alone")
    db.rows(
        """CREATE TABLE e (id ulid PRIMARY KEY, k int) PARTITION BY RANGE (id);
           CREATE TABLE s (k int);
           SELECT pg_restore_attribute_stats('schemaname', 'public', 'relname', 'e',
               'attname', 'id', 'inherited', false, 'null_frac', 0::real, 'histogram_bounds',
               ARRAY[ulid_min('2024-01-01'), ulid_min('2025-01-01')]::text)"""
    )
    where = "id > ulid_min('2024-06-01') AND s.k = 1 OR e.k = 2 AND s.k = 2"
    assert db.rows(f"SELECT FROM e, s WHERE {where}") == []
