"""What the benchmarks share: the server, timing, and the record of a figure."""

from __future__ import annotations

import math
import os
import re
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Callable, Iterator

from cluster import Cluster, Session
from formats import IDENTITY, SQL_TYPES

QUIET: dict[str, object] = {
    "jit": "off",
    "max_parallel_workers_per_gather": 0,
    "max_parallel_maintenance_workers": 0,
    "autovacuum": "off",
    "fsync": "on",
}


@dataclass
class Table:
    """Measured figures. A row maps each column's heading to its value."""

    title: str
    rows: list[dict[str, object]] = field(default_factory=list)
    series: dict[str, list[float]] = field(default_factory=dict)

    def add(self, row: dict[str, object]) -> None:
        self.rows.append(row)
        print("   ", ", ".join(f"{k}: {v}" for k, v in row.items() if v != ""), file=sys.stderr)


@dataclass
class Bench:
    rows: int
    rounds: int
    baseline: str

    def keys(self) -> dict[str, str]:
        """Column definitions: core's keys first, then ours."""
        columns = {
            "gen_random_uuid()": "uuid DEFAULT gen_random_uuid()",
            self.baseline: f"uuid DEFAULT {self.baseline}",
            "bigint identity": "bigint GENERATED ALWAYS AS IDENTITY",
        }
        return columns | {f: f"{sql} DEFAULT {f}_generate()" for f, sql in SQL_TYPES.items()}

    def best(self, contenders: dict[str, Callable[[], float]], more: int = 1) -> dict[str, float]:
        """Each contender's best time. They take turns, so a slow spell hits them all.

        Close races need `more` times the usual rounds.
        """
        times = dict.fromkeys(contenders, math.inf)
        names = list(contenders)
        for _ in range(self.rounds * more):
            for name in names:
                times[name] = min(times[name], contenders[name]())
            names.append(names.pop(0))
        return times


@contextmanager
def start_server(**settings: object) -> Iterator[Cluster]:
    with Cluster({**IDENTITY, **QUIET, **settings}) as server:
        server.sql("CREATE EXTENSION ksid; CREATE EXTENSION pgstattuple")
        yield server


def timer(db: Session, sql: str, before: str = "", after: str = "") -> Callable[[], float]:
    """A contender that takes the seconds of one statement."""

    def run() -> float:
        if before:
            db.rows(before)
        start = time.perf_counter()
        db.rows(sql)
        seconds = time.perf_counter() - start
        if after:
            db.rows(after)
        return seconds

    return run


@contextmanager
def placed(server: Cluster, clients: int) -> Iterator[None]:
    """Keep a lone client and its new backend on one core, where the system lets us choose.

    They take turns anyway, and waking another core can take longer than the statement.
    """
    if clients > 1 or not hasattr(os, "sched_setaffinity"):
        yield
        return
    assert server.postmaster
    cores, parents = os.sched_getaffinity(0), (0, server.postmaster.pid)
    for pid in parents:
        os.sched_setaffinity(pid, {min(cores)})
    try:
        yield
    finally:
        for pid in parents:
            os.sched_setaffinity(pid, cores)


def pgbench_timer(
    server: Cluster,
    sql: str,
    transactions: int,
    clients: int = 1,
    protocol: str = "prepared",
    before: str = "",
) -> Callable[[], float]:
    """A contender that takes the seconds per transaction, of so many shared among the clients."""
    options = f"-n -M {protocol} -c {clients} -t {max(transactions // clients, 1)} -f -"

    def run() -> float:
        if before:
            server.sql(before)
        with placed(server, clients):
            report = server.run("pgbench", *options.split(), stdin=sql)
        (rate,) = re.findall(r"^tps = ([0-9.]+)", report, re.MULTILINE)
        return 1 / float(rate)

    return run
