"""Under Citus, no two servers make the same ID, and no horizon passes another server's row.

These need a PG_CONFIG whose server has Citus: see test/README.md.
"""

import pytest
from citus import DATABASE, PORT, CitusCluster
from formats import SQL_TYPES
from manual import example
from psycopg import errors

PAGE = "docs/scaling.md"
ROWS = 20_000

REFUSED = errors.ObjectNotInPrerequisiteState
CHECK = "SELECT * FROM ksid_check()"
STATUS = "SELECT node_id, flake_worker_id::text FROM ksid_status()"

# For each setting: a value for every server, its generator, and how to read it from an ID.
SETTINGS = {
    "ksid.node_id": ("1", "snowflake_generate()", "(snowflake_parts(id)).node"),
    "ksid.flake_worker_id": ("'02:00:00:00:00:01'", "flake_generate()", "(flake_parts(id)).worker"),
}


def own_settings(node):
    return {"ksid.node_id": node, "ksid.flake_worker_id": f"02:00:00:00:00:{node:02x}"}


def create_source(cluster):
    cluster.sql("CREATE TABLE src (tenant int); SELECT create_distributed_table('src', 'tenant')")
    cluster.sql(f"INSERT INTO src SELECT n % 100 FROM generate_series(1, {ROWS}) n")


@pytest.fixture(scope="module")
def shared_cluster(needs_extension):
    """The servers' own configurations give them the nodes 1, 2 and 3."""
    needs_extension("citus")
    with CitusCluster(own_settings(1)) as cluster:
        cluster.add_worker(cluster.new_server(own_settings(2)))
        cluster.add_worker(cluster.new_server(own_settings(3)))
        create_source(cluster)
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    yield shared_cluster
    shared_cluster.sql("DROP TABLE IF EXISTS made")
    for target in f"DATABASE {DATABASE}", "ROLE postgres", "ROLE ALL":
        shared_cluster.sql(f"ALTER {target} RESET ALL")


@pytest.fixture
def lone(needs_extension):
    """A server with no setting of ksid's, and as yet no worker."""
    needs_extension("citus")
    with CitusCluster() as cluster:
        yield cluster


def create_target(cluster, generator):
    """Its key cannot notice that two tenants have the same ID."""
    type = SQL_TYPES[generator.split("_")[0]]
    cluster.sql(
        f"""DROP TABLE IF EXISTS made;
            CREATE TABLE made (tenant int, id {type} DEFAULT {generator}, PRIMARY KEY (tenant, id));
            SELECT create_distributed_table('made', 'tenant')"""
    )


ON_WORKERS = "INSERT INTO made (tenant) SELECT tenant FROM src"
ON_COORDINATOR = "INSERT INTO made (tenant) SELECT tenant FROM (SELECT * FROM src OFFSET 0) s"


def makers(cluster, part):
    """How many servers made the IDs, none of which may be repeated."""
    ((rows, ids, count),) = cluster.sql(
        f"SELECT count(*), count(DISTINCT id), count(DISTINCT {part}) FROM made"
    )
    assert rows == ids >= ROWS
    return count


def follow_hint(cluster, caught):
    cluster.sql(caught.value.diag.message_hint.split(": ", 1)[1])


@pytest.mark.parametrize("setting", SETTINGS)
def test_own_settings_work(cluster, setting):
    _, generator, part = SETTINGS[setting]
    create_target(cluster, generator)
    cluster.sql(ON_WORKERS)
    cluster.sql(ON_COORDINATOR)
    assert makers(cluster, part) == 3


@pytest.mark.parametrize("target", [f"DATABASE {DATABASE}", "ROLE postgres", "ROLE ALL"])
@pytest.mark.parametrize("setting", SETTINGS)
def test_copied_setting_is_refused_with_a_cure(cluster, setting, target):
    value, generator, part = SETTINGS[setting]
    create_target(cluster, generator)
    cluster.sql(f"ALTER {target} SET {setting} = {value}")
    with pytest.raises(REFUSED, match=f"no {setting} of its own") as caught:
        cluster.sql(ON_WORKERS)
    for worker in cluster.workers:
        assert worker.sql(STATUS, dbname=DATABASE)[0].count(None) == 1

    cluster.sql(ON_COORDINATOR)
    assert makers(cluster, part) == 1
    follow_hint(cluster, caught)
    cluster.sql(ON_WORKERS)
    assert makers(cluster, part) == 3


