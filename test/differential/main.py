"""Run random statements with ksid.enable_time_rewrite on and off, and compare rows and costs."""

from __future__ import annotations

import argparse
import math
import os
import random
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import released
import repro
import spellings
from cluster import Cluster, Session
from id_columns import ID_COLUMNS, IdColumn
from instants import SECOND
from runner import OFF, ON, SUCCESS, BadSetup, commands, excess, fault, install_meter, judge, run
from schema import Schema, analyzed
from statements import Statement, Writer
from values import Values

CORE_UUIDV7 = IdColumn("uuidv7", "uuid", time="uuid_extract_timestamp({})")

# Planning is most of the work, so only one statement in so many is also explained.
EXPLAIN_EVERY = 10

# Agreement means little if the plans are the same, or if neither gives any rows.
LEAST_REWRITTEN, LEAST_WITH_ROWS = 0.2, 0.5

SETTINGS: dict[str, object] = {
    "autovacuum_analyze_threshold": 2**31 - 1,  # it would change plans at random
    "full_page_writes": "off",
    "log_min_error_statement": "panic",
}
TIMESCALEDB: dict[str, object] = {
    "shared_preload_libraries": "timescaledb",
    "timescaledb.max_background_workers": 0,
    "timescaledb.telemetry_level": "off",
    "max_locks_per_transaction": 1024,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="decides the schemas and statements")
    add("--count", type=int, default=20000, help="how many statements to run")
    add("--per-schema", type=int, default=250, help="how many of them share a schema")
    add("--jobs", type=int, default=os.cpu_count(), help="how many servers share the schemas")
    add("--only", default="", metavar="TEXT", help="only IDs whose time is written with this text")
    add("--max-differences", type=int, default=3, help="a job stops after so many")
    add("--no-shrink", action="store_true", help="leave the whole schema in each repro")
    add("--hypertables", action="store_true", help="compare hypertables with plain tables")
    add("--released", action="store_true", help="test the last release, not the present build")
    options = parser.parse_args()
    if min(options.count, options.per_schema, options.jobs, options.max_differences) < 1:
        parser.error("the counts must be positive")
    if options.released and not released.BINDIR:
        parser.error("--released needs sandbox.sh --released, in a clone with history")
    return options


class Tester:
    """Tries schemas on a server of its own, so that a crash has only one suspect."""

    def __init__(self, cluster: Cluster, options: argparse.Namespace) -> None:
        self.cluster, self.options = cluster, options
        self.counts: Counter[str] = Counter()

        install_meter(cluster)
        with cluster.connect() as db:
            db.rows("CREATE EXTENSION ksid")
            if options.hypertables:
                db.rows("CREATE EXTENSION timescaledb")
            self.has_public_ids = spellings.has_public_ids(db)
            self.version = db.connection.info.server_version // 10000
            columns = ID_COLUMNS + [CORE_UUIDV7] * (3 if self.version >= 18 else self.version == 17)
            self.columns = [c for c in columns if options.only in c.time_of("id")]
            if options.hypertables:
                self.columns = [c for c in self.columns if (c.format, c.type) != ("ulid", "uuid")]
            if not self.columns:
                sys.exit(f'The time of no ID is written with "{options.only}".')
            random.Random(options.seed).shuffle(self.columns)
            self.spans = {c: span(db, c) for c in self.columns}

    def has_seen_enough(self) -> bool:
        return bool(self.counts["differences"] >= self.options.max_differences)

    def try_schema(self, number: int) -> None:
        column = self.columns[number % len(self.columns)]
        rng = random.Random(f"{self.options.seed}/{number}")
        values = Values(rng, self.version, column, self.spans[column], self.options.hypertables)
        values.spellings = spellings.choose(values, self.has_public_ids)
        schema = Schema(values)
        before = number * self.options.per_schema
        count = min(self.options.per_schema, self.options.count - before)
        statements = [Writer(schema).write() for _ in range(count)]
        sample = statements[::EXPLAIN_EVERY]

        requests = [commands(s, side) for s in statements for side in (ON, OFF)]
        requests += [commands(s, side, explain=True) for s in sample for side in (ON, OFF)]
        try:
            outcomes = run(self.cluster, schema.setup, requests)
        except BadSetup as error:
            sys.exit(";\n".join([*schema.setup, f"Schema {number} cannot be made: {error}"]))
        pairs = list(zip(outcomes[::2], outcomes[1::2]))

        for statement, (on, off) in zip(sample, pairs[count:]):
            for feature in ["all", *statement.features]:
                self.counts[f"explained {feature}"] += 1
                if on.sqlstate == off.sqlstate == SUCCESS and on.rows != off.rows:
                    self.counts[f"rewritten {feature}"] += 1

        for place, (statement, (on, off)) in enumerate(zip(statements, pairs), before + 1):
            self.counts["statements"] += 1
            self.counts["with rows"] += any(row.strip("|") for row in off.rows)
            self.counts["errors"] += off.sqlstate != SUCCESS
            if (found := fault(schema.setup, statement, on, off)) and not self.has_seen_enough():
                is_cost = found == excess(statement, on, off)
                self.investigate(schema.setup, statement, place, found, is_cost)

    def investigate(
        self, setup: list[str], statement: Statement, place: int, found: str, is_cost: bool
    ) -> None:
        if is_cost:
            # A planner is not to blame for a bad plan if it is forbidden its best, or if it takes
            # tables that are empty for ones of ten pages, as it does until they are analyzed.
            settings = [s for s in statement.settings if not s.endswith("= off")]
            statement = replace(statement, settings=settings)
            setup = analyzed(setup)
        verdict = judge(self.cluster, setup, statement)
        if verdict.is_server_bug:
            self.counts["server bugs"] += 1
            return
        if is_cost and not verdict.difference:
            self.counts["costly once"] += 1
            return
        found = verdict.difference or f"{found}, but not when run alone"
        if verdict.difference and not self.options.no_shrink:
            setup, statement = repro.shrink(self.cluster, setup, statement, found)

        self.counts["differences"] += 1
        title = f"PostgreSQL {self.version}, seed {self.options.seed}, statement {place}: {found}"
        script = repro.script(title, setup, statement)
        print(script, flush=True)
        folder = Path(os.environ["KSID_OUTPUT"], "differential")
        folder.mkdir(exist_ok=True)
        (folder / f"{self.version}-{self.options.seed}-{place}.sql").write_text(script)


