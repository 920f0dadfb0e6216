"""Upkeep loses no row: not one whose ID has no time, nor one in the default partition."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from formats import SQL_TYPES, id_at
from partitioning import WEEK, create, drop, names, notices, partitioned, wait_until_blocked

SERIAL_NUMBERS = {
    "bigint": "{}",
    "ksuid": "lpad('{}', 27, '0')::ksuid",
    "ulid": "lpad('{}', 32, '0')::uuid",
    "uuid": "lpad('{}', 32, '0')::uuid",
    "flake": "lpad('{}', 32, '0')::uuid::flake",
}


def as_version(number, id):
    return f"overlay({id}::text PLACING '{number}' FROM 15)::uuid"


RANDOM_UUID = as_version(4, "uuidv7_min('2024-01-01 12:00')")


@pytest.mark.parametrize("detach", ["false", "true"])
def test_serial_numbers_are_kept(db, detach):
    said = notices(db)
    for name, type in SQL_TYPES.items():
        partitioned(db, f"{type} DEFAULT {name}_generate()")
        week = create(db, f"'t', {WEEK}")
        serial = SERIAL_NUMBERS[type].format
        real = id_at(name, "'2023-06-01'", "1")
        db.rows(
            f"""CREATE TABLE legacy PARTITION OF t
                    FOR VALUES FROM ({serial(0)}) TO ({name}_min('2024-01-01'));
                INSERT INTO t VALUES ({real}, 1), ({serial(12345)}, 2)"""
        )
        call = f"'t', '2024-01-03', detach => {detach}"
        assert drop(db, call) == week[:2]
        assert said.pop().startswith('keeping partition "legacy": Some of its IDs hold no real')

        db.rows("DELETE FROM t WHERE n = 2")
        assert drop(db, call) == ["legacy"] and said == []
        db.rows("DROP TABLE t" + (f", legacy, {week[0]}, {week[1]}" if detach == "true" else ""))


def test_expired_rows_in_the_default_partition_are_reported(db):
    partitioned(db)
    db.rows(
        """CREATE TABLE rest PARTITION OF t DEFAULT;
           INSERT INTO t VALUES (ulid_min('2024-01-02')), (ulid_min('-infinity'))"""
    )
    said = notices(db)
    assert drop(db, "'t', '2024-01-02'") == [] and said == []
    assert drop(db, "'t', '2024-01-03'") == []
    assert said.pop().startswith('keeping expired rows in default partition "rest"')

    week = create(db, f"'t', {WEEK}")
    said.clear()
    assert drop(db, "'t', '2024-01-03'") == week[:2] and said == []
    assert db.value("SELECT count(*) FROM t") == 1


@pytest.mark.parametrize("version", [6, 7, 8])
def test_uuids_of_other_versions_are_kept(db, version):
    partitioned(db, f"uuid DEFAULT uuidv{version}_generate()")
    week = create(db, f"'t', {WEEK}")
    for day, other in enumerate([1, 4, 5, version], 1):
        id = f"uuidv{version}_min('2024-01-0{day} 12:00')"
        db.rows(f"INSERT INTO t VALUES ({id}), ({as_version(other, id)})")
    said = notices(db)
    assert drop(db, "'t', '2024-01-06'") == week[3:5]
    assert [text.split('"')[1] for text in said] == week[:3]
    assert db.value("SELECT count(*) FROM t") == 6


def test_ids_beyond_the_layout_are_kept(db):
    partitioned(db, "bigint DEFAULT snowflake_generate('epoch=2020-01-01 time=41 sequence=12')")
    db.rows("CREATE TABLE last PARTITION OF t FOR VALUES FROM (1e15) TO (MAXVALUE)")
    db.rows("INSERT INTO t VALUES (9e18)")
    assert drop(db, "'t', 'infinity'") == []


def test_no_policy_or_subpartition_hides_a_row(db):
    db.rows(
        f"""BEGIN; CREATE ROLE keeper; GRANT CREATE ON SCHEMA public TO keeper; SET ROLE keeper;
            CREATE TABLE t (id uuid DEFAULT uuidv7_generate(), n int) PARTITION BY RANGE (id);
            CREATE TABLE split PARTITION OF t FOR VALUES
                FROM (uuidv7_min('2024-01-01')) TO (uuidv7_min('2024-01-02')) PARTITION BY LIST (n);
            CREATE TABLE leaf (n int, id uuid); ALTER TABLE split ATTACH PARTITION leaf DEFAULT;
            INSERT INTO t VALUES ({RANDOM_UUID})"""
    )
    for table in "t", "split", "leaf":
        db.rows(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    assert drop(db, "'t', now()") == []


@pytest.mark.parametrize("isolation", ["READ COMMITTED", "REPEATABLE READ"])
@pytest.mark.parametrize(
    "meanwhile",
    [
        f"UPDATE t SET id = {RANDOM_UUID} WHERE n = 500",
        f"INSERT INTO t VALUES ({RANDOM_UUID})",
        "ALTER TABLE t DETACH PARTITION t_p20240101",
    ],
    ids=["update", "insert", "detach"],
)
def test_a_change_while_the_call_waits(server, dbname, db, isolation, meanwhile):
    partitioned(db, "uuid DEFAULT uuidv7_generate()")
    week = create(db, f"'t', {WEEK}")
    db.rows("INSERT INTO t SELECT uuidv7_generate_at('2024-01-01'), generate_series(1, 2000)")
    db.rows("DELETE FROM t WHERE n = 499")
    db.rows("VACUUM t")

    db.rows("BEGIN; LOCK t IN ROW EXCLUSIVE MODE")
    with server.connect(dbname) as job, ThreadPoolExecutor(1) as pool:
        job.rows(f"SET default_transaction_isolation = '{isolation}'")
        dropped = pool.submit(drop, job, "'t', '2024-01-03'")
        wait_until_blocked(db, job)
        db.rows(f"{meanwhile}; COMMIT")
        assert dropped.result() == week[1:2]
    assert db.value("SELECT count(*) FROM t_p20240101") >= 1999


def test_a_partition_that_is_being_detached_is_not_dropped(server, dbname, db):
    partitioned(db)
    create(db, f"'t', {WEEK}")
    db.rows("BEGIN; TABLE t")
    with server.connect(dbname) as other, ThreadPoolExecutor(1) as pool:
        detach = pool.submit(other.rows, "ALTER TABLE t DETACH PARTITION t_p20240101 CONCURRENTLY")
        wait_until_blocked(db, other)
        other.connection.cancel()
        assert isinstance(detach.exception(), psycopg.errors.QueryCanceled)
    db.rows("COMMIT")
    with pytest.raises(psycopg.errors.ObjectNotInPrerequisiteState, match="being detached"):
        drop(db, "'t', '2024-01-02'")


def places(db):
    return db.column("SELECT tableoid::regclass::text FROM t ORDER BY n")


def test_rows_move_out_of_the_default_partition(db):
    for name, type in SQL_TYPES.items():
        partitioned(db, f"{type} UNIQUE DEFAULT {name}_generate()")
        db.rows("CREATE TABLE rest PARTITION OF t DEFAULT")
        for n, day in enumerate(["2023-12-31", "2024-01-07", "2024-01-01", "2024-01-08"]):
            db.rows(f"INSERT INTO t VALUES ({name}_min('{day}'), {n})")
        db.rows("INSERT INTO t VALUES (NULL, 4)")
        assert len(create(db, f"'t', {WEEK}")) == 7
        assert places(db) == ["rest", "t_p20240107", "t_p20240101", "rest", "rest"]
        with pytest.raises(psycopg.errors.UniqueViolation):
            db.rows(f"INSERT INTO t VALUES ({name}_min('2024-01-07'))")
        db.rows("DROP TABLE t")


@pytest.mark.parametrize(
    "default_partition",
    [
        "CREATE TABLE rest PARTITION OF t DEFAULT",
        "ALTER TABLE t DROP gone; CREATE TABLE rest PARTITION OF t DEFAULT",
        """CREATE TABLE split PARTITION OF t DEFAULT PARTITION BY HASH (id);
           ALTER TABLE t DROP gone;
           CREATE TABLE rest (body text, made timestamptz GENERATED ALWAYS AS (ulid_timestamp(id))
               STORED, n int NOT NULL, id ulid NOT NULL);
           ALTER TABLE split ATTACH PARTITION rest FOR VALUES WITH (MODULUS 1, REMAINDER 0)""",
    ],
    ids=["alike", "dropped column", "other order"],
)
def test_a_moved_row_is_the_same_row(db, default_partition):
    db.rows(
        f"""CREATE TABLE t (gone int, id ulid PRIMARY KEY, n int GENERATED ALWAYS AS IDENTITY,
                made timestamptz GENERATED ALWAYS AS (ulid_timestamp(id)) STORED, body text)
                PARTITION BY RANGE (id);
            {default_partition};
            INSERT INTO t (id, body) SELECT ulid_generate_at('2024-01-05'),
                (SELECT string_agg(md5(i::text), '') FROM generate_series(1, size) i)
            FROM unnest(array_fill(5, '{{999}}') || 5000) size;
            ALTER TABLE t ADD later int DEFAULT 7;
            CREATE TABLE child (id ulid REFERENCES t ON DELETE CASCADE);
            INSERT INTO child SELECT id FROM t;
            CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''ran''; END';
            CREATE TRIGGER fail AFTER INSERT OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION fail();
            SET work_mem = '64kB'"""
    )
    before = db.rows("SELECT t::text FROM t ORDER BY n")
    create(db, f"'t', {WEEK}")
    db.rows("VACUUM rest")
    assert db.rows("SELECT t::text FROM t ORDER BY n") == before
    assert places(db) == ["t_p20240105"] * 1000
    assert db.value("SELECT count(*) FROM child") == 1000

    db.rows("DROP TRIGGER fail ON t; DELETE FROM t")
    assert db.value("SELECT count(*) FROM child") == 0


def test_moving_escapes_no_deferred_check(db):
    partitioned(db)
    db.rows(
        """CREATE TABLE rest PARTITION OF t DEFAULT; CREATE TABLE numbers (n int PRIMARY KEY);
           ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES numbers INITIALLY DEFERRED"""
    )
    db.rows("BEGIN; INSERT INTO t VALUES (ulid_min('2024-01-05'), 1)")
    with pytest.raises(psycopg.errors.ObjectInUse, match="pending trigger events"):
        create(db, f"'t', {WEEK}")


@pytest.mark.parametrize("published", ["TABLE t", "ALL TABLES WITH (publish = 'insert')"])
def test_published_rows_stay(db, published):
    partitioned(db)
    db.rows(f"CREATE TABLE rest PARTITION OF t DEFAULT; CREATE PUBLICATION p FOR {published}")
    db.rows("INSERT INTO t VALUES (ulid_min('2024-01-05'))")
    said = notices(db)
    assert len(create(db, f"'t', {WEEK}")) == 6 and "t_p20240105" not in names(db)
    assert places(db) == ["rest"]
    assert len(said) == 1 and "would start at 2024-01-05" in said[0]


@pytest.mark.parametrize("referenced", ["split", "rest"])
def test_rows_stay_where_a_foreign_key_looks_for_them(db, referenced):
    """As when an old table has become the default partition of its successor."""
    partitioned(db, "ulid PRIMARY KEY")
    db.rows(
        f"""CREATE TABLE split PARTITION OF t DEFAULT PARTITION BY RANGE (id);
            CREATE TABLE rest PARTITION OF split DEFAULT;
            CREATE TABLE child (id ulid REFERENCES {referenced});
            INSERT INTO t VALUES (ulid_min('2024-01-05')); INSERT INTO child SELECT id FROM t"""
    )
    said = notices(db)
    assert len(create(db, f"'t', {WEEK}")) == 6
    assert places(db) == ["rest"]
    assert len(said) == 1 and f'a foreign key refers to "{referenced}"' in said[0]


def test_a_superusers_job_acts_for_the_owner(db):
    db.rows("BEGIN; CREATE ROLE keeper; GRANT CREATE ON SCHEMA public TO keeper; SET ROLE keeper")
    partitioned(db)
    db.rows(
        """CREATE TABLE rest PARTITION OF t DEFAULT;
           CREATE FUNCTION tell(n int) RETURNS bool IMMUTABLE LANGUAGE plpgsql
               AS 'BEGIN RAISE NOTICE ''run by %'', current_user; RETURN true; END';
           ALTER TABLE t ADD CHECK (tell(n)); CREATE INDEX ON t (tell(n));
           INSERT INTO t VALUES (ulid_min('2024-01-05'), 1); RESET ROLE"""
    )
    said = notices(db)
    week = create(db, f"'t', {WEEK}")
    assert len(said) == 2 and all(text.startswith("run by keeper") for text in said)
    assert db.value("SELECT current_user") == "postgres"

    db.rows("SET ROLE keeper; ALTER TABLE t ADD more int")
    assert drop(db, "'t', now()") == week


def test_a_published_table_without_a_key_can_still_be_updated(db):
    partitioned(db)
    db.rows("ALTER TABLE t REPLICA IDENTITY FULL; CREATE PUBLICATION p FOR TABLE t")
    create(db, f"'t', {WEEK}")
    db.rows("INSERT INTO t VALUES (ulid_min('2024-01-05'), 1)")
    assert db.value("UPDATE t SET n = 2 RETURNING n") == 2
