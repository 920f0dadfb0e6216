"""The time in the ID, beside a real created_at column and its indexes."""

from cluster import Session
from generators import rows as series
from harness import Bench, Table, start_server, timer
from planner import REPEATS, repeated
from storage import IN_MEMORY

TENANTS = 100
START, WEEKS = "timestamptz '2024-01-01+00'", 52
DAY = "timestamptz '2024-06-01+00'"
NEXT_DAY = "timestamptz '2024-06-02+00'"
KEYS = "CREATE INDEX ON {0} (tenant, id); ALTER TABLE {0} ADD PRIMARY KEY (id)"
BY_TIME = "CREATE INDEX ON {0} (created_at, id); CREATE INDEX ON {0} (tenant, created_at, id)"
UNPARTITIONED = ("real", "ids", "view", "stored", "uuid_view")

# In each query, {0} is the relation, and {1} to {3} are the times and {4} the ID of some rows.
ORDERING = {
    "Newest 20": "SELECT * FROM {0} ORDER BY created_at DESC LIMIT 20",
    "Oldest 20, then by id": "SELECT * FROM {0} ORDER BY created_at, id LIMIT 20",
    "Newest 20, then by another column": "SELECT * FROM {0} ORDER BY created_at DESC, n LIMIT 20",
    "A tenant's newest 20": "SELECT * FROM {0} WHERE tenant = 7 ORDER BY created_at DESC LIMIT 20",
    "A day in order, no LIMIT": f"""SELECT * FROM {{0}}
        WHERE created_at >= {DAY} AND created_at < {NEXT_DAY} ORDER BY created_at""",
    "LATERAL, 3 for each of 10 tenants": """SELECT * FROM generate_series(1, 10) k,
        LATERAL (SELECT * FROM {0} WHERE tenant = k ORDER BY created_at DESC LIMIT 3) newest""",
    "Window": "SELECT *, row_number() OVER (ORDER BY created_at) FROM {0} LIMIT 20",
    "DISTINCT ON": "SELECT DISTINCT ON (created_at) * FROM {0} ORDER BY created_at, id LIMIT 20",
    "WITH TIES": "SELECT * FROM {0} ORDER BY created_at FETCH FIRST 20 ROWS WITH TIES",
    "min and max": "SELECT min(created_at), max(created_at) FROM {0}",
    "A tenant's max": "SELECT max(created_at) FROM {0} WHERE tenant = 7",
    "Keyset page": """SELECT * FROM {0} WHERE (created_at, id) < ('{1}', '{4}')
        ORDER BY created_at DESC, id DESC LIMIT 20""",
    "IN, 3 times": "SELECT * FROM {0} WHERE created_at IN ('{1}', '{2}', '{3}')",
    "= ANY, unknown when planned": """SELECT * FROM {0}
        WHERE created_at = ANY ((SELECT ARRAY['{1}', '{2}', '{3}'])::timestamptz[])""",
    "A week's count by day": f"""SELECT created_at::date, count(*) FROM {{0}}
        WHERE created_at >= {DAY} AND created_at < timestamptz '2024-06-08+00' GROUP BY 1""",
    "IS NULL": "SELECT * FROM {0} WHERE created_at IS NULL",
}

ONE_DAY = {
    "::date": "created_at::date = '2024-06-01'",
    "date_trunc": f"date_trunc('day', created_at) = {DAY}",
    "AT TIME ZONE": "created_at AT TIME ZONE 'Europe/Paris' BETWEEN '2024-06-01' AND '2024-06-02'",
    "AT TIME ZONE, as a date": "(created_at AT TIME ZONE 'Europe/Paris')::date = '2024-06-01'",
    "extract(epoch)": "extract(epoch FROM created_at) BETWEEN 1717200000 AND 1717286400",
    "+ interval": f"created_at + interval '1 month' BETWEEN {DAY} AND {NEXT_DAY}",
    "now() -": f"now() - created_at BETWEEN now() - {NEXT_DAY} AND now() - {DAY}",
    "<@ a range": f"created_at <@ (SELECT tstzrange({DAY}, {NEXT_DAY}))",
}


def make_tables(db: Session, rows: int) -> None:
    """The same year of rows in each. Those named for weeks are partitioned by them."""
    seconds = WEEKS * 7 * 86400 // rows
    db.rows(
        f"""SET TimeZone = 'UTC';
            CREATE TABLE real AS
            SELECT ulid_generate_at(t) id, n % {TENANTS} tenant, n, t created_at
            FROM {series(rows)}, LATERAL (SELECT {START} + (n - 1) * interval '{seconds} s' t) at;
            CREATE TABLE real_weeks (LIKE real) PARTITION BY RANGE (created_at);

            CREATE TABLE ids AS SELECT id, tenant, n FROM real;
            CREATE TABLE id_weeks (LIKE ids) PARTITION BY RANGE (id);
            SELECT ksid_create_partitions('id_weeks', {START}, {START} + '{WEEKS} weeks', '1 week');
            CREATE TABLE uuids AS SELECT uuidv7_from_ulid(id) id, tenant, n FROM real;
            ALTER TABLE uuids ADD CHECK (uuidv7_timestamp(id) IS NOT NULL);
            CREATE TABLE stored (LIKE ids,
                created_at timestamptz GENERATED ALWAYS AS (ulid_timestamp(id)) STORED);

            CREATE VIEW view AS SELECT *, ulid_timestamp(id) created_at FROM ids;
            CREATE VIEW view_weeks AS SELECT *, ulid_timestamp(id) created_at FROM id_weeks;
            CREATE VIEW uuid_view AS SELECT *, uuidv7_timestamp(id) created_at FROM uuids"""
    )
    for week in range(WEEKS):
        db.rows(
            f"""CREATE TABLE real_{week} PARTITION OF real_weeks FOR VALUES
                FROM ({START} + '{week} weeks') TO ({START} + '{week + 1} weeks')"""
        )
    db.rows(
        """INSERT INTO real_weeks TABLE real; INSERT INTO id_weeks TABLE ids;
           INSERT INTO stored TABLE ids; ALTER TABLE real ADD PRIMARY KEY (id);
           CREATE INDEX ON real_weeks (id)"""
    )
    for table in ("real", "real_weeks"):
        db.rows(BY_TIME.format(table))
    for table in ("ids", "id_weeks", "uuids", "stored"):
        db.rows(KEYS.format(table))
    db.rows("VACUUM ANALYZE")


