"""The horizon is not held longer than it must be."""

import pytest
from cluster import wait_until
from feed import (
    BOTH_COUNTERS,
    HOLDERS,
    MILLISECOND_FORMATS,
    WITH_RANDOM_BITS,
    id_from_a_worker,
    insert,
    pid,
)
from psycopg import errors


def commit_many(session, count, name="ulid"):
    session.rows(
        f"""DO $$ BEGIN FOR i IN 1..{count} LOOP
                INSERT INTO events VALUES ({name}_generate(), 0); COMMIT;
            END LOOP; END $$"""
    )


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
        ("postgres", f"SELECT ulid_generate_at(now()), {name}_horizon(); UPDATE plain SET n = 1"),
    ]:
        connect(dbname).rows(f"BEGIN; {work}; {end.format(dbname)}")
    assert reader.rows(HOLDERS) == []

    connect().rows("BEGIN; SELECT ksuid_generate(), flake_generate()")
    for n in range(100):
        insert(db, n)
        assert feed.poll(reader) == [n]


@pytest.mark.parametrize("name", sorted({*WITH_RANDOM_BITS} - {*MILLISECOND_FORMATS}))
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
