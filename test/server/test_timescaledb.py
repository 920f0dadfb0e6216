"""The hypertables of docs/partitioning.md. "make test-engines" provides TimescaleDB."""

import pytest
from cluster import Cluster
from formats import IDENTITY, id_at
from manual import example
from plans import checked_rows, rows_read, tables_read

PAGE = "docs/partitioning.md"
RECIPES = {
    "ulid": example(PAGE, "hypertable ulid"),
    "uuidv7": example(PAGE, "hypertable uuidv7"),
    "snowflake": example(PAGE, "hypertable snowflake"),
}
BY_FUNCTION = """CREATE TABLE events (id uuid PRIMARY KEY, body text);
    SELECT create_hypertable('events',
        by_range('id', interval '1 day', partition_func => 'uuidv7_timestamp'))"""
BY_TIME = [("ulid", RECIPES["ulid"]), ("uuidv7", RECIPES["uuidv7"]), ("uuidv7", BY_FUNCTION)]
by_time = pytest.mark.parametrize("name, recipe", BY_TIME, ids=["ulid", "its own", "a function"])

# A row every ten minutes, up to five minutes ago.
DAYS, ROWS_A_DAY = 30, 144
HOUR_AGO = "now() - interval '1 hour'"
ROWS_SCANNED = """SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0))
    FROM pg_stat_xact_all_tables WHERE relname LIKE '%chunk' AND schemaname LIKE '%internal'"""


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


