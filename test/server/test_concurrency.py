"""IDs are unique and ordered across connections, databases and parallel workers."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from cluster import wait_until
from formats import SQL_TYPES
from generators import GENERATORS, ORDERED, draw, increasing, memory_after, rows

CONNECTIONS = 8

# Two IDs a second.
SLOW_LAYOUT = "epoch=2020-01-01 tick=1s time=40 node=10 sequence=1"
SLOW = f"snowflake_generate('{SLOW_LAYOUT}')"


def at_once(server, dbname, work):
    """Run work(session) on all connections together; return the results."""
    ready = threading.Barrier(CONNECTIONS)

    def client(_):
        with server.connect(dbname) as session:
            ready.wait(60)
            return work(session)

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return list(pool.map(client, range(CONNECTIONS)))


@pytest.mark.parametrize("name", SQL_TYPES)
def test_two_million_defaults_fit_a_primary_key(server, dbname, db, name):
    """The key comes last: with no index to wait for, the sessions contend more for the counter."""
    db.rows(
        f"CREATE UNLOGGED TABLE t (id {SQL_TYPES[name]} NOT NULL DEFAULT {name}_generate())"
        " WITH (autovacuum_enabled = off)"
    )
    insert = f"INSERT INTO t SELECT FROM {rows(2_000_000 // CONNECTIONS)}"
    at_once(server, dbname, lambda session: session.rows(insert))
    db.rows("SET maintenance_work_mem = '256MB'; ALTER TABLE t ADD PRIMARY KEY (id)")
    assert db.value("SELECT count(*) FROM t") == 2_000_000


@pytest.mark.parametrize("call", ORDERED)
def test_id_is_greater_than_any_that_had_returned(server, dbname, call):
    returned = [(0, "")]

    def work(session):
        made = []
        for _ in range(100):
            earlier = max(returned[-CONNECTIONS:])
            ids = draw(session, call, 20)
            returned.append(ids[-1])
            assert increasing([earlier, *ids])
            made += ids
        return made

    made = sum(at_once(server, dbname, work), [])
    assert len(set(made)) == CONNECTIONS * 100 * 20


def test_one_counter_serves_all_databases(server, dbname, db):
    server.sql(f"CREATE DATABASE {dbname}_other")
    with server.connect(f"{dbname}_other") as other:
        other.rows("CREATE EXTENSION ksid")
        for call in ORDERED:
            assert increasing([draw(session, call, 1)[0] for session in [db, other] * 200]), call


def test_monotonic_ulid_adds_one_within_a_millisecond(server, dbname):
    query = f"SELECT ulid_generate_monotonic()::uuid FROM {rows(5000)}"
    made = at_once(server, dbname, lambda session: session.column(query))
    ids = sorted(uuid.int for some in made for uuid in some)
    pairs = list(zip(ids, ids[1:]))

    assert {b - a for a, b in pairs if a >> 80 == b >> 80} == {1}
    random_steps = [(b - a) % 2**80 for a, b in pairs if a >> 80 != b >> 80]
    assert len(set(random_steps)) == len(random_steps) > 0
    assert 1 not in random_steps


@pytest.mark.parametrize(
    "layouts",
    [("twitter", "discord"), ("twitter", "instagram"), ("mastodon", "sonyflake")],
    ids=["one counter", "two widths", "two ticks"],
)
def test_two_layouts_at_once(server, dbname, layouts):
    query = f"SELECT snowflake_generate(%s), snowflake_generate(%s) FROM {rows(2000)}"
    made = at_once(server, dbname, lambda session: session.rows(query, *layouts))
    for column in range(2):
        by_session = [[row[column] for row in some] for some in made]
        assert all(map(increasing, by_session))
        assert len(set(sum(by_session, []))) == CONNECTIONS * 2000


def test_invented_layouts_exhaust_nothing(db):
    before = draw(db, "snowflake_generate()")

    # Narrower sequences are spent at once, and would make this wait.
    layouts, ids = db.rows(
        """
        SELECT count(DISTINCT layout), count(snowflake_generate(layout::snowflake_layout, 0))
        FROM generate_series(1, 100) AS day, generate_series(7, 22) AS bits,
            unnest('{1ms, 10ms, 1s}'::text[]) AS tick,
            format('epoch=%s tick=%s time=41 sequence=%s',
                   current_date - day, tick, bits) AS layout
        """
    )[0]
    assert layouts == ids == 4800
    assert increasing(before + draw(db, "snowflake_generate()"))


def test_spent_tick_waits_for_the_next(new_server):
    """On a new server, as on the shared one the counter may start ahead of the clock."""
    with new_server().start().connect() as db:
        db.rows("CREATE EXTENSION ksid")
        made = db.rows(
            "SELECT id, snowflake_timestamp(id, %s) <= clock_timestamp()"
            f" FROM (SELECT {SLOW} AS id FROM {rows(5)}) AS ids",
            SLOW_LAYOUT,
        )
    assert increasing([id for id, _ in made])
    assert all(not_ahead for _, not_ahead in made)


def test_wait_for_a_tick_can_be_cancelled(db):
    before = draw(db, SLOW, 1)
    with pytest.raises(psycopg.errors.QueryCanceled):
        db.rows(f"SET LOCAL statement_timeout = 200; SELECT count({SLOW}) FROM {rows(600)}")
    assert increasing(before + draw(db, SLOW, 1))


@pytest.mark.parametrize("call", GENERATORS)
def test_parallel_workers(db, call):
    db.rows(
        f"""
        CREATE TABLE t WITH (parallel_workers = 2) AS SELECT 1 AS n FROM {rows(20000)};
        SET parallel_setup_cost = 0;
        SET parallel_tuple_cost = 0;
        SET parallel_leader_participation = off
        """
    )
    query = f"SELECT {call} FROM t"

    # The workers are the first to need the mark.
    plan = db.value(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) {query}")[0]["Plan"]
    assert plan["Workers Launched"] > 0
    assert call.rstrip(")") in plan["Plans"][0]["Output"][0]
    assert len(set(db.column(query))) == 20000


def test_generators_leave_no_trace_in_a_read_only_transaction(db):
    db.rows("CREATE SEQUENCE mine START 42; SELECT nextval('mine')")
    db.rows("BEGIN READ ONLY")
    assert all(db.rows(f"SELECT {', '.join(GENERATORS)}")[0])
    assert db.value("SELECT reserved_until FROM ksid_status()")

    assert db.rows("SELECT lastval(), pg_current_xact_id_if_assigned()") == [(42, None)]
    locks = "SELECT mode FROM pg_locks WHERE relation = 'ksid_mark'::regclass AND pid = %s"
    assert db.rows(locks, db.connection.info.backend_pid) == []
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="not yet defined"):
        db.rows("SELECT currval('ksid_mark')")


def check_new_backends(server):
    """They share the counters, and no random bytes. Returns the random bytes."""
    with ExitStack() as stack:
        sessions = [stack.enter_context(server.connect()) for _ in range(4)]
        payloads = [
            s.value("SELECT (ulid_parts(ulid_generate_random())).payload") for s in sessions
        ]
        for call in ORDERED:
            assert increasing([draw(session, call, 1)[0] for session in sessions * 20]), call
    return payloads


@pytest.mark.parametrize("preload", ["", "ksid"], ids=["loaded late", "preloaded"])
def test_before_and_after_a_backend_crash(new_server, preload):
    server = new_server({"shared_preload_libraries": preload}).start()
    server.sql("CREATE EXTENSION ksid")
    payloads = check_new_backends(server)

    with server.connect() as victim:
        before = draw(victim, "snowflake_generate()")
        os.kill(victim.connection.info.backend_pid, signal.SIGKILL)
    wait_until(lambda: "reinitializing" in server.log.read_text(), "the crash to be noticed")
    wait_until(server.accepts_connections, "the server to recover")

    payloads += check_new_backends(server)
    assert len(set(payloads)) == len(payloads)
    with server.connect() as db:
        assert increasing(before + draw(db, "snowflake_generate()"))


def test_memory_does_not_grow(db):
    """make soak does the same with ten times as many."""
    memory_after(db, GENERATORS, 1000)
    early = memory_after(db, GENERATORS, 500_000)
    late = memory_after(db, GENERATORS, 4_500_000)
    assert not late.grew_from(early)

    # The measure does see memory that is held until the statement ends.
    assert memory_after(db, ["DISTINCT ulid_generate()"], 50_000).grew_from(late)
