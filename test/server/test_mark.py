"""Snowflake and Flake keep their order through crashes and failovers, thanks to the mark.

Each test demands that new IDs be greater than all earlier ones: a mere absence of
collisions could be luck. Clocks differ by an hour, which no delay in a test makes up.
"""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import Cluster, wait_until
from formats import IDENTITY
from generators import DURABLE, GENERATORS, draw, increasing, rows
from psycopg import errors

HOUR = 3600

# Nothing in the background is to flush the mark, and so hide that ksid did not.
SETTINGS = {"wal_writer_delay": "10s", "autovacuum": "off", "ksid.max_clock_drift": "3h"}

WAITING = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"


@pytest.fixture(scope="module")
def server():
    """Not the shared one: a reset there would put other tests' IDs ahead of the clock."""
    with Cluster(IDENTITY) as cluster:
        cluster.sql("CREATE EXTENSION ksid")
        yield cluster


@pytest.fixture
def primary(new_server):
    server = new_server(SETTINGS, fake_clock=True).start()
    server.sql("CREATE EXTENSION ksid")
    return server


@pytest.fixture
def standby(new_server, primary):
    server = new_server(standby_of=primary, fake_clock=True)
    server.set_clock(-HOUR)
    return server.start()


def draw_uncommitted(server, session, call):
    """IDs that only a mark written in a transaction still open can cover."""
    ids = draw(session, call)
    session.rows("CHECKPOINT")
    session.rows("BEGIN")
    server.set_clock(HOUR)
    return ids + draw(session, call)


def catch_up(standby, primary):
    """With what the primary has flushed of its own accord, and no more."""
    ((lsn,),) = primary.sql("SELECT pg_current_wal_flush_lsn()")
    received = "SELECT pg_last_wal_receive_lsn() >= %s"
    wait_until(lambda: standby.sql(received, lsn)[0][0], "the standby to catch up")


def draw_after_failover(standby, primary, call):
    # An immediate shutdown flushes nothing either, but frees its shared memory.
    primary.stop(signal.SIGQUIT)
    standby.run("pg_ctl", "promote", "-D", standby.data)
    with standby.connect() as session:
        return draw(session, call)


@pytest.mark.parametrize("call", DURABLE)
def test_crash_with_a_transaction_open_and_the_clock_back(primary, call):
    with primary.connect() as session:
        ids = draw_uncommitted(primary, session, call)
        primary.kill()

    primary.set_clock(-HOUR)
    with primary.start().connect() as session:
        session.rows("BEGIN")
        ids += draw(session, call)
        primary.kill()

    # The second crash shows that the mark also covers IDs that are ahead of the clock.
    with primary.start().connect() as session:
        assert increasing(ids + draw(session, call))


@pytest.mark.parametrize("call", DURABLE)
def test_promotion_of_a_standby_with_a_slower_clock(primary, standby, call):
    with primary.connect() as session:
        before = draw_uncommitted(primary, session, call)
        catch_up(standby, primary)
        assert increasing(before + draw_after_failover(standby, primary, call))


def test_standby_refuses_only_snowflake_and_flake(standby):
    with standby.connect() as session:
        for call in [*DURABLE, "ksid_reset_clock()"]:
            with pytest.raises(errors.ReadOnlySqlTransaction, match="during recovery"):
                session.rows(f"SELECT {call}")
        for call in set(GENERATORS) - set(DURABLE):
            assert len(set(draw(session, call))) == 200
        assert session.value("SELECT node_id FROM ksid_status()") == 7


def test_ids_wait_for_a_synchronous_standby(primary, standby):
    call = "snowflake_generate()"
    primary.configure({"synchronous_standby_names": "*"})
    primary.sql("SELECT pg_reload_conf()")
    state = "SELECT sync_state FROM pg_stat_replication"
    wait_until(lambda: primary.sql(state) == [("sync",)], "the standby to be synchronous")
    standby.stop()

    with ThreadPoolExecutor() as pool, primary.connect() as session:
        try:
            # The second attempt finds the mark written, and must wait for it all the same.
            for _ in range(2):
                cancelled = pool.submit(draw, session, call)
                wait_until(lambda: cancelled.done() or primary.sql(WAITING), "the wait")
                session.connection.cancel()
                assert isinstance(cancelled.exception(), errors.QueryCanceled)
            assert session.value("SELECT ulid_generate()")

            session.rows("BEGIN")
            waiting = pool.submit(draw, session, call)
            wait_until(lambda: waiting.done() or primary.sql(WAITING), "the wait")
            assert not waiting.done()
        finally:
            standby.start()
        assert increasing(waiting.result() + draw_after_failover(standby, primary, call))


def test_new_connections_do_not_push_ids_ahead(primary):
    ahead = "SELECT snowflake_timestamp(snowflake_generate()) > clock_timestamp()"
    assert [primary.sql(ahead) for _ in range(5)] == [[(False,)]] * 5


