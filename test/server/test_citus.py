"""Tables distributed over a coordinator and two workers, as docs/scaling.md says.

These need a PG_CONFIG whose server has Citus: see test/README.md.
"""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from citus import DATABASE, SETTINGS, CitusCluster
from cluster import wait_until
from formats import SQL_TYPES, id_at
from manual import example

PAGE = "docs/scaling.md"
SHARDS = SETTINGS["citus.shard_count"]

# One row a minute, up to half a minute ago.
ROWS = 12_000
TIME = "now() - (n - 0.5) * interval '1 minute'"
NUMBERS = f"generate_series(1, {ROWS}) n"


def start_cluster():
    cluster = CitusCluster()
    cluster.add_worker()
    cluster.add_worker()
    cluster.sql(example(PAGE, "citus nodes"))
    cluster.sql(example(PAGE, "citus tables"))
    return cluster


@pytest.fixture(scope="module")
def cluster(needs_extension):
    needs_extension("citus")
    with start_cluster() as cluster:
        yield cluster


@pytest.fixture
def db(cluster):
    with cluster.connect() as session:
        yield session


@pytest.fixture(scope="module", params=SQL_TYPES)
def name(request, cluster):
    """A format, with a table that is named after it and distributed by its ID."""
    name = request.param
    with cluster.connect() as db:
        db.rows(f"CREATE TABLE {name}s (id {SQL_TYPES[name]} PRIMARY KEY, n int)")
        db.rows(f"SELECT create_distributed_table('{name}s', 'id')")
        db.rows(f"INSERT INTO {name}s SELECT {id_at(name, TIME, 'n')}, n FROM {NUMBERS}")
        db.rows(f"ANALYZE {name}s")
    return name


def table_scans(explained):
    """The scans of shards, however deeply Citus has nested their plans."""
    if isinstance(explained, dict):
        if "Relation Name" in explained:
            yield explained
        explained = list(explained.values())
    if isinstance(explained, list):
        for part in explained:
            yield from table_scans(part)


