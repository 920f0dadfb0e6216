"""A reader that stays below the horizon misses no row, and waits no longer than it must.

Most tests stage the same scene. A slow transaction makes the ID of row 1, row 2 is
committed, and the reader must not be given row 2 until it can also see row 1.
"""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from cluster import Cluster, wait_until
from feed import Feed, create_events, insert
from formats import IDENTITY, SQL_TYPES
from generators import rows
from psycopg import errors

WITH_RANDOM_BITS = [name for name in SQL_TYPES if name not in ("snowflake", "flake")]
BOTH_COUNTERS = ["ulid", "snowflake"]
HOLDERS = "SELECT pid FROM ksid_horizon_holders()"

PARALLEL = """
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off
"""


@pytest.fixture(scope="module")
def server():
    """Past its first wraparound, so that a 32-bit xid differs from the full one."""
    settings = {"max_prepared_transactions": 2, "autovacuum": "off", "jit": "off"}
    cluster = Cluster({**IDENTITY, **settings})
    cluster.run("pg_resetwal", "--epoch=3", cluster.data)
    with cluster:
        cluster.sql("CREATE EXTENSION ksid; SELECT ulid_generate()")
        cluster.sql("CREATE DATABASE other")
        cluster.sql("CREATE EXTENSION ksid", dbname="other")
        cluster.sql("CREATE TABLE plain AS SELECT 1 AS n; CREATE ROLE ordinary LOGIN")
        yield cluster
        assert "terminated by signal" not in cluster.log.read_text()


@pytest.fixture
def connect(server):
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(server.connect(*args, **options))
    for gid, dbname in server.sql("SELECT gid, database FROM pg_prepared_xacts"):
        server.sql(f"ROLLBACK PREPARED '{gid}'", dbname=dbname)
    server.sql("DROP TABLE IF EXISTS events")
    busy = "SELECT FROM pg_stat_activity WHERE xact_start < now() AND datname IS NOT NULL"
    wait_until(lambda: not server.sql(busy), "the test's transactions to end")


@pytest.fixture
def name():
    """The format, for the tests that are not run on several."""
    return "ulid"


@pytest.fixture
def db(connect, name):
    session = connect()
    create_events(session, name)
    return session


@pytest.fixture
def slow(connect):
    session = connect()
    session.rows("BEGIN")
    return session


@pytest.fixture
def reader(connect):
    return connect()


@pytest.fixture
def feed(name):
    return Feed(name)


def pid(session):
    return session.connection.info.backend_pid


def commit_many(session, count, name="ulid"):
    session.rows(
        f"""DO $$ BEGIN FOR i IN 1..{count} LOOP
                INSERT INTO events VALUES ({name}_generate(), 0); COMMIT;
            END LOOP; END $$"""
    )


# The scene, with each way of having a snapshot that is older than the slow commit


@pytest.mark.parametrize("name", SQL_TYPES)
def test_slow_commit(db, slow, reader, feed):
    insert(db, 0)
    insert(slow, 1)
    insert(db, 2)
    assert feed.poll(reader) == [0]
    slow.rows("COMMIT")
    assert feed.poll(reader) == [1, 2]


@pytest.mark.parametrize("name", SQL_TYPES)
@pytest.mark.parametrize("level", ["REPEATABLE READ", "SERIALIZABLE"])
def test_commit_after_the_transactions_snapshot(db, slow, reader, feed, level):
    insert(db, 0)
    insert(slow, 1)
    insert(db, 2)
    reader.rows(f"BEGIN ISOLATION LEVEL {level}; SELECT 1")
    slow.rows("COMMIT")
    assert feed.poll(reader) == [0]
    reader.rows("COMMIT")
    assert feed.poll(reader) == [1, 2]


