"""Measure ksid against PostgreSQL's own uuid functions, side by side in one run."""

import argparse
import dataclasses
import json
import os
import platform
import re
import sys
import time
from pathlib import Path

import charts
import created_at
import generation
import horizon
import indexes
import latency
import locality
import planner
import portable
import public_id
import retention
import storage
from harness import Bench, Table, start_server

SECTIONS = {
    "generators": generation.generators,
    "connections": generation.connections,
    "inserts": storage.inserts,
    "types": storage.types,
    "indexes": indexes.gist_and_gin,
    "growth": locality.growth,
    "latency": latency.single_rows,
    "poll": horizon.empty_poll,
    "delay": horizon.delay,
    "stamp": horizon.stamp,
    "xid8": horizon.beside_xid8,
    "predicates": planner.predicates,
    "created-at": created_at.queries,
    "lists": planner.lists,
    "savings": created_at.savings,
    "planning": planner.overhead,
    "public-ids": public_id.section,
    "retention": retention.dropping,
    "portable": portable.functions,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench BENCH=...", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {' '.join(SECTIONS)} (default: all)")
    parser.add_argument("--rows", type=int, default=1000000, help="base size (default: 1000000)")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each side (default: 5)")
    arguments = parser.parse_args()
    if set(arguments.sections) - set(SECTIONS):
        parser.error(f"the sections are: {' '.join(SECTIONS)}")
    if arguments.rows < 1000 or arguments.rounds < 1:
        parser.error("it takes at least 1000 rows and one round")
    return arguments


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return f"{os.cpu_count()} cores of {models[0] if models else platform.machine()}"


def markdown(table: Table) -> str:
    def line(cells: list[object]) -> str:
        return "| " + " | ".join(f"{c:,}" if isinstance(c, int) else str(c) for c in cells) + " |\n"

    headings: list[object] = list(table.rows[0])
    body = "".join(line(list(row.values())) for row in table.rows)
    return f"### {table.title}\n\n{line(headings)}{'|---' * len(headings)}|\n{body}"


def main() -> None:
    arguments = parse_arguments()
    output = Path(os.environ["KSID_OUTPUT"], "bench")
    output.mkdir()

    with start_server() as server, server.connect() as db:
        version = db.value("SHOW server_version")
        has_v7 = db.value("SELECT to_regprocedure('pg_catalog.uuidv7()') IS NOT NULL")
    bench = Bench(arguments.rows, arguments.rounds, "uuidv7()" if has_v7 else "gen_random_uuid()")

    setup = f"PostgreSQL {version}, {machine()}, {bench.rows:,} rows, best of {bench.rounds}."
    if not has_v7:
        setup += (
            " This server has no uuidv7(), so the baseline falls back to gen_random_uuid();"
            " PG=18 gives the real one."
        )
    print(setup, file=sys.stderr)

    chosen = arguments.sections or list(SECTIONS)
    start = time.monotonic()
    results = {}
    for number, name in enumerate(chosen, 1):
        print(f"[{number}/{len(chosen)}, {time.monotonic() - start:.0f} s] {name}", file=sys.stderr)
        results[name] = SECTIONS[name](bench)

    if "growth" in results:
        charts.growth(results["growth"][1], locality.batch_rows(bench), output / "growth.svg")

    tables = [table for section in results.values() for table in section]
    report = "\n".join([setup + "\n", *map(markdown, tables)])
    (output / "results.md").write_text(report)
    record = {"setup": setup, "tables": [dataclasses.asdict(table) for table in tables]}
    (output / "results.json").write_text(json.dumps(record, indent=1) + "\n")
    print(f"\n{report}\nDone in {time.monotonic() - start:.0f} s; the files are in build/bench.")


if __name__ == "__main__":
    main()