def buffers(db: Session, sql: str) -> int:
    plan = db.value(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT json) {sql}")[0]["Plan"]
    return int(plan["Shared Hit Blocks"] + plan["Shared Read Blocks"])


def written_out(query: str) -> str:
    """The same query and output, for a table that has no such column."""
    selected = query.replace("* FROM ids", "*, created_at FROM ids")
    return selected.replace("created_at", "ulid_timestamp(id)")


def spell_out(db: Session, rows: int) -> dict[str, dict[str, str]]:
    """Each query of ORDERING, for each relation."""
    middle = f"FROM real WHERE n - {rows // 2} IN (0, 1000, 2000) ORDER BY n"
    times = db.column(f"SELECT created_at::text {middle}")
    ids = db.rows(f"SELECT id::uuid::text, uuidv7_from_ulid(id)::text {middle}")[0]

    result = {}
    for name, query in ORDERING.items():
        sql = {
            relation: query.format(relation, *(times * 3)[:3], ids[relation == "uuid_view"])
            for relation in (*UNPARTITIONED, "real_weeks", "view_weeks")
        }
        result[name] = sql | {"ids": written_out(sql["ids"])}
    return result


def ordering(bench: Bench, db: Session) -> Table:
    table = Table("Against an indexed created_at: times as long")
    for name, sql in spell_out(db, bench.rows // 2).items():
        best = bench.best({r: timer(db, repeated(sql[r])) for r in UNPARTITIONED}, more=3)
        best |= bench.best(
            {r: timer(db, repeated(sql[r], 10)) for r in sql if r not in UNPARTITIONED}
        )
        table.add(
            {
                "Query": name,
                "Column, buffers": buffers(db, sql["real"]),
                "ID, buffers": buffers(db, sql["view"]),
                "Column, µs": round(best["real"] / REPEATS * 1e6),
                "Written out": round(best["ids"] / best["real"], 2),
                "View": round(best["view"] / best["real"], 2),
                "Generated column": round(best["stored"] / best["real"], 2),
                "uuidv7": round(best["uuid_view"] / best["real"], 2),
                "Partitioned": round(best["view_weeks"] / best["real_weeks"], 2),
            }
        )
    return table


def one_day(bench: Bench, db: Session) -> Table:
    table = Table("Date arithmetic that selects one day of a year")
    for name, condition in ONE_DAY.items():
        sql = {r: f"SELECT sum(n) FROM {r} WHERE {condition}" for r in ("real", "view")}
        best = bench.best({relation: timer(db, sql[relation]) for relation in sql})
        table.add(
            {
                "Condition": name,
                "Column, buffers": buffers(db, sql["real"]),
                "ID, buffers": buffers(db, sql["view"]),
                "Column, µs": round(best["real"] * 1e6),
                "ID, µs": round(best["view"] * 1e6),
                "Times as fast": round(best["real"] / best["view"]),
            }
        )
    return table


def queries(bench: Bench) -> list[Table]:
    with start_server(**IN_MEMORY) as server, server.connect() as db:
        make_tables(db, bench.rows // 2)
        return [ordering(bench, db), one_day(bench, db)]


def savings(bench: Bench) -> list[Table]:
    table = Table("What dropping created_at saves")
    rows = bench.rows // 2
    column = ", created_at timestamptz NOT NULL DEFAULT clock_timestamp()"
    designs = {
        f"{bench.baseline} and created_at": (f"uuid DEFAULT {bench.baseline}", column),
        "ulid and created_at": ("ulid DEFAULT ulid_generate()", column),
        "ulid alone": ("ulid DEFAULT ulid_generate()", ""),
    }
    names = {design: f"t{number}" for number, design in enumerate(designs)}

    with start_server(**IN_MEMORY) as server, server.connect() as db:
        for design, (key, more) in designs.items():
            db.rows(f"CREATE TABLE {names[design]} (id {key} PRIMARY KEY, n int{more})")
            if more:
                db.rows(f"CREATE INDEX ON {names[design]} (created_at, id)")

        insert = f"INSERT INTO {{}} (n) SELECT n FROM {series(rows)}"
        best = bench.best(
            {d: timer(db, insert.format(t), f"TRUNCATE {t}") for d, t in names.items()}
        )
        for design, name in names.items():
            db.rows(f"TRUNCATE {name}")
            (explained,) = db.value(f"EXPLAIN (ANALYZE, WAL, FORMAT json) {insert.format(name)}")
            size = db.value(f"SELECT pg_total_relation_size('{name}')")
            table.add(
                {
                    "Table": design,
                    "ns per row": round(best[design] / rows * 1e9),
                    "Ratio": round(best[next(iter(designs))] / best[design], 2),
                    "WAL bytes per row": round(explained["Plan"]["WAL Bytes"] / rows),
                    "Bytes per row, with indexes": round(size / rows),
                }
            )
    return [table]