@pytest.mark.parametrize("name", BOTH_COUNTERS)
def test_commit_while_the_statement_runs(db, slow, reader, feed, name):
    slow.rows("SELECT pg_advisory_xact_lock(1)")
    insert(slow, 1)
    insert(db, 2)
    query = feed.query(f"(SELECT {name}_horizon() FROM pg_advisory_xact_lock(1))")
    with ThreadPoolExecutor() as pool:
        polling = pool.submit(reader.rows, query)
        try:
            wait_until(lambda: db.value("SELECT pg_blocking_pids(%s)", pid(reader)), "the reader")
        finally:
            slow.rows("COMMIT")
        assert feed.accept(polling.result()) == []
    assert feed.poll(reader) == [1, 2]


def test_commit_after_a_cursor_was_declared(db, slow, reader, feed):
    insert(slow, 1)
    insert(db, 2)
    reader.rows(f"BEGIN; DECLARE old CURSOR FOR {feed.query()}")
    slow.rows("COMMIT")
    assert feed.poll(reader) == [1, 2]
    assert reader.rows("FETCH ALL old") == []


def test_imported_snapshot(db, slow, reader, feed):
    """The exporter is the slow transaction, which its own snapshot does not list."""
    insert(slow, 1)
    insert(db, 2)
    exported = slow.value("SELECT pg_export_snapshot()")
    reader.rows(f"BEGIN ISOLATION LEVEL REPEATABLE READ; SET TRANSACTION SNAPSHOT '{exported}'")
    slow.rows("COMMIT")
    assert feed.poll(reader) == []


# The scene, with each kind of slow transaction


def assert_held_until_visible(db, reader, feed, commit):
    """The slow transaction has made the ID of row 1, and commit() makes that visible."""
    insert(db, 2)
    assert feed.poll(reader) == []
    reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    commit()
    assert feed.poll(reader) == []
    reader.rows("COMMIT")
    assert feed.poll(reader) == [1, 2]
    assert reader.rows(HOLDERS) == []


def commit_row(session, id, end="COMMIT"):
    session.rows(f"INSERT INTO events VALUES ('{id}', 1); {end}")


@pytest.mark.parametrize("name", BOTH_COUNTERS)
def test_xid_assigned_after_the_id(db, slow, reader, feed, name):
    id = slow.value(f"SELECT {name}_generate()")
    assert slow.value("SELECT pg_current_xact_id_if_assigned()") is None
    assert_held_until_visible(db, reader, feed, lambda: commit_row(slow, id))


def test_id_from_a_savepoint_that_was_rolled_back(db, slow, reader, feed):
    id = slow.value("SAVEPOINT s; INSERT INTO events DEFAULT VALUES RETURNING id")
    slow.rows("ROLLBACK TO s")
    assert_held_until_visible(db, reader, feed, lambda: commit_row(slow, id))


def test_more_subtransactions_than_a_snapshot_lists(db, slow, reader, feed):
    slow.rows("SAVEPOINT s; UPDATE plain SET n = 1;" * 100)
    insert(slow, 1)
    assert_held_until_visible(db, reader, feed, lambda: slow.rows("COMMIT"))


def test_backend_that_commits_and_leaves(db, slow, reader, feed):
    def commit():
        gone = f"SELECT FROM pg_stat_activity WHERE pid = {pid(slow)}"
        slow.rows("COMMIT")
        slow.connection.close()
        wait_until(lambda: not db.rows(gone), "the backend to exit")

    insert(slow, 1)
    assert_held_until_visible(db, reader, feed, commit)


def test_id_made_by_a_deferred_trigger(db, slow, reader, feed):
    slow.rows(
        """CREATE FUNCTION pg_temp.late() RETURNS trigger LANGUAGE plpgsql AS
               'BEGIN INSERT INTO events (n) VALUES (1); RETURN NULL; END';
           CREATE CONSTRAINT TRIGGER late AFTER UPDATE ON plain INITIALLY DEFERRED
               FOR EACH ROW EXECUTE FUNCTION pg_temp.late();
           COMMIT"""
    )
    reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    slow.rows("UPDATE plain SET n = 1")
    slow.rows("DROP TRIGGER late ON plain")
    assert reader.value("SELECT ulid_horizon()") <= db.value("SELECT id FROM events")


