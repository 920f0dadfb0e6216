"""A reader that stays below the horizon misses no row.

Most tests stage the same scene. A slow transaction makes the ID of row 1, row 2 is
committed, and the reader must not be given row 2 until it can also see row 1.
"""

from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from feed import BOTH_COUNTERS, HOLDERS, id_from_a_worker, insert, pid
from formats import SQL_TYPES
from psycopg import errors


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
    """The planner does not call a subquery, so the horizon is first needed at the FETCH."""
    insert(slow, 1)
    insert(db, 2)
    reader.rows(f"BEGIN; DECLARE old CURSOR FOR {feed.query('(SELECT ulid_horizon())')}")
    slow.rows("COMMIT")
    assert feed.poll(reader) == [1, 2]
    assert reader.rows("FETCH ALL old") == []


def test_old_cursor_fetched_within_a_newer_statement(db, slow, reader, feed):
    reader.rows(
        """CREATE FUNCTION pg_temp.first_of(c refcursor) RETURNS int LANGUAGE plpgsql
           AS 'DECLARE key text; n int; BEGIN FETCH c INTO key, n; RETURN n; END'"""
    )
    insert(slow, 1)
    insert(db, 2)
    reader.rows(f"BEGIN; DECLARE old CURSOR FOR {feed.query('(SELECT ulid_horizon())')}")
    slow.rows("COMMIT")
    assert reader.value("SELECT pg_temp.first_of('old') FROM plain") is None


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


@pytest.mark.parametrize("dbname", ["postgres", "other"])
def test_next_backend_in_the_same_slot_keeps_the_hold(connect, db, reader, feed, dbname):
    """PGPROCs are handed out in turn, so enough connections reuse each of them."""
    slow = connect()
    slow.rows("BEGIN")
    insert(slow, 1)

    def commit():
        slow.rows("COMMIT")
        slow.connection.close()
        for _ in range(int(db.value("SHOW max_connections"))):
            with connect(dbname) as successor:
                successor.rows(
                    """DO 'BEGIN FOR i IN 1..40 LOOP
                               PERFORM ulid_generate(), pg_current_xact_id(); COMMIT;
                           END LOOP; END'"""
                )

    assert_held_until_visible(db, reader, feed, commit)


def test_commit_that_fails_after_the_hold_was_closed(connect, db, reader, feed):
    """A serialization failure is found after the PRE_COMMIT callbacks have run."""
    loser, winner = connect(), connect()
    for n, session in enumerate([loser, winner], 1):
        session.rows("BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM events")
        insert(session, n)
    winner.rows("COMMIT")
    assert feed.poll(reader) == []
    with pytest.raises(errors.SerializationFailure, match="during commit attempt"):
        loser.rows("COMMIT")
    assert feed.poll(reader) == [2]


def test_leaders_next_transactions_keep_its_workers_hold(db, slow, reader, feed):
    id = id_from_a_worker(slow, "ulid_generate()")

    def commit():
        commit_row(slow, id)
        id_from_a_worker(slow, "ulid_generate()")
        slow.rows("SELECT ulid_generate()")

    assert_held_until_visible(db, reader, feed, commit)


def test_readers_own_transaction(db, slow, feed):
    insert(slow, 1)
    insert(db, 2)
    assert feed.poll(slow) == []
    slow.rows("COMMIT")
    assert feed.poll(slow) == [1, 2]
