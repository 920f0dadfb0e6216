"""The jobs in docs/partitioning.md, under pg_cron. "make test-engines" provides it."""

from cluster import wait_until
from manual import example


def test_daily_upkeep(needs_extension, new_server):
    needs_extension("pg_cron")
    settings = {"shared_preload_libraries": "pg_cron", "cron.use_background_workers": "on"}
    server = new_server(settings).start()
    server.sql(
        """CREATE EXTENSION ksid; CREATE EXTENSION pg_cron;
           CREATE TABLE logs (id ulid DEFAULT ulid_generate()) PARTITION BY RANGE (id);
           SELECT ksid_create_partitions('logs', current_date - 93, current_date - 87, '1 day');
           INSERT INTO logs SELECT ulid_min(current_date - age)
           FROM unnest('{93, 91, 88}'::int[]) age"""
    )
    server.sql(example("docs/partitioning.md", "pg_cron"))

    # Rather than wait for three in the morning, have both jobs run when the server starts.
    server.sql("SELECT cron.alter_job(jobid, schedule => '@reboot') FROM cron.job")
    server.stop()
    with server.start().connect() as db:
        ended = "SELECT status FROM cron.job_run_details WHERE end_time IS NOT NULL"
        wait_until(lambda: len(db.rows(ended)) == 2, "both jobs to end")
        assert db.column(ended) == ["succeeded"] * 2

        assert db.value("SELECT count(*) FROM logs") == 1
        db.rows("INSERT INTO logs VALUES (DEFAULT), (ulid_min(now() + interval '6 days'))")
