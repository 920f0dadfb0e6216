"""The manual's daily ksid_create_partitions() call, on the days when clocks are changed."""

from datetime import date, timedelta

import psycopg
import pytest

# One of each set of zones whose clocks agree at every midnight and noon of the year.
ZONES = """
    SELECT min(name), coalesce(min(changes), '{}') FROM pg_timezone_names, LATERAL (
        SELECT array_agg(moment::date) FILTER (
                   WHERE (moment + '1 day') AT TIME ZONE name <> moment AT TIME ZONE name + '24 h'
                     AND moment::time = '12:00') AS changes,
               array_agg(moment AT TIME ZONE name) AS moments
        FROM generate_series(timestamp '2026-01-01', '2027-01-01', '12 hours') moment) year
    WHERE name !~ '^(posix|right)/' GROUP BY moments"""


def new_table(db, zone, key="ulid"):
    db.rows(f"SET timezone = '{zone}'; DROP TABLE IF EXISTS t")
    db.rows(f"CREATE TABLE t (id {key}) PARTITION BY RANGE (id)")


def days(first, count):
    return [first + timedelta(days=n) for n in range(count)]


def run_daily(db, dates, step="1 day", start="date_trunc('day', now)", format="ulid"):
    """Each call must leave everything from its start to its stop covered."""
    for day in dates:
        call = f"""(SELECT timestamptz '{day} 12:00') clock (now), LATERAL
                   (VALUES ({start}, now + interval '2 days')) call (start, stop)"""
        db.rows(
            f"SELECT ksid_create_partitions('t', start, stop, '{step}', '{format}') FROM {call}"
        )
        assert db.value(
            f"""SELECT tstzrange(start, stop) <@ (
                    SELECT range_agg(tstzrange(starts_at, ends_at))
                    FROM ksid_partitions('t', '{format}')) FROM {call}"""
        ), day


def irregular(db, unit="day"):
    """The partitions that are not one calendar day, or month, named after it."""
    return db.rows(
        f"""SELECT partition::text, starts_at::text, ends_at::text FROM ksid_partitions('t')
            WHERE starts_at <> date_trunc('{unit}', starts_at)
               OR ends_at <> date_trunc('{unit}', starts_at + interval '1.2 {unit}')
               OR partition::text <> to_char(starts_at, '"t_p"YYYYMMDD')"""
    )


def test_every_zone(db):
    zones = db.rows(ZONES)
    assert len([zone for zone, changes in zones if changes]) > 20
    for zone, changes in zones:
        new_table(db, zone)
        if not changes:
            run_daily(db, days(date(2026, 3, 29), 2))

        # Each change lies within a day after noon of its date.
        for eve in changes:
            run_daily(db, days(eve - timedelta(days=1), 4))
        assert irregular(db) == [], zone

        new_table(db, zone)
        for eve in changes:
            run_daily(db, days(eve + timedelta(days=1), 2))
        assert irregular(db) == [], zone


@pytest.mark.parametrize("first", ["2026-09-06", "2026-09-07"])
def test_carries_on_from_boundaries_at_one(db, first):
    """Started on a day with no midnight, 1.0.0 put every boundary at 01:00."""
    new_table(db, "America/Santiago")
    for day in 6, 7, 8:
        db.rows(
            f"""CREATE TABLE t_p2026090{day} PARTITION OF t FOR VALUES
                FROM (ulid_min('2026-09-0{day} 01:00')) TO (ulid_min('2026-09-0{day + 1} 01:00'))"""
        )
    run_daily(db, days(date.fromisoformat(first), 7))
    assert irregular(db)[2:] == [
        ("t_p20260908", "2026-09-08 01:00:00-03", "2026-09-09 01:00:00-03"),
        ("t_p20260909_010000", "2026-09-09 01:00:00-03", "2026-09-10 00:00:00-03"),
    ]


def test_month_with_no_first_midnight(db):
    new_table(db, "America/Asuncion")
    run_daily(db, ["2023-10-01", "2023-10-31", "2023-11-30"], "1 month", "date_trunc('month', now)")
    assert irregular(db, "month") == []


def test_day_that_never_was(db):
    new_table(db, "Pacific/Apia")
    run_daily(db, days(date(2011, 12, 27), 6))
    assert irregular(db) == []


def test_days_from_one_in_the_morning_stay_so(db):
    new_table(db, "America/Santiago")
    run_daily(db, days(date(2026, 9, 4), 5), start="(now::date + time '01:00')::timestamptz")
    assert db.column("SELECT DISTINCT ends_at::time::text FROM ksid_partitions('t')") == [
        "01:00:00"
    ]


@pytest.mark.parametrize(
    "zone, changes, step, start",
    [
        ("Europe/Berlin", "03-29 10-25", "1 day", "(now::date + time '02:30')::timestamptz"),
        ("Europe/Berlin", "03-29 10-25", "24 hours", "date_trunc('day', now)"),
        ("America/Santiago", "04-05 09-06", "6 hours", "date_trunc('day', now)"),
        ("Australia/Lord_Howe", "04-05 10-04", "1 hour", "date_trunc('day', now)"),
        ("Antarctica/Troll", "03-29 10-25", "8 hours", "date_trunc('day', now)"),
    ],
)
def test_other_steps_and_starts(db, zone, changes, step, start):
    for change in changes.split():
        new_table(db, zone, "ksuid")
        eve = date.fromisoformat(f"2026-{change}") - timedelta(days=1)
        run_daily(db, days(eve, 4), step, start, "ksuid")


@pytest.mark.parametrize(
    "zone, other, step",
    [
        ("Europe/London", "Europe/Berlin", "1 day"),
        ("Europe/Berlin", "Europe/London", "1 day"),
        ("Europe/Berlin", "UTC", "6 hours"),
        ("Asia/Tokyo", "America/Santiago", "1 day"),
    ],
)
def test_another_zone_is_still_refused(db, zone, other, step):
    new_table(db, zone)
    run_daily(db, ["2026-01-10"], step)
    db.rows(f"SET timezone = '{other}'")
    with pytest.raises(psycopg.errors.InvalidObjectDefinition):
        run_daily(db, ["2026-01-11"], step)
