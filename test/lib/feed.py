"""A table whose keys are generated, and a reader that follows it by ID."""

from __future__ import annotations

from typing import Optional

from cluster import Row, Session
from formats import SQL_TYPES

WITH_RANDOM_BITS = [name for name in SQL_TYPES if name not in ("snowflake", "flake")]
MILLISECOND_FORMATS = ["ulid", "uuidv7", "uuidv8"]
MILLISECOND_CALLS = [f"{name}_generate()" for name in MILLISECOND_FORMATS] + [
    "ulid_generate_random()",
    "ulid_generate_monotonic()",
    "uuidv7_generate_random()",
    "typeid_to_uuid(typeid_generate('user'))",
]
BOTH_COUNTERS = ["ulid", "snowflake"]
HOLDERS = "SELECT pid FROM ksid_horizon_holders()"

PARALLEL = """
    SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
    SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off
"""


def create_events(session: Session, name: str = "ulid", table: str = "events") -> None:
    session.rows(
        f"CREATE TABLE {table} (id {SQL_TYPES[name]} PRIMARY KEY DEFAULT {name}_generate(), n int)"
    )


def insert(session: Session, n: int) -> None:
    """Returns in a later millisecond, as rows of one tick wait for each other."""
    session.rows(f"INSERT INTO events (n) VALUES ({n}); SELECT pg_sleep(0.001)")


class Feed:
    """Remembers the last ID it has read, and the "n" of all the rows."""

    def __init__(self, name: str = "ulid", table: str = "events") -> None:
        self.name = name
        self.table = table
        self.last: Optional[str] = None
        self.delivered: list[int] = []

    def query(self, horizon: str = "") -> str:
        after = f"'{self.last}'" if self.last else f"{self.name}_min('-infinity')"
        return (
            f"SELECT id::text AS key, n FROM {self.table}"
            f" WHERE id > {after} AND id < {horizon or self.name + '_horizon()'} ORDER BY id"
        )

    def accept(self, rows: list[Row]) -> list[int]:
        new = [n for _, n in rows]
        self.last = rows[-1][0] if rows else self.last
        self.delivered += new
        return new

    def poll(self, session: Session) -> list[int]:
        return self.accept(session.rows(self.query()))


def pid(session: Session) -> int:
    return session.connection.info.backend_pid


def id_from_a_worker(session: Session, call: str) -> str:
    session.rows(PARALLEL)
    query = f"SELECT {call}::text FROM plain"
    plan = session.value(f"EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) {query}")[0]["Plan"]
    assert plan["Workers Launched"] > 0 and "(" in plan["Plans"][0]["Output"][0]
    return str(session.value(query))