def run_job(options: argparse.Namespace, job: int) -> Counter[str]:
    schemas = math.ceil(options.count / options.per_schema)
    settings = SETTINGS | (TIMESCALEDB if options.hypertables else {})
    with Cluster(settings, bindir=released.BINDIR if options.released else None) as cluster:
        tester = Tester(cluster, options)
        for number in range(job, schemas, options.jobs):
            tester.try_schema(number)
            if tester.has_seen_enough():
                break
        return tester.counts


def report(counts: Counter[str], seconds: float) -> bool:
    """Returns whether the run has passed."""
    total = counts["statements"]
    features = sorted(key.split(" ", 1)[1] for key in counts if key.startswith("explained "))
    shares = {f: counts[f"rewritten {f}"] / counts[f"explained {f}"] for f in features}
    print("Plans changed by the rewrite:", ", ".join(f"{f} {s:.0%}" for f, s in shares.items()))
    print(
        f"{counts['with rows']} statements gave rows, {counts['errors']} raised an error"
        f" without the rewrite, and {counts['server bugs']} met a bug of the server's."
    )
    print(f"{counts['costly once']} cost too much, but not alone, with every plan and statistics.")
    fair = shares["all"] >= LEAST_REWRITTEN and counts["with rows"] >= LEAST_WITH_ROWS * total
    if not fair:
        print("Too few statements were rewritten, or gave rows, for the run to count.")
    print(f"{total} statements in {seconds:.0f} s, {counts['differences']} differences")
    return fair and not counts["differences"]


def span(db: Session, column: IdColumn) -> tuple[int, int]:
    """The first and the last time that the format can hold."""
    ids = [column.call("min", "'-infinity'"), column.call("upper_bound", "'infinity', true")]
    times = [column.call("timestamp", id) for id in ids]
    first, last = (int(db.value(f"SELECT extract(epoch FROM {t})") * SECOND) for t in times)
    return first, last


def main() -> None:
    options, started = parse_options(), time.monotonic()
    with ProcessPoolExecutor(options.jobs) as pool:
        counts = sum(pool.map(partial(run_job, options), range(options.jobs)), Counter[str]())
    sys.exit(0 if report(counts, time.monotonic() - started) else 1)


if __name__ == "__main__":
    main()
