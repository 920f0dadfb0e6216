"""A table that changes under its reader gives every row, or 40001 and then every row."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from feed import BOTH_COUNTERS, pid
from psycopg import errors

ROWS = list(range(1, 101))
FILL = "INSERT INTO events (n) SELECT generate_series(1, 100); SELECT pg_sleep(0.002)"
OLD_SNAPSHOT = "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"

REPLACEMENTS = {
    "new type": "ALTER TABLE events ALTER n TYPE bigint",
    "volatile default": "ALTER TABLE events ADD r float DEFAULT random()",
    "unlogged": "ALTER TABLE events SET UNLOGGED",
    "then granted": "ALTER TABLE events ALTER n TYPE bigint; COMMIT; GRANT ALL ON events TO PUBLIC",
    "then vacuumed": "ALTER TABLE events ALTER n TYPE bigint; CLUSTER events USING events_pkey",
    "reloaded": """CREATE TEMP TABLE kept AS TABLE events; TRUNCATE events;
                   INSERT INTO events TABLE kept""",
    "made anew": """ALTER TABLE events RENAME TO spare; CREATE TABLE events AS TABLE spare;
                    DROP TABLE spare""",
}


def assert_retry_gives(reader, feed, expected, poll=None):
    poll = poll or (lambda: feed.poll(reader))
    with pytest.raises(errors.SerializationFailure, match="concurrent change"):
        poll()
    reader.rows("ROLLBACK")
    assert poll() == expected


# Rewriting


@pytest.mark.parametrize("name", BOTH_COUNTERS)
@pytest.mark.parametrize("change", REPLACEMENTS.values(), ids=REPLACEMENTS)
def test_replaced_after_the_transactions_snapshot(db, reader, feed, change):
    db.rows(FILL)
    reader.rows(OLD_SNAPSHOT)
    db.rows(change)
    assert_retry_gives(reader, feed, ROWS)


@pytest.mark.parametrize("how", ["EXECUTE", "stable function", "fetched horizon"])
def test_rewritten_while_the_statement_waits(db, slow, reader, feed, how):
    """At READ COMMITTED, these take their snapshot before they wait for the table's lock."""
    db.rows(FILL)
    horizon = "ulid_horizon()"
    if how == "fetched horizon":
        horizon = f"'{reader.value('SELECT ulid_horizon()')}'"
    if how == "stable function":
        reader.rows(
            f"""CREATE FUNCTION pg_temp.poll() RETURNS bigint STABLE LANGUAGE plpgsql
                AS 'BEGIN RETURN count(*) FROM events WHERE id < {horizon}; END'"""
        )
        statement = "SELECT pg_temp.poll()"
    else:
        reader.rows(f"PREPARE poll AS SELECT count(*) FROM events WHERE id < {horizon}")
        statement = "EXECUTE poll"

    slow.rows(REPLACEMENTS["new type"])
    with ThreadPoolExecutor() as pool:
        polling = pool.submit(reader.rows, statement)
        try:
            wait_until(lambda: db.value("SELECT pg_blocking_pids(%s)", pid(reader)), "the reader")
        finally:
            slow.rows("COMMIT")
        with pytest.raises(errors.SerializationFailure):
            polling.result()
    assert reader.value(statement) == 100


@pytest.mark.parametrize("name", ["uuidv7"])
@pytest.mark.parametrize(
    "statement",
    [
        "SELECT {}",
        "DECLARE c CURSOR FOR SELECT {}; FETCH 1 c",
        "CREATE TEMP TABLE copied AS SELECT {}",
        "WITH gone AS (DELETE FROM plain WHERE false) SELECT {}",
    ],
    ids=["select", "cursor", "create", "write"],
)
def test_statement_that_loads_the_library_as_it_runs(db, reader, statement):
    db.rows(FILL)
    db.rows(
        """CREATE OR REPLACE FUNCTION hidden_horizon() RETURNS uuid STABLE LANGUAGE plpgsql
           AS 'BEGIN RETURN uuidv7_horizon(); END'"""
    )
    reader.rows(OLD_SNAPSHOT)
    db.rows(REPLACEMENTS["new type"])
    assert "ksid.so" not in reader.value("SELECT pg_read_file('/proc/self/maps')")
    with pytest.raises(errors.SerializationFailure):
        reader.rows(
            statement.format("(SELECT hidden_horizon()) AS high, count(*) FROM events WHERE n > 0")
        )


