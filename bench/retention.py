"""ksid_drop_partitions() against a loop of DROP TABLE."""

from harness import Bench, Table, start_server, timer

CALLS = {
    "ours": "SELECT ksid_drop_partitions('logs', now())",
    "loop": """DO $$ DECLARE name regclass; BEGIN
        FOR name IN SELECT inhrelid FROM pg_inherits WHERE inhparent = 'logs'::regclass LOOP
            EXECUTE 'DROP TABLE ' || name;
        END LOOP;
    END $$""",
}


def dropping(bench: Bench) -> list[Table]:
    """A uuid key is the harder case, since its partitions are searched for other versions."""
    table = Table("Dropping partitions of one UUIDv7 each, up to the commit")
    most = max(bench.rows * 3 // 1000, 10)

    for count in most // 10, most:
        settings = {"max_locks_per_transaction": max(count // 4, 64), "fsync": "off"}
        with start_server(**settings) as server, server.connect() as db:
            db.rows(
                f"""CREATE TABLE logs (id uuid PRIMARY KEY DEFAULT uuidv7_generate())
                        PARTITION BY RANGE (id);
                    SELECT ksid_create_partitions(
                        'logs', '2000-01-01', date '2000-01-01' + {count}, '1 day');
                    INSERT INTO logs
                    SELECT uuidv7_generate_at(starts_at) FROM ksid_partitions('logs')"""
            )
            best = bench.best({n: timer(db, sql, "BEGIN", "ROLLBACK") for n, sql in CALLS.items()})
            assert len(db.rows(CALLS["ours"])) == count
        table.add(
            {
                "Partitions": count,
                "ksid_drop_partitions, ms": round(best["ours"] * 1e3),
                "DROP TABLE, ms": round(best["loop"] * 1e3),
                "Times the loop's time": round(best["ours"] / best["loop"], 2),
            }
        )
    return [table]
