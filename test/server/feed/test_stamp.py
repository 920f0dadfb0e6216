"""ksid_stamp(): a column that a feed can follow through updates."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from feed import Feed, pid
from psycopg import errors

STAMP = "BEFORE INSERT OR UPDATE ON events FOR EACH ROW EXECUTE FUNCTION ksid_stamp(id)"
PROBLEMS = "SELECT object, remedy FROM ksid_check() WHERE problem = 'stamp_not_firing'"


@pytest.fixture
def stamped(db):
    """The default is one that no horizon covers, and the stamp makes it irrelevant."""
    db.rows(f"ALTER TABLE events ALTER id SET DEFAULT gen_random_uuid(); CREATE TRIGGER s {STAMP}")
    return db


@pytest.mark.parametrize("name", ["ulid", "uuidv7"])
def test_every_way_of_writing_a_row(stamped, reader, feed, name):
    stamped.rows("CREATE UNIQUE INDEX ON events (n)")
    for statement, n in [
        ("INSERT INTO events VALUES (NULL, 1)", 1),
        ("INSERT INTO events VALUES (uuidv7_min('epoch'), 2)", 2),
        ("UPDATE events SET n = n WHERE n = 1", 1),
        ("UPDATE events SET id = uuidv7_max('infinity') WHERE n = 2", 2),
        ("INSERT INTO events (n) VALUES (1) ON CONFLICT (n) DO UPDATE SET n = 3", 3),
        ("COPY events (n) FROM PROGRAM 'echo 4'", 4),
    ]:
        stamped.rows(statement)
        assert feed.poll(reader) == [n], statement
    assert stamped.value(f"SELECT count({name}_timestamp(id)) FROM events") == 3


def test_update_that_waits_for_a_row_gets_the_later_stamp(stamped, connect, slow, reader, feed):
    stamped.rows("INSERT INTO events (n) VALUES (1)")
    first = slow.value("UPDATE events SET n = 2 RETURNING id")
    with ThreadPoolExecutor() as pool:
        waiter = connect()
        second = pool.submit(waiter.value, "UPDATE events SET n = n + 1 RETURNING id")
        wait_until(lambda: stamped.value("SELECT pg_blocking_pids(%s)", pid(waiter)), "the update")
        assert feed.poll(reader) in ([], [1])
        last = slow.value("UPDATE events SET n = 3 RETURNING id")
        slow.rows("COMMIT")
        assert first < last < second.result()
    assert feed.poll(reader) == [4]


def test_partitions_with_other_columns_and_a_domain(db):
    db.rows(
        """BEGIN; CREATE DOMAIN recent AS ulid CHECK (ulid_timestamp(VALUE) > '2020-01-01');
           CREATE TABLE t ("Changed" recent, n int) PARTITION BY LIST (n);
           CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
           CREATE TABLE t2 (n int, "Changed" recent); ALTER TABLE t ATTACH PARTITION t2 DEFAULT;
           CREATE TRIGGER s BEFORE INSERT OR UPDATE ON t
               FOR EACH ROW EXECUTE FUNCTION ksid_stamp("Changed")"""
    )
    first = db.value("""INSERT INTO t (n) VALUES (1) RETURNING "Changed" """)
    assert db.value("""UPDATE t SET n = 2 RETURNING "Changed" """) > first
    db.rows("ALTER DOMAIN recent ADD CHECK (ulid_timestamp(VALUE) < '2021-01-01') NOT VALID")
    with pytest.raises(errors.CheckViolation):
        db.rows("UPDATE t SET n = 3")


@pytest.mark.parametrize(
    "old, new, sqlstate",
    [
        ("BEFORE", "AFTER", "39P01"),
        ("INSERT OR ", "", "39P01"),
        (" OR UPDATE", "", "39P01"),
        ("UPDATE", "UPDATE OR DELETE", "39P01"),
        ("UPDATE", "UPDATE OF n", "39P01"),
        ("ROW", "STATEMENT", "39P01"),
        ("ROW", "ROW WHEN (NEW.n > 0)", "39P01"),
        ("(id)", "()", "39P01"),
        ("(id)", "(id, n)", "39P01"),
        ("(id)", "(nothing)", "42703"),
        ("(id)", "(ctid)", "42703"),
        ("(id)", "(n)", "42804"),
        ("(id)", "(wide)", "42804"),
        ("(id)", "(derived)", "428C9"),
    ],
)
def test_wrong_declaration(db, old, new, sqlstate):
    db.rows("ALTER TABLE events ADD wide ksuid, ADD derived ulid GENERATED ALWAYS AS (id) STORED")
    db.rows(f"CREATE TRIGGER s {STAMP.replace(old, new)}")
    with pytest.raises(errors.DatabaseError) as caught:
        db.rows("INSERT INTO events (n) VALUES (1); UPDATE events SET n = 2")
    assert caught.value.sqlstate == sqlstate


def test_called_as_a_function(db):
    with pytest.raises(errors.TriggerProtocolViolated):
        db.rows("SELECT ksid_stamp()")


def test_child_has_no_stamp_of_its_parents(stamped, feed):
    stamped.rows("BEGIN; CREATE TABLE child () INHERITS (events)")
    with pytest.raises(errors.FeatureNotSupported, match="parent's stamp"):
        feed.poll(stamped)


def test_disabled_stamp_is_reported(stamped):
    assert stamped.rows(PROBLEMS) == []
    stamped.rows("ALTER TABLE events DISABLE TRIGGER s")
    ((trigger, remedy),) = stamped.rows(PROBLEMS)
    assert trigger == "trigger s on public.events"
    assert stamped.rows(f"{remedy} {PROBLEMS}") == []


def test_subscriber(new_server):
    publisher, subscriber = new_server({"wal_level": "logical"}).start(), new_server().start()
    for server in (publisher, subscriber):
        server.sql("CREATE EXTENSION ksid; CREATE TABLE events (id ulid, n int PRIMARY KEY)")
    publisher.sql("CREATE PUBLICATION p FOR TABLE events")
    subscriber.sql(f"CREATE SUBSCRIPTION s CONNECTION '{publisher.conninfo()}' PUBLICATION p")

    feed = Feed()
    with subscriber.connect() as db:
        with pytest.raises(errors.FeatureNotSupported, match="A subscription brings"):
            feed.poll(db)
        db.rows(f"CREATE TRIGGER s {STAMP}")
        with pytest.raises(errors.FeatureNotSupported, match="does not fire"):
            feed.poll(db)
        ((_, remedy),) = db.rows(PROBLEMS)
        assert db.rows(f"{remedy} {PROBLEMS}") == feed.poll(db) == []

        publisher.sql("INSERT INTO events VALUES (ulid_min('epoch'), 1)")
        wait_until(lambda: feed.poll(db), "the insert")
        publisher.sql("UPDATE events SET n = 2")
        wait_until(lambda: feed.poll(db), "the update")
        assert feed.delivered == [1, 2]
        db.rows("DROP SUBSCRIPTION s")
