"""Time predicates, and what the planner hook costs other queries."""

import re

from cluster import Cluster
from formats import SQL_TYPES, id_at
from generators import rows as series
from harness import Bench, Table, start_server, timer

REPEATS = 200
START = 1704067200


def repeated(sql: str, times: int = REPEATS) -> str:
    """Parsed and planned each time, but with no round trip to dilute a difference."""
    return f"DO $$ BEGIN FOR i IN 1..{times} LOOP EXECUTE $q${sql}$q$; END LOOP; END $$"


def predicates(bench: Bench) -> list[Table]:
    table = Table("A time predicate that selects 0.1%")
    with start_server(shared_buffers="1GB") as server, server.connect() as db:
        first, last = db.rows(
            "SELECT to_timestamp(%s)::text, to_timestamp(%s)::text",
            START + bench.rows // 2,
            START + bench.rows // 2 + bench.rows // 1000 - 1,
        )[0]
        for name, sql_type in SQL_TYPES.items():
            db.rows(
                f"""DROP TABLE IF EXISTS t; CREATE UNLOGGED TABLE t (id {sql_type}, n int);
                    INSERT INTO t SELECT {id_at(name, f"to_timestamp({START} + n)", "n")}, n
                    FROM {series(bench.rows)}; ALTER TABLE t ADD PRIMARY KEY (id)"""
            )
            db.rows("VACUUM ANALYZE t")

            query = "SELECT sum(n) FROM t WHERE "
            natural = f"{query}{name}_timestamp(id) BETWEEN '{first}' AND '{last}'"
            by_hand = f"{query}id BETWEEN {name}_min('{first}') AND {name}_max('{last}')"
            setting = "ksid.enable_time_rewrite"
            best = bench.best(
                {
                    "on": timer(db, repeated(natural)),
                    "hand": timer(db, repeated(by_hand)),
                    "off": timer(db, natural, f"SET {setting} = off", f"RESET {setting}"),
                }
            )
            scan = db.value(f"EXPLAIN (FORMAT json) {natural}")[0]["Plan"]["Plans"][0]
            table.add(
                {
                    "Format": name,
                    "µs": round(best["on"] / REPEATS * 1e6),
                    "Times as fast as rewrite off": round(best["off"] * REPEATS / best["on"]),
                    "Time against hand-written bounds": round(best["on"] / best["hand"], 2),
                    "Estimated / true rows": round(scan["Plan Rows"] / (bench.rows // 1000), 2),
                }
            )
    return [table]


SCHEMA = """CREATE TABLE a (id int PRIMARY KEY, at timestamptz, u uuid UNIQUE);
            CREATE TABLE b (id int PRIMARY KEY, a int, u uuid)"""
QUERIES = {
    "Key look-up": "SELECT * FROM a WHERE id = 1",
    "Time range": "SELECT * FROM a WHERE at > now() - interval '1 day' AND (at < now() OR id > 5)",
    "Newest rows": "SELECT * FROM a WHERE id > 5 ORDER BY at DESC LIMIT 20",
    "Three-table join": "SELECT * FROM a JOIN b ON b.a = a.id LEFT JOIN b c ON c.id = b.id"
    " WHERE a.at > now()",
    "Join on uuid": "SELECT * FROM a JOIN b USING (u) WHERE b.id = 1",
}


def planning_instructions(server: Cluster, dbname: str, script: str) -> int:
    """Counted by callgrind in a single-user backend, inside the planner only."""
    counts = server.dir / "callgrind.out"
    options = f"--tool=callgrind --toggle-collect=pg_plan_query --callgrind-out-file={counts}"
    server.run(
        "valgrind",
        *options.split(),
        "postgres",
        "--single",
        "-D",
        server.data,
        dbname,
        stdin=script,
    )
    return int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0])


def overhead(bench: Bench) -> list[Table]:
    table = Table("Planning a query without IDs")
    with start_server() as server:
        server.sql("CREATE DATABASE plain")
        for dbname in ("postgres", "plain"):
            server.sql(SCHEMA, dbname=dbname)
        server.stop()

        for name, sql in QUERIES.items():
            script = f"EXPLAIN {sql}\n" * REPEATS
            plain = planning_instructions(server, "plain", script)
            loaded = planning_instructions(server, "postgres", f"LOAD 'ksid'\n{script}")
            table.add(
                {
                    "Query": name,
                    "Instructions without ksid": plain // REPEATS,
                    "With it loaded": loaded // REPEATS,
                    "Percent more": round((loaded / plain - 1) * 100, 2),
                }
            )
    return [table]
