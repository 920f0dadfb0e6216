"""The hypertables of docs/timescaledb.md. "make test-engines" provides TimescaleDB."""

import psycopg
import pytest
from cluster import Cluster
from formats import IDENTITY, id_at
from manual import example
from plans import checked_rows, rows_read, tables_read

PAGE = "docs/timescaledb.md"
RECIPES = {
    "ulid": example(PAGE, "hypertable ulid"),
    "uuidv7": example(PAGE, "hypertable uuidv7"),
    "snowflake": example(PAGE, "hypertable snowflake"),
}

# A row every ten minutes, up to five minutes ago.
DAYS, ROWS_A_DAY = 30, 144
HOUR_AGO = "now() - interval '1 hour'"


# TimescaleDB's hooks are set at a session's first query, so only preloading puts ours first.
@pytest.fixture(scope="module", params=["timescaledb", "ksid, timescaledb"])
def server(request, needs_extension):
    needs_extension("timescaledb")
    settings = {
        "shared_preload_libraries": request.param,
        "timescaledb.max_background_workers": 0,
        "timescaledb.telemetry_level": "off",
        "jit": "off",
        "random_page_cost": 1.1,
    }
    with Cluster({**IDENTITY, **settings}) as cluster:
        yield cluster
        assert "terminated by signal" not in cluster.log.read_text(errors="replace")


def chunks_read(db, sql):
    return len(tables_read(db, sql) - {"events"})


def make_events(db, name):
    new_id = id_at(name, "now() - (n - 0.5) * interval '10 min'", "n")
    db.rows("CREATE EXTENSION timescaledb")
    db.rows(
        f"""{RECIPES[name]}
            INSERT INTO events
            SELECT {new_id}, repeat('x', 500) FROM generate_series({DAYS * ROWS_A_DAY}, 1, -1) n;
            ANALYZE events"""
    )


@pytest.mark.parametrize("name", RECIPES)
def test_conditions_skip_chunks_and_use_the_key(server, dbname, db, name):
    make_events(db, name)
    since = f"SELECT id FROM events WHERE {name}_timestamp(id) >= {{}} ORDER BY id"
    constant = db.value(f"SELECT quote_literal({HOUR_AGO})")

    for sql in [since.format(constant), since.format(HOUR_AGO), f"EXECUTE q({constant})"]:
        with server.connect(dbname) as new:
            new.rows("SET plan_cache_mode = force_generic_plan")
            if sql.startswith("EXECUTE"):
                new.rows(f"PREPARE q AS {since.format('$1')}")

            # It is the query that loads ksid. The hour can span two chunks.
            assert chunks_read(new, sql) <= 2, new.plan(sql)
            assert "Index Cond: (id >=" in new.plan(sql)
            assert len(checked_rows(new, sql)) == 6


@pytest.mark.parametrize("name", RECIPES)
def test_newest_rows(db, name):
    make_events(db, name)
    by_time = f"SELECT id FROM events ORDER BY {name}_timestamp(id) DESC LIMIT 3"
    by_id = "SELECT id FROM events ORDER BY id DESC LIMIT 3"
    assert checked_rows(db, by_time) == db.rows(by_id)
    assert rows_read(db, by_time) <= DAYS + 4
    assert chunks_read(db, by_id) <= 2


@pytest.mark.parametrize("name", RECIPES)
def test_date_arithmetic(db, name):
    make_events(db, name)
    sql = f"SELECT count(*) FROM events WHERE {name}_timestamp(id)::date = current_date - 9"
    assert checked_rows(db, sql) == [(ROWS_A_DAY,)]
    assert rows_read(db, sql) <= 3 * ROWS_A_DAY
    assert chunks_read(db, sql) <= 2 or name != "snowflake"


@pytest.mark.parametrize("name", RECIPES)
def test_retention(db, name):
    make_events(db, name)
    old = id_at(name, "now() - age * interval '1 day'", "age")
    db.rows(f"INSERT INTO events SELECT {old} FROM unnest('{{89, 92, 100}}'::int[]) age")
    db.rows("INSERT INTO events DEFAULT VALUES")
    assert len(db.rows(RECIPES[name].splitlines()[-1])) == 2
    assert db.value("SELECT count(*) FROM events") == DAYS * ROWS_A_DAY + 2


@pytest.mark.parametrize("name", ["ulid", "uuidv7"])
def test_paging_from_the_first_tick_of_a_chunk(db, name):
    make_events(db, name)
    midnight = db.value("SELECT quote_literal(current_date::timestamptz - interval '1 day')")
    first, last = f"{name}_min({midnight})", f"{name}_max({midnight})"
    db.rows(f"INSERT INTO events VALUES ({first}, 'first'), ({last}, 'last')")

    def page(condition):
        return db.value(f"SELECT body FROM events WHERE {condition} ORDER BY id DESC LIMIT 1")

    assert page(f"({name}_timestamp(id), id) < ({midnight}, {last})") == "first"
    assert page(f"id <= {last} AND id <> {last}") == "first"

    # This bound is stable, as a horizon is.
    assert page(f"id < CASE WHEN now() IS NOT NULL THEN {last} END") == "first"
    assert page(f"id < {last}") != "first", "TimescaleDB is mended: update the manual"


@pytest.mark.parametrize("name", RECIPES)
def test_feed(server, dbname, db, name):
    make_events(db, name)
    poll = f"SELECT body FROM events WHERE id < {name}_horizon() ORDER BY id DESC LIMIT 1"
    with server.connect(dbname) as slow:
        slow.rows("BEGIN; INSERT INTO events (body) VALUES ('slow')")
        db.rows("INSERT INTO events (body) VALUES ('quick')")
        assert db.value(poll).startswith("x")
        slow.rows("COMMIT; SELECT pg_sleep(0.002)")
    assert db.value(poll) == "quick"


def test_uuid_of_another_version(db):
    make_events(db, "uuidv7")
    random = "'ffffffff-0000-4000-8000-000000000000'"
    keyset = f"(uuidv7_timestamp(id), id) < ('2100-01-01', {random})"
    assert db.value(f"SELECT count(*) FROM events WHERE {keyset}") == DAYS * ROWS_A_DAY
    with pytest.raises(psycopg.Error, match="returned NULL"):
        db.rows(f"SELECT FROM events WHERE id = {random}")
