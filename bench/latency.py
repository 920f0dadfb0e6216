"""Single-row inserts under pgbench."""

from cluster import Cluster
from harness import Bench, Table, placed, start_server

SECONDS = 3


def run_pgbench(server: Cluster, clients: int) -> list[int]:
    """Every transaction's latency in microseconds, sorted."""
    options = f"-n -M prepared -c {clients} -T {SECONDS} -l --log-prefix=latency -f -"
    with placed(server, clients):
        server.run("pgbench", *options.split(), stdin="INSERT INTO t DEFAULT VALUES")
    latencies = []
    for log in server.dir.glob("latency*"):
        latencies += [int(line.split()[2]) for line in log.read_text().splitlines()]
        log.unlink()
    return sorted(latencies)


def single_rows(bench: Bench) -> list[Table]:
    table = Table("Single-row inserts")
    keys = bench.keys()

    # Commits do not wait for the disk, so the only flush that shows is the mark's.
    with start_server(synchronous_commit="off") as server:
        for clients in (1, 2, 16):
            for name in ("bigint identity", bench.baseline, "ulid", "snowflake"):
                server.sql(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id {keys[name]} PRIMARY KEY)")
                server.sql("CHECKPOINT")
                us = run_pgbench(server, clients)
                table.add(
                    {
                        "Clients": clients,
                        "Key": name,
                        "Rows per second": len(us) // SECONDS,
                        "Median, µs": us[len(us) // 2],
                        "99%, µs": us[len(us) * 99 // 100],
                        "99.99%, µs": us[len(us) * 9999 // 10000],
                        "Worst, µs": us[-1],
                    }
                )
    return [table]
