"""Conditions with date arithmetic around the time use the key, and are exact in every zone."""

import re

import psycopg
import pytest
from plans import assert_served, checked_rows, make_events, tables_read

T = "ulid_timestamp(id)"
DAY = "'2024-01-10'::date"
START, END = "'2024-01-10'::timestamptz", "'2024-01-11'::timestamptz"

# Each selects about one day of the 100.
CONDITIONS = [
    f"{T}::date = {DAY}",
    f"{T}::date IN ({DAY}, '1999-01-01')",
    f"{T}::date > '2024-01-09' AND {T}::date < '2024-01-11'",
    f"date_trunc('day', {T}) = {START}",
    f"date_trunc('hour', {T}, 'Asia/Kathmandu') >= {START} AND date_trunc('day', {T}) < {END}",
    f"{T} AT TIME ZONE 'Europe/Paris' BETWEEN '2024-01-10' AND '2024-01-11'",
    f"({T} AT TIME ZONE 'UTC')::date = {DAY}",
    f"({T} AT TIME ZONE interval '-03:30')::date = (SELECT {DAY})",
    f"date_trunc('day', {T} AT TIME ZONE (SELECT 'Asia/Tokyo')) = '2024-01-10'",
    f"extract(epoch FROM {T}) BETWEEN 1704844800 AND 1704931200",
    f"date_part('epoch', {T}) >= 1704844800 AND extract(epoch FROM {T})::bigint < 1704931200",
    f"{T} + interval '1 month 1 day' BETWEEN '2024-02-11' AND '2024-02-12'",
    f"{T} - interval '1 hour' >= {START} AND interval '1 hour' + {T} < {END}",
    f"now() - {T} BETWEEN now() - {END} AND now() - {START}",
    f"{T} <@ tstzrange((SELECT {START}), {END})",
    f"(SELECT multirange(tstzrange({START}, {END}))) @> {T}",
]


@pytest.mark.parametrize("partitioned", [False, True])
def test_uses_the_key_and_prunes(db, partitioned):
    make_events(db, partitioned=partitioned)
    for condition in CONDITIONS:
        sql = f"SELECT count(*) FROM t WHERE {condition}"
        assert 85 <= db.value(sql) <= 97, condition
        if not partitioned:
            assert_served(db, sql, 97)
        assert tables_read(db, sql) == {"t_p20240108" if partitioned else "t"}, condition


def test_cached_plan_follows_the_time_zone(db):
    db.rows(
        f"""CREATE TABLE t (id ulid PRIMARY KEY); INSERT INTO t VALUES (ulid_min({START}));
            PREPARE q AS SELECT count(*) FROM t WHERE {T}::date = '2024-01-09'"""
    )
    assert db.value("EXECUTE q") == 0
    assert db.value("SET TimeZone = 'America/New_York'; EXECUTE q") == 1


# Midnight repeated, midnight skipped, a day skipped, a day repeated, half an hour, the far future.
CHANGES = [
    ("America/St_Johns", "2006-10-29 02:31+00"),
    ("America/Sao_Paulo", "2018-11-04 03:00+00"),
    ("America/Havana", "2024-11-03 05:00+00"),
    ("Pacific/Apia", "2011-12-30 10:00+00"),
    ("America/Juneau", "1867-10-19 00:31+00"),
    ("Australia/Lord_Howe", "2024-04-06 15:00+00"),
    ("Europe/Paris", "3024-03-28 01:00+00"),
    ("AAA100BBB-100,J60,J62", "2024-03-04 00:00+00"),
]

# Each expression, and the recipe and arguments that the planner writes for it.
RECIPES = {
    "t::date": "'{} time day local', v",
    "t::timestamp": "'{} time local', v",
    "date_trunc('hour', t)": "'{} time utc trunc local', v, text 'hour'",
    "date_trunc('day', t)": "'{} time utc trunc local', v, text 'day'",
    "date_trunc('week', t)": "'{} time utc trunc local', v, text 'week'",
    "t + '1 day'": "'{} time plus', v, interval '1 day'",
    "t + '1 month'": "'{} time plus', v, interval '1 month'",
    "t - interval '1 mon -2 d 3 h'": "'{} time minus', v, interval '1 mon -2 d 3 h'",
}