@pytest.mark.parametrize("name", BOTH_COUNTERS)
def test_prepared_transaction(db, slow, reader, feed):
    insert(slow, 1)
    slow.rows("PREPARE TRANSACTION 'p'")

    # Its backend goes on to other work, and fills its own history.
    for _ in range(40):
        slow.rows("SELECT ulid_generate(), pg_current_xact_id()")
    slow.connection.close()
    assert reader.column(HOLDERS) == [None]
    assert_held_until_visible(db, reader, feed, lambda: db.rows("COMMIT PREPARED 'p'"))


def id_from_a_worker(session, call):
    session.rows(PARALLEL)
    query = f"SELECT {call}::text FROM plain"
    plan = session.value(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) {query}")[0]["Plan"]
    assert plan["Workers Launched"] > 0 and "(" in plan["Plans"][0]["Output"][0]
    return session.value(query)


@pytest.mark.parametrize("name", BOTH_COUNTERS)
@pytest.mark.parametrize(
    "before", ["SELECT", "SELECT pg_current_xact_id()", "SELECT ksuid_generate()"]
)
def test_id_made_by_a_parallel_worker(db, slow, reader, feed, name, before):
    slow.rows(before)
    id = id_from_a_worker(slow, f"{name}_generate()")
    assert reader.column(HOLDERS) == [pid(slow)]
    assert_held_until_visible(db, reader, feed, lambda: commit_row(slow, id))


@pytest.mark.parametrize("name", ["uuidv7"])
@pytest.mark.parametrize("prepare", [False, True], ids=["committed", "prepared"])
def test_parallel_leader_that_never_loads_the_library(db, slow, reader, feed, prepare):
    db.rows(
        """CREATE OR REPLACE FUNCTION hidden() RETURNS uuid PARALLEL SAFE LANGUAGE plpgsql
           AS 'BEGIN RETURN uuidv7_generate(); END'"""
    )
    id = id_from_a_worker(slow, "hidden()")
    commit_row(slow, id, "PREPARE TRANSACTION 'p'" if prepare else "")
    assert "ksid.so" not in slow.value("SELECT pg_read_file('/proc/self/maps')")
    assert reader.column(HOLDERS) == [None if prepare else pid(slow)]
    commit = "COMMIT PREPARED 'p'" if prepare else "COMMIT"
    assert_held_until_visible(db, reader, feed, lambda: slow.rows(commit))


def test_leaders_next_transactions_keep_its_workers_hold(db, slow, reader, feed):
    id = id_from_a_worker(slow, "ulid_generate()")

    def commit():
        commit_row(slow, id)
        id_from_a_worker(slow, "ulid_generate()")
        slow.rows("SELECT ulid_generate()")

    assert_held_until_visible(db, reader, feed, commit)


@pytest.mark.parametrize(
    "name, call",
    [("ulid", "ulid_generate_monotonic()"), ("uuidv7", "typeid_to_uuid(typeid_generate('user'))")],
)
def test_other_generators_of_a_format(db, slow, reader, feed, call):
    db.rows(f"ALTER TABLE events ALTER id SET DEFAULT {call}")
    insert(slow, 1)
    assert_held_until_visible(db, reader, feed, lambda: slow.rows("COMMIT"))


def test_readers_own_transaction(db, slow, feed):
    insert(slow, 1)
    insert(db, 2)
    assert feed.poll(slow) == []
    slow.rows("COMMIT")
    assert feed.poll(slow) == [1, 2]


# The horizon is not held longer than it must be


