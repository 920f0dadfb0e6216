"""Keys WITHOUT OVERLAPS, and indexes that took uuid's class before ulid had its own."""

import os
import shutil

import psycopg
import pytest
import stored_data
from psycopg.errors import ExclusionViolation, ForeignKeyViolation, InsufficientPrivilege

ENABLE = "SELECT ksid_enable_without_overlaps()"
TEMPORAL = (
    "CREATE TABLE leases (id {}, during int4range, PRIMARY KEY (id, during WITHOUT OVERLAPS))"
)


@pytest.fixture
def from_18(db):
    if not stored_data.has_without_overlaps(db):
        pytest.skip("WITHOUT OVERLAPS needs PostgreSQL 18")


def test_the_scripts_leave_nothing_to_enable(db):
    assert db.value(ENABLE) is False
    db.rows("DROP EXTENSION ksid; CREATE EXTENSION ksid VERSION '1.0.0'")
    db.rows("ALTER EXTENSION ksid UPDATE")
    assert db.value(ENABLE) is False


def test_the_script_runs_no_namesake_of_its_routine(db):
    db.rows(
        """DROP EXTENSION ksid;
           CREATE FUNCTION ksid_enable_without_overlaps(integer DEFAULT 0) RETURNS boolean
               LANGUAGE plpgsql AS $$ BEGIN RAISE 'a decoy ran'; END $$"""
    )
    with pytest.raises(psycopg.errors.AmbiguousFunction):
        db.rows("CREATE EXTENSION ksid")


@pytest.mark.parametrize("type", stored_data.OWN_TYPES)
def test_without_overlaps(db, from_18, type):
    db.rows(
        f"""{TEMPORAL.format(type)};
            CREATE TABLE stays (LIKE leases, FOREIGN KEY (id, PERIOD during) REFERENCES leases);
            INSERT INTO leases SELECT {type}_generate(), '[1,5)' FROM generate_series(1, 500);
            INSERT INTO leases SELECT id, '[5,9)' FROM leases;
            INSERT INTO stays SELECT id, '[2,8)' FROM leases"""
    )
    with pytest.raises(ExclusionViolation):
        db.rows("INSERT INTO leases SELECT max(id), '[8,10)' FROM leases")
    with pytest.raises(ForeignKeyViolation):
        db.rows("INSERT INTO stays SELECT max(id), '[8,10)' FROM leases")
    with pytest.raises(ForeignKeyViolation):
        db.rows("DELETE FROM leases WHERE id = (SELECT min(id) FROM leases)")


def test_enabling_takes_a_superuser_and_follows_the_extension(db, dbname, from_18):
    """stored_data.verify() calls it after a real pg_upgrade from an older server."""
    db.rows(
        f"""ALTER OPERATOR FAMILY ksuid_ops USING gist DROP FUNCTION 12 ("any", "any");
            CREATE SCHEMA "odd ""name";
            ALTER EXTENSION ksid SET SCHEMA "odd ""name";
            SET search_path = public, "odd ""name";
            CREATE ROLE {dbname}_user;
            GRANT USAGE ON SCHEMA "odd ""name" TO PUBLIC"""
    )
    with pytest.raises(psycopg.errors.UndefinedObject, match="equality operator"):
        db.rows(TEMPORAL.format("ksuid"))
    with pytest.raises(InsufficientPrivilege, match="superuser"):
        db.rows(f"SET LOCAL ROLE {dbname}_user; {ENABLE}")

    assert [db.value(ENABLE), db.value(ENABLE)] == [True, False]
    db.rows(TEMPORAL.format("ksuid"))


def create_and_update(db):
    db.rows("DROP EXTENSION IF EXISTS ksid; CREATE EXTENSION ksid VERSION '1.0.0'")
    stored_data.create(db)
    files = "SELECT relfilenode FROM pg_class WHERE relkind = 'i' ORDER BY oid"
    before = db.column(files)
    db.rows("ALTER EXTENSION ksid UPDATE")
    assert db.column(files) == before


def classes(db, table):
    return db.column(
        """SELECT opcname FROM pg_index JOIN pg_opclass c ON c.oid = ANY (indclass)
           WHERE indrelid = %s::regclass AND opcintype IN ('ulid'::regtype, 'uuid'::regtype)""",
        table,
    )


def verify_old_classes(db):
    """A dump names a class that is no longer the default, except in a primary key."""
    assert classes(db, "ulid_gist") == classes(db, "bookings") == ["gist_uuid_ops"]
    assert classes(db, "ulid_gin") == ["uuid_ops"]
    if stored_data.has_without_overlaps(db):
        assert classes(db, "leases") == ["ulid_ops"]
    stored_data.verify_indexes(db)


def test_dump_after_the_update(server, db, dbname):
    create_and_update(db)
    server.sql(f"CREATE DATABASE {dbname}_copy")
    dump = server.run("pg_dump", dbname)
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", f"{dbname}_copy", stdin=dump)
    with server.connect(f"{dbname}_copy") as copy:
        verify_old_classes(copy)
    server.sql(f"DROP DATABASE {dbname}_copy WITH (FORCE)")


def test_pg_upgrade_after_the_update(new_server, from_18):
    """Our class takes over the primary key's files, which btree_gist wrote."""
    old, new = new_server(), new_server()
    with old.start().connect() as db:
        create_and_update(db)
        assert classes(db, "leases") == ["gist_uuid_ops"]
    old.stop()

    bindir = os.path.dirname(shutil.which("pg_upgrade"))
    new.run("pg_upgrade", "-U", "postgres", "-b", bindir, "-d", old.data, "-D", new.data)
    with new.start().connect() as db:
        verify_old_classes(db)
