"""ksid_drop_partitions() against a loop of DROP TABLE."""

from harness import Bench, Table, start_server, timer

# A uuid key is the harder case, since its partitions are searched for other versions.
KEYS = {"ulid": "ulid_generate()", "uuid": "uuidv7_generate()"}

LOOP = """DO $$ DECLARE name regclass; BEGIN
    FOR name IN SELECT inhrelid FROM pg_inherits WHERE inhparent = 'logs'::regclass LOOP
        EXECUTE 'DROP TABLE ' || name;
    END LOOP;
END $$"""


def dropping(bench: Bench) -> list[Table]:
    table = Table("Dropping daily partitions of one row each, up to the commit")
    most = max(bench.rows * 3 // 1000, 10)

    for count in most // 10, most:
        for type, default in KEYS.items():
            settings = {"max_locks_per_transaction": max(most // 4, 64), "fsync": "off"}
            with start_server(**settings) as server, server.connect() as db:
                db.rows(
                    f"""CREATE TABLE logs (id {type} PRIMARY KEY DEFAULT {default})
                            PARTITION BY RANGE (id);
                        SELECT ksid_create_partitions(
                            'logs', '2000-01-01', date '2000-01-01' + {count}, '1 day');
                        INSERT INTO logs
                        SELECT uuidv7_generate_at(starts_at) FROM ksid_partitions('logs')"""
                )
                calls = {"ours": "SELECT ksid_drop_partitions('logs', now())", "loop": LOOP}
                best = bench.best(
                    {name: timer(db, sql, "BEGIN", "ROLLBACK") for name, sql in calls.items()}
                )
                assert len(db.rows(f"BEGIN; {calls['ours']}")) == count
            table.add(
                {
                    "Partitions": count,
                    "Key": type,
                    "ksid_drop_partitions, ms": round(best["ours"] * 1e3),
                    "DROP TABLE, ms": round(best["loop"] * 1e3),
                    "Times the loop's time": round(best["ours"] / best["loop"], 2),
                }
            )
    return [table]
