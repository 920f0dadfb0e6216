"""Which generators a horizon covers, and what happens with the others."""

import pytest
from feed import MILLISECOND_CALLS, MILLISECOND_FORMATS, Feed, insert
from formats import SQL_TYPES
from psycopg import errors


@pytest.mark.parametrize("name", MILLISECOND_FORMATS)
@pytest.mark.parametrize("call", MILLISECOND_CALLS)
def test_no_later_id_is_below_the_horizon(db, name, call):
    db.rows(
        f"""CREATE FUNCTION pg_temp.below() RETURNS int LANGUAGE plpgsql AS $$
            DECLARE horizon uuid; earlier uuid := {call}; n int := 0;
            BEGIN
                FOR i IN 1..50 LOOP
                    horizon := (SELECT {name}_horizon());
                    n := n + ({call}::uuid < horizon)::int + (earlier < horizon)::int;
                END LOOP;
                RETURN n;
            END $$"""
    )
    assert db.value("SELECT pg_temp.below()") == 0
    for _ in range(30):
        earlier = db.value(f"SELECT {call}::uuid")
        horizon = db.value(f"SELECT {name}_horizon()::uuid")
        assert earlier < horizon <= db.value(f"SELECT {call}::uuid")


@pytest.mark.parametrize("name", MILLISECOND_FORMATS)
@pytest.mark.parametrize("call", MILLISECOND_CALLS)
def test_slow_row_of_another_generator(db, slow, reader, feed, name, call):
    db.rows(f"ALTER TABLE events ALTER id SET DEFAULT {call}::{SQL_TYPES[name]}")
    insert(slow, 1)
    insert(db, 2)
    assert feed.poll(reader) == []
    slow.rows("COMMIT")
    assert feed.poll(reader) == [1, 2]


@pytest.mark.parametrize("name", ["uuidv7", "uuidv8"])
def test_horizon_is_a_uuid_of_its_version(db, name):
    lag = f"SELECT clock_timestamp() - {name}_timestamp({name}_horizon()) < '1 min'"
    assert db.value(lag) is True


UNCOVERED = [
    ("ulid", "gen_random_uuid()"),
    ("ulid", "ulid_generate_at(clock_timestamp())"),
    ("uuidv7", "uuidv6_generate()"),
    ("uuidv6", "uuidv7_generate()"),
    ("ksuid", "ksuid_generate_random()"),
    ("snowflake", "simpleflake_generate()"),
    ("simpleflake", "snowflake_generate()"),
    ("snowflake", "nextval('ksid_mark')"),
    ("uuidv7", "uuidv7()"),
]


@pytest.mark.parametrize("name, call", UNCOVERED)
def test_uncovered_default_is_refused(db, name, call):
    if call == "uuidv7()" and db.connection.info.server_version < 180000:
        pytest.skip("this server has no uuidv7()")
    db.rows(f"ALTER TABLE events ALTER id SET DEFAULT {call}")
    with pytest.raises(
        errors.FeatureNotSupported, match=call.split("(")[0].removesuffix("_generate")
    ):
        db.rows(f"SELECT FROM events WHERE id < {name}_horizon()")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT FROM events WHERE id < (SELECT ulid_horizon())",
        "SELECT FROM events WHERE uuidv7_horizon() > id",
        "SELECT FROM events WHERE id::uuid BETWEEN uuidv7_min(now()) AND uuidv7_horizon()",
        "SELECT FROM events WHERE (id, n) < (ulid_horizon(), 0)",
        "SELECT FROM events, ulid_horizon() AS high WHERE id < high",
        "SELECT FROM events WHERE id < pg_temp.inlined()",
        "SELECT count(*) FILTER (WHERE id < ulid_horizon()) FROM events",
        "SELECT FROM shown WHERE id < ulid_horizon()",
        "SELECT FROM (TABLE events LIMIT 5) AS few WHERE id < ulid_horizon()",
        "SELECT FROM (TABLE events UNION ALL TABLE shown) AS twice WHERE id < ulid_horizon()",
        "DELETE FROM events WHERE id < ulid_horizon()",
        """WITH step AS MATERIALIZED (SELECT greatest(ulid_min(now()), ulid_horizon()) AS high),
                added AS (INSERT INTO plain SELECT count(*) FROM events, step WHERE id < high)
           TABLE step""",
    ],
)
def test_each_way_of_comparing(db, query):
    db.rows(
        """BEGIN; CREATE TEMP VIEW shown AS TABLE events;
           CREATE FUNCTION pg_temp.inlined() RETURNS ulid STABLE RETURN ulid_horizon()"""
    )
    db.rows(f"{query}; ALTER TABLE events ALTER id SET DEFAULT gen_random_uuid()")
    with pytest.raises(errors.FeatureNotSupported, match='cover column "id" of relation "events"'):
        db.rows(query)


