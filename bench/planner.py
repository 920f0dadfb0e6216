"""Time predicates, long lists of times, and what the planner hooks cost other queries."""

import re
import shutil
from pathlib import Path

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


def instructions(server: Cluster, function: str, setup: str, scripts: list[str]) -> list[int]:
    """Counted by callgrind in a function of the stopped server, on each script's second run."""
    marker, counts = "pg_postmaster_start_time", server.dir / "callgrind.out"
    lines = [setup, *scripts, *(f"SELECT {marker}()\n{script}" for script in [*scripts, ""])]
    valgrind = f"--tool=callgrind --toggle-collect={function} --dump-before={marker}"
    postgres = [server.program("postgres"), "--single", "-D", server.data, "postgres"]
    server.run(
        str(shutil.which("valgrind")),
        *valgrind.split(),
        f"--callgrind-out-file={counts}",
        *postgres,
        stdin="\n".join(lines),
    )
    dumps = [Path(f"{counts}.{number + 2}").read_text() for number in range(len(scripts))]
    return [int(re.findall(r"^summary: (\d+)", dump, re.MULTILINE)[0]) for dump in dumps]


def overhead(bench: Bench) -> list[Table]:
    table = Table("Planning a query without IDs")
    with start_server() as server:
        server.sql(SCHEMA)
        server.stop()
        scripts = [f"EXPLAIN {sql}\n" * REPEATS for sql in QUERIES.values()]
        counts = [instructions(server, "pg_plan_query", s, scripts) for s in ("", "LOAD 'ksid'")]

    for name, plain, loaded in zip(QUERIES, *counts):
        table.add(
            {
                "Query": name,
                "Instructions without ksid": plain // REPEATS,
                "With it loaded": loaded // REPEATS,
                "Percent more": round((loaded / plain - 1) * 100, 2),
            }
        )
    return [table]


PEAK_KB = r"SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int"
LIST_TABLES = f"""
    CREATE TABLE days (id ulid PRIMARY KEY) PARTITION BY RANGE (id);
    SELECT ksid_create_partitions('days', '2024-01-01', '2024-12-31', '1 day');
    INSERT INTO days SELECT ulid_min(to_timestamp({START} + n * 28800)) FROM {series(1000)};
    CREATE TABLE no_index AS SELECT ulid_min(to_timestamp({START} + n * 300)) id, n
    FROM {series(100000)};
    CREATE TABLE keyed AS TABLE no_index; ALTER TABLE keyed ADD PRIMARY KEY (id); ANALYZE;
    SELECT ksid_create_public_id_key();
    CREATE ROLE reader; GRANT SELECT ON keyed TO reader"""

# The usual number of values, and what follows FROM. They are spread evenly over the year.
LISTS = {
    "IN, 365 partitions": (1000, "days WHERE ulid_timestamp(id) IN ({list})"),
    "= ANY, unknown when planned, 365 partitions": (
        20000,
        "days WHERE ulid_timestamp(id) = ANY (ARRAY({query}))",
    ),
    "IN, no index": (2000, "no_index WHERE ulid_timestamp(id) IN ({list})"),
    "IN, or an unindexed column": (2000, "keyed WHERE n = -1 OR ulid_timestamp(id) IN ({list})"),
    "Public IDs, 365 partitions": (100, "days WHERE ksid_public_id('', id) IN ({public})"),
    "Public IDs, or an unindexed column": (
        2000,
        "keyed WHERE n = -1 OR ksid_public_id('', id) IN ({public})",
    ),
}


def on_and_off(bench: Bench, server: Cluster, sql: str, setup: str = "") -> dict[str, object]:
    """Memory is how far a new connection's peak rises, so the time is of its second run."""
    peaks = {}
    with server.connect() as on, server.connect() as off:
        sessions = {"on": on, "off": off}
        for state, db in sessions.items():
            before = db.value(PEAK_KB)
            db.rows(f"SET ksid.enable_time_rewrite = {state}; {setup}; {sql}; RESET ROLE")
            peaks[state] = db.value(PEAK_KB) - before
        best = bench.best({state: timer(db, sql, setup) for state, db in sessions.items()})
    return {
        "ms, off": round(best["off"] * 1000, 1),
        "Time, on / off": round(best["on"] / best["off"], 2),
        "MB, off": round(peaks["off"] / 1024),
        "Memory, on / off": round(peaks["on"] / peaks["off"], 2),
    }


def lists(bench: Bench) -> list[Table]:
    table = Table("Long lists, and a role that may call only ulid_timestamp")
    with start_server() as server:
        server.sql(LIST_TABLES)
        for name, (usual, source) in LISTS.items():
            for count in (max(usual * times * bench.rows // 1000000, 2) for times in (1, 10)):
                query = f"SELECT to_timestamp({START} + n * {364 * 86400 // count}) t"
                query += f" FROM {series(count)}"
                ((listed, public),) = server.sql(
                    f"""SELECT string_agg(quote_literal(t), ','),
                            string_agg(quote_literal(ksid_public_id('', ulid_min(t))), ',')
                        FROM ({query}) q"""
                )
                filled = source.format(list=listed, public=public, query=query)
                costs = on_and_off(bench, server, f"SELECT count(*) FROM {filled}")
                table.add({"Query": name, "Values": count, **costs})

        server.sql(
            """REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA public FROM PUBLIC;
               GRANT EXECUTE ON FUNCTION ulid_timestamp TO reader"""
        )
        sql = "SELECT count(*) FROM keyed WHERE ulid_timestamp(id) < '2024-06-01'"
        costs = on_and_off(bench, server, sql, "SET ROLE reader")
        table.add({"Query": "That role", "Values": 1, **costs})
    return [table]