def test_own_row_does_not_hide_a_rewrite(db, reader, feed):
    db.rows(FILL)
    reader.rows(OLD_SNAPSHOT)
    db.rows(REPLACEMENTS["new type"])
    reader.rows("INSERT INTO events (n) VALUES (0); GRANT SELECT ON events TO PUBLIC")
    assert_retry_gives(reader, feed, ROWS)


@pytest.mark.parametrize(
    "swap",
    [
        "DROP VIEW shown; DROP TABLE events; ALTER TABLE spare RENAME TO shown",
        "CREATE OR REPLACE VIEW shown AS TABLE spare",
    ],
    ids=["renamed", "view"],
)
def test_successor_that_was_filled_in_two_steps(db, reader, feed, swap):
    db.rows(f"{FILL}; CREATE VIEW shown AS TABLE events")
    db.rows("CREATE TABLE spare AS SELECT * FROM events WHERE n <= 50")
    reader.rows(OLD_SNAPSHOT)
    db.rows(f"INSERT INTO spare SELECT * FROM events WHERE n > 50; {swap}")
    feed.table = "shown"
    assert_retry_gives(reader, feed, ROWS)
    db.rows("DROP TABLE IF EXISTS spare, events CASCADE; DROP TABLE IF EXISTS shown")


@pytest.mark.parametrize(
    "change",
    [
        "VACUUM FULL events",
        "CLUSTER events USING newest_first",
        "ALTER TABLE events ADD extra int DEFAULT 1",
        "CREATE INDEX ON events (n)",
        "REINDEX TABLE events",
        "ANALYZE events",
    ],
)
def test_harmless_changes_raise_nothing(db, reader, feed, change):
    db.rows(f"CREATE INDEX newest_first ON events (id DESC); {FILL}")
    reader.rows(OLD_SNAPSHOT)
    db.rows(FILL)
    db.rows(change)
    assert feed.poll(reader) == ROWS


def test_own_changes_raise_nothing(db, feed):
    db.rows(f"{FILL}; COMMIT; {OLD_SNAPSHOT}")
    db.rows(f"{REPLACEMENTS['new type']}; ALTER TABLE events RENAME TO spare")
    db.rows("CREATE VIEW events AS TABLE spare")
    assert feed.poll(db) == ROWS
    db.rows("ROLLBACK")


def test_connection_that_calls_no_horizon_is_left_alone(db, reader):
    db.rows(f"{FILL}; SELECT ulid_horizon()")
    reader.rows(f"SELECT ulid_generate(); COMMIT; {OLD_SNAPSHOT}")
    db.rows(REPLACEMENTS["new type"])
    assert reader.value("SELECT count(*) FROM events") == 0


def test_statement_that_compares_nothing_by_order_is_left_alone(db, reader):
    db.rows(FILL)
    reader.rows(f"SELECT ulid_horizon(); COMMIT; {OLD_SNAPSHOT}")
    db.rows(REPLACEMENTS["new type"])
    assert reader.rows("SELECT n FROM events WHERE n = 1") == []


def test_rows_that_an_insert_consumes(db, reader):
    db.rows(FILL)
    reader.rows(OLD_SNAPSHOT)
    db.rows(REPLACEMENTS["new type"])
    with pytest.raises(errors.SerializationFailure):
        reader.rows(
            """WITH taken AS (DELETE FROM events WHERE id < ulid_horizon() RETURNING n)
               INSERT INTO plain TABLE taken"""
        )


def test_schemas_swapped(db, reader, feed):
    db.rows(f"{FILL}; CREATE SCHEMA next; CREATE TABLE next.events AS TABLE events LIMIT 0")
    reader.rows(OLD_SNAPSHOT)
    db.rows("INSERT INTO next.events TABLE events; ALTER SCHEMA next RENAME TO live")
    feed.table = "live.events"
    assert_retry_gives(reader, feed, ROWS)
    db.rows("DROP SCHEMA live CASCADE")


# Partitions and children

COLUMNS = "(id ulid DEFAULT ulid_generate(), n int)"
PARTITIONED = f"""DROP TABLE events; CREATE TABLE events {COLUMNS} PARTITION BY LIST (n);
                  CREATE TABLE spare {COLUMNS};"""
