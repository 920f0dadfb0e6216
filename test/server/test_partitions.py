"""ksid_create_partitions(), ksid_partitions() and ksid_drop_partitions()."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from formats import SQL_TYPES, id_at
from partitioning import WEEK, create, drop, listing, names, partitioned


@pytest.mark.parametrize("name", SQL_TYPES)
def test_rows_land_in_the_partition_of_their_time(db, name):
    partitioned(db, SQL_TYPES[name])
    assert create(db, f"'t', {WEEK}, '{name}'") == [f"t_p2024010{day}" for day in range(1, 8)]

    new_id = id_at(name, "day + edge", "1")
    db.rows(
        f"""INSERT INTO t SELECT {new_id}
            FROM generate_series('2024-01-01'::timestamptz, '2024-01-07', '1 day') day,
                 unnest('{{0, 23:59:59.999999}}'::interval[]) edge"""
    )
    counts = db.column(
        f"""SELECT count(*) FROM t JOIN ksid_partitions('t', '{name}') p ON partition = t.tableoid
            WHERE date_trunc('day', {name}_timestamp(id)) = starts_at
              AND ends_at = starts_at + '1 day' GROUP BY partition"""
    )
    assert counts == [2] * 7


def test_repeating_creates_only_what_is_missing(db):
    partitioned(db)
    assert len(create(db, "'t', '2024-01-03', '2024-01-04 01:00', '1 day'")) == 2
    assert len(create(db, f"'t', {WEEK}")) == 5
    assert create(db, f"'t', {WEEK}") == []
    assert create(db, "'t', '2025-01-01', '2025-01-01', '1 day'") == []


def test_concurrent_calls_take_turns(server, dbname, db):
    partitioned(db)
    sql = "SELECT ksid_create_partitions('t', '2024-01-01', '2024-03-01', '1 day')"
    with ThreadPoolExecutor(4) as pool:
        made = pool.map(lambda _: len(server.sql(sql, dbname=dbname)), range(4))
    assert sorted(made) == [0, 0, 0, 60]


def test_listing_holds_up_nobody(server, dbname, db):
    partitioned(db)
    db.rows("BEGIN; SELECT FROM ksid_partitions('t')")
    sql = f"SET lock_timeout = '10 s'; SELECT ksid_create_partitions('t', {WEEK})"
    assert len(server.sql(sql, dbname=dbname)) == 7


def test_calendar_of_the_time_zone(db):
    db.rows("SET TimeZone = 'Europe/Berlin'")
    for table in "dmh":
        partitioned(db, table=table)

    create(db, "'d', '2024-03-31', '2024-04-01', '1 day'")
    assert listing(db, "'d'") == [
        ("d_p20240331", "2024-03-31 00:00:00+01", "2024-04-01 00:00:00+02")
    ]

    months = create(db, "'m', '2024-01-31', '2024-04-01', '1 month'")
    assert months == ["m_p20240131", "m_p20240229", "m_p20240331"]

    # Two of these hours are both called 02:00.
    assert len(set(create(db, "'h', '2024-10-27 01:00', '2024-10-27 04:00', '1 hour'"))) == 4


def test_layout_domain_and_ulid_in_uuid(db):
    db.rows("CREATE DOMAIN key AS bigint")
    partitioned(db, "key")
    create(db, "'t', '2024-01-01', '2024-01-02', '1 day', 'snowflake', 'discord'")
    db.rows("INSERT INTO t VALUES (snowflake_min('2024-01-01', 'discord'))")
    assert listing(db, "'t', 'snowflake', 'discord'")[0][1] == "2024-01-01 00:00:00+00"

    partitioned(db, "uuid", "u")
    create(db, f"'u', {WEEK}, 'ulid'")
    assert db.value("INSERT INTO u VALUES (ulid_max('2024-01-07')) RETURNING tableoid::regclass")


@pytest.mark.parametrize("name", ['"Odd ""name""; DROP TABLE x"', "x" * 63, "é" * 31])
def test_awkward_names(db, name):
    table = f'"My Schema".{name}'
    db.rows('CREATE SCHEMA "My Schema"')
    partitioned(db, table=table)
    made = create(db, f"'{table}', {WEEK}")
    assert len(set(made)) == 7
    assert all(f"p2024010{day + 1}" in partition for day, partition in enumerate(made))
    assert all(partition.startswith('"My Schema".') for partition in made)


def test_listing_rounds_handmade_bounds_outwards(db):
    partitioned(db)
    db.rows(
        """CREATE TABLE c PARTITION OF t DEFAULT;
           CREATE TABLE b PARTITION OF t FOR VALUES FROM (ulid_max('2024-01-01')) TO (MAXVALUE);
           CREATE TABLE a PARTITION OF t FOR VALUES FROM (MINVALUE) TO (ulid_max('2024-01-01'))"""
    )
    assert listing(db) == [
        ("a", "-infinity", "2024-01-01 00:00:00.001+00"),
        ("b", "2024-01-01 00:00:00+00", "infinity"),
        ("c", None, None),
    ]


@pytest.mark.parametrize(
    "definition, arguments, sqlstate, words",
    [
        ("(id ulid)", WEEK, "42809", "not a partitioned table"),
        ("(id ulid) PARTITION BY HASH (id)", WEEK, "42809", "list or hash"),
        ("(id ulid, n int) PARTITION BY RANGE (id, n)", WEEK, "42809", "several columns"),
        ("(id ulid) PARTITION BY RANGE ((id::uuid))", WEEK, "42809", "expression"),
        ("text", WEEK, "42809", "of type text"),
        ("uuid", WEEK, "22023", "format is required"),
        ("bigint", WEEK, "22023", "snowflake, simpleflake"),
        ("uuid", f"{WEEK}, 'uuidv9'", "22023", "not a format"),
        ("bigint", f"{WEEK}, 'simpleflake', 'discord'", "22023", "only to the format snowflake"),
        ("ksuid", f"{WEEK}, 'flake'", "22023", "not a format"),
        ("ulid", "'2024-01-01', '2024-01-08', '0'", "22023", "must be positive"),
        ("ulid", "'2024-01-01', '2024-01-08', '-1 day'", "22023", "must be positive"),
        ("ulid", "'2023-02-01', '2024-01-01', '1 month -29 days'", "22023", "must be positive"),
        ("ksuid", "'2024-01-01', '2024-01-01 00:01', '0.5 s'", "22023", "shorter than the tick"),
        ("ulid", "'2024-01-01', 'infinity', '1 day'", "22023", "finite"),
        ("ulid", "'-infinity', '2024-01-01', '1 day'", "22023", "finite"),
        ("ulid", "'2024-01-08', '2024-01-01', '1 day'", "22023", "before start"),
        ("ulid", "'2024-01-01', NULL, '1 day'", "22004", "stop must not be null"),
        ("ksuid", "'2010-01-01', '2020-01-01', '1 year'", "22008", "out of range for ksuid"),
        ("ulid", "'2024-01-01', '2024-01-01 02:46:41', '1 s'", "54000", "more than 10000"),
    ],
)
def test_refusals(db, definition, arguments, sqlstate, words):
    if definition.startswith("("):
        db.rows(f"CREATE TABLE t {definition}")
    else:
        partitioned(db, definition)
    with pytest.raises(psycopg.Error, match=words) as refusal:
        create(db, f"'t', {arguments}")
    assert refusal.value.sqlstate == sqlstate
    assert db.value("SELECT count(*) FROM pg_inherits") == 0


@pytest.mark.parametrize("bounds", ["(-5) TO (MAXVALUE)", "(MINVALUE) TO (9000000000000000000)"])
def test_overlap_is_refused(db, bounds):
    partitioned(db, "bigint")
    db.rows(f"CREATE TABLE other PARTITION OF t FOR VALUES FROM {bounds}")
    with pytest.raises(psycopg.errors.InvalidObjectDefinition, match='partition from .* "other"'):
        create(db, f"'t', {WEEK}, 'snowflake'")


def test_runs_with_the_callers_rights(db):
    partitioned(db)
    db.rows("BEGIN; CREATE ROLE keeper; GRANT CREATE ON SCHEMA public TO keeper; SAVEPOINT s")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.rows(f"SET ROLE keeper; SELECT ksid_create_partitions('t', {WEEK})")

    db.rows("ROLLBACK TO s; ALTER TABLE t OWNER TO keeper; SET ROLE keeper")
    create(db, f"'t', {WEEK}")
    assert db.value("SELECT tableowner FROM pg_tables WHERE tablename = 't_p20240101'") == "keeper"


def test_row_security_cannot_be_bypassed_through_a_partition(db):
    partitioned(db)
    db.rows("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY mine ON t USING (n = 1)")
    create(db, f"'t', {WEEK}")
    db.rows(
        """BEGIN; INSERT INTO t SELECT ulid_min('2024-01-01'), generate_series(1, 2);
           CREATE ROLE reader; GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
           SET ROLE reader"""
    )
    assert db.column("SELECT n FROM t") == [1]
    assert db.column("SELECT n FROM t_p20240101") == []


@pytest.mark.parametrize("name", SQL_TYPES)
def test_drop_takes_what_has_ended(db, name):
    partitioned(db, SQL_TYPES[name])
    week = create(db, f"'t', {WEEK}, '{name}'")
    assert drop(db, f"'t', '2024-01-02 23:59:59.999999', '{name}'") == week[:1]
    assert drop(db, f"'t', '2024-01-04', '{name}'") == week[1:3]
    assert drop(db, f"'t', '2024-01-04', '{name}'") == []
    assert (
        db.column("SELECT tablename FROM pg_tables WHERE tablename ~ '^t_' ORDER BY 1") == week[3:]
    )


def test_detach_keeps_the_rows(db):
    db.rows('CREATE SCHEMA "My Schema"')
    table = '"My Schema"."a""; b"'
    partitioned(db, "bigint", table)
    week = create(db, f"'{table}', {WEEK}, 'snowflake', 'discord'")
    db.rows(f"INSERT INTO {table} VALUES (snowflake_min('2024-01-01', 'discord'))")
    assert drop(db, f"'{table}', '2024-01-02', 'snowflake', 'discord', true") == week[:1]
    assert [db.value(f"SELECT count(*) FROM {name}") for name in (table, week[0])] == [0, 1]


@pytest.mark.parametrize("first", ["MINVALUE", "-5"])
def test_drop_keeps_ids_with_no_time_and_newer_rows(db, first):
    partitioned(db, "bigint")
    db.rows(
        f"""CREATE TABLE timeless PARTITION OF t FOR VALUES FROM ({first}) TO (1000);
            CREATE TABLE odd PARTITION OF t FOR VALUES FROM (1000) TO (snowflake_max('2024-01-01'));
            CREATE TABLE rest PARTITION OF t DEFAULT"""
    )
    assert drop(db, "'t', '2024-01-01', layout => 'twitter'") == []
    assert drop(db, "'t', 'infinity', layout => 'twitter'") == ["odd"]
    assert names(db, "'t', 'snowflake'") == ["timeless", "rest"]


def test_drop_foreign_and_partitioned_partitions(db):
    partitioned(db)
    db.rows(
        """CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
           CREATE FOREIGN TABLE far PARTITION OF t
               FOR VALUES FROM (ulid_min('2022-01-01')) TO (ulid_min('2023-01-01')) SERVER nowhere;
           CREATE TABLE split PARTITION OF t
               FOR VALUES FROM (ulid_min('2023-01-01')) TO (ulid_min('2024-01-01'))
               PARTITION BY LIST (n);
           CREATE TABLE leaf PARTITION OF split DEFAULT"""
    )
    assert drop(db, "'t', '2024-01-01'") == ["far", "split"]
    assert db.rows("SELECT FROM pg_class WHERE relname IN ('far', 'split', 'leaf')") == []


@pytest.mark.parametrize(
    "obstacle, sqlstate",
    [
        ("CREATE VIEW v AS TABLE t_p20240102", "2BP01"),
        ("INSERT INTO child SELECT id FROM t", "23503"),
    ],
)
def test_drop_never_cascades(db, obstacle, sqlstate):
    partitioned(db, "ulid PRIMARY KEY")
    week = create(db, f"'t', {WEEK}")
    db.rows("CREATE TABLE child (id ulid REFERENCES t ON DELETE CASCADE)")
    db.rows(f"INSERT INTO t VALUES (ulid_min('2024-01-02')); {obstacle}")
    with pytest.raises(psycopg.Error) as refusal:
        drop(db, "'t', '2024-01-03'")
    assert refusal.value.sqlstate == sqlstate
    assert names(db) == week

    db.rows("DROP VIEW IF EXISTS v; DELETE FROM child")
    assert drop(db, "'t', '2024-01-03'") == week[:2]


@pytest.mark.parametrize(
    "arguments, sqlstate",
    [
        ("NULL, now(), 'uuidv7'", "22004"),
        ("'t', NULL, 'uuidv7'", "22004"),
        ("'t', now(), 'uuidv7', detach => NULL", "22004"),
        ("'t', now(), 'uuidv6'", "22023"),
        ("'t', now(), 'uuidv7', 'discord'", "22023"),
        ("'t_p20240101', now()", "42809"),
        ("0, now()", "42P01"),
    ],
)
def test_drop_refusals(db, arguments, sqlstate):
    partitioned(db, "uuid")
    create(db, f"'t', {WEEK}, 'uuidv7'")
    with pytest.raises(psycopg.Error) as refusal:
        drop(db, arguments)
    assert refusal.value.sqlstate == sqlstate


def test_drop_runs_with_the_callers_rights(db):
    partitioned(db)
    create(db, f"'t', {WEEK}")
    db.rows("BEGIN; CREATE ROLE keeper")
    for table in "t", "t_p20240101":
        db.rows("SAVEPOINT s; SET ROLE keeper")
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match=rf"table {table}\b"):
            drop(db, "'t', '2024-01-02'")
        db.rows(f"ROLLBACK TO s; ALTER TABLE {table} OWNER TO keeper")
    db.rows("SET ROLE keeper")
    assert drop(db, "'t', '2024-01-02'") == ["t_p20240101"]


def test_concurrent_drops_take_turns(server, dbname, db):
    partitioned(db)
    create(db, f"'t', {WEEK}")
    sql = "SELECT ksid_drop_partitions('t', '2024-01-07')"
    with ThreadPoolExecutor(4) as pool:
        dropped = pool.map(lambda _: len(server.sql(sql, dbname=dbname)), range(4))
    assert sorted(dropped) == [0, 0, 0, 6]

    db.rows(f"BEGIN; {sql}")
    assert server.sql("SET lock_timeout = '10 s'; TABLE t", dbname=dbname) == []
