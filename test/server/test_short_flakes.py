"""A short word is no Flake, but the short Flakes that earlier versions wrote still load."""

import pytest
from cluster import wait_until
from psycopg.errors import InvalidTextRepresentation

# Each kind of constant that a dump writes as text, and text that a definition reads as a Flake.
STORED = """
    CREATE DOMAIN early AS flake DEFAULT '2' CHECK (VALUE <> 'z');
    CREATE TABLE t (id flake PRIMARY KEY DEFAULT 'H31', ids flake[] DEFAULT '{1,z}', d early,
        word text DEFAULT 'abc', parsed flake GENERATED ALWAYS AS (word::flake) STORED,
        CHECK (id <> 'H30')) PARTITION BY RANGE (id);
    CREATE TABLE low PARTITION OF t FOR VALUES FROM ('0') TO ('LygHa16AHYG');
    CREATE TABLE high PARTITION OF t FOR VALUES FROM ('LygHa16AHYG') TO (MAXVALUE);
    CREATE INDEX ON t ((word::flake)) WHERE id > '10';
    INSERT INTO t (id) VALUES (DEFAULT), ('0'), ('zzzzzzzzzzzzzzzzz'), ('8HFaR8qWtRlGDHnO57');
    ALTER TABLE t ADD missing flake DEFAULT '3';
    CREATE POLICY p ON t USING (id <> '4');
    CREATE FUNCTION f(a flake DEFAULT '5') RETURNS flake RETURN greatest(a, '6');
    CREATE VIEW v AS SELECT *, f() FROM t WHERE id <> '7';
    CREATE MATERIALIZED VIEW m AS SELECT id, word::flake FROM t WHERE id <> '8';
    ANALYZE t
"""

CONTENTS = """
    SELECT t.tableoid::regclass::text, id::uuid, v.ids[2]::uuid, v.d::flake::uuid, v.parsed::uuid,
        v.missing::uuid, f::uuid, m.word::uuid
    FROM t JOIN v USING (id) JOIN m USING (id) ORDER BY id
"""


def test_a_word_deletes_and_inserts_nothing(db):
    db.rows("CREATE TABLE t AS SELECT flake_generate() AS id")
    with pytest.raises(InvalidTextRepresentation, match="write flake_timestamp"):
        db.rows("DELETE FROM t WHERE id > 'yesterday'")
    db.rows("SET check_function_bodies = off")  # as migration tools do
    with pytest.raises(InvalidTextRepresentation, match="too short"):
        db.rows("INSERT INTO t VALUES ('undefined')")
    assert db.value("SELECT count(*) FROM t WHERE id > '0'") == 1


def test_what_the_last_release_stored_restores_and_upgrades(release, new_server):
    old = new_server(bindir=release.bindir).start()
    old.sql("CREATE EXTENSION ksid;" + STORED)
    expected = old.sql(CONTENTS)
    assert len(expected) == 4

    new = new_server().start()
    for name, options in {"copy": [], "inserts": ["--inserts", "--enable-row-security"]}.items():
        dump = old.run("pg_dump", *options)
        assert "'LygHa16AHYG'" in dump
        new.sql(f"CREATE DATABASE {name}")
        new.run("psql", "-X", "-v", "ON_ERROR_STOP=1", name, stdin=dump)
        assert new.sql(CONTENTS, dbname=name) == expected

    old.run("pg_dump", "-Fc", "-f", new.dir / "archive")
    new.run("pg_restore", "--jobs=2", "--exit-on-error", "-d", "postgres", "archive")
    assert new.sql(CONTENTS) == expected

    old.stop()
    upgraded = new_server()
    upgraded.run("pg_upgrade", "-U", "postgres", "-b", old.bindir, "-d", old.data, "-D", "data")
    assert upgraded.start().sql(CONTENTS) == expected


def test_a_subscription_reads_short_flakes(new_server):
    """A column of text sends what a column of an earlier version's flakes does."""
    server = new_server({"wal_level": "logical"}).start()
    server.sql("CREATE DATABASE old")
    with server.connect("old") as old, server.connect() as new:
        old.rows("CREATE TABLE t (id text); INSERT INTO t VALUES ('1')")
        old.rows("CREATE PUBLICATION p FOR TABLE t")
        old.rows("SELECT pg_create_logical_replication_slot('s', 'pgoutput')")
        new.rows("CREATE EXTENSION ksid; CREATE TABLE t (id flake)")
        new.rows(
            f"""CREATE SUBSCRIPTION s CONNECTION '{server.conninfo("old")}' PUBLICATION p
                WITH (create_slot = false)"""
        )
        wait_until(lambda: new.rows("TABLE t"), "the first copy")
        old.rows("INSERT INTO t VALUES ('z')")
        wait_until(lambda: len(new.rows("TABLE t")) == 2, "the insert")
        assert new.column("SELECT id::text FROM t") == ["1".zfill(18), "z".zfill(18)]
