"""A running server whose clock steps, under libfaketime.

Steps are of an hour or more, so that no delay in a test lets the clock catch up.
No test here may set a timeout in the server: see Cluster.
"""

import re
import threading
from collections import Counter
from datetime import timedelta

import pytest
from generators import DURABLE, ORDERED, VOLATILE, draw, increasing, rows
from psycopg.errors import ObjectNotInPrerequisiteState

HOUR = 3600
YEAR = 365 * 24 * HOUR

# Seconds that a test may take, on however busy a machine.
SLACK = 120


@pytest.fixture
def server(new_server):
    return new_server({"autovacuum": "off"}, fake_clock=True).start()


@pytest.fixture
def db(server):
    with server.connect() as session:
        session.rows("CREATE EXTENSION ksid")
        yield session


def draw_all(session, calls):
    return {call: draw(session, call) for call in calls}


def out_of_order(*draws):
    """The generators whose IDs do not rise through all the results of draw_all()."""
    return [call for call in draws[0] if not increasing(sum((ids[call] for ids in draws), []))]


def refusal(session, call):
    """The error that the call must raise, and the gap in seconds that it states."""
    with pytest.raises(ObjectNotInPrerequisiteState) as caught:
        session.rows(f"SELECT {call}")
    error = caught.value.diag
    return error, float(re.match(r"clock is ([\d.]+) s behind", error.message_primary)[1])


def clock_lead(session):
    return session.value("SELECT clock_lead FROM ksid_status()").total_seconds()


def test_order_survives_steps_within_the_drift(server, db):
    server.sql("ALTER DATABASE postgres SET ksid.max_clock_drift = '3h'")
    draws = []
    with server.connect() as old:
        for offset in (0, -HOUR, -2 * HOUR, -HOUR, HOUR / 2, 0):
            server.set_clock(offset)
            with server.connect() as new:
                draws += [draw_all(old, ORDERED), draw_all(new, ORDERED)]
    assert out_of_order(*draws) == []
    assert "clock stepped back" not in server.log.read_text()


def test_default_drift_allows_a_small_step(server, db):
    before = draw_all(db, ORDERED)
    server.set_clock(-8)
    assert out_of_order(before, draw_all(db, ORDERED)) == []


def test_spent_ticks_ahead_of_the_clock_neither_stall_nor_gain(server, db):
    call = "snowflake_generate('epoch=2020-01-01 tick=10ms time=40 sequence=1')"
    db.rows("SET ksid.max_clock_drift = '2h'")
    before = draw(db, call, 1)
    server.set_clock(-HOUR)
    watchdog = threading.Timer(SLACK, db.connection.cancel)
    watchdog.start()
    try:
        assert increasing(before + draw(db, call, 100))
    finally:
        watchdog.cancel()

    # Without waiting, these 50 ticks would have added half a second.
    assert HOUR - SLACK < clock_lead(db) < HOUR + 0.1


def test_spent_tick_of_an_ordered_counter_waits_for_the_clock(server, db):
    """UUIDv6 has ten counts in a microsecond, which only a slowed clock lets it spend."""
    server.set_clock(0, rate=0.004)
    made = db.rows(
        "SELECT id, uuidv6_timestamp(id), clock_timestamp()"
        f" FROM (SELECT uuidv6_generate() AS id FROM {rows(1000)}) AS ids"
    )
    server.set_clock(0)

    assert increasing([id for id, _, _ in made])
    assert max(Counter(made_at for _, made_at, _ in made).values()) == 10
    assert [made_at for _, made_at, now in made if made_at > now] == []


def test_clock_far_behind_stops_snowflake_and_flake_until_the_drift_is_raised(server, db):
    before = draw_all(db, DURABLE)
    server.set_clock(-HOUR)
    for call in DURABLE:
        error, gap = refusal(db, call)
        assert HOUR - SLACK < gap < HOUR + 2
        assert error.message_detail == "ksid.max_clock_drift allows 10.000 s."
        assert "ksid_reset_clock()" in error.message_hint
    assert HOUR - SLACK < clock_lead(db) < HOUR + 2

    db.rows("SET ksid.max_clock_drift = '2h'")
    assert out_of_order(before, draw_all(db, DURABLE)) == []


