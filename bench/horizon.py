"""What it costs to read new rows by ID."""

import time
from contextlib import ExitStack
from itertools import product

from feed import Feed, create_events
from formats import SQL_TYPES
from generators import rows as series
from harness import Bench, Table, pgbench_timer, start_server, timer

CONNECTIONS = 100
FORMATS = ("ulid", "snowflake")

# What each open connection has done. A reader must look inside the slot of each that holds.
GENERATE = "SELECT ulid_generate(), snowflake_generate(), pg_current_xact_id()"
STATES = {"idle": GENERATE, "holding": f"BEGIN; {GENERATE}"}

# With the usual workaround, readers go by (xid, id) and stay below pg_snapshot_xmin().
FEEDS = {
    "horizon": "CREATE TABLE horizon (id ulid PRIMARY KEY DEFAULT ulid_generate(), n int)",
    "xid8": """CREATE TABLE xid8 (id ulid PRIMARY KEY DEFAULT ulid_generate(), n int,
                                  xid xid8 NOT NULL DEFAULT pg_current_xact_id());
               CREATE INDEX ON xid8 (xid, id)""",
}

TRACKED_TABLES = """
    CREATE TABLE untracked (id int PRIMARY KEY, n int);
    CREATE TABLE updated_at (LIKE untracked INCLUDING ALL, changed timestamptz);
    CREATE TABLE stamped (LIKE untracked INCLUDING ALL, changed ulid);
    CREATE INDEX ON updated_at (changed);
    CREATE INDEX ON stamped (changed);

    CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.changed := now(); RETURN NEW; END';
    CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON updated_at
        FOR EACH ROW EXECUTE FUNCTION touch();
    CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON stamped
        FOR EACH ROW EXECUTE FUNCTION ksid_stamp(changed)
"""


def empty_poll(bench: Bench) -> list[Table]:
    table = Table(f"A poll that finds nothing, with {CONNECTIONS} connections open")

    with start_server(max_connections=CONNECTIONS + 20) as server, ExitStack() as stack:
        db, *others = [stack.enter_context(server.connect()) for _ in range(CONNECTIONS + 1)]
        polls = {}
        for name in FORMATS:
            create_events(db, name, f"{name}s")
            db.rows(f"INSERT INTO {name}s (n) SELECT n FROM {series(bench.rows // 10)}")
            db.rows(f"VACUUM ANALYZE {name}s")
            last = db.value(f"SELECT max(id)::text FROM {name}s")
            polls[name] = f"SELECT * FROM {name}s WHERE id > '{last}' {{}} ORDER BY id LIMIT 1000"

        for state, work in STATES.items():
            for session in others:
                session.rows(work)
            for name, protocol in product(FORMATS, ("prepared", "simple")):
                best = bench.best(
                    {
                        side: pgbench_timer(
                            server, polls[name].format(bound), bench.rows // 400, protocol=protocol
                        )
                        for side, bound in (("without", ""), ("with", f"AND id < {name}_horizon()"))
                    }
                )
                table.add(
                    {
                        "Connections": state,
                        "Key": name,
                        "Protocol": protocol,
                        "Without the horizon, µs": round(best["without"] * 1e6, 1),
                        "With it, µs": round(best["with"] * 1e6, 1),
                        "Times as long": round(best["with"] / best["without"], 2),
                    }
                )
    return [table]


def beside_xid8(bench: Bench) -> list[Table]:
    table = Table("Beside an indexed xid8 column")
    rows = bench.rows // 2

    with start_server(synchronous_commit="off") as server, server.connect() as db:
        db.rows(";".join(FEEDS.values()))
        single = bench.best(
            {
                feed: pgbench_timer(
                    server,
                    f"INSERT INTO {feed} (n) VALUES (1)",
                    bench.rows // 50,
                    clients=16,
                    before=f"TRUNCATE {feed}",
                )
                for feed in FEEDS
            }
        )
        bulk = bench.best(
            {
                feed: timer(
                    db, f"INSERT INTO {feed} (n) SELECT n FROM {series(rows)}", f"TRUNCATE {feed}"
                )
                for feed in FEEDS
            }
        )
        for feed in FEEDS:
            ((heap, indexes),) = db.rows(
                f"SELECT pg_table_size('{feed}'), pg_indexes_size('{feed}')"
            )
            table.add(
                {
                    "Readers go by": feed,
                    "Single rows per second": round(1 / single[feed]),
                    "Bulk rows per second": round(rows / bulk[feed]),
                    "Table, bytes per row": round(heap / rows, 1),
                    "Indexes, bytes per row": round(indexes / rows, 1),
                }
            )
    return [table]


def stamp(bench: Bench) -> list[Table]:
    table = Table("A stamp beside an updated_at, each with its trigger and index")
    rows = bench.rows // 4

    with start_server(synchronous_commit="off") as server, server.connect() as db:
        db.rows(TRACKED_TABLES)
        names = ("untracked", "updated_at", "stamped")
        fill = {name: f"INSERT INTO {name} SELECT n, 0 FROM {series(rows)}" for name in names}
        inserts = bench.best({name: timer(db, fill[name], f"TRUNCATE {name}") for name in names})
        updates = bench.best(
            {
                name: timer(db, f"UPDATE {name} SET n = 1", f"TRUNCATE {name}; {fill[name]}")
                for name in names
            }
        )
        for name in names:
            table.add(
                {
                    "Table": name,
                    "Bulk insert, times as long": round(inserts[name] / inserts["untracked"], 2),
                    "Bulk update, times as long": round(updates[name] / updates["untracked"], 2),
                }
            )
    return [table]


def delay(bench: Bench) -> list[Table]:
    table = Table("From a commit until a poll returns its row, with no other writer")

    with start_server() as server, server.connect() as db, server.connect() as reader:
        for name in SQL_TYPES:
            create_events(db, name, f"{name}s")
            feed, delays = Feed(name, f"{name}s"), []
            for _ in range(bench.rows // 1000):
                db.rows(f"INSERT INTO {name}s DEFAULT VALUES")
                start = time.perf_counter()
                while not feed.poll(reader):
                    pass
                delays.append(time.perf_counter() - start)
            delays.sort()
            table.add(
                {
                    "Key": name,
                    "Median, ms": round(delays[len(delays) // 2] * 1e3, 2),
                    "99th percentile, ms": round(delays[len(delays) * 99 // 100] * 1e3, 2),
                }
            )
    return [table]
