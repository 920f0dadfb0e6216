"""The rewrite leads no query into the server's bugs in pruning a DEFAULT partition."""

import pytest
from plans import checked_rows, tables_read

OUTSIDE = "ulid_timestamp(id) NOT BETWEEN '2024-01-02' AND '2024-01-20'"
OUTSIDE_BY_HAND = "id NOT BETWEEN ulid_min('2024-01-02') AND ulid_min('2024-01-20')"
LATE = "ulid_timestamp(id) >= '2024-01-25'"


def make_logs(db, name="logs"):
    db.rows(
        f"""SELECT ksid_create_partitions('{name}', '2024-01-01', '2024-01-04', '1 day');
            CREATE TABLE rest PARTITION OF {name} DEFAULT; CREATE INDEX ON logs (id);
            INSERT INTO logs
            VALUES (ulid_min('2024-01-01 12:00'), 1), (ulid_min('2024-02-01'), 1)"""
    )


@pytest.mark.parametrize("source", ["logs", "(TABLE logs UNION ALL TABLE nothing) logs"])
@pytest.mark.parametrize("levels", [1, 2])
def test_beside_a_test_for_null(db, source, levels):
    db.rows("CREATE TABLE nothing (id ulid, n int)")
    if levels == 1:
        db.rows("CREATE TABLE logs (LIKE nothing) PARTITION BY RANGE (id)")
    else:
        db.rows(
            """CREATE TABLE logs (LIKE nothing) PARTITION BY RANGE (id);
               CREATE TABLE inside PARTITION OF logs FOR VALUES FROM (MINVALUE) TO (MAXVALUE)
               PARTITION BY RANGE (id)"""
        )
    make_logs(db, "logs" if levels == 1 else "inside")

    for where, count in [
        (OUTSIDE, 2),
        (f"id IS NOT NULL AND {OUTSIDE}", 2),
        (f"{LATE} AND (id IS NOT NULL AND n = 1 OR id IS NOT NULL AND n = 2 OR id IS NULL)", 1),
        ("id IS NOT NULL AND ulid_timestamp(id) IN ('2024-02-01', '2024-03-01')", 1),
        (f"id IS NOT NULL AND {OUTSIDE}::date", 2),
        (f"id IS NOT NULL AND (ulid_timestamp(id) < 'epoch' OR {OUTSIDE_BY_HAND})", 2),
    ]:
        assert db.value(f"SELECT count(*) FROM {source} WHERE {where}") == count, where
        newest = db.value(f"SELECT ulid_timestamp(max(id))::date::text FROM {source} WHERE {where}")
        assert newest == "2024-02-01", where


@pytest.mark.parametrize(
    "condition",
    [
        "created_at >= '2024-01-25'",
        "(uuidv7_timestamp(id), id) > ('2024-01-25', uuidv7_min(now()))",
    ],
)
def test_partitioned_by_the_time_itself(db, condition):
    """For these, the rewrite would add "uuidv7_timestamp(id) IS NOT NULL"."""
    db.rows(
        """CREATE TABLE logs (
               id uuid, created_at timestamptz GENERATED ALWAYS AS (uuidv7_timestamp(id)) STORED
           ) PARTITION BY RANGE (uuidv7_timestamp(id));
           CREATE TABLE early PARTITION OF logs FOR VALUES FROM (MINVALUE) TO ('2024-01-10');
           CREATE TABLE rest PARTITION OF logs DEFAULT; CREATE INDEX ON logs (id);
           INSERT INTO logs VALUES (uuidv7_min('2024-02-01'))"""
    )
    outside = OUTSIDE.replace("ulid", "uuidv7")
    assert checked_rows(db, f"SELECT count(*) FROM logs WHERE {condition} AND {outside}") == [(1,)]


@pytest.mark.parametrize("source", ["logs", "(TABLE logs UNION ALL TABLE nothing) logs"])
@pytest.mark.parametrize("aggregate, day", [("min", "2023-12-01"), ("max", "2024-02-01")])
def test_min_and_max_of_the_partition_key(db, source, aggregate, day):
    """The server tests "t IS NOT NULL" in the plan that our order makes possible."""
    db.rows(
        """CREATE TABLE nothing (id ulid PRIMARY KEY);
           CREATE TABLE logs (id ulid) PARTITION BY RANGE (ulid_timestamp(id));
           CREATE TABLE inside PARTITION OF logs FOR VALUES FROM ('2024-01-01') TO ('2024-01-10');
           CREATE TABLE rest PARTITION OF logs DEFAULT; CREATE INDEX ON logs (id);
           INSERT INTO logs SELECT ulid_min(t)
           FROM unnest('{2023-12-01, 2024-01-01, 2024-02-01}'::timestamptz[]) t"""
    )
    sql = f"SELECT {aggregate}(ulid_timestamp(id))::date::text FROM {source} WHERE {OUTSIDE}"
    assert "Limit" in db.plan(sql)
    assert checked_rows(db, sql) == [(day,)]


def test_max_of_the_key_beside_min_of_the_time(db):
    db.rows("CREATE TABLE logs (id ulid, n int) PARTITION BY RANGE (id)")
    make_logs(db)
    sql = f"""SELECT min(ulid_timestamp(id))::date::text, ulid_timestamp(max(id))::date::text
              FROM logs WHERE {OUTSIDE_BY_HAND}"""
    assert "Limit" in db.plan(sql)
    assert checked_rows(db, sql) == [("2024-01-01", "2024-02-01")]