def outside_their_bounds(db, times):
    """The times that the bounds for their own value of some expression would leave out."""
    return db.rows(
        " UNION ALL ".join(
            f"""SELECT $${expression}$$, t::text FROM {times} t, LATERAL (SELECT {expression} v) v
                WHERE t BETWEEN ksid_time_bound({recipe.format(">=")})
                    AND ksid_time_bound({recipe.format("<=")}) IS NOT TRUE"""
            for expression, recipe in RECIPES.items()
        )
    )


@pytest.mark.parametrize("zone, change", CHANGES)
def test_through_changes_of_the_clocks(db, zone, change):
    db.rows(
        f"""SET TimeZone = '{zone}'; SET enable_seqscan = off; CREATE TABLE t (id uuid PRIMARY KEY);
            INSERT INTO t SELECT uuidv6_min(timestamptz '{change}' + n * interval '29 min')
            FROM generate_series(-200, 200) n"""
    )
    around = f"""(SELECT timestamptz '{change}' + n * interval '59 min' t
        FROM generate_series(-999, 999) n)"""
    assert outside_their_bounds(db, around) == []

    for expression in RECIPES:
        ours = re.sub(r"\bt\b", "uuidv6_timestamp(id)", expression)
        counts = ", ".join(f"(SELECT count(*) FROM t WHERE {ours} {op} v)" for op in "<=>")
        values = f"SELECT {ours} v FROM t ORDER BY id OFFSET 195 LIMIT 10"
        checked_rows(db, f"SELECT {counts} FROM ({values}) near_the_change")


def test_a_year_in_every_zone(db):
    """Zones that keep the same time on the first of each month count as one."""
    zones = db.column(
        """SELECT min(name) FROM (
               SELECT name, array_agg(m AT TIME ZONE name) firsts FROM pg_timezone_names,
                   generate_series(timestamptz '2024-01-01', '2024-12-01', '1 month') m
               WHERE name !~ '^(posix|right)/' GROUP BY name) zones GROUP BY firsts"""
    )
    assert len(zones) > 30
    near_changes = """(SELECT t
        FROM generate_series(timestamptz '2024-01-01+00', '2025-01-01+00', '24 hours') d,
            generate_series(d - interval '24 hours', d + interval '48 hours', '30 min') t
        WHERE extract(timezone FROM d) <> extract(timezone FROM d + interval '24 hours'))"""
    for zone in zones:
        db.rows(f"SET TimeZone = '{zone}'")
        assert outside_their_bounds(db, near_changes) == [], zone


@pytest.mark.parametrize(
    "condition",
    [
        f"{T} AT TIME ZONE 'No/Where' > '2024-01-01'",
        f"{T} AT TIME ZONE interval '1 month' > '2024-01-01'",
        f"date_trunc('fortnight', {T}) > now()",
        f"{T} + interval '178000000 years' > now()",
    ],
)
def test_errors_are_left_to_the_condition(db, condition):
    sql = f"SELECT count(*) FROM t WHERE {condition}"
    db.rows("CREATE TABLE t (id ulid PRIMARY KEY); SET enable_seqscan = off")
    assert "ksid_time_bound" in db.plan(sql)
    assert db.value(sql) == 0
    db.rows("INSERT INTO t VALUES (ulid_generate())")
    with pytest.raises(psycopg.DataError):
        db.rows(sql)


def test_more_steps_than_a_call_has_arguments(db):
    make_events(db)
    later = T + " + interval '1 s'" * 120
    assert checked_rows(db, f"SELECT count(*) FROM t WHERE {later} < {START}") == [(9 * 96,)]


def test_bad_recipes(db):
    for arguments in [
        "'', now()",
        "'= time', now()",
        "'< time', 1",
        "'< time', 'untyped'",
        "'< time trunc', now()",
        "'< time trunc', now(), 1",
        "'< time plus', now(), now()",
        "'< time at_zone', now(), 1",
        "'< time sideways', now()",
        "'< epoch', now()",
        "'< before', interval '1 day', 1",
        "'< range', int4range(1, 2)",
        "'< list', ARRAY[1], 0, 1",
        "'< list', ARRAY[now()], 16, 16",
        "'< time', VARIADIC ARRAY[now()]",
    ]:
        with pytest.raises(psycopg.errors.InvalidParameterValue):
            db.rows(f"SELECT ksid_time_bound({arguments})")
