"""The portable edition, beside gen_random_uuid() and the extension."""

from generation import count
from generators import rows as series
from harness import Bench, Table, start_server, timer
from manual import ROOT

CALLS = [
    "uuidv7_timestamp(id)",
    "uuidv7_min(created_at)",
    "ulid_encode(id)",
    "ulid_decode(ulid)",
    "typeid_generate('user')",
    "typeid_to_uuid(typeid)",
]


def functions(bench: Bench) -> list[Table]:
    generating = Table("Portable edition: generating")
    others = Table("Portable edition: other functions")
    sample_rows = bench.rows // 10

    with start_server() as server, server.connect() as db:
        script = (ROOT / "sql/ksid-portable.sql").read_text()
        db.rows(f"CREATE SCHEMA portable; SET search_path = portable; {script}; RESET search_path")

        generators = ["gen_random_uuid()", "portable.uuidv7_generate()", "uuidv7_generate()"]
        best = bench.best({f: timer(db, count(f, bench.rows)) for f in generators})
        for function, seconds in best.items():
            generating.add(
                {
                    "Function": function,
                    "ns per ID": round(seconds / bench.rows * 1e9),
                    "Time against gen_random_uuid()": round(seconds / best[generators[0]], 2),
                }
            )

        db.rows(
            f"""CREATE TABLE sample AS
                SELECT id, uuidv7_timestamp(id) AS created_at, ulid_encode(id) AS ulid,
                       typeid_from_uuid('user', id) AS typeid
                FROM (SELECT uuidv7_generate() AS id FROM {series(sample_rows)}) AS ids"""
        )
        for call in CALLS:
            best = bench.best(
                {
                    s: timer(db, f"SELECT count({s}.{call}) FROM sample")
                    for s in ("portable", "public")
                }
            )
            others.add(
                {
                    "Function": call,
                    "Portable, ns per row": round(best["portable"] / sample_rows * 1e9),
                    "Extension, ns per row": round(best["public"] / sample_rows * 1e9),
                }
            )
    return [generating, others]
