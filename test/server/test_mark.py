"""Snowflake and Flake keep their order through crashes and failovers, thanks to the mark.

Each test demands that new IDs be greater than all earlier ones: a mere absence of
collisions could be luck. Clocks differ by an hour, which no delay in a test makes up.
"""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import Cluster, wait_until
from formats import IDENTITY
from generators import DURABLE, GENERATORS, draw, increasing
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