@pytest.mark.parametrize(
    "end", ["rollback", "no xid", "cancel", "terminate", "hang up", "prepared"]
)
@pytest.mark.parametrize("in_worker", [False, True], ids=["leader", "worker"])
def test_transaction_that_commits_no_row(connect, db, slow, reader, feed, end, in_worker):
    connect().rows("BEGIN; SELECT pg_current_xact_id()")
    id_from_a_worker(slow, "ulid_generate()") if in_worker else slow.rows("SELECT ulid_generate()")
    insert(db, 2)
    assert feed.poll(reader) == []

    if end == "cancel":
        with pytest.raises(errors.QueryCanceled):
            slow.rows("SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)")
    elif end == "terminate":
        db.rows("SELECT pg_terminate_backend(%s)", pid(slow))
    elif end == "hang up":
        slow.connection.close()
    elif end == "prepared":
        slow.rows("PREPARE TRANSACTION 'p'")
        slow.rows("ROLLBACK PREPARED 'p'")
    else:
        slow.rows("ROLLBACK" if end == "rollback" else "COMMIT")
    if end in ("terminate", "hang up"):
        wait_until(lambda: not reader.rows(HOLDERS), "the backend to exit")
    assert feed.poll(reader) == [2]


def test_failed_prepare(connect, db, slow, reader, feed):
    connect().rows("BEGIN; PREPARE TRANSACTION 'p'")
    insert(slow, 1)
    insert(db, 2)
    with pytest.raises(errors.DuplicateObject):
        slow.rows("PREPARE TRANSACTION 'p'")
    assert feed.poll(reader) == [2]


@pytest.mark.parametrize("name", BOTH_COUNTERS)
@pytest.mark.parametrize("end", ["", "PREPARE TRANSACTION '{}'"], ids=["open", "prepared"])
def test_bystanders_delay_nothing(connect, db, reader, feed, name, end):
    for dbname, work in [
        ("other", f"SELECT {name}_generate(), pg_current_xact_id()"),
        ("postgres", f"SELECT ulid_generate_random(), {name}_horizon(); UPDATE plain SET n = 1"),
    ]:
        connect(dbname).rows(f"BEGIN; {work}; {end.format(dbname)}")
    assert reader.rows(HOLDERS) == []

    connect().rows("BEGIN; SELECT ksuid_generate(), flake_generate()")
    for n in range(100):
        insert(db, n)
        assert feed.poll(reader) == [n]


@pytest.mark.parametrize("name", WITH_RANDOM_BITS)
def test_row_waits_for_no_later_transaction_even_in_its_tick(db, reader, feed, name):
    for n in range(20):
        db.rows(
            f"BEGIN; INSERT INTO events (n) VALUES ({n}); COMMIT; BEGIN; SELECT {name}_generate()"
        )
        assert feed.poll(reader) == [n]
        db.rows("ROLLBACK")


@pytest.mark.parametrize("name", ["ulid", "ksuid", "uuidv6", "uuidv7", "uuidv8"])
def test_listener_finds_the_row_at_once(db, reader, feed):
    reader.rows("LISTEN events")
    for n in range(20):
        db.rows(f"INSERT INTO events (n) VALUES ({n}); NOTIFY events")
        assert next(reader.connection.notifies()).channel == "events"
        assert feed.poll(reader) == [n]


@pytest.mark.parametrize("name", ["ksuid", "snowflake"])
def test_old_snapshot_on_a_busy_server_loses_nothing(db, slow, reader, feed, name):
    commit_many(db, 100, name)
    insert(db, 0)
    reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    commit_many(db, 3000, name)
    assert len(feed.poll(reader)) == 101


def test_old_snapshot_remembers_a_commit_long_past(db, slow, reader, feed):
    insert(db, 0)
    insert(slow, 1)
    insert(db, 2)
    reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    slow.rows("COMMIT")
    commit_many(slow, 3000)
    assert feed.poll(reader) == [0]


def test_old_snapshot_behind_an_older_one_is_safe_and_useful(connect, db, slow, reader, feed):
    """The older one keeps the history from being condensed exactly."""
    connect("other").rows("BEGIN; SELECT pg_current_xact_id()")
    slow.rows("COMMIT")
    commit_many(slow, 3000)
    slow.rows("BEGIN")
    insert(slow, 1)
    insert(db, 2)
    reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    slow.rows("COMMIT")
    commit_many(slow, 100)
    assert set(feed.poll(reader)) == {0}


# One answer for one snapshot


