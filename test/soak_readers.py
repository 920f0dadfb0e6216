"""The part of the soak in which readers follow busy tables by ID.

Writers pause, roll back, use savepoints and parallel workers, and prepare their transactions.
One table takes IDs from every generator that ulid_horizon() covers, and gains and reloads
partitions. Another is stamped, updated and rewritten. Meanwhile backends are cancelled and
terminated, the clock is stepped within the drift, and the server is killed and finds its clock
behind. In the end each reader must have been given its table, row for row.
"""

from __future__ import annotations

import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Callable, Iterator

import psycopg
from cluster import Cluster, Session, wait_until
from feed import MILLISECOND_CALLS, Feed, create_events
from formats import IDENTITY, SQL_TYPES
from psycopg import errors

WRITERS = 16
LARGEST_BATCH = 100

# Offsets from the true time, in seconds. Two of them and a lease fit in the default drift.
NEAR = 3.0

SETTINGS: dict[str, object] = {
    **IDENTITY,
    "jit": "off",
    "autovacuum": "off",
    "max_prepared_transactions": 4 * WRITERS,
    "max_wal_size": "256MB",
    # No timeout may fire under libfaketime.
    "deadlock_timeout": "1h",
    "parallel_setup_cost": 0,
    "parallel_tuple_cost": 0,
    "parallel_leader_participation": "off",
    "max_parallel_workers_per_gather": 0,
}

# What a session may be told when it is cancelled, or another finishes its prepared transaction.
MISHAPS = (psycopg.OperationalError, errors.UndefinedObject)


CHANGING_TABLES = """
CREATE TABLE mixed (id ulid, n int DEFAULT nextval('numbers'), part int) PARTITION BY LIST (part);
CREATE INDEX ON mixed (id);
CREATE TABLE mixed_0 PARTITION OF mixed FOR VALUES IN (0);

CREATE TABLE stamped (key serial PRIMARY KEY, id ulid, n int DEFAULT nextval('numbers'));
CREATE INDEX ON stamped (id);
CREATE TRIGGER stamp BEFORE INSERT OR UPDATE ON stamped
    FOR EACH ROW EXECUTE FUNCTION ksid_stamp(id);
"""

PREPARED_POLL = """
SET plan_cache_mode = force_generic_plan;
PREPARE poll(ulid) AS SELECT id::text, n FROM mixed WHERE id > $1 AND id < ulid_horizon()
    ORDER BY mixed.id
"""


def table(name: str) -> str:
    return f"{name}_events"


