"""A streaming standby and logical replication, set up as docs/scaling.md says."""

import psycopg
import pytest
from cluster import wait_until
from formats import SQL_TYPES
from manual import example

PAGE = "docs/scaling.md"
NEEDS_MARK = ["snowflake", "flake"]


def wait_for_replay(primary, standby):
    lsn = primary.value("SELECT pg_current_wal_flush_lsn()")
    wait_until(lambda: standby.value("SELECT pg_last_wal_replay_lsn() >= %s", lsn), "replay")


def check_reads(standby):
    query = example(PAGE, "standby read")
    assert "Index Cond" in standby.plan(query)
    assert standby.value(query) == 10


def check_generators(standby):
    for name in SQL_TYPES:
        if name in NEEDS_MARK:
            with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
                standby.rows(f"SELECT {name}_generate()")
        else:
            assert standby.value(f"SELECT {name}_generate() < {name}_generate()")
    assert standby.value("SELECT typeid_prefix(typeid_generate('user'))") == "user"
    with pytest.raises(psycopg.errors.ReadOnlySqlTransaction):
        standby.rows("SELECT ksid_reset_clock()")


def test_standby_and_its_promotion(new_server):
    first = new_server().start()
    second = new_server(standby_of=first).start()
    mark = "SELECT reserved_until FROM ksid_status()"

    # All of this comes after the base backup, so that it travels in the WAL.
    with first.connect() as primary, second.connect() as standby:
        primary.rows(
            """CREATE EXTENSION ksid;
               CREATE EXTENSION amcheck;
               CREATE TABLE events (
                   id ulid PRIMARY KEY DEFAULT ulid_generate(),
                   snowflake bigint UNIQUE DEFAULT snowflake_generate(),
                   flake flake UNIQUE DEFAULT flake_generate()
               );
               INSERT INTO events SELECT ulid_generate_at(now() - n * interval '1 day')
                   FROM generate_series(1, 3000) n;
               INSERT INTO events SELECT FROM generate_series(1, 10);
               ANALYZE events"""
        )
        wait_for_replay(primary, standby)

        check_reads(standby)
        check_generators(standby)
        reserved_until = primary.value(mark)
        assert standby.value(mark) == reserved_until

        first.stop()
        assert standby.value(example(PAGE, "promote"))

        standby.rows("SELECT bt_index_parent_check('events_pkey', heapallindexed => true)")
        (times,) = standby.rows(
            """INSERT INTO events DEFAULT VALUES
               RETURNING snowflake_timestamp(snowflake), flake_timestamp(flake)"""
        )
        assert min(times) >= reserved_until


# Beside the manual's table, one with every type. Updates find their row by its ksuid.
EVERY_TYPE = """
    CREATE TABLE every_type (
        id ksuid PRIMARY KEY DEFAULT ksuid_generate(),
        ulids ulid[] DEFAULT ARRAY[ulid_generate(), NULL],
        flake flake UNIQUE DEFAULT flake_generate(),
        layout snowflake_layout DEFAULT 'sonyflake epoch=2025-01-01'
    )
"""


def start_app(new_server, settings):
    server = new_server(settings).start()
    server.sql("CREATE DATABASE app")
    server.sql(example(PAGE, "replicated table") + EVERY_TYPE, dbname="app")
    return server


def start_writer(new_server, node):
    worker = f"02:00:00:00:00:{node:02}"
    server = start_app(new_server, {"wal_level": "logical", "ksid.flake_worker_id": worker})
    server.sql(example(PAGE, "writer").replace("node_id = 1", f"node_id = {node}"), dbname="app")
    server.sql("ALTER PUBLICATION orders ADD TABLE every_type", dbname="app")
    return server


def write(writers):
    for writer in writers:
        writer.sql(
            """INSERT INTO orders SELECT FROM generate_series(1, 500);
               INSERT INTO every_type SELECT FROM generate_series(1, 50);
               UPDATE every_type SET id = ksuid_generate(), layout = 'discord'
                   WHERE id = (SELECT min(id) FROM every_type);
               DELETE FROM every_type WHERE id = (SELECT min(id) FROM every_type)""",
            dbname="app",
        )


def rows_of(*servers):
    query = "SELECT t::text FROM orders t UNION ALL SELECT t::text FROM every_type t"
    return sorted(row for server in servers for row in server.sql(query, dbname="app"))


@pytest.mark.parametrize("binary", [False, True])
def test_two_writers_merge_into_one_table(new_server, binary):
    writers = [start_writer(new_server, node) for node in (1, 2)]
    subscriber = start_app(new_server, {"wal_retrieve_retry_interval": "20ms"})

    script = example(PAGE, "subscriber").replace("binary = true", f"binary = {binary}")
    for node, writer in enumerate(writers, 1):
        assert f"host=writer{node} dbname=app" in script
        script = script.replace(f"host=writer{node} dbname=app", writer.conninfo("app"))

    # The first rows arrive by the initial copy, and the rest as a stream of changes.
    write(writers)
    subscriber.run("psql", "-X", "-v", "ON_ERROR_STOP=1", "app", stdin=script)
    with subscriber.connect("app") as db:
        assert db.column("SELECT subbinary FROM pg_subscription") == [binary, binary]
        copied = "SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel"
        wait_until(lambda: db.value(copied), "the initial copy")
        write(writers)

        expected = rows_of(*writers)
        wait_until(lambda: rows_of(subscriber) == expected, "the changes")
        assert db.rows(example(PAGE, "rows by writer")) == [(1, 1000), (2, 1000)]

        # Which is why the subscriber may not take over a writer's node.
        assert db.value("SELECT reserved_until FROM ksid_status()") is None