@pytest.mark.parametrize("name", SQL_TYPES)
def test_one_answer_in_a_statement(db, name):
    db.rows(
        f"""CREATE FUNCTION pg_temp.wrapped() RETURNS {SQL_TYPES[name]} STABLE LANGUAGE plpgsql
            AS 'DECLARE r record; BEGIN FOR r IN SELECT {name}_horizon() AS h LOOP END LOOP;
                RETURN r.h; END'"""
    )
    calls = [f"{name}_horizon()", "pg_temp.wrapped()", f"(SELECT {name}_horizon())"]
    parts = [f"SELECT {call} AS h, pg_sleep(0.001) FROM {rows(3)}" for call in calls]
    assert len({h for h, _ in db.rows(" UNION ALL ".join(parts))}) == 1


def test_holder_ends_in_the_middle_of_a_sequential_scan(db, slow, reader):
    """Had the answer moved, the scan would reject row 1 and accept row 3."""
    insert(db, 0)
    slow.rows("SELECT ulid_generate()")
    for n in (1, 2, 3):
        insert(db, n)
    reader.rows(
        """BEGIN; SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off;
           DECLARE scan CURSOR FOR SELECT n FROM events WHERE id < ulid_horizon() OR n = 2"""
    )
    assert reader.column("FETCH 2 scan") == [0, 2]
    slow.rows("ROLLBACK")
    assert Feed().poll(reader) == [0, 1, 2, 3]
    assert reader.rows("FETCH ALL scan") == []


@pytest.mark.parametrize("level, answers", [("READ COMMITTED", 5), ("REPEATABLE READ", 1)])
def test_statements_of_a_transaction_on_an_idle_server(db, level, answers):
    db.rows(
        """CREATE FUNCTION pg_temp.five() RETURNS SETOF ulid LANGUAGE plpgsql
           AS 'BEGIN FOR i IN 1..5 LOOP RETURN NEXT ulid_horizon(); END LOOP; END'"""
    )
    db.rows(f"BEGIN ISOLATION LEVEL {level}")
    assert len({db.value("SELECT ulid_horizon()") for _ in range(5)}) == answers
    assert len(set(db.column("SELECT pg_temp.five()"))) == answers


def test_polling_in_one_transaction_does_not_grow(db):
    used = "SELECT total_bytes FROM pg_backend_memory_contexts WHERE name = 'TopTransactionContext'"
    db.rows("BEGIN")
    before = db.value(used)
    db.rows("DO 'BEGIN FOR i IN 1..20000 LOOP PERFORM ulid_horizon(); END LOOP; END'")
    assert db.value(used) - before < 20000


# Plans


@pytest.mark.parametrize("name", SQL_TYPES)
def test_generic_plan_uses_the_index(db, slow, reader, name):
    poll = f"EXECUTE poll({name}_min('-infinity'))"
    reader.rows(
        f"""SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;
            PREPARE poll({SQL_TYPES[name]}) AS
                SELECT n FROM events WHERE id > $1 AND id < {name}_horizon() ORDER BY id"""
    )
    assert f"Index Cond: ((id > $1) AND (id < {name}_horizon(" in reader.plan(poll)
    insert(slow, 1)
    insert(db, 2)
    assert reader.column(poll) == []
    slow.rows("COMMIT")
    assert reader.column(poll) == [1, 2]


def test_parallel_plans(db, slow, reader, feed):
    insert(db, 0)
    insert(slow, 1)
    insert(db, 2)
    reader.rows(f"{PARALLEL}; SET enable_indexscan = off; SET enable_bitmapscan = off")
    reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    slow.rows("COMMIT")

    # The leader works out a subquery, and passes its value to the workers.
    assert "Parallel Seq Scan" in reader.plan(feed.query("(SELECT ulid_horizon())"))
    for horizon in ("(SELECT ulid_horizon())", "ulid_horizon()"):
        assert [n for _, n in reader.rows(feed.query(horizon))] == [0]


