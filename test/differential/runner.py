"""Running statements with the rewrite on and off, and judging what they give.

A schema's statements go to psql as one script. That is several times as fast as a driver in
Python, and a repro is then made of the very commands that failed.
"""

from __future__ import annotations

import itertools
import re
import subprocess
from typing import NamedTuple

from cluster import Cluster, wait_until
from statements import Statement

PRELUDE = [
    "SET client_min_messages = error",
    "CREATE EXTENSION IF NOT EXISTS ksid",
    "DROP SCHEMA IF EXISTS trial CASCADE",
    "CREATE SCHEMA trial",
    "SET search_path = trial, public",
    "SET jit = off",
    "SET max_parallel_workers_per_gather = 0",
    "SET statement_timeout = '1min'",
    "SET ksid.enable_time_rewrite = off",
]

ON, OFF = ["ksid.enable_time_rewrite = on"], ["ksid.enable_time_rewrite = off"]

# The server has bugs of its own in pruning and in index scans. This plan avoids them.
PLAINEST = OFF + ["enable_partition_pruning = off", "constraint_exclusion = off"]
PLAINEST += ["enable_seqscan = on", "enable_indexscan = off", "enable_bitmapscan = off"]
PLAINEST += ["enable_mergejoin = off", "enable_partitionwise_join = off"]

SUCCESS, CRASH = "00000", "crash"
OTHER_ROWS, OTHER_ORDER = "other rows", "another order"


class Outcome(NamedTuple):
    sqlstate: str
    message: str
    rows: list[str]


class Verdict(NamedTuple):
    difference: str | None
    is_server_bug: bool  # it was the side without the rewrite that was wrong


class BadSetup(Exception):
    pass


def commands(statement: Statement, settings: list[str], explain: bool = False) -> list[str]:
    """The last gives the result. They leave a transaction open, to be rolled back."""
    result = ["BEGIN", *(f"SET LOCAL {s}" for s in statement.settings + settings)]
    sql = statement.sql
    if statement.parameters is not None:
        types, values = (", ".join(p[i] for p in statement.parameters) for i in (0, 1))
        result += ["DEALLOCATE ALL", f"PREPARE q{types and f' ({types})'} AS {sql}"]
        sql = f"EXECUTE q{values and f' ({values})'}"
        if statement.planned_in:
            zone = f"SET LOCAL timezone = '{statement.planned_in}'"
            result += ["SAVEPOINT s", zone, sql, "ROLLBACK TO s"]
    if explain:
        return [*result, f"EXPLAIN (COSTS OFF) {sql}"]
    return [*result, sql, statement.check] if statement.check else [*result, sql]


def run(cluster: Cluster, setup: list[str], requests: list[list[str]]) -> list[Outcome]:
    """Make the schema, and give the outcome of each list of commands."""
    outcomes: list[Outcome] = []
    while len(outcomes) < len(requests):
        # Commands joined by "\;" take one round trip.
        batches = [PRELUDE + setup, *(["ROLLBACK", *r] for r in requests[len(outcomes) :])]
        script = "".join(
            " \\; ".join(batch) + ";\n\\echo @@ :SQLSTATE :LAST_ERROR_MESSAGE\n"
            for batch in batches
        )
        log_size = cluster.log.stat().st_size
        psql = subprocess.run(
            [cluster.program("psql"), "-XAtq", "-v", "SHOW_ALL_RESULTS=off"],
            env=cluster.environment(),
            input=script,
            capture_output=True,
            text=True,
        )
        found = [
            Outcome(sqlstate, message if sqlstate != SUCCESS else "", rows.splitlines())
            for rows, sqlstate, message in split(psql.stdout)
        ]
        if psql.returncode != 0:
            found.append(Outcome(CRASH, await_recovery(cluster, log_size), []))
        if found[0].sqlstate != SUCCESS:
            raise BadSetup(found[0].message)
        outcomes += found[1:]
    return outcomes


def split(output: str) -> list[tuple[str, ...]]:
    parts = re.split(r"^@@ (\w+) ?(.*)\n", output, flags=re.MULTILINE)
    return [tuple(parts[i : i + 3]) for i in range(0, len(parts) - 1, 3)]


def await_recovery(cluster: Cluster, log_size: int) -> str:
    """Returns what the server's log says of the crash."""

    def log() -> str:
        return cluster.log.read_bytes()[log_size:].decode(errors="replace")

    wait_until(lambda: "ready to accept connections" in log(), "the server to recover")
    return str(re.findall(r"TRAP: .*?Line: \d+|terminated by signal.*|exited with.*", log())[0])


# 18.6 raises these without ksid.
SERVER_ERRORS = [
    "too late to create a new PlaceHolderInfo",  # grouping sets and a policy on a virtual column
    r"attribute \d+ of type \w+ has wrong type",  # see src/planner/pruning/moved_rows.c
]


def comparable(statement: Statement, rows: list[str]) -> list[object]:
    """The runs of rows with equal sort keys, in order. Of a run that may be cut, only its size."""
    ties = [
        (keys, sorted(tie))
        for keys, tie in itertools.groupby(rows, lambda row: row.split("|")[: statement.sort_keys])
    ]
    cut = (0, len(ties) - 1) if statement.is_cut else ()
    return [(keys, len(tie) if place in cut else tie) for place, (keys, tie) in enumerate(ties)]


def difference(statement: Statement, on: Outcome, off: Outcome) -> str | None:
    """An error that the rewrite avoids is none: it need not evaluate what would overflow."""
    if any(re.fullmatch(message, off.message) for message in SERVER_ERRORS):
        return None
    # An UPDATE may move a row out of its policy. That is no fault if it is refused both ways.
    if on.sqlstate == off.sqlstate and "violates row-level security" in off.message:
        return None
    for side, outcome in (("on", on), ("off", off)):
        # Class 42 is a statement that this program wrote wrongly.
        if outcome.sqlstate.startswith((CRASH, "XX", "42")):
            return f"{outcome.sqlstate} with the rewrite {side}: {outcome.message}"
    if off.sqlstate != SUCCESS:
        return None
    if on.sqlstate != SUCCESS:
        return f"{on.sqlstate} only with the rewrite on: {on.message}"
    if comparable(statement, on.rows) == comparable(statement, off.rows):
        return None
    return OTHER_ORDER if sorted(on.rows) == sorted(off.rows) else OTHER_ROWS


def judge(cluster: Cluster, setup: list[str], statement: Statement) -> Verdict:
    """Run one statement alone, with the plainest plan as a referee."""
    on, off, plainest = run(cluster, setup, [commands(statement, s) for s in (ON, OFF, PLAINEST)])
    found = difference(statement, on, off)
    refereed = plainest.sqlstate == SUCCESS and not difference(statement, on, plainest)
    return Verdict(found, is_server_bug=found in (OTHER_ROWS, OTHER_ORDER) and refereed)