FAMILIES = {
    "partition": (
        f"{PARTITIONED} CREATE TABLE other PARTITION OF events FOR VALUES IN (2)",
        "ALTER TABLE events ATTACH PARTITION spare FOR VALUES IN (1)",
    ),
    "subpartition": (
        f"""{PARTITIONED} CREATE TABLE other PARTITION OF events DEFAULT PARTITION BY LIST (n);
            CREATE TABLE other_2 PARTITION OF other FOR VALUES IN (2)""",
        "ALTER TABLE other ATTACH PARTITION spare FOR VALUES IN (1)",
    ),
    "first child": (
        "CREATE TABLE spare (LIKE events INCLUDING ALL)",
        "ALTER TABLE spare INHERIT events",
    ),
    "grandchild": (
        "CREATE TABLE spare (LIKE events INCLUDING ALL); CREATE TABLE other () INHERITS (events)",
        "ALTER TABLE spare INHERIT other",
    ),
}
TWO_ROWS = (
    "INSERT INTO spare (n) VALUES (1); SELECT pg_sleep(0.002); INSERT INTO events (n) VALUES (2)"
)


def open_generic_poll(reader, source="events", horizon="ulid_horizon()"):
    """The transaction holds all its locks, so nothing makes it look for changes."""
    reader.rows(
        f"""SET plan_cache_mode = force_generic_plan;
            PREPARE poll AS SELECT n FROM {source} WHERE id < {horizon} ORDER BY id; COMMIT"""
    )
    reader.rows("BEGIN; EXECUTE poll; EXECUTE poll")
    return lambda: reader.column("EXECUTE poll")


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("source", ["events", "(TABLE events OFFSET 0) AS inside"])
def test_member_that_the_plan_lacks(db, reader, feed, family, source):
    create, attach = FAMILIES[family]
    db.rows(create)
    poll = open_generic_poll(reader, source)
    db.rows(f"{attach}; {TWO_ROWS}")
    assert_retry_gives(reader, feed, [1, 2], poll)


def test_retry_within_the_transaction(db, reader):
    create, attach = FAMILIES["partition"]
    db.rows(create)
    poll = open_generic_poll(reader)
    db.rows(f"{attach}; {TWO_ROWS}")
    reader.rows("SAVEPOINT s")
    with pytest.raises(errors.SerializationFailure):
        poll()
    reader.rows("ROLLBACK TO s")
    assert poll() == [1, 2]


def test_attached_while_the_statement_is_planned(db, reader, feed):
    """Estimating the condition calls the function, which waits, and then learns of the change."""
    create, attach = FAMILIES["partition"]
    db.rows(f"{create}; SELECT pg_advisory_lock(1)")
    reader.rows(
        """CREATE FUNCTION pg_temp.pause() RETURNS int STABLE LANGUAGE plpgsql
           AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN min(n) - 1 FROM plain; END'"""
    )
    query = "SELECT n FROM events WHERE id < (SELECT ulid_horizon()) AND n + 0 > pg_temp.pause()"
    with ThreadPoolExecutor() as pool:
        polling = pool.submit(reader.rows, query)
        try:
            wait_until(lambda: db.value("SELECT pg_blocking_pids(%s)", pid(reader)), "the reader")
            db.rows(f"{attach}; {TWO_ROWS}")
        finally:
            db.rows("SELECT pg_advisory_unlock(1)")
        with pytest.raises(errors.SerializationFailure):
            polling.result()
    assert sorted(reader.column(query)) == [1, 2]


@pytest.mark.parametrize("family", FAMILIES)
def test_empty_member_raises_nothing(db, reader, family):
    create, attach = FAMILIES[family]
    db.rows(create)
    poll = open_generic_poll(reader)
    db.rows(f"{attach}; INSERT INTO events (n) VALUES (2)")
    assert poll() == [2]


def test_members_that_are_left_out_on_purpose(connect, db, reader):
    db.rows(f"{';'.join(FAMILIES['grandchild'])}; {TWO_ROWS}")
    connect().rows(
        "CREATE TEMP TABLE private () INHERITS (events); INSERT INTO private (n) VALUES (3)"
    )
    below = "WHERE id < ulid_horizon() ORDER BY id"
    assert reader.column(f"SELECT n FROM ONLY events {below}") == [2]
    assert reader.column(f"SELECT n FROM events {below}") == [1, 2]
    assert reader.column(f"WITH unused AS (TABLE events) SELECT n FROM spare {below}") == [1]


