"""One snapshot gets one horizon, whatever the plan."""

import pytest
from feed import PARALLEL, Feed, id_from_a_worker, insert
from formats import SQL_TYPES
from generators import rows
from psycopg import errors


# One answer for one snapshot


@pytest.mark.parametrize("name", SQL_TYPES)
def test_one_answer_in_a_statement(db, name):
    db.rows(
        f"""CREATE FUNCTION pg_temp.wrapped() RETURNS {SQL_TYPES[name]} STABLE LANGUAGE plpgsql
            AS 'DECLARE r record; BEGIN FOR r IN SELECT {name}_horizon() AS h LOOP END LOOP;
                RETURN r.h; END'"""
    )
    calls = [f"{name}_horizon()", "pg_temp.wrapped()", f"(SELECT {name}_horizon())"]
    parts = [f"SELECT {call} AS h, pg_sleep(0.001) FROM {rows(3)}" for call in calls]
    assert len({h for h, _ in db.rows(" UNION ALL ".join(parts))}) == 1


def test_holder_ends_in_the_middle_of_a_sequential_scan(db, slow, reader):
    """Had the answer moved, the scan would reject row 1 and accept row 3."""
    insert(db, 0)
    slow.rows("SELECT ulid_generate()")
    for n in (1, 2, 3):
        insert(db, n)
    reader.rows(
        """BEGIN; SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off;
           DECLARE scan CURSOR FOR SELECT n FROM events WHERE id < ulid_horizon() OR n = 2"""
    )
    assert reader.column("FETCH 2 scan") == [0, 2]
    slow.rows("ROLLBACK")
    assert Feed().poll(reader) == [0, 1, 2, 3]
    assert reader.rows("FETCH ALL scan") == []


@pytest.mark.parametrize("level, answers", [("READ COMMITTED", 5), ("REPEATABLE READ", 1)])
def test_statements_of_a_transaction_on_an_idle_server(db, level, answers):
    db.rows(
        """CREATE FUNCTION pg_temp.five() RETURNS SETOF ulid LANGUAGE plpgsql
           AS 'BEGIN FOR i IN 1..5 LOOP RETURN NEXT ulid_horizon(); PERFORM pg_sleep(0.001);
           END LOOP; END'"""
    )
    db.rows(f"BEGIN ISOLATION LEVEL {level}")
    assert (
        len({db.value("SELECT ulid_horizon() FROM pg_sleep(0.001)") for _ in range(5)}) == answers
    )
    assert len(set(db.column("SELECT pg_temp.five()"))) == answers


def test_polling_in_one_transaction_does_not_grow(db):
    used = "SELECT total_bytes FROM pg_backend_memory_contexts WHERE name = 'TopTransactionContext'"
    db.rows("BEGIN")
    before = db.value(used)
    db.rows("DO 'BEGIN FOR i IN 1..20000 LOOP PERFORM ulid_horizon(); END LOOP; END'")
    assert db.value(used) - before < 20000


# Plans


@pytest.mark.parametrize("name", SQL_TYPES)
def test_generic_plan_uses_the_index(db, slow, reader, name):
    poll = f"EXECUTE poll({name}_min('-infinity'))"
    reader.rows(
        f"""SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;
            PREPARE poll({SQL_TYPES[name]}) AS
                SELECT n FROM events WHERE id > $1 AND id < {name}_horizon() ORDER BY id"""
    )
    assert f"Index Cond: ((id > $1) AND (id < {name}_horizon(" in reader.plan(poll)
    insert(slow, 1)
    insert(db, 2)
    assert reader.column(poll) == []
    slow.rows("COMMIT")
    assert reader.column(poll) == [1, 2]


def test_parallel_plans(db, slow, reader, feed):
    insert(db, 0)
    insert(slow, 1)
    insert(db, 2)
    reader.rows(f"{PARALLEL}; SET enable_indexscan = off; SET enable_bitmapscan = off")
    reader.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    slow.rows("COMMIT")

    # The leader works out a subquery, and passes its value to the workers.
    assert "Parallel Seq Scan" in reader.plan(feed.query("(SELECT ulid_horizon())"))
    for horizon in ("(SELECT ulid_horizon())", "ulid_horizon()"):
        assert [n for _, n in reader.rows(feed.query(horizon))] == [0]


def test_worker_refuses(db):
    db.rows(
        """CREATE FUNCTION mislabelled(int) RETURNS ulid STABLE PARALLEL SAFE LANGUAGE plpgsql
           AS 'BEGIN RETURN ulid_horizon(); END'"""
    )
    with pytest.raises(errors.InvalidTransactionState, match="parallel worker"):
        id_from_a_worker(db, "mislabelled(n)")
