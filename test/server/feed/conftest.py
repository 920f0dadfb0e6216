"""One scene for the horizon's tests: a table, a slow transaction and a reader."""

from contextlib import ExitStack

import pytest
from cluster import Cluster, wait_until
from feed import Feed, create_events
from formats import IDENTITY


@pytest.fixture(scope="module")
def server():
    """Past its first wraparound, so that a 32-bit xid differs from the full one."""
    settings = {
        "max_prepared_transactions": 2,
        "autovacuum": "off",
        "jit": "off",
        "max_connections": 20,
    }
    cluster = Cluster({**IDENTITY, **settings})
    cluster.run("pg_resetwal", "--epoch=3", cluster.data)
    with cluster:
        cluster.sql("CREATE EXTENSION ksid; SELECT ulid_generate()")
        cluster.sql("CREATE DATABASE other")
        cluster.sql("CREATE EXTENSION ksid", dbname="other")
        cluster.sql("CREATE TABLE plain AS SELECT 1 AS n; CREATE ROLE ordinary LOGIN")
        yield cluster
        assert "terminated by signal" not in cluster.log.read_text()


@pytest.fixture
def connect(server):
    with ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(server.connect(*args, **options))
    for gid, dbname in server.sql("SELECT gid, database FROM pg_prepared_xacts"):
        server.sql(f"ROLLBACK PREPARED '{gid}'", dbname=dbname)
    server.sql("DROP TABLE IF EXISTS events, spare, other CASCADE")
    busy = "SELECT FROM pg_stat_activity WHERE xact_start < now() AND datname IS NOT NULL"
    wait_until(lambda: not server.sql(busy), "the test's transactions to end")


@pytest.fixture
def name():
    """The format, for the tests that are not run on several."""
    return "ulid"


@pytest.fixture
def db(connect, name):
    session = connect()
    create_events(session, name)
    return session


@pytest.fixture
def slow(connect):
    session = connect()
    session.rows("BEGIN")
    return session


@pytest.fixture
def reader(connect):
    return connect()


@pytest.fixture
def feed(name):
    return Feed(name)
