"""Public IDs: spelling one, finding a row by one, and the columns that they save."""

import re

from cluster import Cluster, wait_until
from generators import rows as series
from harness import Bench, Table, start_server, timer
from storage import IN_MEMORY

LOOKUPS = 500
CREATE_KEY = "SELECT ksid_create_public_id_key()"
PUBLIC_ID = "ksid_public_id('user', id)"


def spelling(bench: Bench) -> Table:
    """The extension uuid47, of the project uuidv47, takes part if the server has it."""
    table = Table("Spelling a UUIDv7, less the scan")
    queries = {
        "scan": "SELECT count(id) FROM ids",
        "uuid::text": "SELECT count(id::text) FROM ids",
        "ksid_public_id": f"SELECT count({PUBLIC_ID}) FROM ids",
    }
    with start_server(**IN_MEMORY) as server, server.connect() as db:
        db.rows(f"CREATE TABLE ids AS SELECT uuidv7_generate() id FROM {series(bench.rows)}")
        db.rows(CREATE_KEY)
        if db.rows("SELECT 1 FROM pg_available_extensions WHERE name = 'uuid47'"):
            db.rows(
                """CREATE EXTENSION uuid47; SET uuid47.key = '0123456789abcdef:fedcba9876543210';
                   CREATE TABLE masked AS SELECT uuid47_generate() id FROM ids"""
            )
            queries["uuid47::text"] = "SELECT count(id::text) FROM masked"
        db.rows("VACUUM (FREEZE, ANALYZE)")
        best = bench.best({name: timer(db, sql) for name, sql in queries.items()}, more=2)

    scan = best.pop("scan")
    for name, seconds in best.items():
        table.add(
            {
                "Spelling": name,
                "ns per row": round((seconds - scan) / bench.rows * 1e9),
                "Time against uuid::text": round((seconds - scan) / (best["uuid::text"] - scan), 2),
            }
        )
    return table


def backend_instructions(server: Cluster, query: str, values: list[str]) -> int:
    """Of a backend that runs the query once for each value, prepared as a driver does it."""
    with server.connect() as db:
        counts = server.dir / f"callgrind.{db.connection.info.backend_pid}"
        db.connection.prepare_threshold = 0
        for value in values:
            assert db.rows(query, value)

    def totals() -> list[str]:
        return re.findall(r"^totals: (\d+)\n", counts.read_text(), re.MULTILINE)

    wait_until(lambda: counts.exists() and totals(), "callgrind to write its counts")
    return int(totals()[0])


def lookups(bench: Bench) -> Table:
    table = Table("A prepared lookup")
    with start_server() as server:
        server.sql(
            f"""{CREATE_KEY}; CREATE TABLE users (id ulid PRIMARY KEY, n int);
                INSERT INTO users SELECT ulid_generate(), n FROM {series(bench.rows // 10)}"""
        )
        server.sql("VACUUM (FREEZE, ANALYZE)")
        values = {
            key: [text for (text,) in server.sql(f"SELECT {key}::text FROM users LIMIT 100")]
            for key in ["id", PUBLIC_ID]
        }
        server.stop()
        output = f"--callgrind-out-file={server.dir}/callgrind.%p"
        server.start(["valgrind", "--tool=callgrind", "--zero-before=PostgresMain", output])

        # The difference between a long session and a short one leaves out connecting and planning.
        each = {}
        for key, texts in values.items():
            query = f"SELECT n FROM users WHERE {key} = %s"
            short = backend_instructions(server, query, texts)
            long = backend_instructions(server, query, texts * (1 + LOOKUPS // len(texts)))
            each[key] = (long - short) // LOOKUPS
            table.add(
                {
                    "Condition": f"{key} = $1",
                    "Instructions": each[key],
                    "Against id = $1": round(each[key] / each["id"], 2),
                }
            )
    return table


def savings(bench: Bench) -> Table:
    table = Table("One ulid, against a key with an indexed created_at and a random public_id")
    usual = f"{bench.baseline}, created_at and public_id"
    designs = {
        usual: f"""CREATE TABLE t (id uuid PRIMARY KEY DEFAULT {bench.baseline},
                       created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
                       public_id uuid NOT NULL UNIQUE DEFAULT gen_random_uuid(), n int);
                   CREATE INDEX ON t (created_at)""",
        "ulid": "CREATE TABLE t (id ulid PRIMARY KEY DEFAULT ulid_generate(), n int)",
    }
    insert = f"INSERT INTO t (n) SELECT n FROM {series(bench.rows)}"
    with start_server(**IN_MEMORY) as server, server.connect() as db:
        runs = {}
        for number, (name, create) in enumerate(designs.items()):
            fresh = f"DROP SCHEMA IF EXISTS s{number} CASCADE; CREATE SCHEMA s{number}"
            before = f"{fresh}; SET search_path = s{number}, public; {create}; CHECKPOINT"
            runs[name] = timer(db, insert, before)
        best = bench.best(runs)
        for number, name in enumerate(designs):
            size = db.value(f"SELECT pg_total_relation_size('s{number}.t')")
            table.add(
                {
                    "Design": name,
                    "Rows a second": round(bench.rows / best[name]),
                    "Times as fast": round(best[usual] / best[name], 2),
                    "Bytes a row": round(size / bench.rows),
                }
            )
    return table


def section(bench: Bench) -> list[Table]:
    return [spelling(bench), lookups(bench), savings(bench)]