class ReaderSoak:
    def __init__(self, server: Cluster, rows: int, kills: int, seconds: int, seed: int) -> None:
        self.server = server
        self.wanted_rows = rows
        self.wanted_kills = kills
        self.deadline = time.monotonic() + seconds
        self.random = random.Random(seed)
        self.stopping = threading.Event()
        self.lock = threading.Lock()
        self.counts: Counter[str] = Counter()
        self.errors: list[str] = []
        self.feeds = [Feed(name, table(name)) for name in SQL_TYPES]
        self.mixed, self.stamped = Feed("ulid", "mixed"), Feed("ulid", "stamped")
        self.part = 0
        self.control = Feed("ulid", table("ulid"))

        with server.connect() as db:
            db.rows("CREATE EXTENSION ksid; CREATE SEQUENCE numbers CACHE 100")
            db.rows("CREATE TABLE one WITH (parallel_workers = 1) AS SELECT 1 AS n")
            db.rows(CHANGING_TABLES)
            for name in SQL_TYPES:
                create_events(db, name, table(name))
                db.rows(f"ALTER TABLE {table(name)} ALTER n SET DEFAULT nextval('numbers')")

    def count(self, what: str, number: int = 1) -> None:
        with self.lock:
            self.counts[what] += number

    def repeat(self, step: Callable[[Session, random.Random], None], seed: float) -> None:
        """Run the step until the soak ends, connecting again after each mishap."""
        dice = random.Random(seed)
        while not self.stopping.is_set():
            try:
                with self.server.connect() as db:
                    while not self.stopping.is_set():
                        step(db, dice)
            except errors.ObjectNotInPrerequisiteState as error:
                if "is busy" not in str(error):
                    self.errors.append(str(error))
            except MISHAPS:
                time.sleep(0.02)
            except Exception as error:
                self.errors.append(repr(error))

    def write_changing_table(self, db: Session, dice: random.Random) -> int:
        size = dice.randint(1, 10)
        if dice.random() < 0.7:
            db.rows(
                f"INSERT INTO mixed (id, part) SELECT {dice.choice(MILLISECOND_CALLS)}, {self.part}"
                f" FROM generate_series(1, {size})"
            )
            return size

        # No deadlock could be detected here, so skip the rows that are locked.
        updated = db.rows(
            f"""INSERT INTO stamped DEFAULT VALUES;
                UPDATE stamped SET n = DEFAULT WHERE key IN (SELECT key FROM stamped
                    WHERE key > currval('stamped_key_seq') - {dice.randint(1, 200)}
                    ORDER BY key LIMIT {size} FOR UPDATE SKIP LOCKED) RETURNING 1"""
        )
        self.count("updates", len(updated))
        return 1

    def change_table(self, db: Session, dice: random.Random) -> None:
        time.sleep(dice.uniform(0, 0.4))
        chance = dice.random()
        if chance < 0.4:
            part = dice.getrandbits(31)
            db.rows(
                f"""CREATE TABLE mixed_{part} (LIKE mixed);
                    ALTER TABLE mixed ATTACH PARTITION mixed_{part} FOR VALUES IN ({part})"""
            )
            self.part = part
            self.count("attaches")
        elif chance < 0.7:
            newest = f"mixed_{self.part}"
            db.rows(
                f"""LOCK {newest}; CREATE TEMP TABLE kept ON COMMIT DROP AS TABLE {newest};
                    TRUNCATE {newest}; INSERT INTO {newest} TABLE kept"""
            )
            self.count("reloads")
        else:
            db.rows("ALTER TABLE stamped ALTER n TYPE int USING n + 0")
            self.count("rewrites")

    def insert(self, db: Session, dice: random.Random) -> int:
        if dice.random() < 0.3:
            return self.write_changing_table(db, dice)
        name = dice.choice(list(SQL_TYPES))
        chance = dice.random()
        if chance < 0.9:
            size = dice.randint(1, LARGEST_BATCH)
            db.rows(f"INSERT INTO {table(name)} SELECT FROM generate_series(1, {size})")
            return size

        if chance < 0.905:
            db.rows("SET LOCAL max_parallel_workers_per_gather = 1")
            made = db.value(f"SELECT {name}_generate()::text FROM one")
            self.count("parallel queries")
        else:
            made = db.value(f"SAVEPOINT s; SELECT {name}_generate()::text")
            db.rows(f"INSERT INTO {table(name)} DEFAULT VALUES; ROLLBACK TO s")
            self.count("savepoints")
        db.rows(f"INSERT INTO {table(name)} VALUES ('{made}')")
        return 1

    def pause(self, dice: random.Random) -> None:
        if dice.random() < 0.2:
            time.sleep(dice.expovariate(1 / 0.005))
            self.count("pauses")

    def write(self, db: Session, dice: random.Random) -> None:
        db.rows("BEGIN")
        rows = sum(self.insert(db, dice) for _ in range(dice.randint(1, 2)))
        self.pause(dice)

        end = "ROLLBACK" if dice.random() < 0.1 else "COMMIT"
        if dice.random() < 0.1:
            gid = dice.getrandbits(64)
            db.rows(f"PREPARE TRANSACTION '{gid}'")
            self.count("prepared transactions")
            self.pause(dice)
            db.rows(f"{end} PREPARED '{gid}'")
        else:
            db.rows(end)
        if end == "COMMIT":
            self.count("rows", rows)
        else:
            self.count("rollbacks")

    def read(self, feeds: list[Feed], db: Session, dice: random.Random) -> None:
        level = dice.choice(["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
        db.rows(f"BEGIN ISOLATION LEVEL {level}; SELECT 1")
        time.sleep(dice.expovariate(1 / 0.01) if dice.random() < 0.98 else 0.5)
        try:
            for feed in feeds:
                if feed is self.mixed and level == "READ COMMITTED":
                    self.poll_with_one_plan(db)
                feed.poll(db)
        except errors.SerializationFailure:
            self.count("retries")
        db.rows("COMMIT")

    def poll_with_one_plan(self, db: Session) -> None:
        """In an open transaction, nothing makes the plan learn of a new partition."""
        db.rows(f"DEALLOCATE ALL; {PREPARED_POLL}")
        for _ in range(5):
            self.mixed.accept(db.rows(f"EXECUTE poll('{self.mixed.last or 26 * '0'}')"))
            time.sleep(0.01)

    def read_without_horizon(self, db: Session, dice: random.Random) -> None:
        self.control.accept(db.rows(self.control.query("ulid_max('infinity')")))
        time.sleep(0.01)

    def finish_prepared(self, among: list[str]) -> list[str]:
        """Commit those that are still prepared, as their writers have gone; return the others."""
        with self.server.connect() as db:
            prepared = db.column("SELECT gid FROM pg_prepared_xacts")
            for gid in set(prepared) & set(among):
                with suppress(*MISHAPS):
                    db.rows(f"COMMIT PREPARED '{gid}'")
        return prepared

    def disturb(self) -> None:
        self.server.set_clock(self.random.uniform(-NEAR, NEAR))
        self.count("clock steps")
        verb = self.random.choice(["cancel", "terminate"])
        signalled = self.server.sql(
            f"""SELECT pg_{verb}_backend(pid) FROM (
                    SELECT pid FROM ksid_horizon_holders() WHERE pid > 0 ORDER BY random() LIMIT 1
                ) AS victim"""
        )
        self.count("cancelled or terminated backends", len(signalled))

    def disturb_until(self, condition: Callable[[], bool]) -> None:
        prepared: list[str] = []
        while not condition() and not self.errors:
            if time.monotonic() > self.deadline:
                self.errors.append("the time ran out")
            time.sleep(0.2)
            self.disturb()
            prepared = self.finish_prepared(prepared)

    def kill(self) -> None:
        """The readers first get rows from as far ahead as the clock goes."""
        self.server.set_clock(NEAR)
        time.sleep(0.5)
        self.server.sql(
            f"BEGIN; INSERT INTO {table('ulid')} DEFAULT VALUES;"
            f" PREPARE TRANSACTION 'kill {self.counts['kills']}'"
        )
        self.server.kill()
        self.count("kills")

        self.server.set_clock(-NEAR)
        self.server.start()

    def run_load(self) -> None:
        steps = [self.write] * WRITERS + [self.read_without_horizon, self.change_table]
        steps += [partial(self.read, [feed]) for feed in (self.mixed, self.stamped)]
        steps += [partial(self.read, self.feeds[half::2]) for half in (0, 1)]
        threads = [
            threading.Thread(target=self.repeat, args=(step, self.random.random()))
            for step in steps
        ]
        for thread in threads:
            thread.start()
        try:
            for kill in range(1, self.wanted_kills + 1):
                rows = self.wanted_rows * kill / (self.wanted_kills + 1)
                self.disturb_until(lambda: self.counts["rows"] >= rows)
                self.kill()
            self.disturb_until(lambda: self.counts["rows"] >= self.wanted_rows)

            # Readers that got their rows only once the writers had stopped would prove little.
            for feed in [*self.feeds, self.mixed, self.stamped]:
                with ThreadPoolExecutor() as pool:
                    count = pool.submit(self.server.sql, f"SELECT count(*) FROM {feed.table}")
                    self.disturb_until(
                        lambda: count.done() and len(feed.delivered) >= count.result()[0][0]
                    )
        finally:
            self.stopping.set()

            # A change of a table can be waiting for a prepared transaction that has no writer.
            while any(thread.is_alive() for thread in threads):
                self.finish_prepared(self.finish_prepared([]))
                time.sleep(0.05)
        self.finish_prepared(self.finish_prepared([]))

    def check(self, db: Session, feed: Feed) -> tuple[bool, str]:
        passed = f"SELECT id < {feed.name}_horizon() FROM {feed.table} ORDER BY id DESC LIMIT 1"
        wait_until(lambda: db.value(passed), "the horizon to pass the last row")
        feed.poll(db)

        committed = db.column(f"SELECT n FROM {feed.table} ORDER BY id")
        missed = len(set(committed) - set(feed.delivered))
        if feed is self.stamped:
            return missed == 0, f"stamped: {missed} of {len(committed):,} rows missing or stale"
        exact = feed.delivered == committed
        return exact, (
            f"{feed.table}: {missed} of {len(committed):,} rows missed,"
            f" {'each' if exact else 'NOT each'} read once and in order"
        )

    def run(self) -> Iterator[tuple[bool, str]]:
        self.run_load()
        yield not self.errors, f"{len(self.errors)} unexpected errors {self.errors[:1] or ''}"

        kinds = ["rows", "pauses", "rollbacks", "savepoints", "parallel queries", "updates"]
        kinds += ["attaches", "reloads", "rewrites", "retries"]
        kinds += [
            "prepared transactions",
            "cancelled or terminated backends",
            "kills",
            "clock steps",
        ]
        yield all(self.counts[kind] for kind in kinds), f"{WRITERS} writers: " + ", ".join(
            f"{self.counts[kind]:,} {kind}" for kind in kinds
        )
        crashes = re.findall(r"terminated by signal (?!9\b)", self.server.log.read_text())
        yield not crashes, f"{len(crashes)} other crashes"

        with self.server.connect() as db:
            for feed in [*self.feeds, self.mixed, self.stamped]:
                yield self.check(db, feed)

            self.read_without_horizon(db, self.random)
            committed = db.value(f"SELECT count(*) FROM {self.control.table}")
            missed = committed - len(self.control.delivered)
            yield missed > 0, f"with no horizon: {missed:,} of {committed:,} ulids missed"