@pytest.mark.parametrize(
    "default", ["NULL", "pg_temp.mine()", "coalesce(ulid_generate(), gen_random_uuid()::ulid)"]
)
def test_default_that_may_be_covered_is_allowed(db, feed, default):
    db.rows(
        f"""CREATE FUNCTION pg_temp.mine() RETURNS ulid RETURN ulid_generate();
            ALTER TABLE events ALTER id SET DEFAULT {default};
            INSERT INTO events VALUES (ulid_generate(), 1)"""
    )
    assert feed.poll(db) == [1]


@pytest.mark.parametrize(
    "setup, reason",
    [
        ("CREATE MATERIALIZED VIEW source AS TABLE events", "last refresh"),
        ("CREATE TABLE source (id bigint GENERATED ALWAYS AS IDENTITY, n int)", "nextval"),
        (
            """CREATE EXTENSION postgres_fdw; CREATE SERVER s FOREIGN DATA WRAPPER postgres_fdw;
               CREATE USER MAPPING FOR PUBLIC SERVER s;
               CREATE TABLE source (LIKE events) PARTITION BY LIST (n);
               CREATE FOREIGN TABLE remote PARTITION OF source DEFAULT SERVER s""",
            "another server",
        ),
    ],
    ids=["materialized view", "identity", "foreign partition"],
)
def test_rows_from_elsewhere_are_refused(db, setup, reason):
    db.rows(f"BEGIN; {setup}")
    with pytest.raises(errors.FeatureNotSupported, match=reason):
        Feed("snowflake" if "IDENTITY" in setup else "ulid", "source").poll(db)


def test_volatile_wrapper_answers_for_the_statement_that_calls_it(connect, db, slow, reader, feed):
    """The slow transaction commits after the statement's snapshot, but before the function's."""
    reader.rows(
        f"""CREATE EXTENSION IF NOT EXISTS dblink;
            SELECT dblink_connect('{db.connection.info.dsn}');
            SELECT dblink_exec('BEGIN; INSERT INTO events (n) VALUES (1)');
            CREATE FUNCTION pg_temp.wrapper() RETURNS ulid LANGUAGE plpgsql AS $$
            BEGIN
                PERFORM dblink_exec('COMMIT');
                RETURN (SELECT ulid_horizon());
            END $$"""
    )
    insert(db, 2)
    assert feed.accept(reader.rows(feed.query("(SELECT pg_temp.wrapper())"))) == []
    assert feed.poll(reader) == [1, 2]


def test_check_reports_what_a_plan_cannot_show(db):
    problems = "SELECT object FROM ksid_check() WHERE problem = 'not_covered_by_horizon'"
    db.rows("CREATE DATABASE unfollowed")
    with type(db)(f"{db.connection.info.dsn} dbname=unfollowed") as other:
        other.rows(
            """CREATE EXTENSION ksid;
               CREATE TABLE late (id uuid DEFAULT uuidv7_generate_at(now()));
               CREATE TABLE fine (a uuid DEFAULT gen_random_uuid(),
                                  b ulid DEFAULT uuidv7_generate())"""
        )
        assert other.column(problems) == []
        other.rows("SELECT uuidv7_horizon()")
        assert other.column(problems) == ["table column public.late.id"]


def test_parents_default_counts_for_its_partitions(db):
    db.rows(
        """BEGIN; CREATE TABLE parent (id ulid DEFAULT gen_random_uuid(), n int)
               PARTITION BY LIST (n);
           ALTER TABLE parent ATTACH PARTITION events DEFAULT"""
    )
    with pytest.raises(errors.FeatureNotSupported, match="gen_random_uuid"):
        Feed("ulid", "parent").poll(db)


def test_count_below_a_horizon_is_no_horizon(db):
    db.rows("ALTER TABLE events ADD serial bigserial")
    below = "SELECT count(*) FILTER (WHERE id < ulid_horizon()) FROM events"
    assert db.rows(f"SELECT FROM events WHERE serial < ({below})") == []


def test_long_chain_of_with_queries(db):
    """Each refers to the one before three times, so following every reference would never end."""
    chain = "".join(
        f", c{n} AS MATERIALIZED (SELECT x + x + x AS x FROM c{n - 1})" for n in range(1, 40)
    )
    query = f"WITH c0 AS MATERIALIZED (SELECT 0 AS x){chain} SELECT n FROM events, c39 WHERE n < x"
    assert db.rows(f"SELECT ulid_horizon(); SET statement_timeout = '1min'; {query}") == []