@pytest.mark.parametrize(
    "target, reported",
    [
        (f"DATABASE {DATABASE}", f"database {DATABASE}"),
        ("ROLE ALL", f"database {DATABASE}"),
        ("ROLE postgres", "role postgres"),
    ],
)
@pytest.mark.parametrize("setting", SETTINGS)
def test_check_reports_a_copied_setting(cluster, setting, target, reported):
    value, generator, part = SETTINGS[setting]
    create_target(cluster, generator)
    assert cluster.sql(CHECK) == []
    cluster.sql(f"ALTER {target} SET {setting} = {value}")

    ((problem, object, detail, remedy),) = cluster.sql(CHECK)
    assert (problem, object) == ("citus_copied_setting", reported) and setting in detail
    cluster.sql(remedy)
    assert cluster.sql(CHECK) == []
    cluster.sql(ON_WORKERS)
    assert makers(cluster, part) == 2


def test_check_gives_a_cluster_without_nodes_a_base(lone):
    lone.add_worker()
    create_source(lone)
    create_target(lone, "snowflake_generate()")
    ((problem, _, _, remedy),) = lone.sql(CHECK)
    assert problem == "snowflake_without_node"
    lone.sql(remedy)
    assert lone.sql(CHECK) == []
    lone.sql(ON_WORKERS)


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize("setting", SETTINGS)
def test_propagated_set_local_is_refused_while_it_lasts(cluster, setting, loaded):
    value, generator, part = SETTINGS[setting]
    create_target(cluster, generator)
    with cluster.connect() as db:
        db.rows("SET citus.propagate_set_commands = local")
        if loaded:
            db.rows(ON_WORKERS)
        with pytest.raises(REFUSED, match="of its own"), db.connection.transaction():
            db.rows(f"SET LOCAL {setting} = {value}")
            db.rows(ON_WORKERS)
        db.rows(ON_WORKERS)
    assert makers(cluster, part) == 2


def test_parallel_workers_know_where_the_setting_came_from(cluster):
    node = "SELECT (snowflake_parts(snowflake_generate())).node"
    with cluster.workers[0].connect(DATABASE) as db:
        since_16 = db.connection.info.server_version >= 160000
        db.rows(f"SET {'debug_parallel_query' if since_16 else 'force_parallel_mode'} = on")
        assert "Gather" in db.plan(node)
        assert db.value(node) == 2
        db.rows("SET ksid.node_id = 2")
        with pytest.raises(REFUSED, match="of its own"):
            db.rows(node)
        db.rows("SET ksid.citus_base_node = 10")
        assert db.value(node) == 11


@pytest.mark.parametrize("base", [-1, 100])
@pytest.mark.parametrize(
    "generator",
    [
        "snowflake_generate(node => 5)",
        "snowflake_generate('mastodon')",
        "snowflake_generate('mastodon', 0)",
        "simpleflake_generate()",
    ],
)
def test_call_that_is_the_same_everywhere_is_for_the_coordinator(cluster, generator, base):
    cluster.sql(f"ALTER DATABASE {DATABASE} SET ksid.citus_base_node = {base}")
    create_target(cluster, generator)
    with pytest.raises(REFUSED, match="on a Citus worker"):
        cluster.sql(ON_WORKERS)
    with pytest.raises(REFUSED, match="on a Citus worker"):
        cluster.workers[0].sql("INSERT INTO made VALUES (1)", dbname=DATABASE)

    with cluster.connect() as db:
        db.rows(ON_COORDINATOR)
        db.rows("INSERT INTO made VALUES (1), (2)")
        with db.connection.cursor().copy("COPY made (tenant) FROM STDIN") as copy:
            copy.write("3\n")
        assert db.value("SELECT count(DISTINCT id) FROM made") == ROWS + 3


def test_node_argument_stays_within_a_servers_share(cluster):
    def accepted(server):
        with server.connect(DATABASE) as db:
            for node in 2, 99, 100, 101, 102, 103:
                try:
                    db.rows(f"SELECT snowflake_generate(node => {node})")
                    yield node
                except REFUSED:
                    pass

    assert [list(accepted(worker)) for worker in cluster.workers] == [[], []]
    cluster.sql(example(PAGE, "citus nodes"))
    assert [list(accepted(server)) for server in cluster.servers] == [[2, 99, 100], [101], [102]]


