"""This build beside the last release, each in a server of its own."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from typing import Iterator

import released
from cluster import Cluster
from feed import create_events
from generation import GENERATORS, count
from harness import Bench, Table, pgbench_timer, start_server, timer

# A query that only reads the precise clock, as every generator must.
FLOOR = "clock_timestamp()"


def is_installed() -> bool:
    if not released.BINDIR:
        print("    skipped: the last release is built from git's history", file=sys.stderr)
    return bool(released.BINDIR)


@contextmanager
def start_servers() -> Iterator[tuple[Cluster, Cluster]]:
    """Commits do not wait for the disk, which would hide any difference."""
    with start_server(released.BINDIR, synchronous_commit="off") as old:
        with start_server(synchronous_commit="off") as new:
            yield old, new


def generators(bench: Bench) -> list[Table]:
    if not is_installed():
        return []
    table = Table("Generators beside the last release")
    rows = bench.rows // 10
    functions = [FLOOR, *GENERATORS]

    with start_servers() as (old, new), old.connect() as old_db, new.connect() as new_db:
        best = bench.best(
            {
                f"{side} {function}": timer(db, count(function, rows))
                for function in functions
                for side, db in (("old", old_db), ("new", new_db))
            },
            more=8,
        )
    for function in functions:
        before, now = best[f"old {function}"], best[f"new {function}"]
        table.add(
            {
                "Function": function,
                "Release, ns per ID": round(before / rows * 1e9, 1),
                "Now, ns per ID": round(now / rows * 1e9, 1),
                "Ratio": round(before / now, 2),
                "Release, time against the clock": round(before / best[f"old {FLOOR}"], 2),
                "Now, time against the clock": round(now / best[f"new {FLOOR}"], 2),
            }
        )
    return [table]


def single_rows(bench: Bench) -> list[Table]:
    if not is_installed():
        return []
    table = Table("Single-row inserts beside the last release")

    with start_servers() as (old, new):
        for name in ("ulid", "snowflake"):
            for server in (old, new):
                with server.connect() as db:
                    create_events(db, name, f"{name}s")
            insert = f"INSERT INTO {name}s DEFAULT VALUES"

            for clients in (1, 16):
                # The release runs twice, to show how far two equal sides differ.
                best = bench.best(
                    {
                        side: pgbench_timer(
                            server, insert, bench.rows // 125, clients, before=f"TRUNCATE {name}s"
                        )
                        for side, server in (("old", old), ("new", new), ("old again", old))
                    },
                    more=3,
                )
                table.add(
                    {
                        "Key": name,
                        "Clients": clients,
                        "Release, rows per second": round(1 / best["old"]),
                        "Now, rows per second": round(1 / best["new"]),
                        "Ratio": round(best["old"] / best["new"], 3),
                        "Release against itself": round(best["old"] / best["old again"], 3),
                    }
                )
    return [table]
