"""The time rewrite changes no result at the edges of any format.

Random statements are the job of test/differential.
"""

import random

import pytest
from id_columns import ID_COLUMNS

OPERATORS = ["<", "<=", "=", ">=", ">"]

# Among these are the first and last ticks of every format below, and their neighbours.
EDGES = [
    "-infinity",
    "4714-11-24 00:00+00 BC",
    "1582-10-15 00:00+00",
    "1970-01-01 00:00+00",
    "1990-01-01 00:00+00",
    "1995-05-05 00:00:00.0005+00",
    "1999-12-31 23:59:59.9995+00",
    "2000-01-01 05:00+00",
    "2010-11-04 01:42:54.657+00",
    "2014-05-13 16:53:20+00",
    "2014-09-01 00:00+00",
    "2024-03-10 00:00-05",
    "2024-03-10 07:00+00",
    "2034-11-04 00:53:47.775+00",
    "2058-01-19 03:14:07+00",
    "2080-07-10 17:30:30.208+00",
    "2150-06-19 23:21:35+00",
    "2188-11-16 03:28:58.870+00",
    "5236-03-31 21:21:00.684697+00",
    "10889-08-02 05:31:50.655+00",
    "294276-12-31 23:59:59.999999+00",
    "infinity",
]
NUDGES_US = [0, 0, 1, -1, 999, -999, 1000, -1000, 10000, -10000, 999999, 1000000, -1000000]


def fill(db, case, is_domain, rng):
    db.rows(
        f"""
        SET TimeZone = 'America/New_York';
        SET max_parallel_workers_per_gather = 0; -- keeps UNION ALL in order
        CREATE DOMAIN id_domain AS {case.type};
        CREATE FUNCTION nudge(t timestamptz, us int) RETURNS timestamptz LANGUAGE plpgsql AS $$
        BEGIN RETURN t + us * interval '1 microsecond';
        EXCEPTION WHEN datetime_field_overflow THEN RETURN t; END $$"""
    )
    db.rows(
        """CREATE TABLE times AS SELECT row_number() OVER () k, t
           FROM (SELECT DISTINCT nudge(e, n) t
                 FROM unnest(%s::timestamptz[]) e, unnest(%s::int[]) n ORDER BY 1) nudged""",
        EDGES,
        NUDGES_US,
    )
    base = case.type
    others = ", ".join(f"({case.arbitrary_value(rng)})" for _ in range(40))
    db.rows(
        f"""
        CREATE TABLE t (n serial, id {"id_domain" if is_domain else base});
        INSERT INTO t (id) SELECT DISTINCT unnest(ARRAY[{case.call("min", "t")},
            {case.call("max", "t")}])::{base} FROM times ORDER BY 1;
        INSERT INTO t (id) VALUES {others}, (NULL);
        INSERT INTO times VALUES (0, NULL);
        CREATE INDEX ON t (id);
        ANALYZE"""
    )
    if base in ("uuid", "ulid"):
        # The same times under every other version and variant.
        db.rows(
            """INSERT INTO t (id) SELECT encode(set_byte(set_byte(uuid_send(id), 6, n % 16 * 16),
               8, n % 3 * 64 + 64), 'hex')::uuid FROM t"""
        )
    # In UTC, since the first instant of all has no local date.
    return db.column(
        """SELECT regexp_replace((t AT TIME ZONE 'UTC')::text, '(\\d)( BC)?$', '\\1+00\\2')
           FROM times WHERE t IS NOT NULL ORDER BY k"""
    )


def on_and_off(db, sql):
    return [db.rows(f"SET ksid.enable_time_rewrite = {state}; {sql}") for state in ("on", "off")]


@pytest.mark.parametrize(
    "case, is_domain",
    [*((case, False) for case in ID_COLUMNS), (ID_COLUMNS[0], True)],
    ids=lambda value: value.time_of(value.type) if value in ID_COLUMNS else "domain" * value,
)
def test_same_rows_at_the_edges(db, case, is_domain):
    rng = random.Random(str(case))
    times = fill(db, case, is_domain, rng)
    subject = case.time_of("id")

    # Without this, the two sides could agree by being the same plan.
    db.rows("SET enable_seqscan = off")
    on, off = on_and_off(db, f"EXPLAIN SELECT * FROM t WHERE {subject} = '2024-03-10 07:00+00'")
    assert "Index Cond" in str(on) and "Index Cond" not in str(off)

    # Every operator at every edge, as a generic plan's parameter and as a constant.
    for operator in OPERATORS:
        count = f"SELECT count(*), sum(n) FROM t WHERE {subject} {operator}"
        generic = f"SELECT q.* FROM times, LATERAL ({count} times.t) q ORDER BY k"
        on, off = on_and_off(db, generic)
        assert on == off, generic

        # A date or a timestamp can be compared with a time that it cannot be cast to.
        for type, far in [("date", "5874897-12-31"), ("timestamp", "294276-12-31 23:59:59")]:
            values = [far, "4714-11-24 00:00 BC", *rng.sample(times, 5)]
            local = " UNION ALL ".join(f"{count} '{value}'::{type}" for value in values)
            on, off = on_and_off(db, local)
            assert on == off, local

        constants = " UNION ALL ".join(f"{count} '{time}'" for time in rng.sample(times, 40))
        on, off = on_and_off(db, constants)
        assert on == off, constants

        db.rows("DEALLOCATE ALL; SET ksid.enable_time_rewrite = off")
        wanted = {time: db.rows(f"{count} '{time}'") for time in rng.sample(times, 10)}
        db.rows("RESET ksid.enable_time_rewrite; SET plan_cache_mode = force_generic_plan")
        db.rows(f"PREPARE q (timestamptz) AS {count} $1")
        assert {time: db.rows(f"EXECUTE q ('{time}')") for time in wanted} == wanted


def test_volatile_time_is_evaluated_for_each_row(db):
    db.rows(
        """CREATE TABLE t AS SELECT ulid_min(to_timestamp(n)) id FROM generate_series(1, 100) n;
           CREATE INDEX ON t (id); CREATE SEQUENCE s; SET enable_seqscan = off"""
    )
    sql = "SELECT count(*) FROM t WHERE ulid_timestamp(id) = to_timestamp(nextval('s'))"
    assert on_and_off(db, f"ALTER SEQUENCE s RESTART; {sql}") == [[(100,)], [(100,)]]


def test_cached_plan_follows_the_time_zone(db):
    db.rows(
        """CREATE TABLE t AS SELECT ulid_min('2024-01-01 02:00+00') id;
           PREPARE q AS SELECT count(*) FROM t WHERE ulid_timestamp(id) >= '2024-01-01'::date"""
    )
    assert db.value("SET TimeZone = 'UTC'; EXECUTE q") == 1
    assert db.value("SET TimeZone = 'America/New_York'; EXECUTE q") == 0


@pytest.mark.parametrize("column", ["date", "timestamp"])
def test_full_join_that_can_only_be_merged(db, column):
    db.rows(
        f"""CREATE TABLE t (id ulid PRIMARY KEY); INSERT INTO t VALUES (ulid_min('2024-01-01'));
            CREATE TABLE w (at {column}); INSERT INTO w VALUES ('2024-01-01'), ('2024-01-02')"""
    )
    assert db.value("SELECT count(*) FROM t FULL JOIN w ON ulid_timestamp(id) = at") == 2