@pytest.mark.parametrize("only, count", [("", 1), ("ONLY", 0)])
def test_child_made_within_a_function(db, only, count):
    db.rows(
        f"""CREATE FUNCTION pg_temp.add_child() RETURNS int LANGUAGE plpgsql AS $$
            DECLARE rows int;
            BEGIN
                CREATE TABLE spare () INHERITS (events);
                INSERT INTO spare VALUES (ulid_min('epoch'), 1);
                SELECT count(*) INTO rows FROM {only} events WHERE id < ulid_horizon();
                RETURN rows;
            END $$"""
    )
    assert db.value("SELECT pg_temp.add_child()") == count


def test_rows_moved_to_a_child_and_truncated(db, reader, feed):
    db.rows(f"CREATE TABLE spare () INHERITS (events); {FILL}")
    reader.rows(OLD_SNAPSHOT)
    db.rows("INSERT INTO spare TABLE ONLY events; TRUNCATE ONLY events")
    assert_retry_gives(reader, feed, ROWS)


def test_empty_partition_that_is_vacuumed_or_new_raises_nothing(db, reader, feed):
    db.rows(f"{';'.join(FAMILIES['partition'])}; INSERT INTO events (n) VALUES (2)")
    reader.rows(OLD_SNAPSHOT)
    db.rows("VACUUM FULL events")
    db.rows("CREATE TABLE events_3 PARTITION OF events FOR VALUES IN (3)")
    assert feed.poll(reader) == [2]


def test_pruned_partitions_raise_nothing(db, reader):
    db.rows(f"{';'.join(FAMILIES['subpartition'])}; {TWO_ROWS}")
    reader.rows(OLD_SNAPSHOT)
    db.rows("ALTER TABLE spare SET UNLOGGED")
    assert reader.column("SELECT n FROM events WHERE n = 2 AND id < ulid_horizon()") == [2]


@pytest.mark.parametrize(
    "change",
    [
        "ALTER TABLE spare SET UNLOGGED",
        """ALTER TABLE events DETACH PARTITION spare; ALTER TABLE events DETACH PARTITION other;
           INSERT INTO other TABLE spare; DROP TABLE spare;
           ALTER TABLE events ATTACH PARTITION other FOR VALUES IN (1, 2)""",
        """ALTER TABLE events DETACH PARTITION spare; ALTER TABLE events DETACH PARTITION other;
           INSERT INTO other TABLE spare; DELETE FROM spare;
           ALTER TABLE events ATTACH PARTITION other FOR VALUES IN (1, 2);
           ALTER TABLE events ATTACH PARTITION spare FOR VALUES IN (3)""",
    ],
    ids=["rewritten", "merged", "new bounds"],
)
def test_one_partition_changes_after_the_snapshot(db, reader, feed, change):
    db.rows(f"{';'.join(FAMILIES['partition'])}; {TWO_ROWS}")
    reader.rows(OLD_SNAPSHOT)
    db.rows(change)
    assert_retry_gives(reader, feed, [1, 2])


def test_rows_moved_out_of_the_default_partition(db, reader, feed):
    db.rows(f"{PARTITIONED} CREATE TABLE other PARTITION OF events DEFAULT")
    db.rows("INSERT INTO events (n) VALUES (1)")
    reader.rows(OLD_SNAPSHOT)
    db.rows(f"INSERT INTO spare TABLE other; DELETE FROM other; {FAMILIES['partition'][1]}")
    query = "SELECT n FROM events WHERE n = 1 AND id < ulid_horizon()"
    assert_retry_gives(reader, feed, [1], lambda: reader.column(query))


def test_partition_that_is_being_detached(connect, db, slow, reader, feed):
    """That is no error, once the reader's snapshot knows of it."""
    db.rows(f"{';'.join(FAMILIES['partition'])}; {TWO_ROWS}")
    slow.rows("TABLE events")
    query = "SELECT n FROM events WHERE id < ulid_horizon() ORDER BY id"
    with ThreadPoolExecutor() as pool:
        pool.submit(connect().rows, "ALTER TABLE events DETACH PARTITION spare CONCURRENTLY")
        try:
            wait_until(lambda: db.rows("SELECT 1 FROM pg_inherits WHERE inhdetachpending"), "it")
            assert reader.column(query) == [2]
        finally:
            slow.rows("COMMIT")


def test_partition_detached_after_the_snapshot(db, reader, feed):
    """It may come back, as it does after being rebuilt, and its rows must not be passed."""
    db.rows(f"{';'.join(FAMILIES['partition'])}; {TWO_ROWS}")
    reader.rows(OLD_SNAPSHOT)
    db.rows("ALTER TABLE events DETACH PARTITION spare CONCURRENTLY")
    assert_retry_gives(reader, feed, [2])