@pytest.mark.parametrize("value", ["(extract(epoch FROM now()) + 3600) * 1000", 2**63 - 1])
def test_absurd_mark_stops_only_its_database(server, dbname, db, value):
    db.rows(f"CREATE ROLE {dbname} LOGIN; ALTER DATABASE {dbname} OWNER TO {dbname}")
    with server.connect(dbname, user=dbname) as owner:
        owner.rows(f"SELECT setval('ksid_mark', ({value})::bigint)")
        for call in DURABLE:
            with pytest.raises(errors.ObjectNotInPrerequisiteState, match="clock is .* behind"):
                owner.rows(f"SELECT {call}")
        assert owner.value("SELECT clock_lead > '50 min' FROM ksid_status()")

    assert all(server.sql(f"SELECT {', '.join(DURABLE)}")[0])
    assert server.sql("SELECT clock_lead < '10 s' FROM ksid_status()") == [(True,)]

    db.rows("SELECT ksid_reset_clock()")
    assert all(increasing(draw(db, call)) for call in DURABLE)


def lead_of_a_batch(session):
    """How far ahead of the clock, in seconds, the furthest of 5,000 Sonyflakes was."""
    return session.value(
        "SELECT max(snowflake_timestamp(id, 'sonyflake') - clock_timestamp())"
        f" FROM (SELECT snowflake_generate('sonyflake') AS id FROM {rows(5000)}) AS ids"
    ).total_seconds()


def set_mark_ahead(session, milliseconds):
    """To just after the start of a Sonyflake tick, so that rounding up adds the most."""
    now = "(extract(epoch FROM clock_timestamp()) * 1000)::bigint"
    session.rows(f"SELECT setval('ksid_mark', ({now} + {milliseconds}) / 10 * 10 + 1)")


def test_batch_after_a_quick_restart_stays_within_a_small_drift(new_server):
    server = new_server({"ksid.max_clock_drift": "100ms"}).start()
    with server.connect() as db:
        db.rows("CREATE EXTENSION ksid")
        set_mark_ahead(db, 990)
    server.stop()
    with server.start().connect() as db:
        assert lead_of_a_batch(db) <= 0.1


@pytest.mark.parametrize("drift", ["100ms", "10s"], ids=["same drift", "greater drift"])
def test_mark_of_one_database_does_not_fail_another(server, db, drift):
    with server.connect() as other:
        other.rows("SET ksid.max_clock_drift = '100ms'; SELECT snowflake_generate()")
        db.rows(f"SET ksid.max_clock_drift = '{drift}'")
        set_mark_ahead(db, 500)
        db.rows("SELECT flake_generate()")
        assert lead_of_a_batch(other) <= 0.1


def waits_for_a_lock(server, session):
    return server.sql("SELECT pg_blocking_pids(%s)", session.connection.info.backend_pid)[0][0]


def test_locks_queued_on_the_mark_stall_only_snowflake_and_flake(server, dbname, db):
    """This is a stated limit. The server queues a request before it checks the privilege."""
    db.rows(f"CREATE ROLE {dbname} LOGIN")
    with ThreadPoolExecutor() as pool, server.connect(dbname, user=dbname) as queuer:
        with server.connect(dbname, user=dbname) as reader:
            reader.rows("BEGIN; SELECT FROM ksid_mark")
            assert increasing(draw(db, "snowflake_generate()"))

            request = pool.submit(queuer.rows, "CREATE RULE r AS ON DELETE TO ksid_mark DO NOTHING")
            wait_until(lambda: request.done() or waits_for_a_lock(server, queuer), "the request")
            with server.connect(dbname) as new:
                new.rows("SET lock_timeout = 50")
                for call in DURABLE:
                    with pytest.raises(errors.LockNotAvailable):
                        new.rows(f"SELECT {call}")
                assert all(new.rows(f"SELECT {', '.join({*GENERATORS} - {*DURABLE})}")[0])
        assert isinstance(request.exception(), errors.Error)
    assert all(increasing(draw(db, call)) for call in DURABLE)


@pytest.mark.parametrize("call", DURABLE)
def test_extension_moves_while_a_statement_generates(server, dbname, db, call):
    db.rows("CREATE SCHEMA moved; SELECT pg_advisory_lock(1)")
    with ThreadPoolExecutor() as pool, server.connect(dbname) as session:
        running = pool.submit(session.rows, f"SELECT pg_advisory_lock(1), {call}")
        try:
            wait_until(lambda: running.done() or waits_for_a_lock(server, session), "the wait")
            db.rows("ALTER EXTENSION ksid SET SCHEMA moved")
        finally:
            db.rows("SELECT pg_advisory_unlock(1)")
        assert running.result()[0][1]
    assert db.value("SELECT reserved_until FROM moved.ksid_status()")


@pytest.mark.parametrize("name", ["snowflake", "flake"])
def test_mark_follows_the_extension_within_one_connection(db, name):
    def draw_covered(schema):
        ids = draw(db, f"{schema}.{name}_generate()")
        made_at = db.value(f"SELECT {schema}.{name}_timestamp(%s)", ids[-1][1])
        assert made_at < db.value(f"SELECT reserved_until FROM {schema}.ksid_status()")
        return ids

    ids = draw_covered("public")
    db.rows("DROP EXTENSION ksid; CREATE EXTENSION ksid")
    ids += draw_covered("public")

    # The reset ends the lease, so that the mark has to be found again.
    db.rows("CREATE SCHEMA moved; ALTER EXTENSION ksid SET SCHEMA moved")
    db.rows("SELECT moved.ksid_reset_clock()")
    assert increasing(ids + draw_covered("moved"))
