"""Converting a schema that has one of everything, while an application writes to it.

"make test" tries a few conversions on small tables. "make test-migrations" sets MIGRATION_USERS,
and tries them all: two at that size, or every one if MIGRATION_ALL is set.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from conversion import assert_same, convert, dump, dump_without_types, run, statements
from shop import CASES, KEY, SCHEMA, USERS, application, assert_agrees_with_ledgers, create_shop

FULL_SIZE = int(os.environ.get("MIGRATION_USERS", 0))
LARGE = CASES if os.environ.get("MIGRATION_ALL") else ["uuid-ulid", "serial-ulid"]
SMALL_SIZE = 400

slow = pytest.mark.skipif(not FULL_SIZE, reason="make test-migrations runs it")

PAGES_READ = f"""SELECT sum(pg_stat_get_xact_blocks_fetched(oid)) FROM pg_class
    WHERE relnamespace = $n${SCHEMA}$n$::regnamespace"""

KEEPING_WRITERS_OUT = f"""
    SELECT DISTINCT relation::regclass::text FROM pg_locks JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND relnamespace = $n${SCHEMA}$n$::regnamespace
        AND relkind IN ('r', 'p', 'v') AND relname !~ '^ksid_'
        AND mode ~ '^(Share|ShareRowExclusive|Exclusive|AccessExclusive)Lock'"""


def some(*names):
    return pytest.mark.parametrize("name", CASES if FULL_SIZE else names)


def options(name):
    return {"target": CASES[name].target, "time_column": CASES[name].time_column}


@some("uuid-ulid")
def test_online_under_load(server, dbname, db, name):
    users = FULL_SIZE if FULL_SIZE and name in LARGE else SMALL_SIZE
    create_shop(server, db, CASES[name], users)
    before = dump_without_types(server, dbname)
    if users == FULL_SIZE:
        db.rows(f"ALTER ROLE shop_app IN DATABASE {dbname} SET lock_timeout = '1s'")

    with application(server, dbname, users) as seconds, server.connect(dbname, "shop_owner") as me:
        convert(me, USERS, KEY, **options(name))
    print(f"\n{name}: {users} users, {len(seconds)} transactions, longest {max(seconds):.3f} s")

    assert_same(dump_without_types(server, dbname), before)
    assert_agrees_with_ledgers(db, CASES[name].same_id)
    new_type = CASES[name].target.removesuffix("v7")
    assert db.column("SELECT DISTINCT pg_typeof(profile)::text FROM avatars") == [new_type]


@some("identity-uuidv7")
def test_offline_in_one_transaction(server, dbname, db, name):
    create_shop(server, db, CASES[name], SMALL_SIZE)
    before = dump_without_types(server, dbname)
    with server.connect(dbname, "shop_owner") as me, me.connection.transaction():
        settings = "SELECT name, setting FROM pg_settings WHERE name !~ '^ksid'"
        me.rows("SET LOCAL TimeZone = 'Asia/Tokyo'; SET LOCAL lock_timeout = '7s'; DO 'BEGIN END'")
        mine = me.rows(settings)
        convert(me, USERS, KEY, online=False, **options(name))
        assert me.rows(settings) == mine

    assert_same(dump_without_types(server, dbname), before)
    assert_agrees_with_ledgers(db, CASES[name].same_id)


def test_no_step_reads_a_table_while_it_keeps_writers_out(server, dbname, db):
    create_shop(server, db, CASES["serial-ulid"], SMALL_SIZE)
    call = "SELECT statement, locks FROM ksid_conversion(%s, %s, time_column => 'made')"
    with server.connect(dbname, "shop_owner") as me:
        for statement, locks in me.rows(call, USERS, KEY):
            if not locks.startswith("ACCESS EXCLUSIVE"):
                # Any lock that keeps writers out would wait for this one.
                with db.connection.transaction():
                    if "CONCURRENTLY" not in statement:
                        db.rows(f"LOCK {USERS}, orders, seats, avatars IN ROW EXCLUSIVE MODE")
                    me.rows(statement)
                continue
            with me.connection.transaction():
                pages = me.value(PAGES_READ)
                me.rows(statement)
                assert me.value(PAGES_READ) <= pages, statement
                assert [name for name in me.column(KEEPING_WRITERS_OUT) if name not in locks] == []


def kill_during(server, dbname, db, statement):
    """End the connection when the statement waits, or else before it commits."""
    waiting = "SELECT wait_event_type IN ('Lock', 'Timeout') FROM pg_stat_activity WHERE pid = %s"
    with ThreadPoolExecutor() as pool, server.connect(dbname, "shop_owner") as doomed:
        pid = doomed.connection.info.backend_pid
        with server.connect(dbname) as writer, writer.connection.transaction():
            if "CONCURRENTLY" in statement or "SKIP LOCKED" in statement:
                for table in '"Users %s"', "profiles", "avatars", "seats", "orders_0", "orders_1":
                    name = f"{SCHEMA}.{table}"
                    writer.rows(
                        f"LOCK {name} IN ROW EXCLUSIVE MODE; TABLE {name} LIMIT 1 FOR UPDATE"
                    )
            else:
                statement = f"BEGIN; {statement}; SELECT pg_sleep(600)"
            running = pool.submit(doomed.rows, statement)
            wait_until(lambda: running.done() or db.value(waiting, pid), "the step to wait")
            db.rows("SELECT pg_terminate_backend(%s)", pid)
            wait_until(lambda: not db.rows(waiting, pid), "the backend to end")
        assert "administrator command" in str(running.exception())


@slow
@pytest.mark.parametrize("name", ["serial-ulid", "text-ulid"])
def test_killed_at_each_step(server, dbname, db, name):
    create_shop(server, db, CASES[name], SMALL_SIZE)
    before = dump_without_types(server, dbname)
    with server.connect(dbname, "shop_owner") as me:
        steps = statements(me, USERS, KEY, **options(name))
        for done, statement in enumerate(steps):
            kill_during(server, dbname, db, statement)
            left = statements(me, USERS, KEY, **options(name))
            cleaning = "CONCURRENTLY" in statement
            assert len(left) == len(steps) - done + cleaning
            run(me, left[: 1 + cleaning])
        assert statements(me, USERS, KEY, **options(name)) == []

    assert_same(dump_without_types(server, dbname), before)
    assert_agrees_with_ledgers(db, CASES[name].same_id)


def test_giving_up(server, dbname, db):
    create_shop(server, db, CASES["serial-ulid"], SMALL_SIZE)
    before = dump(server, dbname)
    with server.connect(dbname, "shop_owner") as me:
        steps = statements(me, USERS, KEY, time_column="made")
        for reached in 3, -3:
            run(me, steps[:reached])
            convert(me, USERS, KEY, target="undo")
            assert_same(dump(server, dbname), before)
    assert_agrees_with_ledgers(db, "p.id::text = entry.id")


@slow
def test_the_backfill_grows_with_the_table(server, dbname, db):
    """It reads ten times the pages for ten times the rows, and reuses the room that it frees."""
    reads = []
    rows = max(FULL_SIZE, 30000)
    for table, count in ("small", rows // 10), ("large", rows):
        db.rows(
            f"""CREATE TABLE {table} WITH (autovacuum_enabled = false) AS
            SELECT uuidv7_generate() AS id, repeat('x', 150) FROM generate_series(1, {count})"""
        )
        size = db.value("SELECT pg_relation_size(%s)", table)
        with server.connect(dbname) as session:
            run(session, statements(session, table)[:3])
        counts = f"""SELECT pg_stat_get_blocks_fetched(oid) FROM pg_class
            WHERE relname = '{table}' AND pg_stat_get_tuples_updated(oid) = {count}"""
        wait_until(lambda: db.rows(counts), "the statistics")
        reads.append(db.value(counts))
        assert db.value("SELECT pg_relation_size(%s)", table) < 1.5 * size
    assert reads[1] < 12 * reads[0]
