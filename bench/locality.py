"""Why sorted keys matter: inserting into an index far larger than shared_buffers."""

from typing import Any

from cluster import Session
from generators import rows as series
from harness import Bench, Table, start_server

BATCHES = 10
MB = 1024 * 1024


def batch_rows(bench: Bench) -> int:
    """Below the base size, since eleven keys each take ten batches."""
    return bench.rows * 2 // 5


def insert_batch(db: Session, rows: int) -> dict[str, Any]:
    sql = f"INSERT INTO t SELECT FROM {series(rows)}"
    (result,) = db.value(f"EXPLAIN (ANALYZE, BUFFERS, WAL, TIMING off, FORMAT json) {sql}")
    index_bytes = db.value("SELECT pg_relation_size('t_pkey')")
    return {**result["Plan"], "ms": result["Execution Time"], "index": index_bytes}


def summary(name: str, batches: list[dict[str, Any]], rows_each: int) -> dict[str, object]:
    def total(counter: str) -> float:
        return float(sum(batch[counter] for batch in batches))

    rows = len(batches) * rows_each
    return {
        "Key": name,
        "ns per row": round(total("ms") * 1e6 / rows),
        "WAL bytes per row": round(total("WAL Bytes") / rows),
        "Blocks read": round(total("Shared Read Blocks")),
        "Blocks written": round(total("Shared Written Blocks")),
        "Index MB": round(batches[-1]["index"] / MB),
    }


def growth(bench: Bench) -> list[Table]:
    small = Table("Beyond shared_buffers")
    large = Table("Beyond shared_buffers, at ten times the rows")

    rows = batch_rows(bench)

    # With no background writer, the inserting backend's own counts are the whole I/O.
    buffers = f"{max(rows * 8 // 1000, 1024)}kB"
    settings = {"shared_buffers": buffers, "wal_buffers": "16MB", "bgwriter_lru_maxpages": 0}
    with start_server(**settings) as server, server.connect() as db:
        for name, column in bench.keys().items():
            db.rows(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {column} PRIMARY KEY)")
            db.rows("CHECKPOINT")
            batches = [insert_batch(db, rows) for _ in range(BATCHES)]
            small.add(summary(name, batches[:1], rows))
            large.add(summary(name, batches, rows))
            large.series[name] = [round(rows / batch["ms"], 1) for batch in batches]
    return [small, large]
