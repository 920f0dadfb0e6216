import contextlib
import itertools
import os
import shutil

import pytest
import released
from cluster import Cluster
from formats import IDENTITY

database_numbers = itertools.count()


@pytest.fixture(scope="session")
def server():
    """Shared by the tests that neither restart nor reconfigure a server."""
    with Cluster({**IDENTITY, "max_wal_size": "4GB", "jit": "off"}) as cluster:
        yield cluster
        assert "terminated by signal" not in cluster.log.read_text(errors="replace")


def create_database(server, name):
    """Copying a template's files takes a third of the time of installing ksid again."""
    with server.connect() as db:
        if not db.rows("SELECT oid FROM pg_database WHERE datname = 'with_ksid'"):
            db.rows("CREATE DATABASE with_ksid")
            server.sql("CREATE EXTENSION ksid", dbname="with_ksid")
        strategy = "STRATEGY file_copy" if db.connection.info.server_version >= 150000 else ""
        db.rows(f"CREATE DATABASE {name} TEMPLATE with_ksid {strategy}")


@pytest.fixture
def dbname(server):
    """A new database on the shared server, with ksid installed."""
    name = f"test{next(database_numbers)}"
    create_database(server, name)
    yield name
    server.sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def db(server, dbname):
    with server.connect(dbname) as session:
        yield session


@pytest.fixture
def release():
    """The copy of PostgreSQL that has the last release of ksid, as it was built."""
    if not released.BINDIR:
        pytest.skip("needs the last release: see --released in scripts/sandbox.sh")
    with released.Installation(released.BINDIR) as installation:
        yield installation


@pytest.fixture
def new_server():
    """Makes servers for one test, with Cluster's arguments. The caller starts them."""
    with contextlib.ExitStack() as stack:

        def make(settings=None, **options):
            cluster = Cluster({**IDENTITY, **(settings or {})}, **options)
            stack.callback(cluster.destroy)
            return cluster

        yield make


@pytest.fixture(scope="session")
def needs_extension():
    """Call it with a name to skip a test unless this PostgreSQL has that extension."""
    share = released.folder(os.path.dirname(shutil.which("pg_config")), "--sharedir")

    def check(name):
        if not (share / "extension" / f"{name}.control").exists():
            pytest.skip(f"this server has no extension {name}; see test/README.md")

    return check
