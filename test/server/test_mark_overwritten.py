"""The server can overwrite ksid_mark with a lower value, which must not let an ID repeat.

As in test_mark.py, new IDs must be greater than all earlier ones, with the clock an hour back.
"""

import signal

import pytest
from cluster import wait_until
from generators import DURABLE, draw, increasing

HOUR = 3600
CALL = DURABLE[0]
SETTINGS = {"ksid.max_clock_drift": "3h", "wal_retrieve_retry_interval": "20ms"}

STORED = "SELECT last_value FROM ksid_mark"
RESERVED = "SELECT reserved_until FROM ksid_status()"


def start(new_server, settings=None):
    server = new_server({**SETTINGS, **(settings or {})}, fake_clock=True).start()
    server.sql("CREATE EXTENSION ksid")
    return server


@pytest.fixture
def server(new_server):
    return start(new_server)


@pytest.fixture
def publisher(new_server, server):
    if server.sql("SELECT current_setting('server_version_num')::int < 190000")[0][0]:
        pytest.skip("sequences are replicated from PostgreSQL 19")
    publisher = start(new_server, {"wal_level": "logical", "ksid.node_id": 8})
    publisher.sql("CREATE PUBLICATION everything FOR ALL SEQUENCES")
    return publisher


def synchronize(db, publisher):
    if db.rows("SELECT subname FROM pg_subscription"):
        db.rows("ALTER SUBSCRIPTION s REFRESH SEQUENCES")
    else:
        # By default a subscription does not flush, and a crash could undo what it has copied.
        db.rows(
            f"""CREATE SUBSCRIPTION s CONNECTION '{publisher.conninfo()}' PUBLICATION everything
                WITH (synchronous_commit = on)"""
        )
    done = "SELECT srsubstate = 'r' FROM pg_subscription_rel WHERE srrelid = 'ksid_mark'::regclass"
    wait_until(lambda: db.value(done), "the sequences to be copied")
    assert db.rows(STORED) == publisher.sql(STORED)


@pytest.fixture(params=["setval", "subscription"])
def lower(request):
    """A function that sets a session's ksid_mark to 0."""
    if request.param == "setval":
        return lambda db: db.rows("SELECT setval('ksid_mark', 0, false)")
    publisher = request.getfixturevalue("publisher")
    return lambda db: synchronize(db, publisher)


def draw_after_a_crash(server, clock, call=CALL):
    server.kill()
    server.set_clock(clock)
    with server.start().connect() as db:
        return draw(db, call)


@pytest.mark.parametrize("call", DURABLE)
def test_crash_after_the_mark_was_lowered(server, lower, call):
    # Start the subscription's workers before the clock moves.
    with server.connect() as db:
        lower(db)
        server.set_clock(HOUR)
        ids = draw(db, call)
        reserved = db.value(RESERVED)

        # Replay then has only the server's own record of the change to go by.
        db.rows("CHECKPOINT")
        lower(db)
        assert (db.value(STORED), db.value(RESERVED)) == (0, reserved)
    assert increasing(ids + draw_after_a_crash(server, 0, call))


def test_ids_made_under_a_lease_from_before(server, lower):
    """These never look at the mark. They are ahead of the clock, so the lease lasts."""
    with server.connect() as db:
        lower(db)
        db.rows("SELECT setval('ksid_mark', (extract(epoch FROM now())::bigint + %s) * 1000)", HOUR)
        ids = draw(db, CALL)
        lower(db)
        ids += draw(db, CALL)
        assert db.value(STORED) == 0
    assert increasing(ids + draw_after_a_crash(server, 0))


def test_failover_after_the_mark_was_lowered(new_server, server, lower):
    standby = new_server(standby_of=server).start()
    with server.connect() as db:
        server.set_clock(HOUR)
        ids = draw(db, CALL)
        lower(db)
        lsn = db.value("SELECT pg_current_wal_flush_lsn()")
    replayed = "SELECT pg_last_wal_replay_lsn() >= %s"
    wait_until(lambda: standby.sql(replayed, lsn)[0][0], "the standby to catch up")

    server.stop(signal.SIGQUIT)
    with standby.connect() as db:
        assert db.value(STORED) == 0
        db.rows("SELECT pg_promote()")
        assert increasing(ids + draw(db, CALL))


def test_next_id_puts_the_mark_back_for_a_dump(new_server, server, lower):
    server.set_clock(HOUR)
    with server.connect() as db:
        ids = draw(db, CALL)
        lower(db)
    server.sql(f"SELECT {CALL}")

    restored = new_server(SETTINGS).start()
    restored.run("psql", "-X", stdin=server.run("pg_dump", "--no-subscriptions"))
    with restored.connect() as db:
        assert increasing(ids + draw(db, CALL))


def test_reset_lowers_the_copy_too(server):
    with server.connect() as db:
        server.set_clock(100 * HOUR)
        db.rows(f"SELECT {CALL}")
        server.set_clock(0)
        db.rows("SELECT ksid_reset_clock(); SELECT setval('ksid_mark', 0)")
        assert db.value("SELECT clock_lead < '1 min' FROM ksid_status()")


def test_copy_in_the_header_is_no_corruption_to_the_server(new_server, needs_extension):
    needs_extension("amcheck")
    server = start(new_server, {"wal_consistency_checking": "all"})
    with server.connect() as db:
        db.rows(f"SELECT {CALL}; SELECT setval('ksid_mark', 1); SELECT nextval('ksid_mark')")
        assert db.value("SELECT cmin::text <> '0' AND ctid = '(0,1)' FROM ksid_mark")
        if db.connection.info.server_version >= 150000:
            assert db.rows("CREATE EXTENSION amcheck; SELECT verify_heapam('ksid_mark')") == []
        reserved = db.value(RESERVED)

    # Recovery compares each page that it replays with the original, and stops if they differ.
    server.kill()
    assert server.start().sql(RESERVED) == [(reserved,)]


def test_restart_of_the_sequence_erases_the_copy(server):
    """This is a stated limit: the server writes a new tuple."""
    server.set_clock(HOUR)
    server.sql(f"SELECT {CALL}")
    server.sql("ALTER SEQUENCE ksid_mark RESTART")
    assert server.sql("SELECT cmin::text FROM ksid_mark") == [("0",)]


def test_publishers_mark_counts_only_if_it_is_higher(server, publisher):
    publisher.sql(f"SELECT {CALL}")
    with server.connect() as db:
        server.set_clock(HOUR)
        ids = draw(db, CALL)
        synchronize(db, publisher)
        assert db.value(STORED) > 0
    ids += draw_after_a_crash(server, 0)
    assert increasing(ids)

    publisher.set_clock(2 * HOUR)
    with publisher.connect() as theirs, server.connect() as db:
        ids += draw(theirs, CALL)
        synchronize(db, publisher)
    assert increasing(ids + draw_after_a_crash(server, 0))
