"""Our types against uuid, in memory: inserting, parsing, printing and sorting."""

from generators import rows as series
from harness import Bench, Table, start_server, timer

IN_MEMORY = {
    "shared_buffers": "1GB",
    "work_mem": "512MB",
    "maintenance_work_mem": "512MB",
    "max_wal_size": "8GB",
}


def inserts(bench: Bench) -> list[Table]:
    speed = Table("INSERT ... SELECT into a primary key")
    density = Table("B-tree leaf density after that")
    rows = bench.rows * 2
    keys = bench.keys()
    rivals = dict.fromkeys(["gen_random_uuid()", bench.baseline])

    with start_server(**IN_MEMORY) as server, server.connect() as db:
        runs = {
            name: timer(
                db,
                f'INSERT INTO "t_{name}" SELECT FROM {series(rows)}',
                before=f'DROP TABLE IF EXISTS "t_{name}"; CHECKPOINT;'
                f'CREATE TABLE "t_{name}" (id {keys[name]} PRIMARY KEY)',
            )
            for name in [*rivals, "ulid", "ksuid", "uuidv7"]
        }
        best = bench.best({name: runs[name] for name in [*rivals, "ulid"]})
        for rival in rivals:
            speed.add(
                {
                    "Against": rival,
                    "Its seconds": round(best[rival], 2),
                    "ulid seconds": round(best["ulid"], 2),
                    "Ratio": round(best[rival] / best["ulid"], 2),
                }
            )

        for name, run in runs.items():
            if name not in best:
                run()
            percent = db.value("SELECT avg_leaf_density FROM pgstatindex(%s)", f'"t_{name}_pkey"')
            density.add({"Key": name, "Percent": percent})
    return [speed, density]


# The statement, and what goes before it.
WORK = {
    "Text COPY in": ("COPY {type}_load FROM '{dir}/{type}'", "TRUNCATE {type}_load"),
    "Text COPY out": ("COPY {type}_ids TO '/dev/null'", ""),
    "Cast from text": ("SELECT count(id::{type}) FROM {type}_texts", ""),
    "Sort": ("SELECT id FROM {type}_ids ORDER BY id OFFSET 2000000000", ""),
    "Index build": (
        "CREATE INDEX {type}_index ON {type}_ids (id)",
        "DROP INDEX IF EXISTS {type}_index",
    ),
}


def types(bench: Bench) -> list[Table]:
    table = Table("Our types against uuid")
    ours = ["ulid", "ksuid", "flake"]
    sources = {"uuid": bench.baseline} | {name: f"{name}_generate()" for name in ours}

    with start_server(**IN_MEMORY) as server, server.connect() as db:
        for name, function in sources.items():
            db.rows(
                f"""CREATE UNLOGGED TABLE {name}_ids AS SELECT id
                    FROM (SELECT {function} id FROM {series(bench.rows)} OFFSET 0) s
                    ORDER BY random();
                    CREATE UNLOGGED TABLE {name}_texts AS SELECT id::text FROM {name}_ids;
                    CREATE UNLOGGED TABLE {name}_load (id {name});
                    COPY {name}_ids TO '{server.dir}/{name}'"""
            )
        db.rows("VACUUM (FREEZE, ANALYZE)")

        for work, (sql, before) in WORK.items():
            best = bench.best(
                {
                    name: timer(db, sql.format(type=name, dir=server.dir), before.format(type=name))
                    for name in sources
                },
                more=2,
            )
            for name in ours:
                table.add(
                    {
                        "Work": work,
                        "Type": name,
                        "ns per row": round(best[name] / bench.rows * 1e9),
                        "uuid, ns per row": round(best["uuid"] / bench.rows * 1e9),
                        "Ratio": round(best["uuid"] / best[name], 2),
                    }
                )
    return [table]
