"""A table over two postgres_fdw shards, set up as docs/scaling.md says."""

import pytest
from cluster import Cluster
from formats import IDENTITY, SQL_TYPES, id_at
from manual import example

PAGE = "docs/scaling.md"

# An hour apart, so that 240 fall on each side of the boundary between the shards.
TIME = "timestamptz '2025-01-01Z' + n * interval '1 hour'"
NUMBERS = "generate_series(-240, 239) n"


@pytest.fixture(scope="module")
def shards():
    with Cluster() as archive, Cluster() as live:
        for shard in archive, live:
            shard.sql("CREATE DATABASE app")
            shard.sql(example(PAGE, "shard"), dbname="app")
        yield {"archive": archive, "live": live}


@pytest.fixture(scope="module")
def coordinator(shards):
    script = example(PAGE, "coordinator")
    for number, shard in enumerate(shards.values(), 1):
        assert f"'shard{number}'" in script
        script = script.replace(f"'shard{number}'", f"'{shard.dir}'")

    with Cluster(IDENTITY) as cluster:
        cluster.sql(script)
        cluster.sql(f"INSERT INTO events SELECT ulid_generate_at({TIME}) FROM {NUMBERS}")
        cluster.sql("INSERT INTO events (body) VALUES ('new')")
        yield cluster


@pytest.fixture
def db(coordinator):
    """A new connection, whose first query has to load the library."""
    with coordinator.connect() as session:
        yield session


def foreign_scans(plan):
    if plan["Node Type"] == "Foreign Scan":
        yield plan
    for child in plan.get("Plans", []):
        yield from foreign_scans(child)


def fetched(db, query):
    """For each foreign table that was read, the number of rows that its shard sent."""
    (explained,) = db.value(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")
    return {
        scan["Relation Name"]: scan["Actual Rows"] + scan.get("Rows Removed by Filter", 0)
        for scan in foreign_scans(explained["Plan"])
        if scan["Actual Loops"] > 0
    }


def test_rows_are_routed_by_their_time(shards, coordinator):
    query = "SELECT ulid_timestamp(id) < '2025-01-01Z', count(*) FROM events GROUP BY 1"
    assert shards["archive"].sql(query, dbname="app") == [(True, 240)]
    assert shards["live"].sql(query, dbname="app") == [(False, 241)]


@pytest.mark.parametrize(
    "condition, expected",
    [
        ("< '2024-12-23Z'", {"events_archive": 24}),
        ("BETWEEN '2025-01-01Z' AND '2025-01-02Z'", {"events_live": 25}),
        ("BETWEEN '2024-12-31Z' AND '2025-01-01Z'", {"events_archive": 24, "events_live": 1}),
        (">= now() - interval '1 hour'", {"events_live": 241}),
        ("> (SELECT now())", {"events_live": 0}),
    ],
)
def test_time_condition(db, condition, expected):
    """A shard sends all its rows when the time depends on the session, as the manual warns."""
    assert fetched(db, f"SELECT * FROM events WHERE ulid_timestamp(id) {condition}") == expected


def test_recent_rows(db):
    query = example(PAGE, "recent on shards")
    assert fetched(db, query) == {"events_live": 1}
    assert [body for _, body in db.rows(query)] == ["new"]


def test_parameters(db):
    db.rows(
        """SET plan_cache_mode = force_generic_plan;
           PREPARE day AS SELECT * FROM events
               WHERE ulid_timestamp(id) >= $1 AND ulid_timestamp(id) < $2"""
    )
    assert fetched(db, "EXECUTE day('2024-12-30Z', '2024-12-31Z')") == {"events_archive": 24}
    assert fetched(db, "EXECUTE day('2025-01-01Z', '2025-01-02Z')") == {"events_live": 24}


def test_lookup_by_id(db):
    id = db.value("SELECT min(id)::text FROM events")
    assert fetched(db, f"SELECT * FROM events WHERE id = '{id}'") == {"events_archive": 1}


def test_without_the_extensions_option_a_shard_sends_everything(db):
    with db.connection.transaction(force_rollback=True):
        db.rows("ALTER SERVER live OPTIONS (DROP extensions)")
        assert fetched(db, example(PAGE, "recent on shards")) == {"events_live": 241}


def create_sharded(db, shards, table, type, method, bounds):
    db.rows(f"CREATE TABLE {table} (id {type}) PARTITION BY {method} (id)")
    for (server, shard), bound in zip(shards.items(), bounds):
        shard.sql(f"CREATE TABLE {table}_{server} (id {type} PRIMARY KEY)", dbname="app")
        db.rows(
            f"""CREATE FOREIGN TABLE {table}_{server} PARTITION OF {table}
                FOR VALUES {bound} SERVER {server}"""
        )


@pytest.mark.parametrize("name", SQL_TYPES)
def test_every_format(db, shards, name):
    boundary = f"({name}_min('2025-01-01Z'))"
    bounds = [f"FROM (MINVALUE) TO {boundary}", f"FROM {boundary} TO (MAXVALUE)"]
    create_sharded(db, shards, f"{name}s", SQL_TYPES[name], "RANGE", bounds)
    db.rows(f"INSERT INTO {name}s SELECT {id_at(name, TIME, 'n')} FROM {NUMBERS}")

    for time in ["'2025-01-10Z'", "(SELECT timestamptz '2025-01-10Z')"]:
        query = f"SELECT * FROM {name}s WHERE {name}_timestamp(id) >= {time}"
        assert fetched(db, query) == {f"{name}s_live": 24}


def test_hash_shards(db, shards):
    bounds = [f"WITH (MODULUS 2, REMAINDER {n})" for n in (0, 1)]
    create_sharded(db, shards, "spread", "ulid", "HASH", bounds)
    db.rows(f"INSERT INTO spread SELECT ulid_min({TIME}) FROM {NUMBERS}")

    by_time = fetched(db, "SELECT * FROM spread WHERE ulid_timestamp(id) >= '2025-01-10Z'")
    assert len(by_time) == 2 and sum(by_time.values()) == 24
    by_id = fetched(db, "SELECT * FROM spread WHERE id = ulid_min('2025-01-10Z')")
    assert list(by_id.values()) == [1]


def test_ulids_in_a_uuid_column(db, shards):
    """The bounds are ulids, and the shard must be told to compare them as uuids."""
    bounds = [f"WITH (MODULUS 2, REMAINDER {n})" for n in (0, 1)]
    create_sharded(db, shards, "as_uuid", "uuid", "HASH", bounds)
    db.rows(f"INSERT INTO as_uuid SELECT ulid_min({TIME}) FROM {NUMBERS}")

    for time in ["'2025-01-10Z'", "(SELECT timestamptz '2025-01-10Z')"]:
        query = f"SELECT * FROM as_uuid WHERE ulid_timestamp(id::ulid) >= {time}"
        assert sum(fetched(db, query).values()) == 24
