"""The pg_partman recipe in docs/partitioning.md. "make test-engines" provides it."""

import psycopg
import pytest
from manual import example

DAY = 86400


def recipe(db, name):
    sql = example("docs/partitioning.md", "pg_partman")
    if not db.value("SELECT to_regproc('partman.create_partition')"):
        sql = sql.replace("create_partition", "create_parent")
    if name != "uuidv7":
        sql = sql.replace("id uuid", 'id text COLLATE "C"').replace("::uuid", f"::{name}")
    return sql.replace("uuidv7", name)


@pytest.fixture
def server(needs_extension, new_server):
    needs_extension("pg_partman")
    cluster = new_server(fake_clock=True).start()
    cluster.sql("CREATE EXTENSION ksid; CREATE SCHEMA partman")
    cluster.sql("CREATE EXTENSION pg_partman SCHEMA partman")
    return cluster


def maintain(db):
    """Returns the warnings, which is how some versions report a failure."""
    warnings = []
    db.connection.add_notice_handler(lambda notice: warnings.append(notice.message_primary))
    db.rows("SET client_min_messages = warning; SELECT partman.run_maintenance()")
    return warnings


@pytest.mark.parametrize("name", ["uuidv7", "ulid", "ksuid"])
def test_maintenance_and_retention(server, name):
    is_text = name in ("ulid", "ksuid")
    time = f"{name}_timestamp({f'id::{name}' if is_text else 'id'})"
    with server.connect() as db:
        db.rows(recipe(db, name))
        for day in range(0, 100, 3):
            server.set_clock(day * DAY)
            db.rows("INSERT INTO events DEFAULT VALUES")
            assert maintain(db) == []

        assert db.value("SELECT count(*) FROM events_default") == 0
        age = f"round(extract(epoch FROM now() - {time}) / {DAY})::int"
        assert db.column(f"SELECT {age} FROM events ORDER BY id DESC") == list(range(0, 91, 3))
        assert db.value("SELECT count(DISTINCT tableoid) FROM events") == 31
        assert db.value("SELECT count(*) FROM pg_tables WHERE tablename ~ '^events_p'") < 100

        recent = "now() - interval '1 hour'"
        condition = f"id >= {name}_min({recent})::text" if is_text else f"{time} >= {recent}"
        query = f"SELECT * FROM events WHERE {condition}"
        assert len(db.rows(query)) == 1
        assert int(db.plan(query).split("Subplans Removed: ")[1].split()[0]) >= 89


def test_decoder_must_take_text(server):
    with server.connect() as db:
        try:
            db.rows(recipe(db, "uuidv7").replace("public.id_time", "public.uuidv7_timestamp"))
            complaints = maintain(db)
        except psycopg.Error as error:
            complaints = [str(error)]
    assert "uuidv7_timestamp(text) does not exist" in "".join(complaints)


@pytest.mark.parametrize("type", ["ulid", "ksuid", "flake"])
def test_own_types_are_refused(server, type):
    server.sql(f"CREATE TABLE events (id {type} PRIMARY KEY) PARTITION BY RANGE (id)")
    with pytest.raises(psycopg.Error, match="(?i)data type"):
        server.sql(
            f"""SELECT partman.create_parent('public.events', 'id', '1 day',
                    p_time_encoder => 'public.{type}_min',
                    p_time_decoder => 'public.{type}_timestamp')"""
        )