def test_clock_far_behind_is_followed_by_the_others_and_logged_once(server, db):
    before = draw_all(db, VOLATILE)
    server.set_clock(-HOUR)
    with server.connect() as other:
        after = [draw_all(session, VOLATILE) for session in (db, other, db)]

    assert out_of_order(*after) == []
    assert out_of_order(after[-1], before) == []
    logged = re.findall(r"stepped back by ([\d.]+) s, so (.*) IDs follow", server.log.read_text())
    assert len(logged) == len({name for _, name in logged}) == len(VOLATILE)
    assert all(HOUR - SLACK < float(gap) < HOUR + 1 for gap, _ in logged)


@pytest.mark.parametrize("restart", [False, True], ids=["running", "restarted"])
def test_reset_after_a_jump_ahead_and_back(server, db, restart):
    db.rows("CREATE DATABASE second")
    server.sql("CREATE EXTENSION ksid", dbname="second")
    before = draw_all(db, DURABLE)

    server.set_clock(YEAR)
    for dbname in ("postgres", "second"):
        server.sql(f"SELECT {', '.join(DURABLE)}", dbname=dbname)
    server.set_clock(0)
    if restart:
        server.kill()
        server.start()

    # The reset of the first database mends the counters, but not the mark of the second.
    draws = [before]
    for dbname in ("postgres", "second"):
        with server.connect(dbname) as session:
            for call in DURABLE:
                assert YEAR - SLACK < refusal(session, call)[1] < YEAR + 2
            assert clock_lead(session) > YEAR - SLACK

            server.sql("SELECT ksid_reset_clock()", dbname=dbname)
            draws.append(draw_all(session, DURABLE))
            assert clock_lead(session) < 2
    assert out_of_order(*draws) == []


def test_reset_ends_the_leases_of_other_sessions(server, db):
    """One that still trusted the old mark would issue IDs beyond the new one."""
    server.set_clock(YEAR)
    draw_all(db, DURABLE)
    server.set_clock(0)
    server.sql("SELECT ksid_reset_clock()")

    server.set_clock(HOUR)
    for name in ("snowflake", "flake"):
        made_at = db.value(f"SELECT {name}_timestamp({name}_generate())")
        assert made_at < db.value("SELECT reserved_until FROM ksid_status()")


def test_reset_on_a_healthy_server_repeats_nothing(server, db):
    db.rows("SET ksid.max_clock_drift = '2h'")
    draws = [draw_all(db, DURABLE)]
    for offset in (0, 0, -HOUR, -HOUR):
        server.set_clock(offset)
        db.rows("SELECT ksid_reset_clock()")
        draws.append(draw_all(db, DURABLE))
    assert out_of_order(*draws) == []


def test_reset_warns_only_if_it_gives_something_up(server, db):
    warnings = []
    db.connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    db.rows("SET ksid.max_clock_drift = 0; SELECT flake_generate(), ksid_reset_clock()")
    assert (warnings, clock_lead(db)) == ([], 0)

    server.set_clock(-HOUR)
    db.rows("SELECT ksid_reset_clock()")
    assert len(warnings) == 1 and "can now be repeated" in warnings[0]


def test_our_own_lease_is_not_taken_for_drift(server, db):
    db.rows("SET ksid.max_clock_drift = 0")
    before = draw_all(db, DURABLE)

    # As after a restart or a restore: the mark is foreign, and up to a second ahead.
    db.rows("SELECT setval('ksid_mark', last_value) FROM ksid_mark")
    with server.connect() as new:
        new.rows("SET ksid.max_clock_drift = 0")
        assert out_of_order(before, draw_all(new, DURABLE)) == []


def test_status(db):
    status = "SELECT * FROM ksid_status()"
    assert db.rows(status) == [(7, "02:00:00:00:00:07", timedelta(0), None)]

    made_at = db.value("SELECT snowflake_timestamp(snowflake_generate())")
    ((_, _, lead, reserved_until),) = db.rows(status)
    assert lead == timedelta(0)
    assert made_at < reserved_until <= db.value("SELECT clock_timestamp() + interval '1 s'")
