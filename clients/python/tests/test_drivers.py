import asyncio
import threading
from contextlib import closing
from itertools import islice

import asyncpg
import ksid.asyncpg
import ksid.psycopg2
import psycopg2
import pytest
from samples import AS_UUID, ID, SPELLINGS
from sqlalchemy import create_engine


@pytest.fixture
def connect(database):
    psycopg = pytest.importorskip("psycopg")
    pytest.importorskip("ksid.psycopg")
    return lambda **options: psycopg.connect(dbname=database.name, **options)


@pytest.mark.parametrize("binary", [False, True])
def test_psycopg(connect, binary):
    with connect() as connection:
        ksid.psycopg.register(connection)
        connection.execute("CREATE TABLE t (id ulid)")
        with connection.cursor().copy("COPY t FROM STDIN (FORMAT binary)") as copy:
            copy.set_types(["ulid"])
            copy.write_row([ID.lower()])
        for spelling in SPELLINGS:
            query = "SELECT id, ARRAY[id, NULL] FROM t WHERE id = %s AND id = ANY(%s)"
            found = connection.execute(query, [spelling, [spelling]], binary=binary)
            assert found.fetchall() == [(ID, [ID, None])]


def test_psycopg_async(connect, database):
    async def main():
        from psycopg import AsyncConnection

        async with await AsyncConnection.connect(dbname=database.name) as connection:
            await ksid.psycopg.register_async(connection)
            return await (await connection.execute("SELECT ARRAY[%s::ulid]", [ID])).fetchone()

    assert asyncio.run(main()) == ([ID],)


def test_psycopg2(empty):
    with closing(psycopg2.connect(dbname=empty.name)) as connection:
        with pytest.raises(LookupError, match="CREATE EXTENSION"):
            ksid.psycopg2.register(connection)
        assert connection.status == psycopg2.extensions.STATUS_READY
        cursor = connection.cursor()
        cursor.execute("CREATE EXTENSION ksid")
        ksid.psycopg2.register(connection)
        cursor.execute("SELECT ARRAY[%s::ulid, NULL]", [ID.lower()])
        assert cursor.fetchone() == ([ID, None],)


def test_asyncpg(empty):
    empty.sql("CREATE SCHEMA ids; CREATE EXTENSION ksid SCHEMA ids; CREATE TABLE t (id ids.ulid)")
    options = {"database": empty.name, "server_settings": {"search_path": "public, ids"}}

    async def main():
        async with asyncpg.create_pool(min_size=1, init=ksid.asyncpg.register, **options) as pool:
            await pool.copy_records_to_table("t", records=[(AS_UUID,)])
            for spelling in SPELLINGS:
                query = "SELECT id, ARRAY[id, NULL] FROM t WHERE id = $1 AND id = ANY($2)"
                assert tuple(await pool.fetchrow(query, spelling, [spelling])) == (ID, [ID, None])

    asyncio.run(main())


@pytest.fixture(params=["psycopg", "asyncpg"])
def read(request, database):
    """The column n of a feed's first rows."""

    def with_psycopg(count, table, begin=False, **options):
        with request.getfixturevalue("connect")() as connection:
            if begin:
                connection.execute("SELECT")
            rows = ksid.psycopg.follow(connection, table, interval=0.01, **options)
            return [row["n"] for row in islice(rows, count)]

    async def with_asyncpg(count, table, begin=False, **options):
        connection = await asyncpg.connect(database=database.name)
        try:
            if begin:
                await connection.execute("BEGIN")
            rows = ksid.asyncpg.follow(connection, table, interval=0.01, **options)
            return [(await anext(rows))["n"] for _ in range(count)]
        finally:
            await connection.close()

    database.sql("CREATE TABLE events (id ulid PRIMARY KEY DEFAULT ulid_generate(), n int)")
    if request.param == "psycopg":
        return with_psycopg
    return lambda *args, **options: asyncio.run(with_asyncpg(*args, **options))


def test_feed_waits_for_a_slow_transaction(database, read):
    with closing(psycopg2.connect(dbname=database.name)) as slow:
        slow.cursor().execute("INSERT INTO events (n) VALUES (1)")
        database.sql("INSERT INTO events (n) SELECT generate_series(2, 5)")
        commit = threading.Timer(0.3, slow.commit)
        commit.start()
        try:
            assert read(5, "events", batch=2) == [1, 2, 3, 4, 5]
        finally:
            commit.join()


def test_feed_resumes_in_any_table(database, read):
    table = 'public."Odd ""%s"" name"'
    database.sql(f'CREATE TABLE {table} ("Key" uuid DEFAULT uuidv7_generate(), n int)')
    ids = database.sql(f'INSERT INTO {table} (n) VALUES (1), (2), (3) RETURNING "Key"')
    assert read(2, 'public.Odd "%s" name', column="Key", after=ids[0], batch=1) == [2, 3]


def test_feed_retries_only_serialization_failures(database, read):
    database.sql(
        """
        INSERT INTO events (n) VALUES (1), (2);
        CREATE SEQUENCE calls;
        CREATE FUNCTION fail_once(state text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('calls') = 1 THEN RAISE 'once' USING ERRCODE = state; END IF;
            RETURN true;
        END $$;
        CREATE VIEW retried AS SELECT * FROM events WHERE fail_once('40001');
        CREATE VIEW broken AS SELECT * FROM events WHERE fail_once('55000');
        """
    )
    assert read(2, "retried") == [1, 2]
    database.sql("ALTER SEQUENCE calls RESTART")
    with pytest.raises(Exception, match="once"):
        read(2, "broken")


def test_feed_refuses_a_frameworks_connection(connect):
    engine = create_engine("postgresql+psycopg://", creator=connect)
    with engine.connect() as connection, pytest.raises(TypeError, match="psycopg.connect"):
        next(ksid.psycopg.follow(connection, "events"))
    engine.dispose()


def test_feed_refuses_what_would_wait_for_ever(read):
    with pytest.raises(RuntimeError, match="transaction"):
        read(1, "events", begin=True)
    with pytest.raises(ValueError, match="batch"):
        read(1, "events", batch=0)
