"""The rewrite does not lead a statement that moves rows into the server's bug in pruning.

Since version 18, if the first partition is pruned at run time, the server reads a row that is
sent to another partition by the first one's column numbers.
"""

import psycopg
import pytest
from plans import tables_read

RECENT = "ulid_timestamp(id) > now() - interval '1 day'"
IN_2020 = "ulid_min('2020-06-01')"


@pytest.fixture
def logs(db):
    db.rows(
        """CREATE TABLE logs (id ulid, a int, b int) PARTITION BY RANGE (id);
           CREATE TABLE swapped (id ulid, b int, a int);
           ALTER TABLE logs ATTACH PARTITION swapped
               FOR VALUES FROM (MINVALUE) TO (ulid_min('2020-01-01'));
           CREATE TABLE y2020 PARTITION OF logs
               FOR VALUES FROM (ulid_min('2020-01-01')) TO (ulid_min('2021-01-01'));
           CREATE TABLE later PARTITION OF logs
               FOR VALUES FROM (ulid_min('2021-01-01')) TO (MAXVALUE);
           INSERT INTO logs VALUES (ulid_generate(), 1, 2)"""
    )
    return db


@pytest.mark.parametrize("statement", ["{}", "WITH moved AS ({}) TABLE moved"])
def test_returning(logs, statement):
    update = f"UPDATE logs SET id = {IN_2020} WHERE {RECENT} RETURNING a, b"
    assert logs.rows(statement.format(update)) == [(1, 2)]


@pytest.mark.parametrize(
    "condition",
    [
        f"(y = 1 AND {RECENT} OR y = 2 AND ulid_timestamp(id) > now() - interval '7 days')",
        "(ulid_timestamp(id) < 'epoch' OR id > ulid_min(now() - interval '1 day'))",
        "(ulid_timestamp(z) < 'epoch' OR y = 1 AND id > ulid_min(now() - interval '1 day'))",
    ],
    ids=["in a join", "impossible arm", "impossible arm of another table"],
)
def test_pruned_by_an_or(logs, condition):
    logs.rows(
        """INSERT INTO logs SELECT ulid_generate(), n, 0 FROM generate_series(10, 20000) n;
           CREATE TABLE source AS SELECT 1 x, 1 y, ulid_generate() z;
           CREATE INDEX ON logs (a); ANALYZE"""
    )
    update = f"UPDATE logs SET id = {IN_2020} FROM source WHERE a = x AND {condition}"
    assert logs.rows(f"{update} RETURNING a, b") == [(1, 2)]


def test_moved_by_a_trigger(logs):
    logs.rows(
        f"""CREATE FUNCTION move() RETURNS trigger LANGUAGE plpgsql
            AS $$ BEGIN NEW.id := {IN_2020}; RETURN NEW; END $$;
            CREATE TRIGGER move BEFORE UPDATE ON later FOR EACH ROW EXECUTE FUNCTION move()"""
    )
    assert logs.rows(f"UPDATE logs SET a = 3 WHERE {RECENT} RETURNING a, b") == [(3, 2)]


def test_check_option(logs):
    logs.rows("CREATE VIEW small AS SELECT * FROM logs WHERE a < 5 WITH CHECK OPTION")
    with pytest.raises(psycopg.errors.WithCheckOptionViolation):
        logs.rows(f"UPDATE small SET id = {IN_2020}, a = 9 WHERE {RECENT}")


@pytest.mark.parametrize("x, row", [(1, (1, 2)), (7, (7, 8))], ids=["update", "insert"])
def test_merge(logs, x, row):
    if logs.connection.info.server_version < 170000:
        pytest.skip("MERGE has RETURNING since 17")
    merge = f"""MERGE INTO logs USING (SELECT {x} x) source ON a = x AND {RECENT}
                WHEN MATCHED THEN UPDATE SET id = {IN_2020}
                WHEN NOT MATCHED THEN INSERT VALUES ({IN_2020}, 7, 8) RETURNING a, b"""
    assert logs.rows(merge) == [row]


@pytest.mark.parametrize(
    "statement",
    [
        f"UPDATE logs SET a = 3 WHERE {RECENT} RETURNING a",
        f"UPDATE logs SET id = {IN_2020} WHERE {RECENT}",
        f"UPDATE logs SET id = {IN_2020} WHERE ulid_timestamp(id) > '2022-01-01' RETURNING a",
        f"DELETE FROM logs WHERE {RECENT} RETURNING a",
    ],
)
def test_other_pruning_stays(logs, statement):
    assert tables_read(logs, statement) == {"logs", "later"}