def test_base_gives_each_server_its_own(cluster):
    cluster.sql(example(PAGE, "citus nodes"))
    assert cluster.sql(example(PAGE, "citus status")) == [
        ("(100,06:00:00:00:00:64)",),
        ("(101,06:00:00:00:00:65)",),
        ("(102,06:00:00:00:00:66)",),
    ]

    # The setting has no effect in a database without Citus.
    with cluster.workers[0].connect("postgres") as db:
        db.rows("CREATE EXTENSION ksid; SET ksid.citus_base_node = 100; SET ksid.node_id = 9")
        assert db.rows(STATUS) == [(9, "02:00:00:00:00:02")]
        assert db.value("SELECT snowflake_generate() >= snowflake_horizon()")


def test_group_must_fit_the_layout(cluster):
    cluster.sql(f"ALTER DATABASE {DATABASE} SET ksid.citus_base_node = 1022")
    create_target(cluster, "snowflake_generate()")
    with pytest.raises(REFUSED, match="node 1024 of Citus group 2 is out of range"):
        cluster.sql(ON_WORKERS)


def test_ordinary_role(cluster):
    cluster.sql(example(PAGE, "citus nodes"))
    create_target(cluster, "snowflake_generate()")
    cluster.sql("CREATE ROLE clerk LOGIN")
    cluster.sql("GRANT ALL ON src, made TO clerk")
    with cluster.connect("clerk") as db:
        db.rows(ON_WORKERS)
        assert db.value("SELECT node_id FROM ksid_status()") == 100
        with pytest.raises(errors.InsufficientPrivilege):
            db.rows("SET ksid.citus_base_node = 101")
    assert makers(cluster, "(snowflake_parts(id)).node") == 2


@pytest.mark.parametrize("name", SQL_TYPES)
def test_horizon_is_refused_on_every_server(cluster, name):
    for server in cluster.servers:
        with pytest.raises(REFUSED, match="horizon in a Citus cluster"):
            server.sql(f"SELECT {name}_horizon()", dbname=DATABASE)


def test_horizon_is_refused_on_a_distributed_table(cluster):
    create_target(cluster, "ulid_generate()")
    for condition in "true", "tenant = 1":
        with pytest.raises(REFUSED, match="horizon in a Citus cluster"):
            cluster.sql(f"SELECT * FROM made WHERE {condition} AND id < ulid_horizon()")


def test_horizon_ends_with_the_first_distributed_table(lone):
    with lone.connect() as db:
        assert db.value("SELECT ulid_horizon() < ulid_generate()")
        create_source(lone)
        with pytest.raises(REFUSED, match="horizon in a Citus cluster"):
            db.rows("SELECT ulid_horizon()")

    # The shards of a cluster of one are still the coordinator's.
    create_target(lone, "snowflake_generate(node => 5)")
    lone.sql(ON_WORKERS)
    assert makers(lone, "(snowflake_parts(id)).node") == 1


def test_open_session_notices_that_its_server_has_become_a_worker(lone):
    worker = lone.new_server()
    with worker.connect(DATABASE) as db:
        db.rows("DROP EXTENSION citus; CREATE EXTENSION ksid; SET ksid.node_id = 1")
        db.rows("SELECT snowflake_generate()")
        db.rows("CREATE EXTENSION citus")
        db.rows("SELECT snowflake_generate()")
        lone.add_worker(worker)
        with pytest.raises(REFUSED, match="of its own"):
            db.rows("SELECT snowflake_generate()")


def test_workers_with_no_settings_or_no_metadata(lone):
    workers = [lone.add_worker(), lone.add_worker()]
    create_source(lone)
    create_target(lone, "flake_generate()")
    lone.sql(ON_WORKERS)
    assert makers(lone, "(flake_parts(id)).worker") == 2

    create_target(lone, "snowflake_generate()")
    with pytest.raises(REFUSED, match="no ksid.node_id of its own"):
        lone.sql(ON_WORKERS)

    # Without the metadata, a worker's group is that of the coordinator.
    for worker in workers:
        lone.sql("SELECT stop_metadata_sync_to_node(%s, %s)", str(worker.dir), PORT)
        assert worker.sql("TABLE pg_dist_local_group", dbname=DATABASE) == [(0,)]
    with pytest.raises(REFUSED, match="of its own") as caught:
        lone.sql(ON_WORKERS)
    follow_hint(lone, caught)
    with pytest.raises(REFUSED, match="does not know its group") as caught:
        lone.sql(ON_WORKERS)
    follow_hint(lone, caught)
    lone.sql(ON_WORKERS)
    assert makers(lone, "(snowflake_parts(id)).node") == 2
