"""What a query reads, and whether the time rewrite changes its rows."""

import os
import subprocess
from pathlib import Path
from typing import Any, Iterator

from cluster import Row, Session
from formats import SQL_TYPES, id_at
from manual import ROOT

Node = dict[str, Any]

# The table that make_events() fills: a row every quarter of an hour, from the start of 2024.
EVENTS, TENANTS = 9600, 10


def make_events(
    db: Session, name: str = "ulid", columns: str = "", partitioned: bool = False
) -> None:
    tail = "PARTITION BY RANGE (id)" if partitioned else ""
    db.rows(
        f"""CREATE TABLE t (id {SQL_TYPES[name]} PRIMARY KEY, tenant int, n int{columns}) {tail};
            CREATE INDEX ON t (tenant, id)"""
    )
    if partitioned:
        db.rows(
            "SELECT ksid_create_partitions('t', '2024-01-01', '2024-04-15', '1 week', %s)", name
        )
    new_id = id_at(name, "'2024-01-01'::timestamptz + n * interval '15 min'", "n")
    db.rows(
        f"""INSERT INTO t (id, tenant, n)
            SELECT {new_id}, n % {TENANTS}, n FROM generate_series(0, {EVENTS - 1}) n; ANALYZE t"""
    )


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("Plans", []):
        yield from walk(child)


def table_scans(db: Session, sql: str) -> list[Node]:
    """Runs the query, and gives those scans of tables that were started."""
    (explained,) = db.value(f"EXPLAIN (ANALYZE, TIMING off, FORMAT json) {sql}")
    return [n for n in walk(explained["Plan"]) if "Relation Name" in n and n["Actual Loops"]]


def rows_read(db: Session, sql: str) -> float:
    return sum(
        float((scan["Actual Rows"] + scan.get("Rows Removed by Filter", 0)) * scan["Actual Loops"])
        for scan in table_scans(db, sql)
    )


def tables_read(db: Session, sql: str) -> set[str]:
    return {scan["Relation Name"] for scan in table_scans(db, sql)}


def checked_rows(db: Session, sql: str) -> list[Row]:
    """The query's rows, which must be the same without the rewrite."""
    plain = db.rows(f"SET ksid.enable_time_rewrite = off; {sql}")
    assert db.rows(f"RESET ksid.enable_time_rewrite; {sql}") == plain, sql
    return plain


def assert_served(db: Session, sql: str, at_most: int) -> None:
    """The query gives the right rows, and reads few only because of the rewrite."""
    checked_rows(db, sql)
    assert rows_read(db, sql) <= at_most, f"{sql}\n{db.plan(sql)}"
    db.rows("SET ksid.enable_time_rewrite = off")
    assert rows_read(db, sql) > at_most, sql
    db.rows("RESET ksid.enable_time_rewrite")


def build_library(source: Path, folder: Path) -> Path:
    """Compile a C file into a library that the server can load."""
    library = folder / f"{source.stem}.so"
    config = subprocess.check_output(
        [os.environ["PG_CONFIG"], "--cc", "--includedir-server"], text=True
    )
    compiler, headers = config.splitlines()
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{headers}", f"-I{ROOT}/src"]
    subprocess.run([*compiler.split(), *flags, "-o", str(library), str(source)], check=True)
    return library
