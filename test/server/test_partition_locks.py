"""The daily jobs give way to the application, and never make it fail.

UPKEEP_SECONDS sets how long they run beside pgbench.
"""

import itertools
import os
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from partitioning import WEEK, create, drop, names, wait_until_blocked
from psycopg.errors import DeadlockDetected, LockNotAvailable

SECONDS = int(os.environ.get("UPKEEP_SECONDS", "2"))

SCHEMA = f"""
    CREATE TABLE users (n int PRIMARY KEY, orders int);
    INSERT INTO users SELECT generate_series(0, 99);
    CREATE TABLE t (id ulid PRIMARY KEY DEFAULT ulid_generate(), n int REFERENCES users)
        PARTITION BY RANGE (id);
    CREATE TABLE items (id ulid REFERENCES t);
    CREATE TABLE rest PARTITION OF t DEFAULT;
    SELECT ksid_create_partitions('t', {WEEK});
"""

JOBS = {
    "create": (create, "'t', '2024-01-08', '2024-01-09', '1 day'", ["t_p20240108"]),
    "drop": (drop, "'t', '2024-01-02'", ["t_p20240101"]),
    "detach": (drop, "'t', '2024-01-02', detach => true", ["t_p20240101"]),
}

# Between them, these lock the three tables in opposite orders.
APPLICATION = {
    "order": """BEGIN;
        INSERT INTO t (n) VALUES (:client_id) RETURNING quote_literal(id) AS id \\gset
        INSERT INTO items VALUES (:id);
        UPDATE users SET orders = 1 WHERE n = :client_id;
        COMMIT;""",
    "item": """BEGIN;
        UPDATE users SET orders = 2 WHERE n = :client_id;
        INSERT INTO items VALUES (ulid_min('2025-01-01'));
        COMMIT;""",
}


@pytest.fixture
def job(server, dbname, db):
    """A second session, and the tables."""
    db.rows(SCHEMA)
    with server.connect(dbname) as session:
        yield session


@pytest.fixture
def pool(db):
    with ThreadPoolExecutor(2) as executor:
        yield executor
        db.rows("ROLLBACK")


@pytest.mark.parametrize("name", JOBS)
def test_waits_for_a_long_transaction_and_blocks_nobody(db, job, pool, name):
    function, arguments, expected = JOBS[name]
    for held in "t", "items", "users", "rest":
        job.rows("BEGIN")
        db.rows(f"BEGIN; LOCK ONLY {held} IN ROW EXCLUSIVE MODE")
        result = pool.submit(function, job, arguments)
        wait_until_blocked(db, job)
        db.rows("LOCK t, items, users IN ROW EXCLUSIVE MODE NOWAIT; COMMIT")
        assert result.result() == expected
        assert job.value("SHOW lock_timeout") == "0"
        job.rows("ROLLBACK")


@pytest.mark.parametrize("earlier", ["SELECT", "CREATE TABLE other ()"])
def test_lock_timeout_limits_the_whole_wait(db, job, earlier):
    db.rows("BEGIN; TABLE items")
    for function, arguments, _ in JOBS.values():
        job.rows(f"BEGIN; SET LOCAL lock_timeout = '50 ms'; {earlier}")
        with pytest.raises(LockNotAvailable):
            function(job, arguments)
        job.rows("ROLLBACK")
    assert len(names(db)) == 8


def test_a_caller_with_locks_is_the_one_to_fail(db, job, pool):
    """It cannot let go of what the application waits for, and must not wait for that in turn."""
    function, arguments, _ = JOBS["create"]
    db.rows("SET deadlock_timeout = '100 ms'; BEGIN; TABLE t")
    job.rows("SET deadlock_timeout = '100 ms'; SET lock_timeout = '500 ms'")
    job.rows("BEGIN; UPDATE users SET orders = 1")
    update = pool.submit(db.rows, "UPDATE users SET orders = 2")
    waiting = "SELECT 1 FROM pg_locks WHERE pid = %s AND NOT granted"
    wait_until(lambda: job.rows(waiting, db.connection.info.backend_pid), "the update to wait")

    with pytest.raises(LockNotAvailable, match="transaction of its own"):
        function(job, arguments)
    job.rows("ROLLBACK")
    update.result()


def test_overlapping_transactions_do_not_starve_it(server, dbname, db, job, pool):
    """Each outlasts the job's short wait, and ends only once the next has asked for the table."""
    function, arguments, expected = JOBS["create"]
    job.rows("SET deadlock_timeout = '50 ms'; SET lock_timeout = '60 s'")
    with server.connect(dbname) as other:
        holder, following = db, other
        holder.rows("BEGIN; TABLE t")
        result = pool.submit(function, job, arguments)
        while not result.done():
            begun = pool.submit(following.rows, "BEGIN; TABLE t")
            time.sleep(0.08)
            holder.rows("COMMIT")
            begun.result()
            holder, following = following, holder
    assert result.result() == expected


def test_a_concurrent_index_build_is_not_the_one_to_fail(server, dbname, db, job, pool):
    """It waits for the job's snapshot, which the job cannot give up."""
    function, arguments, _ = JOBS["create"]
    job.rows("SET deadlock_timeout = '1 h'; SET statement_timeout = '20 s'")
    job.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
    with server.connect(dbname) as builder:
        builder.rows("SET deadlock_timeout = '60 s'")
        build = pool.submit(builder.rows, "CREATE INDEX CONCURRENTLY ON users (orders)")
        wait_until_blocked(db, builder)
        with pytest.raises(DeadlockDetected):
            function(job, arguments)
        job.rows("ROLLBACK")
        build.result()


def test_beside_pgbench(server, dbname, db, job, pool, tmp_path):
    db.rows("INSERT INTO t VALUES (ulid_min('2025-01-01'), 0)")
    create(db, "'t', date_trunc('day', now()), now() + '1 day', '1 day'")
    options = ["-n", "-c", 4, "-T", SECONDS, dbname]
    for name, script in APPLICATION.items():
        (tmp_path / name).write_text(script)
        options[:0] = ["-f", tmp_path / name]
    application = pool.submit(server.run, "pgbench", *options)
    wait_until(lambda: db.rows("SELECT 1 FROM items LIMIT 1"), "pgbench to start")

    # A day at a time in the past, by turns in two transactions and in one.
    for day in itertools.count():
        start = f"timestamptz '1980-01-01' + interval '{day} days'"
        job.rows("BEGIN" if day % 2 else "SELECT")
        made = create(job, f"'t', {start}, {start} + '1 day', '1 day'")
        assert drop(job, f"'t', {start} + '1 day'") == made != []
        job.rows("COMMIT" if day % 2 else "SELECT")
        if application.done():
            break
        time.sleep(0.05)

    report = application.result()
    print(f"{day + 1} days of jobs\n{report}")
    assert re.findall(r"number of failed transactions: [1-9]", report) == []
    assert db.value("SELECT deadlocks FROM pg_stat_database WHERE datname = %s", dbname) == 0
