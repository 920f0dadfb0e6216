"""Running statements with the rewrite on and off, and judging what they give.

A schema's statements go to psql as one script. That is several times as fast as a driver in
Python, and a repro is then made of the very commands that failed.
"""

from __future__ import annotations

import itertools
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from cluster import Cluster, wait_until
from plans import build_library
from schema import MAKE_HYPERTABLE
from statements import JOINED, LATERAL, TWO_EXTREMES, Statement

PRELUDE = [
    "SET client_min_messages = error",
    "CREATE EXTENSION IF NOT EXISTS ksid",
    "DROP SCHEMA IF EXISTS trial, plain CASCADE",
    "CREATE SCHEMA trial",
    "SET search_path = trial, public",
    "SET jit = off",
    "SET max_parallel_workers_per_gather = 0",
    "SET statement_timeout = '1min'",
    "SET ksid.enable_time_rewrite = off",
]

# The schema "plain" is there only beside hypertables; see with_plain_copy().
ON = ["ksid.enable_time_rewrite = on"]
OFF = ["ksid.enable_time_rewrite = off", "search_path = plain, trial, public"]

# With the rewrite, a statement may cost so many times as much as without, and so much more.
LIMITS = {"kB to plan": (3, 1024), "buffers": (3, 500)}

# A join by the key, like one by a real column's index, is planned for each partition. It also reads
# pages again for each row of the other side, where the plain join compares every pair in memory.
JOIN_LIMITS = {"kB to plan": (10, 1024)}

# Once an index can serve min() and max(), the server plans the table again for each of them.
EXTREMES_LIMITS = LIMITS | {"kB to plan": (6, 1024)}

# A scan in order reads two pages of each partition's index, where the plain scan of an empty
# partition reads none. Under LATERAL it does so again for each row of x.
LATERAL_BUFFERS = {"buffers": (3, 1500)}

# The server has bugs of its own in pruning and in index scans. This plan avoids them.
PLAINEST = OFF + ["enable_partition_pruning = off", "constraint_exclusion = off"]
PLAINEST += ["enable_seqscan = on", "enable_indexscan = off", "enable_bitmapscan = off"]
PLAINEST += ["enable_mergejoin = off", "enable_partitionwise_join = off"]

# The server's merge join of a timestamp with a timestamptz can lose rows beside a clock change. The
# rewrite is not to blame where this plan, which has no part of it, gives the same wrong rows.
MERGED = OFF + ["enable_mergejoin = on", "enable_nestloop = off", "enable_hashjoin = off"]

AFTER_BATCH = ";\n\\echo @@ :SQLSTATE :LAST_ERROR_MESSAGE\nROLLBACK \\; SELECT public.spent();\n"

SUCCESS, CRASH = "00000", "crash"
OTHER_ROWS, OTHER_ORDER = "other rows", "another order"


class Outcome(NamedTuple):
    sqlstate: str
    message: str
    rows: list[str]
    costs: tuple[int, ...] = ()  # in the order of LIMITS


class Verdict(NamedTuple):
    difference: str | None
    is_server_bug: bool  # the server gives the wrong rows without the rewrite


class BadSetup(Exception):
    pass


def install_meter(cluster: Cluster) -> None:
    library = build_library(Path(__file__).with_name("meter.c"), cluster.dir)
    cluster.sql(f"CREATE FUNCTION spent() RETURNS text LANGUAGE C AS '{library}'")


def has_hypertable(setup: list[str]) -> bool:
    return any(command.startswith(MAKE_HYPERTABLE) for command in setup)


def with_plain_copy(setup: list[str]) -> list[str]:
    """TimescaleDB errs without the rewrite too, so plain tables must say what is right."""
    if not has_hypertable(setup):
        return PRELUDE + setup
    return [
        *PRELUDE,
        "CREATE EXTENSION IF NOT EXISTS timescaledb SCHEMA public",
        "CREATE SCHEMA plain",
        "SET search_path = plain, public",
        *(c.replace("SCHEMA trial", "SCHEMA plain") for c in setup if not has_hypertable([c])),
        "RESET ROLE",
        "SET search_path = trial, public",
        *setup,
    ]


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

    # VACUUM cannot share a transaction.
    parts = itertools.groupby(with_plain_copy(setup), lambda command: command.startswith("VACUUM"))
    making = [list(part) for _, part in parts]
    while len(outcomes) < len(requests):
        # Commands joined by "\;" take one round trip.
        batches = [*making, *requests[len(outcomes) :]]
        script = "".join(" \\; ".join(batch) + AFTER_BATCH for batch in batches)
        log_size = cluster.log.stat().st_size
        psql = subprocess.run(
            [cluster.program("psql"), "-XAtq", "-v", "SHOW_ALL_RESULTS=off"],
            env=cluster.environment(),
            input=script,
            capture_output=True,
            text=True,
        )
        found = read_outcomes(psql.stdout)
        if psql.returncode != 0:
            found.append(Outcome(CRASH, await_recovery(cluster, log_size), []))
        for outcome in found[: len(making)]:
            if outcome.sqlstate != SUCCESS:
                raise BadSetup(outcome.message)
        outcomes += found[len(making) :]
    return outcomes


def read_outcomes(output: str) -> list[Outcome]:
    parts = re.split(r"^@@ (\w+) ?(.*)\n(\d+) (-?\d+)\n", output, flags=re.MULTILINE)
    return [
        Outcome(state, message * (state != SUCCESS), rows.splitlines(), tuple(map(int, costs)))
        for rows, state, message, *costs in (parts[i : i + 5] for i in range(0, len(parts) - 1, 5))
    ]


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

# TimescaleDB 2.31 raises these without the rewrite too.
TIMESCALEDB_ERRORS = (
    "time zone displacement out of range",  # it prints a query's constants and reads them back
    "operator does not exist: public.",  # in a row comparison, which it prints unqualified
    "date out of range for timestamp",  # it casts what is compared with a timestamptz
    "timestamp out of range",
    "extParam set of initplan is empty",  # in a WITH query under LATERAL
)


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


def excess(statement: Statement, on: Outcome, off: Outcome) -> str | None:
    limits = EXTREMES_LIMITS if TWO_EXTREMES in statement.features else LIMITS
    limits = limits | LATERAL_BUFFERS if LATERAL in statement.features else limits
    limits = JOIN_LIMITS if JOINED in statement.features else limits
    if on.sqlstate == off.sqlstate == SUCCESS:
        for (unit, (factor, allowance)), ours, theirs in zip(limits.items(), on.costs, off.costs):
            if ours > factor * theirs + allowance:
                return f"{ours} {unit} with the rewrite, and {theirs} without"
    return None


def fault(setup: list[str], statement: Statement, on: Outcome, off: Outcome) -> str | None:
    """A hypertable's costs say nothing beside a plain table's."""
    if not has_hypertable(setup):
        return difference(statement, on, off) or excess(statement, on, off)
    if on.message.startswith(TIMESCALEDB_ERRORS):
        return None
    return difference(statement, on, off)


def judge(cluster: Cluster, setup: list[str], statement: Statement) -> Verdict:
    """Run one statement alone, with two plain plans as referees. Costs are of its second run."""
    sides = (ON, ON, OFF, PLAINEST, MERGED)
    first, on, off, *referees = run(cluster, setup, [commands(statement, s) for s in sides])
    found = fault(setup, statement, first._replace(costs=on.costs), off)
    refereed = any(r.sqlstate == SUCCESS and not difference(statement, on, r) for r in referees)
    return Verdict(found, is_server_bug=found in (OTHER_ROWS, OTHER_ORDER) and refereed)