def test_worker_refuses(db):
    db.rows(
        """CREATE FUNCTION mislabelled(int) RETURNS ulid STABLE PARALLEL SAFE LANGUAGE plpgsql
           AS 'BEGIN RETURN ulid_horizon(); END'"""
    )
    with pytest.raises(errors.InvalidTransactionState, match="parallel worker"):
        id_from_a_worker(db, "mislabelled(n)")


# The value


@pytest.mark.parametrize(
    "name, option",
    [
        *((name, "") for name in SQL_TYPES),
        *(("snowflake", f"'{layout}'") for layout in ("discord", "sonyflake", "mastodon")),
        ("simpleflake", "'2020-01-01 00:00:00.0005Z'"),
    ],
)
def test_horizon_lies_between_earlier_and_later_ids(db, name, option):
    generate, horizon = (f"SELECT {name}_{verb}({option})" for verb in ("generate", "horizon"))
    below = f"SELECT %s::{SQL_TYPES[name]} < %s::{SQL_TYPES[name]}"
    for _ in range(10):
        earlier = db.value(generate)
        if name not in WITH_RANDOM_BITS:
            db.rows("SELECT pg_sleep(0.01)")
        between, later = db.rows(f"{horizon}, ({generate})")[0]
        assert db.value(below, earlier, between) and not db.value(below, later, between)


@pytest.mark.parametrize("name", ["snowflake"])
def test_lower_node_later_in_the_same_tick(db, reader):
    layout = "'epoch=2020-01-01 tick=1s time=40 node=10 sequence=12'"
    feed = Feed("snowflake")
    db.rows(f"ALTER TABLE events ALTER id SET DEFAULT snowflake_generate({layout}, 0)")

    def poll():
        return feed.accept(reader.rows(feed.query(f"snowflake_horizon({layout})")))

    for node in (3, 2, 1):
        db.rows(f"INSERT INTO events VALUES (snowflake_generate({layout}, {node}), {node})")
        poll()
    last = f"SELECT max(id) < snowflake_horizon({layout}) FROM events"
    wait_until(lambda: db.value(last), "the tick to end")
    poll()
    assert sorted(feed.delivered) == [1, 2, 3]


def test_times_that_the_format_cannot_hold(db):
    assert db.value("SELECT snowflake_horizon('twitter epoch=9000-01-01')") == 0
    assert db.value("SELECT simpleflake_horizon('9000-01-01')") == 0
    assert db.value("SELECT snowflake_horizon('epoch=2000-01-01 time=4 sequence=4')") == 255


# Monitoring


def test_holders_oldest_first(connect, db):
    sessions = [connect() for _ in range(3)]
    times = []
    for session, name in zip(reversed(sessions), ["ksuid", "snowflake", "uuidv7"]):
        now = "SELECT clock_timestamp()"
        before = session.value(f"BEGIN; {now}")
        times.append((before, session.value(f"SELECT {name}_generate(); {now}")))
    sessions[2].rows("SELECT ulid_generate()")
    sessions[1].rows("PREPARE TRANSACTION 'p'")

    holders = db.rows("SELECT pid, since FROM ksid_horizon_holders()")
    assert [number for number, _ in holders] == [pid(sessions[2]), None, pid(sessions[0])]
    assert all(start <= since <= end for (_, since), (start, end) in zip(holders, times))


def test_holders_hide_what_pg_stat_activity_hides(connect, db, slow):
    own, watcher = connect(user="ordinary"), connect(user="ordinary")
    slow.rows("SELECT ulid_generate()")
    own.rows("BEGIN; SELECT ulid_generate()")
    shown = """SELECT pid, since IS NOT NULL, xact_start IS NOT NULL
               FROM ksid_horizon_holders() WITH ORDINALITY JOIN pg_stat_activity USING (pid)
               ORDER BY ordinality"""
    assert watcher.rows(shown) == [(pid(own), True, True), (pid(slow), False, False)]
    db.rows("GRANT pg_read_all_stats TO ordinary")
    assert watcher.rows(shown) == [(pid(slow), True, True), (pid(own), True, True)]