def make_events(db, name, recipe=None):
    new_id = id_at(name, "now() - (n - 0.5) * interval '10 min'", "n")
    db.rows("CREATE EXTENSION timescaledb")
    db.rows(
        f"""{recipe or RECIPES[name]};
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
            # At some times of day the newest chunk is too small to be worth an index.
            new.rows("SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off")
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


@by_time
def test_ids_in_the_first_tick_of_a_chunk(server, dbname, db, name, recipe):
    """Each query is the first of its connection, and is compared with a plain table."""
    make_events(db, name, recipe)
    midnight = db.value("SELECT quote_literal(current_date::timestamptz - interval '1 day')")
    a, b = (db.value(f"SELECT quote_literal({name}_{end}({midnight}))") for end in ("min", "max"))
    db.rows(f"INSERT INTO events VALUES ({a}), ({b}); CREATE TABLE plain AS TABLE events")

    tests = [f"id {op} {x}" for op in ("<", "<=", ">=", ">") for x in (a, b)]
    tests += [f"{b} > id", f"id > {a} AND id <= {b}", f"id >= ANY (ARRAY[{b}]::ulid[]::uuid[])"]
    tests += [f"({name}_timestamp(id), id) {op} ({midnight}, {b})" for op in ("<", ">", ">=")]
    queries = [f"SELECT count(*) FROM {{0}} WHERE {test}" for test in tests] + [
        f"SELECT count(*) FROM {{0}} e JOIN plain p ON e.id = p.id WHERE p.id < {b}",
        f"SELECT count(*) FROM (TABLE {{0}} UNION ALL TABLE {{0}}) u WHERE id >= {b}",
        f"SET ksid.enable_time_rewrite = off; SELECT count(*) FROM {{0}} WHERE id >= {b}",
        f"BEGIN; DELETE FROM {{0}} WHERE id >= {b}; SELECT count(*) FROM {{0}}",
    ]
    timed = f"SELECT {name}_timestamp(id) t, id FROM {{0}}"
    queries += [
        f"SELECT count(*) FROM ({timed} UNION ALL {timed}) u WHERE (t, id) {op} ({midnight}, {b})"
        for op in ("<", ">=")
    ]
    for query in queries:
        got, wanted = (server.sql(query.format(t), dbname=dbname) for t in ("events", "plain"))
        assert got == wanted, query
    assert chunks_read(db, f"SELECT FROM events WHERE id > {a} AND id <= {b}") == 1


@by_time
def test_horizon_that_was_fetched(db, name, recipe):
    """With a chunk for each millisecond, every ID is in a chunk's first."""
    db.rows("CREATE EXTENSION timescaledb")
    db.rows(recipe.replace("interval '1 day'", "interval '1 ms'"))
    for _ in range(10):
        horizon = db.value(f"SELECT {name}_horizon()::text")
        first = f"{name}_min({name}_timestamp('{horizon}'))"
        db.rows(f"INSERT INTO events VALUES ({first}) ON CONFLICT DO NOTHING")
        below = f"SELECT count(*) FILTER (WHERE id < '{horizon}') FROM events"
        assert db.value(f"SELECT count(*) FROM events WHERE id < '{horizon}'") == db.value(below)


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


@pytest.mark.parametrize("recipe", [RECIPES["uuidv7"], BY_FUNCTION], ids=["its own", "a function"])
def test_uuid_of_another_version(db, recipe):
    make_events(db, "uuidv7", recipe)
    random = "'ffffffff-0000-4000-8000-000000000000'"
    for test, count in [
        (f"(uuidv7_timestamp(id), id) < ('2100-01-01', {random})", DAYS * ROWS_A_DAY),
        ("ulid_timestamp(id::ulid) >= '2020-01-01'", DAYS * ROWS_A_DAY),
        (f"id < {random}", DAYS * ROWS_A_DAY),
        (f"id = {random}", 0),
        (f"id IN ({random}, uuidv7_min('2020-01-01'))", 0),
    ]:
        assert db.value(f"SELECT count(*) FROM events WHERE {test}") == count


def test_conditions_that_contradict_each_other(db):
    make_events(db, "ulid")
    db.rows("SET constraint_exclusion = on; SET enable_seqscan = off")
    id = db.value("SELECT quote_literal(id) FROM events ORDER BY id LIMIT 1")
    later = db.value(f"SELECT quote_literal(ulid_max(ulid_timestamp({id}::ulid) + '1 s')::uuid)")
    query = f"""SELECT body FROM events WHERE id = {id} AND id::uuid >= {later}
                AND ulid_timestamp(id) < (SELECT now())"""
    assert db.rows(query) == []
    assert chunks_read(db, query) == 0


@pytest.mark.parametrize("column", ["id", "user_id"])
@pytest.mark.parametrize("name", RECIPES)
def test_lookup_by_public_id(server, dbname, db, name, column):
    """TimescaleDB may scan the chunks of a query with a LIMIT by queries of their own."""
    make_events(db, name)
    type = db.value("SELECT pg_typeof(id)::text FROM events LIMIT 1")
    db.rows(
        f"""SELECT ksid_create_public_id_key(); ALTER TABLE events ADD user_id {type};
            UPDATE events SET user_id = id; CREATE INDEX ON events (user_id); ANALYZE events"""
    )
    ((id, public),) = db.rows(
        "SELECT id::text, quote_literal(ksid_public_id('', id)) FROM events OFFSET 1000 LIMIT 1"
    )
    for test in (f"= {public}", f"IN ({public}, 'none')"):
        for rest in ("", "LIMIT 5", "ORDER BY events.id DESC LIMIT 5"):
            query = f"SELECT id::text FROM events WHERE ksid_public_id('', {column}) {test} {rest}"
            with server.connect(dbname) as new:
                assert new.rows(query) == [(id,)]
                new.rows("BEGIN")
                before = new.value(ROWS_SCANNED)
                new.rows(query)
                assert new.value(ROWS_SCANNED) - before < 3 * ROWS_A_DAY, query


def test_limit_costs_other_lookups_no_index(db):
    make_events(db, "ulid")
    db.rows(
        """SELECT ksid_create_public_id_key();
           CREATE TABLE wanted AS SELECT ksid_public_id('', id) ref FROM events LIMIT 3;
           CREATE TABLE parent AS TABLE events; ALTER TABLE parent ADD PRIMARY KEY (id);
           CREATE TABLE child () INHERITS (parent); ANALYZE"""
    )
    for query in [
        "SELECT id FROM wanted JOIN events ON ksid_public_id('', id) = ref LIMIT 5",
        "SELECT id FROM ONLY parent WHERE ksid_public_id('', id) = (TABLE wanted LIMIT 1) LIMIT 5",
    ]:
        assert db.rows(query)
        assert rows_read(db, query) < ROWS_A_DAY, db.plan(query)


def test_role_that_may_read_only_the_time(db):
    db.rows("CREATE EXTENSION timescaledb")
    db.rows(
        """BEGIN;
           CREATE TABLE logs (n int NOT NULL, id ulid,
               created_at timestamptz GENERATED ALWAYS AS (ulid_timestamp(id)) STORED);
           CREATE INDEX ON logs (id); SELECT create_hypertable('logs', by_range('n', 1000));
           INSERT INTO logs SELECT n, ulid_min(to_timestamp(n)) FROM generate_series(1, 5000) n;
           ANALYZE logs; CREATE ROLE reader; GRANT SELECT (n, created_at) ON logs TO reader;
           SET ROLE reader"""
    )
    query = "SELECT n FROM logs WHERE created_at = '1970-01-01 00:01Z' LIMIT 5"
    assert db.column(query) == [60]
    db.rows("RESET ROLE")
    assert "Index Cond: ((id >=" in "".join(db.column(f"EXPLAIN ANALYZE {query}"))


def test_hypertable_without_ids_is_left_alone(db):
    db.rows("CREATE EXTENSION timescaledb; LOAD 'ksid'")
    db.rows(
        """CREATE FUNCTION read_time(text) RETURNS timestamptz IMMUTABLE LANGUAGE plpgsql
               AS 'BEGIN RETURN $1; END';
           CREATE TABLE logs (at text NOT NULL);
           SELECT create_hypertable('logs',
               by_range('at', interval '1 day', partition_func => 'read_time'));
           INSERT INTO logs SELECT '2024-01-0' || n || ' 12:00Z' FROM generate_series(1, 5) n"""
    )
    query = "SELECT count(*) FROM logs WHERE at < '2024-01-03 00:00Z'"
    assert db.value(query) == 2
    assert "CASE" not in db.plan(query)


def test_check_asks_for_the_statistics(db):
    remedies = "SELECT remedy FROM ksid_check() WHERE problem = 'library_not_loaded'"
    make_events(db, "uuidv7")
    assert db.rows(remedies) == []
    db.rows("DROP STATISTICS events_time")
    if "ksid" not in db.value("SHOW shared_preload_libraries"):
        db.rows(db.value(remedies))
    assert db.rows(remedies) == []
