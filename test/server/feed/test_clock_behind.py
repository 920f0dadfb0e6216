"""Where a horizon is in use, no ID falls behind a reader, whatever the clock does.

Offsets are from an hour ahead, so that real time passing in a test does not matter.
"""

import pytest
from cluster import wait_until
from feed import MILLISECOND_CALLS, WITH_RANDOM_BITS
from formats import SQL_TYPES
from psycopg import errors

HOUR = 3600

# Each generator, with the format whose horizon covers it.
CALLS = {f"{name}_generate()": name for name in WITH_RANDOM_BITS}
CALLS |= {f"{call}::ulid": "ulid" for call in MILLISECOND_CALLS}


@pytest.fixture
def server(new_server):
    server = new_server({"autovacuum": "off"}, fake_clock=True)
    server.set_clock(HOUR)
    server.start().sql("CREATE EXTENSION ksid")
    return server


def follow(server):
    with server.connect() as db:
        return {name: db.value(f"SELECT {name}_horizon()::text") for name in WITH_RANDOM_BITS}


def fallen_behind(server, horizons):
    """Each call has a connection of its own, so that none benefits from another's."""
    return [
        call
        for call, name in CALLS.items()
        if server.sql(f"SELECT {call} < %s::{SQL_TYPES[name]}", horizons[name]) != [(False,)]
    ]


def assert_all_refuse(server):
    with server.connect() as db:
        for call in [*CALLS, "ulid_horizon()", "ksuid_horizon()"]:
            with pytest.raises(errors.ObjectNotInPrerequisiteState, match="clock is .* behind"):
                db.rows(f"SELECT {call}")


def step(server, how, seconds):
    """Returns the server that is then the primary."""
    if how == "failover":
        standby = server.make_standby()
        server.kill()
        server = standby
    elif how == "crash":
        server.kill()
    server.set_clock(HOUR + seconds)
    if how != "running":
        server.start()
    if how == "failover":
        server.sql("SELECT pg_promote()")
    return server


@pytest.fixture(params=["running", "crash", "failover"])
def how(request, server, new_server):
    server.make_standby = lambda: new_server(standby_of=server, fake_clock=True)
    return request.param


def test_step_within_the_drift(server, how):
    server.sql("ALTER DATABASE postgres SET ksid.max_clock_drift = '20min'")
    horizons = follow(server)
    server = step(server, how, -600)
    assert fallen_behind(server, horizons) == []

    # Rows that are dated ahead of the clock need not wait for it.
    with server.connect() as db:
        for call, name in CALLS.items():
            made = db.value(f"SELECT {call}::text")
            assert db.value(f"SELECT %s::{SQL_TYPES[name]} < {name}_horizon()", made), call


def test_step_beyond_the_drift(server, how):
    horizons = follow(server)
    server = step(server, how, -HOUR)
    assert_all_refuse(server)
    server.sql("ALTER DATABASE postgres SET ksid.max_clock_drift = '2h'")
    assert fallen_behind(server, horizons) == []


def test_database_that_nobody_follows_neither_writes_nor_raises(server):
    """It takes the shared counters back with it, which must not harm the other."""
    server.sql("CREATE DATABASE quiet")
    server.sql("CREATE EXTENSION ksid", dbname="quiet")
    horizons = follow(server)
    everything = f"SELECT {', '.join(CALLS)}"
    for offset in (HOUR, 0):
        server.set_clock(offset)
        server.sql(everything, dbname="quiet")
    assert server.sql("SELECT last_value FROM ksid_mark", dbname="quiet") == [(0,)]

    assert_all_refuse(server)
    server.sql("ALTER DATABASE postgres SET ksid.max_clock_drift = '2h'")
    assert fallen_behind(server, horizons) == []


def test_only_the_followed_generators_raise(server):
    server.sql("SELECT snowflake_generate(), snowflake_horizon(), ksuid_horizon()")
    step(server, "crash", -HOUR)
    assert server.sql("SELECT ulid_generate(), uuidv6_generate(), simpleflake_generate()")
    with pytest.raises(errors.ObjectNotInPrerequisiteState):
        server.sql("SELECT ksuid_generate()")


def test_setval_keeps_the_record_of_who_follows(server):
    horizons = follow(server)
    server.sql("SELECT setval('ksid_mark', 1)")
    server.sql("ALTER DATABASE postgres SET ksid.max_clock_drift = '2h'")
    assert fallen_behind(step(server, "crash", -HOUR), horizons) == []


@pytest.mark.parametrize("how", ["running", "crash"])
def test_reset_after_a_jump_ahead(server, how):
    follow(server)
    step(server, how, -HOUR)
    server.sql("SELECT ksid_reset_clock()")
    assert fallen_behind(server, follow(server)) == []
    assert server.sql("SELECT ulid_timestamp(ulid_generate()) < now() + '1 min'") == [(True,)]


def test_quick_restart_with_no_drift_allowed_only_waits(server):
    server.sql("ALTER DATABASE postgres SET ksid.max_clock_drift = 0")
    horizons = follow(server)
    assert fallen_behind(step(server, "crash", 0), horizons) == []


def test_lead_shrinks_under_constant_polling(server):
    with server.connect() as db:
        db.rows("SELECT ulid_horizon()")
        server.set_clock(HOUR - 0.3)
        caught_up = "SELECT ulid_timestamp(ulid_generate()) <= clock_timestamp()"
        loop = (
            "FOR i IN 1..100 LOOP PERFORM ulid_generate(); COMMIT; PERFORM ulid_horizon(); END LOOP"
        )
        wait_until(lambda: db.rows(f"DO 'BEGIN {loop}; END'") or db.value(caught_up), "the clock")


def test_more_databases_than_connections(new_server):
    """Each needs an entry in shared memory, and takes over one whose database is not in use."""
    few = {
        "max_connections": 4,
        "superuser_reserved_connections": 0,
        "max_wal_senders": 0,
        "max_locks_per_transaction": 1024,
        "max_worker_processes": 0,
    }
    server = new_server({**few, "autovacuum": "off", "ksid.max_clock_drift": "2h"}, fake_clock=True)
    server.set_clock(HOUR)
    server.start().sql("CREATE EXTENSION ksid", dbname="template1")
    server.sql("CREATE EXTENSION ksid")
    horizons = follow(server)
    for n in range(70):
        server.sql(f"CREATE DATABASE d{n}")
        server.sql("SELECT ulid_generate()", dbname=f"d{n}")
        server.sql(f"DROP DATABASE d{n}")
    server.set_clock(0)
    assert fallen_behind(server, horizons) == []
