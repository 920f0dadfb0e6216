"""Without preloading, the horizons need a few bytes of the server's spare shared memory."""

import os
import subprocess
from pathlib import Path

import pytest
from generators import ORDERED, draw, increasing
from psycopg import errors


@pytest.fixture
def greedy_library(tmp_path):
    library, source = tmp_path / "spare_memory.so", Path(__file__).with_name("spare_memory.c")
    config = [os.environ["PG_CONFIG"], "--cc", "--includedir-server"]
    compiler, headers = subprocess.check_output(config, text=True).splitlines()
    flags = ["-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{headers}"]
    subprocess.run([*compiler.split(), *flags, "-o", library, source], check=True)
    return library


def test_ids_keep_coming_when_there_is_none(new_server, greedy_library):
    server = new_server({"statement_timeout": "1min"}).start()
    server.sql("CREATE EXTENSION ksid")
    with server.connect() as db:
        # Before PostgreSQL 17 the counters are in the spare memory too.
        db.rows(f"SELECT ksid_status(); LOAD '{greedy_library}'")
        assert all(increasing(draw(db, call)) for call in ORDERED)

        # Surviving the error has neither kept a lock nor left interrupts held off.
        with pytest.raises(errors.QueryCanceled):
            db.rows("SET statement_timeout = 10; SELECT pg_sleep(60)")
        assert server.sql("SELECT size FROM pg_shmem_allocations WHERE name = 'ksid horizon'") == []

        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="unavailable") as caught:
            db.rows("SELECT ulid_horizon()")
        assert "shared_preload_libraries" in caught.value.diag.message_hint


def test_preloading_claims_it_first(new_server, greedy_library):
    server = new_server({"shared_preload_libraries": "ksid"}).start()
    with server.connect() as db:
        db.rows(f"CREATE EXTENSION ksid; LOAD '{greedy_library}'")
        id = db.value("SELECT ulid_generate()::text")
        assert db.value("SELECT %s::ulid < ulid_horizon()", id)
