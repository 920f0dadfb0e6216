"""Run random statements with ksid.enable_time_rewrite on and off, and compare what they give."""

from __future__ import annotations

import argparse
import os
import random
import sys
import time
from collections import Counter
from pathlib import Path

import released
import repro
from cluster import Cluster, Session
from id_columns import ID_COLUMNS, IdColumn
from instants import SECOND
from runner import OFF, ON, SUCCESS, BadSetup, commands, confirm, difference, run
from schema import Schema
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


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="with the server's version, decides every statement")
    add("--count", type=int, default=20000, help="how many statements to run")
    add("--per-schema", type=int, default=250, help="how many of them share a schema")
    add("--only", default="", metavar="TEXT", help="only IDs whose time is written with this text")
    add("--max-differences", type=int, default=3, help="stop after so many")
    add("--no-shrink", action="store_true", help="leave the whole schema in each repro")
    add("--released", action="store_true", help="test the last release, not the present build")
    options = parser.parse_args()
    if min(options.count, options.per_schema, options.max_differences) < 1:
        parser.error("the counts must be positive")
    if options.released and not released.BINDIR:
        parser.error("--released needs sandbox.sh --released, in a clone with history")
    return options


class Tester:
    def __init__(self, cluster: Cluster, options: argparse.Namespace) -> None:
        self.cluster, self.options = cluster, options
        self.counts: Counter[str] = Counter()
        self.explained: Counter[str] = Counter()
        self.rewritten: Counter[str] = Counter()

        with cluster.connect() as db:
            db.rows("CREATE EXTENSION ksid")
            self.version = db.connection.info.server_version // 10000
            self.columns = ID_COLUMNS + [CORE_UUIDV7] * {17: 1, 18: 3}.get(self.version, 0)
            self.columns = [c for c in self.columns if options.only in c.time_of("id")]
            if not self.columns:
                sys.exit(f'The time of no ID is written with "{options.only}".')
            random.Random(options.seed).shuffle(self.columns)
            self.spans = {c: span(db, c) for c in self.columns}

    def is_done(self) -> bool:
        return bool(
            self.counts["statements"] >= self.options.count
            or self.counts["differences"] >= self.options.max_differences
        )

    def try_schema(self, number: int) -> None:
        column = self.columns[number % len(self.columns)]
        rng = random.Random(f"{self.options.seed}/{number}")
        schema = Schema(Values(rng, self.version, column, self.spans[column]))
        count = min(self.options.per_schema, self.options.count - self.counts["statements"])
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
            self.explained.update(["all", *statement.features])
            if on.sqlstate == off.sqlstate == SUCCESS and on.rows != off.rows:
                self.rewritten.update(["all", *statement.features])

        for statement, (on, off) in zip(statements, pairs):
            if self.is_done():
                return
            self.counts["statements"] += 1
            self.counts["with rows"] += any(row.strip("|") for row in off.rows)
            self.counts["errors"] += off.sqlstate != SUCCESS
            if found := difference(statement, on, off):
                self.investigate(schema.setup, statement, found)

    def investigate(self, setup: list[str], statement: Statement, found: str) -> None:
        if confirmed := confirm(self.cluster, setup, statement):
            found = confirmed
            if not self.options.no_shrink:
                setup, statement = repro.shrink(self.cluster, setup, statement, found)
        elif difference(
            statement, *run(self.cluster, setup, [commands(statement, s) for s in (ON, OFF)])
        ):
            self.counts["server bugs"] += 1
            return
        else:
            found += ", but not when run alone"

        self.counts["differences"] += 1
        seed, place = self.options.seed, self.counts["statements"]
        title = f"PostgreSQL {self.version}, seed {seed}, statement {place}: {found}"
        script = repro.script(title, setup, statement)
        print(script, flush=True)
        folder = Path(os.environ["KSID_OUTPUT"], "differential")
        folder.mkdir(exist_ok=True)
        (folder / f"{self.version}-{seed}-{place}.sql").write_text(script)

    def report(self, seconds: float) -> bool:
        counts, total = self.counts, self.counts["statements"]
        shares = {name: self.rewritten[name] / n for name, n in sorted(self.explained.items())}
        print("Plans changed by the rewrite:", ", ".join(f"{n} {s:.0%}" for n, s in shares.items()))
        print(
            f"{counts['with rows']} statements gave rows, {counts['errors']} raised an error"
            f" without the rewrite, and {counts['server bugs']} were right only with it."
        )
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
    options = parse_options()
    with Cluster(SETTINGS, bindir=released.BINDIR if options.released else None) as cluster:
        tester, started, number = Tester(cluster, options), time.monotonic(), 0
        while not tester.is_done():
            tester.try_schema(number)
            number += 1
        sys.exit(0 if tester.report(time.monotonic() - started) else 1)


if __name__ == "__main__":
    main()
