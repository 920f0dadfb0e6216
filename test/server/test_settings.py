"""The node, the worker, and what an ordinary role may do with them and with the mark."""

import pytest
from cluster import Cluster, Session, wait_until
from generators import DURABLE, GENERATORS
from manual import example
from psycopg import errors

NODE = "SELECT (snowflake_parts(snowflake_generate())).node"
WORKER = "SELECT (flake_parts(flake_generate())).worker"

# A value for each that differs from the shared server's.
SETTINGS = {
    "ksid.node_id": "9",
    "ksid.flake_worker_id": "02:00:00:00:00:09",
    "ksid.max_clock_drift": "1h",
}


@pytest.fixture
def unconfigured():
    with Cluster() as server:
        server.sql("CREATE EXTENSION ksid")
        yield server


@pytest.fixture
def ordinary(server, dbname):
    """A role with no privileges, in a session that has not loaded the library."""
    server.sql(f"CREATE ROLE {dbname}_user LOGIN")
    with server.connect(dbname, user=f"{dbname}_user") as session:
        yield session


def configure(server, script):
    """Run a script as a superuser would, in a new psql, and wait for its reload."""
    loaded = server.sql("SELECT pg_conf_load_time()")
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", stdin=script)
    wait_until(lambda: server.sql("SELECT pg_conf_load_time()") != loaded, "the reload")


def test_unset_node_is_an_error_whose_hint_works(unconfigured):
    assert unconfigured.sql("SELECT node_id FROM ksid_status()") == [(None,)]
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="node_id is not set") as caught:
        unconfigured.sql(NODE)

    _, commands = caught.value.diag.message_hint.split("superuser: ")
    configure(unconfigured, commands)
    assert unconfigured.sql(NODE) == [(1,)]


def test_manual_sets_the_node(unconfigured):
    configure(unconfigured, example("docs/snowflake.md", "set-node"))
    assert unconfigured.sql(NODE) == [(5,)]


def test_setting_is_not_needed_with_an_argument_or_without_node_bits(db):
    db.rows("SET ksid.node_id = -1")
    assert db.value("SELECT (snowflake_parts(snowflake_generate(node => 1023))).node") == 1023
    assert db.value("SELECT snowflake_generate('mastodon')") > 0
    with pytest.raises(errors.ObjectNotInPrerequisiteState):
        db.rows("SELECT snowflake_generate(node => NULL)")


def test_node_must_fit_the_layout(db):
    db.rows("SET ksid.node_id = 1024")
    with pytest.raises(errors.InvalidParameterValue, match="between 0 and 1023") as caught:
        db.rows(NODE)
    assert "ALTER SYSTEM SET ksid.node_id" in caught.value.diag.message_hint

    wide = "SELECT (snowflake_parts(snowflake_generate('sonyflake'), 'sonyflake')).node"
    assert db.value(wide) == 1024
    for node in (-1, 1024):
        with pytest.raises(errors.InvalidParameterValue, match="node"):
            db.rows(f"SELECT snowflake_generate(node => {node})")


def test_bad_node_for_a_database_never_becomes_zero(unconfigured):
    """Before the library is loaded, nothing checks the value."""
    unconfigured.sql("ALTER DATABASE postgres SET ksid.node_id = 65536")
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="node_id is not set"):
        unconfigured.sql(NODE)


def test_each_database_can_have_its_node(server, dbname):
    server.sql(f"ALTER DATABASE {dbname} SET ksid.node_id = 12")
    assert server.sql(NODE, dbname=dbname) == [(12,)]


@pytest.mark.parametrize(
    "name, value",
    [
        ("node_id", "65536"),
        ("node_id", "-2"),
        ("flake_worker_id", "02:00:00:00:00"),
        ("flake_worker_id", "02:00:00:00:00:0g"),
        ("max_clock_drift", "-1"),
    ],
)
def test_bad_setting_is_refused(db, name, value):
    db.rows("LOAD 'ksid'")
    with pytest.raises(errors.InvalidParameterValue):
        db.rows(f"SET ksid.{name} = '{value}'")


