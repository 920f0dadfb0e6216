"""A dump restores on another server, with its data, its indexes and the mark."""

import pytest
import stored_data
from cluster import Cluster
from formats import IDENTITY
from manual import example
from psycopg.errors import CheckViolation

# Database: the role that owns, dumps and restores it, and the extension's schema.
DATABASES = {"usual": ("postgres", "public"), "owned": ("app", "ids")}


def connect(cluster, database, user="postgres"):
    """The schema "ids" is on this session's path only, not on that of the tools."""
    session = cluster.connect(database, user)
    session.rows("SET search_path = public, ids")
    return session


@pytest.fixture(scope="module")
def source():
    with Cluster(IDENTITY, fake_clock=True) as cluster:
        cluster.set_clock(stored_data.AHEAD_SECONDS)
        cluster.sql("CREATE ROLE app LOGIN")
        for database, (owner, schema) in DATABASES.items():
            cluster.sql(f"CREATE DATABASE {database} OWNER {owner}")
            with connect(cluster, database, owner) as db:
                db.rows(f"CREATE SCHEMA IF NOT EXISTS {schema}")
                db.rows(f"CREATE EXTENSION ksid SCHEMA {schema}")
                stored_data.create(db)
        yield cluster


@pytest.fixture
def target(new_server):
    """New for each test, so that its counters cannot have learnt the mark already."""
    cluster = new_server().start()
    cluster.sql("CREATE ROLE app LOGIN")
    return cluster


def dump_and_restore(source, target, database, format, *dump_options):
    owner, _ = DATABASES[database]
    login, archive = ["-U", owner, "-d", database], target.dir / "archive"
    jobs = ["--jobs=3"] if format == "directory" else []

    source.run("pg_dump", *login, *jobs, *dump_options, "--no-sync", "-F", format, "-f", archive)
    target.sql(f"CREATE DATABASE {database} OWNER {owner}")
    if format == "plain":
        target.run("psql", *login, "-X", "-v", "ON_ERROR_STOP=1", "-f", archive)
    else:
        target.run("pg_restore", *login, *jobs, "--exit-on-error", archive)


def definitions(cluster, database):
    """Without psql's commands, which hold a random key."""
    lines = cluster.run("pg_dump", "--schema-only", database).splitlines()
    return [line for line in lines if not line.startswith("\\")]


def verify(source, target, database):
    assert definitions(target, database) == definitions(source, database)
    with connect(source, database) as old, connect(target, database) as new:
        stored_data.verify(new, stored_data.contents(old))


@pytest.mark.parametrize(
    "database, format",
    [("usual", "plain"), ("usual", "directory"), ("owned", "plain"), ("owned", "custom")],
)
def test_restore(source, target, database, format):
    dump_and_restore(source, target, database, format)
    verify(source, target, database)


def test_binary_copy(source, target):
    """The dump brings the definitions and the mark, and COPY the rows."""
    dump_and_restore(source, target, "owned", "custom", "--exclude-table-data=public.*")

    with connect(source, "owned") as old, connect(target, "owned") as new:
        # By name, each table comes after the one that it refers to.
        for table in stored_data.relations(old, "r"):
            with old.connection.cursor().copy(f"COPY {table} TO STDOUT BINARY") as reader:
                with new.connection.cursor().copy(f"COPY {table} FROM STDIN BINARY") as writer:
                    writer.write(b"".join(reader))
    verify(source, target, "owned")


def test_a_dump_of_one_table_leaves_the_mark_behind(source, target):
    """A limit, and the proof that the tests above owe their success to the mark."""
    target.sql("CREATE EXTENSION ksid")
    target.run("psql", "-X", stdin=source.run("pg_dump", "--table=snowflakes", "usual"))
    assert target.sql("SELECT snowflake_generate() < max(id) FROM snowflakes") == [(True,)]


@pytest.mark.parametrize("type, format", [("ulid", "ulid"), ("uuid", "uuidv7")])
def test_the_check_for_clients_ids_holds_and_restores(server, db, dbname, tmp_path, type, format):
    table = example("docs/formats.md", "client-ids")
    db.rows(table.replace("id ulid", f"id {type}").replace("ulid_time", f"{format}_time"))
    insert = f"INSERT INTO notes VALUES ({format}_generate_at(now() + %s))"
    for offset in "-5 years", "0 s", "4 min":
        db.rows(insert, offset)
    rows = db.rows("SELECT id::text FROM notes ORDER BY id")

    def verify():
        db.rows("INSERT INTO notes TABLE notes ON CONFLICT (id) DO UPDATE SET body = 'again'")
        assert db.rows("SELECT id::text FROM notes ORDER BY id") == rows
        for id in "f47ac10b-58cc-4372-a567-0e02b2c3d479", "00000000-0000-0000-0000-000000000000":
            with pytest.raises(CheckViolation):
                db.rows("INSERT INTO notes VALUES (%s)", id)
        with pytest.raises(CheckViolation):
            db.rows(insert, "1 hour")

    verify()
    dump = server.run("pg_dump", "--clean", dbname)
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", dbname, stdin=dump)
    verify()
    server.run("pg_dump", "-Fc", "-f", tmp_path / "archive", dbname)
    server.run("pg_restore", "--clean", "-ej2", "-d", dbname, tmp_path / "archive")
    verify()


def test_implied_equality_needs_the_search_path(server, db, dbname):
    """A limit: pg_dump has no way to name the schema of the "=" that USING implies.

    ulid escapes it, since it can fall back on uuid's operator.
    """
    for type in stored_data.OWN_TYPES:
        db.rows(
            f"""CREATE TABLE {type}s (id {type});
                CREATE VIEW {type}_pairs AS SELECT id FROM {type}s a JOIN {type}s b USING (id)"""
        )

    def restore(script):
        server.run("psql", "-X1", "-v", "ON_ERROR_STOP=1", "-f-", dbname, stdin=script)

    dumps = {
        type: server.run("pg_dump", "--clean", f"--table={type}_pairs", dbname)
        for type in stored_data.OWN_TYPES
    }
    restore(dumps.pop("ulid"))
    for dump in dumps.values():
        with pytest.raises(RuntimeError, match="operator does not exist"):
            restore(dump)
        restore(dump.replace("'search_path', ''", "'search_path', 'public'"))
