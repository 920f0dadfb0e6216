"""Our GiST and GIN classes against those that btree_gist and btree_gin have for uuid."""

from harness import Bench, Table, start_server, timer
from storage import IN_MEMORY

GENERATORS = {"uuid": "uuidv7", "ulid": "ulid", "ksuid": "ksuid", "flake": "flake"}

# The index, the mean number of rows with one ID, and whether the rows come after the index.
# That number varies, since a constant one can happen to divide a page and flatter one side.
CASES = [
    ("gist (id)", 1, False),
    ("gist (id)", 1, True),
    ("gist (id, during)", 10, False),
    ("gin (id)", 1, False),
    ("gin (id, tags)", 10, False),
]


def gist_and_gin(bench: Bench) -> list[Table]:
    rows = bench.rows // 10
    table = Table(f"GiST and GIN on {rows:,} rows, against btree_gist and btree_gin on uuid")

    with start_server(**IN_MEMORY) as server, server.connect() as db:
        db.rows("CREATE EXTENSION btree_gist; CREATE EXTENSION btree_gin")
        for index, sharing, by_insert in CASES:
            runs = {}
            for type, format in GENERATORS.items():
                db.rows(
                    f"""DROP TABLE IF EXISTS {type}_rows, {type}_indexed;
                        CREATE UNLOGGED TABLE {type}_rows AS
                        SELECT id, int4range(n, n + 1) AS during, ARRAY[n] AS tags
                        FROM (SELECT k, {format}_generate() AS id
                              FROM generate_series(1, {rows // sharing}) k OFFSET 0) ids,
                            generate_series(0, k % {2 * sharing - 1}) n
                        ORDER BY random();
                        CREATE UNLOGGED TABLE {type}_indexed (LIKE {type}_rows)"""
                )
                empty = f"DROP INDEX IF EXISTS {type}_index; TRUNCATE {type}_indexed;"
                build = f"CREATE INDEX {type}_index ON {type}_indexed USING {index};"
                load = f"INSERT INTO {type}_indexed TABLE {type}_rows;"
                first, timed = (build, load) if by_insert else (load, build)
                runs[type] = timer(db, timed, before=empty + first)

            best = bench.best(runs)
            sizes = {type: db.value(f"SELECT pg_relation_size('{type}_index')") for type in runs}
            for type in list(GENERATORS)[1:]:
                table.add(
                    {
                        "Index": index + (", by INSERT" if by_insert else ""),
                        "Rows per ID": sharing,
                        "Type": type,
                        "ms": round(best[type] * 1e3),
                        "uuid, ms": round(best["uuid"] * 1e3),
                        "Times uuid's time": round(best[type] / best["uuid"], 2),
                        "kB": sizes[type] // 1024,
                        "uuid, kB": sizes["uuid"] // 1024,
                        "Times uuid's size": round(sizes[type] / sizes["uuid"], 2),
                    }
                )
    return [table]