@pytest.mark.parametrize(
    "layout",
    [
        "twitter epoch=2999-01-01",
        "epoch=2020-01-01 time=20 sequence=12",
        "twitter epoch=1900-01-01",
    ],
    ids=["epoch in the future", "time would wrap", "time would turn negative"],
)
def test_layout_that_cannot_hold_the_present(db, layout):
    with pytest.raises(errors.DatetimeFieldOverflow):
        db.rows("SELECT snowflake_generate(%s)", layout)
    assert db.value("SELECT reserved_until FROM ksid_status()") is None


def test_worker_comes_from_the_setting(db):
    assert db.value(WORKER) == "02:00:00:00:00:07"
    db.rows("SET ksid.flake_worker_id = 'FE:DC:BA:98:76:54'")
    assert db.value(WORKER) == "fe:dc:ba:98:76:54"


def test_unset_worker_is_drawn_for_each_start(new_server):
    """Two servers that have the host, the settings and the data in common."""
    unset = {"ksid.flake_worker_id": ""}
    first = new_server(unset).start()
    first.sql("CREATE EXTENSION ksid")
    workers = first.sql(WORKER)
    assert first.sql(WORKER) == first.sql("SELECT flake_worker_id FROM ksid_status()") == workers

    clone = new_server(unset, standby_of=first).start()
    clone.sql("SELECT pg_promote()")
    workers += clone.sql(WORKER)

    last = first.sql("SELECT flake_generate()::text")[0][0]
    first.stop()
    workers += first.start().sql(WORKER)
    assert first.sql("SELECT flake_generate() > %s", last) == [(True,)]

    assert len(set(workers)) == 3
    assert all(int(worker[:2], 16) & 1 for (worker,) in workers), "may be a network card's"


def test_rejected_worker_never_becomes_a_random_one(new_server):
    server = new_server({"ksid.flake_worker_id": "02:00:00:00:00:0O"}).start()
    with server.connect() as session:
        session.rows("CREATE EXTENSION ksid")
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="was rejected"):
            session.rows(WORKER)
        session.rows("SET ksid.flake_worker_id = '02:00:00:00:00:01'")
        assert session.value(WORKER) == "02:00:00:00:00:01"


def test_mark_may_change_its_owner(db):
    db.rows("ALTER SEQUENCE ksid_mark OWNER TO pg_monitor")
    assert db.value(NODE) == 7


def test_ordinary_role_can_use_every_generator(ordinary):
    assert all(ordinary.rows(f"SELECT {', '.join(GENERATORS)}")[0])
    assert ordinary.value("SELECT reserved_until FROM ksid_status()")


def test_ordinary_role_can_change_nothing(ordinary):
    ordinary.rows(f"SELECT {', '.join(DURABLE)}")
    mark = ordinary.value("SELECT last_value FROM ksid_mark")
    commands = [
        f"{command} {name} = '{value}'"
        for command in ("SET", "ALTER ROLE CURRENT_USER SET", "ALTER SYSTEM SET")
        for name, value in SETTINGS.items()
    ]
    for command in [
        *commands,
        "SELECT ksid_reset_clock()",
        "SELECT setval('ksid_mark', 0)",
        "SELECT nextval('ksid_mark')",
        "ALTER SEQUENCE ksid_mark RESTART",
        "DROP SEQUENCE ksid_mark",
    ]:
        with pytest.raises(errors.InsufficientPrivilege):
            ordinary.rows(command)
    assert ordinary.value("SELECT last_value FROM ksid_mark") == mark


def test_ordinary_role_gains_nothing_by_setting_before_the_library_loads(ordinary):
    for name, value in SETTINGS.items():
        with pytest.raises(errors.InsufficientPrivilege):
            ordinary.rows(f"ALTER ROLE CURRENT_USER SET {name} = '{value}'")
        ordinary.rows(f"SET {name} = '{value}'")

    assert ordinary.value(NODE) == 7
    assert ordinary.value(WORKER) == "02:00:00:00:00:07"
    assert ordinary.value("SHOW ksid.max_clock_drift") == "10s"


def test_ordinary_role_gains_nothing_by_a_connection_option(server, dbname, ordinary):
    """The rejected option may take the configured node with it, but never stands."""
    conninfo = server.conninfo(dbname, ordinary.connection.info.user)
    with Session(f"{conninfo} options='-c ksid.node_id=9'") as session:
        assert session.value("SELECT node_id FROM ksid_status()") in (7, None)
