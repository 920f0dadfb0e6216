"""The horizon through restarts, clock steps and a lack of shared memory."""

import time

import pytest
from cluster import wait_until
from feed import HOLDERS, Feed, create_events, insert
from formats import SQL_TYPES
from generators import DURABLE, GENERATORS, draw, increasing
from psycopg import errors

HOUR = 3600
TWO_PHASE = {"max_prepared_transactions": 3}


def started(server):
    with server.start().connect() as db:
        db.rows("CREATE EXTENSION ksid")
        create_events(db)
    return server


def prepare_row_1_and_commit_row_2(server):
    with server.connect() as db:
        db.rows("BEGIN")
        insert(db, 1)
        db.rows("PREPARE TRANSACTION 'p'")
        insert(db, 2)


def test_prepared_transaction_across_a_crash(new_server):
    server = started(new_server(TWO_PHASE))
    server.sql("CREATE DATABASE other")
    server.sql("BEGIN; PREPARE TRANSACTION 'elsewhere'", dbname="other")
    prepare_row_1_and_commit_row_2(server)
    server.kill()

    feed = Feed()
    with server.start().connect() as db, server.connect() as reader:
        db.rows("BEGIN; PREPARE TRANSACTION 'made no ID'")
        assert feed.poll(reader) == []
        assert reader.column(HOLDERS) == [None]
        for name in SQL_TYPES:
            assert reader.value(f"SELECT {name}_horizon() = {name}_min('-infinity')"), name

        reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        db.rows("COMMIT PREPARED 'p'")
        assert feed.poll(reader) == []
        reader.rows("COMMIT")
        assert feed.poll(reader) == [1, 2]
        assert reader.rows(HOLDERS) == []


def test_snapshot_older_than_the_shared_memory(new_server):
    """By the time that is made, the prepared transaction has left no trace."""
    server = started(new_server(TWO_PHASE))
    prepare_row_1_and_commit_row_2(server)
    server.stop()

    feed = Feed()
    with server.start().connect() as db, server.connect() as reader:
        reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        db.rows("COMMIT PREPARED 'p'")
        db.rows("BEGIN; PREPARE TRANSACTION 'in the same place'")
        assert feed.poll(reader) == []
        reader.rows("COMMIT")
        assert feed.poll(reader) == [1, 2]


@pytest.mark.parametrize("preload", ["", "ksid"], ids=["loaded late", "preloaded"])
def test_first_call_after_a_crash_finds_every_row(new_server, preload):
    server = started(new_server({"shared_preload_libraries": preload}))
    with server.connect() as db, server.connect() as slow:
        create_events(db, "snowflake", "flakes")
        slow.rows("BEGIN; SELECT ulid_generate(), snowflake_generate()")
        db.rows("INSERT INTO events (n) VALUES (1); INSERT INTO flakes (n) VALUES (1)")
        server.kill()
    with server.start().connect() as db:
        assert Feed().poll(db) == Feed("snowflake", "flakes").poll(db) == [1]


def test_standby_refuses_until_it_is_promoted(new_server):
    primary = started(new_server(TWO_PHASE))
    prepare_row_1_and_commit_row_2(primary)
    standby = new_server(standby_of=primary).start()

    feed = Feed()
    with standby.connect() as db:
        for name in SQL_TYPES:
            with pytest.raises(errors.ReadOnlySqlTransaction, match="during recovery"):
                db.rows(f"SELECT {name}_horizon()")
        assert db.value("SELECT ulid_generate()") and db.rows(HOLDERS) == []

        db.rows("SELECT pg_promote()")
        assert feed.poll(db) == []
        db.rows("COMMIT PREPARED 'p'")
        assert feed.poll(db) == [1, 2]


@pytest.fixture
def stepping(new_server):
    return started(new_server({"ksid.max_clock_drift": "3h", "autovacuum": "off"}, fake_clock=True))


def below(db, name, left, right):
    return db.value(f"SELECT %s::{SQL_TYPES[name]} < %s::{SQL_TYPES[name]}", left, right)


def test_ids_stay_above_a_horizon_when_the_clock_steps_back(stepping):
    with stepping.connect() as db:
        horizons = {name: db.value(f"SELECT {name}_horizon()") for name in SQL_TYPES}
        stepping.set_clock(-HOUR)
        for name, horizon in horizons.items():
            assert not below(db, name, db.value(f"SELECT {name}_generate()"), horizon), name


def test_snowflakes_stay_above_a_horizon_after_a_crash_too(stepping):
    names = ["snowflake", "flake"]
    stepping.set_clock(HOUR)
    horizons = [stepping.sql(f"SELECT {name}_horizon()")[0][0] for name in names]
    stepping.kill()
    stepping.set_clock(0)
    with stepping.start().connect() as db:
        for name, horizon in zip(names, horizons):
            assert not below(db, name, db.value(f"SELECT {name}_generate()"), horizon), name