@pytest.mark.parametrize(
    "source",
    [
        "(SELECT ulid_timestamp(id) t FROM big UNION ALL TABLE old) u WHERE {}",
        "(SELECT ulid_timestamp(id) t FROM big UNION ALL SELECT t FROM old WHERE {}) u",
    ],
)
def test_max_over_a_table_with_no_ids_too(db, source):
    db.rows(
        """CREATE TABLE big AS SELECT ulid_generate_at('2023-01-01') id
           FROM generate_series(1, 50000);
           CREATE TABLE old (t timestamptz) PARTITION BY RANGE (t);
           CREATE TABLE inside PARTITION OF old FOR VALUES FROM ('2024-01-01') TO ('2024-01-10');
           CREATE TABLE rest PARTITION OF old DEFAULT; CREATE INDEX ON big (id);
           INSERT INTO old VALUES ('2024-01-01'), ('2024-02-01'); ANALYZE"""
    )
    outside = "t NOT BETWEEN '2024-01-02' AND '2024-01-20'"
    sql = f"SELECT max(t)::date::text FROM {source.format(outside)}"
    assert "Limit" in db.plan(sql)
    assert db.value(sql) == "2024-02-01"


def test_pruning_stays(db):
    db.rows("CREATE TABLE logs (id ulid, n int) PARTITION BY RANGE (id)")
    make_logs(db)
    for value in ("id", "ulid_timestamp(id)"):
        assert tables_read(db, f"SELECT max({value}) FROM logs WHERE {LATE}") == {"rest"}
    sql = f"SELECT FROM logs WHERE id IS NOT NULL AND {OUTSIDE}"
    assert tables_read(db, sql) == {"logs_p20240101", "rest"}


@pytest.mark.parametrize(
    "bounds, tenant, condition",
    [
        ("(13, ulid_min('2024-01-01')) TO (19, MAXVALUE)", 32, ">= '2024-03-01'"),
        ("(13, MINVALUE) TO (19, ulid_min('2024-01-01'))", 2, "<= (SELECT now())"),
    ],
)
def test_open_bound_in_a_later_column(db, bounds, tenant, condition):
    db.rows(
        f"""CREATE TABLE m (tenant int, id ulid) PARTITION BY RANGE (tenant, id);
            CREATE TABLE some_tenants PARTITION OF m FOR VALUES FROM {bounds};
            CREATE TABLE rest PARTITION OF m DEFAULT;
            INSERT INTO m VALUES ({tenant}, ulid_min('2024-06-01'))"""
    )
    sql = f"SELECT count(*) FROM m WHERE tenant = {tenant} AND ulid_timestamp(id) {condition}"
    assert checked_rows(db, sql) == [(1,)]
    assert tables_read(db, sql) == {"rest"}


def test_hidden_column_matches_no_group(db):
    """If it did, each partition would be aggregated as if it had groups of its own."""
    db.rows(
        """CREATE TABLE m (tenant int, id bigint) PARTITION BY RANGE (tenant, id);
           CREATE TABLE early PARTITION OF m FOR VALUES FROM (1, MINVALUE) TO (1, 1e18);
           CREATE TABLE late PARTITION OF m FOR VALUES FROM (1, 1e18) TO (1, MAXVALUE);
           CREATE TABLE rest PARTITION OF m DEFAULT;
           INSERT INTO m SELECT 1, n * 1e15 FROM generate_series(1, 2000) n; ANALYZE m;
           SET enable_partitionwise_aggregate = on"""
    )
    sql = (
        "SELECT tenant, NULL::bigint, count(*) FROM m WHERE snowflake_timestamp(id) > '2010-01-01'"
    )
    assert db.rows(f"{sql} GROUP BY 1, 2") == [(1, None, 2000)]


def test_later_column_prunes_between_ordinary_bounds(db):
    db.rows(
        """CREATE TABLE m (tenant int, id ulid) PARTITION BY RANGE (tenant, id);
           CREATE TABLE january PARTITION OF m
               FOR VALUES FROM (1, ulid_min('2024-01-01')) TO (1, ulid_min('2024-02-01'));
           CREATE TABLE february PARTITION OF m
               FOR VALUES FROM (1, ulid_min('2024-02-01')) TO (1, ulid_min('2024-03-01'));
           CREATE TABLE rest PARTITION OF m DEFAULT"""
    )
    sql = "SELECT FROM m WHERE tenant = 1 AND ulid_timestamp(id) >= '2024-02-10'"
    assert tables_read(db, sql) == {"february", "rest"}


def test_join_to_a_table_that_is_partitioned_by_the_time(db):
    db.rows(
        """CREATE TABLE logs (id uuid NOT NULL) PARTITION BY RANGE (uuidv7_timestamp(id));
           CREATE TABLE march PARTITION OF logs FOR VALUES FROM ('2024-03-05') TO ('2024-03-31');
           CREATE TABLE rest PARTITION OF logs DEFAULT; CREATE INDEX ON logs (id);
           INSERT INTO logs VALUES (uuidv7_min('2024-04-01'));
           CREATE TABLE x AS SELECT timestamptz '2024-03-04' at;
           SET enable_seqscan = off; SET enable_material = off; SET enable_indexonlyscan = off"""
    )
    t = "uuidv7_timestamp(id)"
    sql = f"""SELECT count(*) FROM logs JOIN x ON at < {t} OR {t} = '2024-03-30'
              WHERE {t} BETWEEN '2024-03-30' AND '2024-03-05' OR {t} IS NOT NULL"""
    assert checked_rows(db, sql) == [(1,)]
