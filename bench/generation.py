"""How fast IDs are made."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cluster import Session
from formats import SQL_TYPES
from generators import rows as series
from harness import Bench, Table, start_server, timer

GENERATORS = [
    *(f"{name}_generate()" for name in SQL_TYPES),
    *(f"{name}_generate_random()" for name in ("ulid", "ksuid", "uuidv7")),
    "ulid_generate_monotonic()",
]


def count(function: str, rows: int) -> str:
    return f"SELECT count({function}) FROM {series(rows)}"


def generators(bench: Bench) -> list[Table]:
    table = Table("Generators")
    scale = Table("Generators at ten times the rows")
    functions = [bench.baseline, *GENERATORS, "clock_timestamp()"]

    with start_server() as server, server.connect() as db:
        best = bench.best({f: timer(db, count(f, bench.rows)) for f in [*functions, "1"]})
        for function, seconds in best.items():
            table.add(
                {
                    "Function": "none (the query alone)" if function == "1" else function,
                    "ns per ID": round(seconds / bench.rows * 1e9, 1),
                    "IDs per ms": round(bench.rows / seconds / 1000),
                    "Ratio": round(best[bench.baseline] / seconds, 2),
                }
            )

        for function in (f"{name}_generate()" for name in SQL_TYPES):
            seconds = min(timer(db, count(function, bench.rows * 10))() for _ in range(2))
            scale.add(
                {
                    "Function": function,
                    "ns per ID": round(seconds / bench.rows * 1e8, 1),
                    "Against the smaller run": round(seconds / 10 / best[function], 2),
                }
            )
    return [table, scale]


def together(sessions: list[Session], sql: str) -> float:
    """Seconds per connection's share, when all run the statement at once."""
    with ThreadPoolExecutor(len(sessions)) as pool:
        start = time.perf_counter()
        list(pool.map(Session.rows, sessions, [sql] * len(sessions)))
        return (time.perf_counter() - start) / len(sessions)


def connections(bench: Bench) -> list[Table]:
    table = Table("Two connections at once")
    rows = bench.rows * 2
    with start_server() as server, server.connect() as a, server.connect() as b:
        for name in ("ulid", "ksuid", "uuidv7"):
            sql = count(f"{name}_generate()", rows)
            best = bench.best(
                {"one": partial(together, [a], sql), "two": partial(together, [a, b], sql)}, more=3
            )
            table.add(
                {
                    "Function": f"{name}_generate()",
                    "One, IDs per ms": round(rows / best["one"] / 1000),
                    "Two, IDs per ms": round(rows / best["two"] / 1000),
                    "Ratio": round(best["one"] / best["two"], 2),
                }
            )
    return [table]