def test_ksuids_stay_above_a_horizon_through_restarts_within_its_second(stepping):
    """However long a restart takes, the clock is then set to a little later in that second."""
    second = int(time.time()) + HOUR
    values = []
    for fraction in (0.1, 0.2, 0.3):
        with stepping.connect() as db:
            stepping.freeze_clock(second + fraction)
            values += [db.value(f"SELECT ksuid_{verb}()") for verb in ("generate", "horizon")]
            stepping.set_clock(0)
        stepping.kill()
        stepping.start()
    assert increasing(values)


def test_rows_ahead_of_the_clock_do_not_wait_for_it(stepping):
    with stepping.connect() as db, stepping.connect() as slow:
        db.rows(f"SELECT {', '.join(GENERATORS)}")
        stepping.set_clock(-HOUR)
        for name in SQL_TYPES:
            db.rows("DROP TABLE events")
            create_events(db, name)
            feed = Feed(name)
            for n in range(3):
                insert(db, n)
                assert feed.poll(db) == [n], name

            slow.rows("BEGIN")
            insert(slow, 3)
            insert(db, 4)
            assert feed.poll(db) == [], name
            slow.rows("COMMIT")
            assert feed.poll(db) == [3, 4], name
        assert db.value("SELECT clock_lead < '1 hour 1 second' FROM ksid_status()")

        db.rows("SET ksid.max_clock_drift = '10s'")
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="clock is .* behind"):
            db.rows("SELECT snowflake_horizon()")


def test_reader_spends_no_tick_that_a_writer_could_not_carry_from(stepping):
    """The next tick would start beyond the drift, so the writer would have to wait for it."""
    layout = "'epoch=2020-01-01 tick=1s time=40 sequence=12'"
    second = int(time.time()) + HOUR
    with stepping.connect() as db:
        db.rows("SET ksid.max_clock_drift = '1s'")
        stepping.freeze_clock(second + 1)
        id = db.value(f"SELECT snowflake_generate({layout})")
        stepping.freeze_clock(second + 0.5)
        assert db.value(f"SELECT snowflake_horizon({layout})") == id
        assert db.value(f"SELECT snowflake_generate({layout})") == id + 1
        stepping.set_clock(0)


@pytest.mark.parametrize("exists", [False, True], ids=["not created", "not attached"])
def test_ids_keep_coming_without_the_shared_memory(new_server, exists):
    server = started(new_server({"dynamic_shared_memory_type": "mmap", "autovacuum": "off"}))
    with server.connect() as db, server.connect() as reader:
        # From PostgreSQL 17 the counters are in dynamic shared memory too.
        db.rows("SELECT ksid_status()")
        reader.rows("SELECT ulid_horizon()" if exists else "SELECT ksid_status()")

        (server.data / "pg_dynshmem").chmod(0)
        try:
            db.rows("BEGIN")
            insert(db, 1)
            assert all(increasing(draw(db, call)) for call in DURABLE)
            db.rows("COMMIT")
        finally:
            (server.data / "pg_dynshmem").chmod(0o700)

        for session in (db, reader):
            for query in ("SELECT ulid_horizon()", "SELECT snowflake_horizon()", HOLDERS):
                with pytest.raises(errors.ObjectNotInPrerequisiteState, match="unavailable"):
                    session.rows(query)

        # Surviving the error has not left interrupts held off.
        with pytest.raises(errors.QueryCanceled):
            db.rows("SET statement_timeout = 10; SELECT pg_sleep(60)")

    log = server.log.read_text()
    assert log.count("horizons are unavailable until the server restarts") == 1
    assert "WARNING" not in log
    server.stop()
    with server.start().connect() as db:
        wait_until(lambda: Feed().poll(db) == [1], "the row, which may be dated at the mark")


def test_reader_that_could_not_attach_can_try_again(new_server):
    """It has made no ID, so nothing is lost, and it must not spoil the horizon by making one."""
    server = started(new_server({"dynamic_shared_memory_type": "mmap", "autovacuum": "off"}))
    server.sql("SELECT ulid_horizon()")
    with server.connect() as db:
        db.rows("SELECT ksid_status()")
        (server.data / "pg_dynshmem").chmod(0)
        try:
            with pytest.raises(errors.ObjectNotInPrerequisiteState, match="unavailable"):
                db.rows("SELECT ulid_horizon()")
        finally:
            (server.data / "pg_dynshmem").chmod(0o700)
        insert(db, 1)
        assert Feed().poll(db) == [1]
    assert "WARNING" not in server.log.read_text()


def test_commit_that_waits_for_a_standby_is_a_holder(new_server):
    server = started(new_server({"synchronous_commit": "local", "synchronous_standby_names": "*"}))
    feed = Feed()
    with server.connect() as db, server.connect() as slow:
        slow.rows("BEGIN; SET LOCAL synchronous_commit = on")
        insert(slow, 1)
        insert(db, 2)
        slow.connection.pgconn.send_query(b"COMMIT")
        waiting = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
        wait_until(lambda: db.rows(waiting), "the commit to wait")
        assert db.rows(HOLDERS) == db.rows(waiting)
        assert feed.poll(db) == []

        slow.connection.cancel()
        wait_until(lambda: feed.poll(db), "the commit")
    assert feed.delivered == [1, 2]