def rows_read(db, query):
    """For each shard that the query visits, how many of its rows it reads."""
    db.rows("SET citus.explain_all_tasks = on")
    return [
        scan["Actual Rows"] + scan.get("Rows Removed by Filter", 0)
        for scan in table_scans(db.value(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}"))
    ]


def test_rows_are_spread_and_found(db, name):
    spread = rows_read(db, f"SELECT * FROM {name}s")
    assert len(spread) == SHARDS and min(spread) > ROWS / SHARDS / 2

    for id, n in db.rows(f"SELECT id::text, n FROM {name}s WHERE n <= 10"):
        query = f"SELECT n FROM {name}s WHERE id = '{id}'"
        assert db.value(query) == n
        assert rows_read(db, query) == [1]


def test_time_conditions_reach_the_keys(db, name):
    time = f"{name}_timestamp(id)"
    since = db.value(f"SELECT {time}::text FROM {name}s WHERE n = 60")
    for bound in f"'{since}'", "now() - interval '1 hour'":
        query = f"SELECT * FROM {name}s WHERE {time} >= {bound}"
        read = rows_read(db, query)
        assert len(read) == SHARDS and 55 <= sum(read) <= 60

    db.rows(f"PREPARE since AS SELECT * FROM {name}s WHERE {time} >= $1")
    for _ in range(7):  # the server considers a generic plan from the sixth
        assert len(db.rows(f"EXECUTE since('{since}')")) == 60
    assert sum(rows_read(db, f"EXECUTE since('{since}')")) == 60


def test_ordering_reaches_the_keys(db, name):
    time = f"{name}_timestamp(id)"
    for order in ["id", time]:
        query = f"SELECT n FROM {name}s WHERE {time} IS NOT NULL ORDER BY {order} DESC LIMIT 3"
        assert db.column(query) == [1, 2, 3]
        assert rows_read(db, query) == [3] * SHARDS


def test_max_reads_every_row_unless_the_type_is_built_in(db, name):
    if SQL_TYPES[name] == "uuid":
        pytest.skip("there is no max(uuid)")
    newest = f"SELECT id FROM {name}s ORDER BY id DESC LIMIT 1"
    assert db.rows(f"SELECT max(id) FROM {name}s") == db.rows(newest)
    expected = SHARDS if SQL_TYPES[name] == "bigint" else ROWS
    assert sum(rows_read(db, f"SELECT max(id) FROM {name}s")) == expected


@pytest.mark.parametrize("format", ["text", "binary"])
def test_copy(db, name, format):
    db.rows(f"CREATE TABLE copied (LIKE {name}s); SELECT create_distributed_table('copied', 'id')")
    cursor = db.connection.cursor()
    with cursor.copy(f"COPY {name}s TO STDOUT (FORMAT {format})") as copy:
        data = b"".join(copy)
    with cursor.copy(f"COPY copied FROM STDIN (FORMAT {format})") as copy:
        copy.write(data)
    matches = db.value(f"SELECT count(*) FROM copied JOIN {name}s USING (id, n)")
    db.rows("DROP TABLE copied")
    assert matches == ROWS


def test_manuals_tables(db):
    db.rows(f"INSERT INTO events SELECT ulid_generate_at({TIME}) FROM {NUMBERS}")
    db.rows("INSERT INTO events (body) VALUES ('new'); ANALYZE events")
    recent = example(PAGE, "citus recent")
    assert [body for _, body in db.rows(recent)] == ["new"] + [None] * 19
    assert sum(rows_read(db, recent)) <= 61

    db.rows(f"INSERT INTO orders SELECT n % 2, {id_at('snowflake', TIME, 'n')} FROM {NUMBERS}")
    db.rows("ANALYZE orders")
    of_tenant = "SELECT * FROM orders WHERE tenant = 1"
    lately = "snowflake_timestamp(id) >= now() - interval '1 hour'"
    assert rows_read(db, f"{of_tenant} AND {lately}") == [30]
    assert rows_read(db, f"{of_tenant} ORDER BY id DESC LIMIT 5") == [5]


def test_ulid_and_uuid_cannot_be_colocated(db):
    db.rows("CREATE TABLE details (id uuid)")
    with pytest.raises(psycopg.Error, match="column types don't match"):
        db.rows("SELECT create_distributed_table('details', 'id', colocate_with => 'events')")


def test_five_million_snowflakes_from_all_servers(cluster, db):
    """All three make them at once, so that they share their ticks."""
    db.rows(
        """CREATE TABLE tenants (tenant int); SELECT create_distributed_table('tenants', 'tenant');
           CREATE UNLOGGED TABLE many (tenant int, id bigint DEFAULT snowflake_generate());
           SELECT create_distributed_table('many', 'tenant');
           INSERT INTO tenants SELECT generate_series(1, 1000)"""
    )
    statements = [
        "INSERT INTO many SELECT tenant FROM tenants, generate_series(1, 3500)",
        "INSERT INTO many SELECT n % 1000 FROM generate_series(1, 1500000) n",
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(cluster.sql, statements))

    db.rows("SET work_mem = '256MB'; CREATE TEMP TABLE ids AS SELECT id FROM many")
    assert db.rows("SELECT count(*), count(DISTINCT id) FROM ids") == [(5_000_000, 5_000_000)]
    assert db.column("SELECT DISTINCT id >> 12 & 1023 FROM ids ORDER BY 1") == [100, 101, 102]

    # Only the node tells these apart, so the test would have found a shared one.
    assert db.value("SELECT count(DISTINCT id & ~(1023 << 12)) FROM ids") < 5_000_000


def node_of(snowflake):
    return snowflake >> 12 & 1023


def test_adding_a_worker_and_rebalancing_under_writes(needs_extension):
    needs_extension("citus")
    stop = threading.Event()
    written = []

    def write(server):
        with server.connect(DATABASE) as db:
            while not stop.wait(0.02):
                tenants = ", ".join(f"({tenant})" for tenant in range(20))
                written.extend(db.column(f"INSERT INTO orders VALUES {tenants} RETURNING id"))

    def wait_for(nodes):
        start = len(written)
        wait_until(lambda: {node_of(id) for id in written[start:]} == nodes, "all the writers")

    with start_cluster() as cluster, ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, server) for server in cluster.servers]
        try:
            wait_for({100, 101, 102})
            added = cluster.add_worker()
            writers.append(pool.submit(write, added))
            cluster.sql("SELECT rebalance_table_shards(shard_transfer_mode => 'force_logical')")
            wait_for({100, 101, 102, 103})
        finally:
            stop.set()
            for writer in writers:
                writer.result()

        stored = [id for (id,) in cluster.sql("SELECT id FROM orders")]
        assert sorted(stored) == sorted(written) == sorted(set(written))

        # Each worker generates for the shards that it now has.
        again = cluster.sql("INSERT INTO orders SELECT tenant FROM orders RETURNING id")
        assert {node_of(id) for (id,) in again} == {101, 102, 103}
        assert len({id for (id,) in again} - set(stored)) == len(stored)
        status = added.sql("SELECT flake_worker_id::text FROM ksid_status()", dbname=DATABASE)
        assert status == [("06:00:00:00:00:67",)]
