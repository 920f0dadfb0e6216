"""The recipes of docs/feeds.md, with a slow transaction in their way."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from manual import ROOT, blocks, example

PAGE = "docs/feeds.md"


@pytest.fixture
def slow(server, dbname, db):
    """It has inserted "slow" and not committed, between "first" and "quick"."""
    db.rows("".join(text for label, text in blocks(PAGE) if not label))
    with server.connect(dbname) as session:
        add(db, "first")
        session.rows("BEGIN")
        add(session, "slow")
        add(db, "quick")
        yield session


def add(session, body):
    session.rows("INSERT INTO events (kind, body) VALUES ('test', %s)", body)


def wait_for_lock(db, session):
    pid = session.connection.info.backend_pid
    wait_until(lambda: db.value("SELECT pg_blocking_pids(%s)", pid), "the second session to wait")


@pytest.mark.parametrize(
    "end, timeout, expected",
    [("COMMIT", 600, ["slow", "quick"]), ("ROLLBACK", 0.05, ["quick"])],
    ids=["woken", "timed out"],
)
def test_feed(server, dbname, db, slow, end, timeout, expected):
    (source,) = re.findall(r"^```python\n(.*?)^```", (ROOT / PAGE).read_text(), re.M | re.S)
    names = {}
    exec(source, names)

    with ThreadPoolExecutor() as pool, server.connect(dbname) as reader:
        events = names["follow"](reader.connection, timeout=timeout)
        assert next(events)[1] == "first"

        pid = reader.connection.info.backend_pid
        polled = f"SELECT query_start FROM pg_stat_activity WHERE pid = {pid} AND state = 'idle'"
        before = db.rows(polled)
        rest = pool.submit(lambda: [next(events)[1] for _ in expected])
        wait_until(lambda: db.rows(polled) not in ([], before), "a poll that finds nothing")
        slow.rows(end)
        assert rest.result(60) == expected


def test_outbox(server, dbname, db, slow):
    def batch(session):
        return [body for _, _, body in session.rows(example(PAGE, "outbox-batch"))]

    db.rows("BEGIN")
    assert batch(db) == ["first"]
    db.rows("ROLLBACK")
    assert [batch(db), batch(db)] == [["first"], []]
    slow.rows("COMMIT")

    with ThreadPoolExecutor() as pool, server.connect(dbname) as second:
        db.rows("BEGIN")
        assert batch(db) == ["slow", "quick"]
        waiting = pool.submit(batch, second)
        wait_for_lock(slow, second)
        db.rows("COMMIT")
        assert waiting.result() == []


def test_rollup(server, dbname, db, slow):
    step = example(PAGE, "rollup-step")
    for _ in range(2):
        db.rows(step)
        assert db.rows("TABLE totals") == [("test", 1)]

    # The second run has the older snapshot and the lower horizon, and finishes last.
    with ThreadPoolExecutor() as pool, server.connect(dbname) as second:
        db.rows("BEGIN; SELECT FROM rollup FOR UPDATE")
        waiting = pool.submit(second.rows, step)
        wait_for_lock(slow, second)
        slow.rows("COMMIT")
        db.rows(f"{step} COMMIT")
        waiting.result()
    db.rows(step)
    assert db.rows("TABLE totals") == [("test", 3)]


def test_holders(db, slow):
    ((pid, held_for, state, query),) = db.rows(example(PAGE, "holders"))
    assert (pid, state) == (slow.connection.info.backend_pid, "idle in transaction")
    assert held_for.total_seconds() > 0 and query.startswith("INSERT")
