"""Time predicates reach indexes and prune partitions, and cost nothing else its plan."""

import re
from pathlib import Path

import psycopg
import pytest
from formats import IDENTITY, SQL_TYPES, id_at
from plans import build_library

DAY = "BETWEEN '2024-01-10' AND '2024-01-10 23:59:59.999999'"
IN_DAY = f"ulid_timestamp(id) {DAY}"
ROWS_A_DAY = 96


def create(db, name="ulid", table="t", tail=""):
    db.rows(f"CREATE TABLE {table} (id {SQL_TYPES[name]} PRIMARY KEY, n int) {tail}")


def fill(db, name="ulid", table="t"):
    """Four rows an hour for 200 days."""
    new_id = id_at(name, "'2024-01-01'::timestamptz + n * interval '15 min'", "n")
    db.rows(f"INSERT INTO {table} SELECT {new_id}, n FROM generate_series(0, 19199) n; ANALYZE")


@pytest.fixture
def table(db):
    create(db)
    fill(db)
    return db


def ranges(plan):
    """How many scans have a range of id as their index condition."""
    return len(re.findall(r"Index Cond: .*\bid [<>]= ", plan))


@pytest.mark.parametrize("name", SQL_TYPES)
def test_first_query_of_a_connection(server, dbname, db, name):
    create(db, name)
    fill(db, name)
    sql = f"SELECT n FROM t WHERE {name}_timestamp(id) {DAY}"
    with server.connect(dbname) as fresh:
        assert ranges(fresh.plan(sql)) == 1
        assert len(fresh.rows(sql)) == ROWS_A_DAY


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT n FROM t WHERE ulid_timestamp(id) >= now() - interval '1 hour'",
        "SELECT n FROM t WHERE '2024-01-02' > id::timestamptz",
        "SELECT n FROM t WHERE ulid_timestamp(id) < '2024-01-02'::date",
        "SELECT n FROM t WHERE ulid_timestamp(id) = '2024-01-02'::timestamp",
        "SELECT n FROM t WHERE NOT ulid_timestamp(id) > '2024-01-02'",
        f"SELECT n FROM t WHERE {IN_DAY} OR ulid_timestamp(id) < '1960-01-01'",
        f"SELECT n FROM t WHERE {IN_DAY} OR id = '01ARZ3NDEKTSV4RRFFQ69G5FAV'",
        f"SELECT n FROM plain WHERE at {DAY}",
        f"SELECT n FROM barrier WHERE {IN_DAY}",
        f"WITH c AS (SELECT * FROM t) SELECT n FROM c WHERE {IN_DAY}",
        f"WITH c AS MATERIALIZED (SELECT * FROM t WHERE {IN_DAY}) SELECT * FROM c",
        f"UPDATE t SET n = 0 WHERE {IN_DAY}",
        f"DELETE FROM t WHERE {IN_DAY}",
        "SELECT n FROM w JOIN t ON ulid_timestamp(id) BETWEEN w.at AND w.at + '1 hour'",
        "SELECT n FROM w LEFT JOIN t ON ulid_timestamp(id) BETWEEN w.at AND w.at + '1 hour'",
        "SELECT n FROM w JOIN t ON ulid_timestamp(id) = w.at",
    ],
)
def test_uses_the_primary_key(table, sql):
    table.rows(
        """CREATE VIEW plain AS SELECT n, ulid_timestamp(id) AS at FROM t;
           CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM t WHERE n > 0;
           CREATE TABLE w AS SELECT '2024-01-10'::timestamptz AS at; ANALYZE w"""
    )
    assert ranges(table.plan(sql)) == 1
    table.rows("SET ksid.enable_time_rewrite = off")
    assert ranges(table.plan(sql)) == 0


def test_merge(table):
    if table.connection.info.server_version < 150000:
        pytest.skip("MERGE is new in 15")
    merge = f"MERGE INTO t USING (VALUES (1)) s ON {IN_DAY} WHEN MATCHED THEN DELETE"
    assert ranges(table.plan(merge)) == 1
    assert table.connection.execute(merge).rowcount == ROWS_A_DAY


def test_ulid_in_a_uuid_column(table):
    table.rows("ALTER TABLE t ALTER id TYPE uuid; ANALYZE t")
    assert ranges(table.plan(f"SELECT n FROM t WHERE ulid_timestamp(id::ulid) {DAY}")) == 1


@pytest.mark.parametrize("opclass", ["ulid_minmax_ops", "ulid_minmax_multi_ops"])
def test_brin(table, opclass):
    table.rows(
        f"""ALTER TABLE t DROP CONSTRAINT t_pkey; SET enable_seqscan = off;
            CREATE INDEX t_brin ON t USING brin (id {opclass}) WITH (pages_per_range = 2)"""
    )
    assert ranges(table.plan(f"SELECT n FROM t WHERE {IN_DAY}")) == 1
    assert len(table.rows(f"SELECT n FROM t WHERE {IN_DAY}")) == ROWS_A_DAY


def test_union_all(table):
    sql = f"SELECT n FROM (TABLE t UNION ALL TABLE t UNION ALL TABLE t) u WHERE {IN_DAY}"
    assert ranges(table.plan(sql)) == 3


def test_row_security(table):
    table.rows(
        """BEGIN; CREATE ROLE reader; GRANT SELECT ON t TO reader;
           ALTER TABLE t ENABLE ROW LEVEL SECURITY;
           CREATE POLICY p ON t USING (n % 2 = 0); SET ROLE reader"""
    )
    assert ranges(table.plan(f"SELECT n FROM t WHERE {IN_DAY}")) == 1
    assert len(table.rows(f"SELECT n FROM t WHERE {IN_DAY}")) == ROWS_A_DAY / 2

    table.rows(f"RESET ROLE; ALTER POLICY p ON t USING ({IN_DAY}); SET ROLE reader")
    assert ranges(table.plan("SELECT n FROM t")) == 1
    assert len(table.rows("SELECT n FROM t")) == ROWS_A_DAY


def test_policy_comes_before_every_arm_of_an_or(db):
    """numeric's "=" is not leakproof, so no index may test it on rows that the policy hides."""
    db.rows(
        """BEGIN; CREATE TABLE t (id ulid PRIMARY KEY, hidden bool, n numeric);
           INSERT INTO t SELECT ulid_generate(), true, n FROM generate_series(1, 5000) n;
           CREATE INDEX ON t (n); ANALYZE t;
           CREATE ROLE reader; GRANT SELECT ON t TO reader; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
           CREATE POLICY p ON t USING (NOT hidden)"""
    )
    arm = "SELECT ulid_timestamp(id) at, n FROM t"
    sql = f"SELECT * FROM ({arm} UNION ALL {arm}) s WHERE at < '2020-01-01' OR n = 777"
    assert "t_n_idx" in db.plan(sql)
    db.rows("SET ROLE reader")
    assert "t_n_idx" not in db.plan(sql)


@pytest.mark.parametrize("name", ["ulid", "uuidv7", "snowflake"])
def test_one_day_scans_one_of_365_partitions(db, name):
    create(db, name, tail="PARTITION BY RANGE (id)")
    db.rows("SELECT ksid_create_partitions('t', '2023-01-01', '2024-01-01', '1 day', %s)", name)
    sql = f"SELECT n FROM t WHERE {name}_timestamp(id) >= {{}} AND {name}_timestamp(id) < {{}}"
    db.rows(f"SET plan_cache_mode = force_generic_plan; PREPARE q AS {sql.format('$1', '$2')}")

    for statement in [
        sql.format("'2023-06-01'", "'2023-06-02'"),
        sql.format("'2023-06-01'::date", "'2023-06-02'::date"),
        sql.format("(SELECT '2023-06-01'::timestamptz)", "(SELECT '2023-06-02'::timestamptz)"),
        "EXECUTE q ('2023-06-01', '2023-06-02')",
    ]:
        lines = db.column(f"EXPLAIN (ANALYZE, COSTS OFF) {statement}")
        scanned = "\n".join(line for line in lines if "never executed" not in line)
        assert set(re.findall(r" on (t_p\d+)", scanned)) == {"t_p20230601"}, statement


def test_expression_and_partial_indexes_stay_in_use(table):
    table.rows("CREATE INDEX partial ON t (n) WHERE ulid_timestamp(id) >= '2024-02-01'")
    assert "partial" in table.plan(
        "SELECT FROM t WHERE ulid_timestamp(id) > '2024-03-01' AND n = 5"
    )
    assert ranges(table.plan(f"SELECT n FROM t WHERE {IN_DAY}")) == 1

    table.rows("CREATE INDEX by_time ON t (n, ulid_timestamp(id)); ANALYZE t")
    plan = table.plan(f"SELECT n FROM t WHERE {IN_DAY} AND n = 900")
    assert "Index Cond: ((n = 900) AND (ulid_timestamp(id) >= " in plan


def test_index_on_the_time_leaves_the_rewrite_to_other_indexes(table):
    table.rows(
        """ALTER TABLE t ADD tenant int; UPDATE t SET tenant = n % 50;
           CREATE INDEX ON t (ulid_timestamp(id)); CREATE INDEX ON t (tenant, id); ANALYZE t"""
    )
    plan = table.plan("SELECT n FROM t WHERE tenant = 3 AND ulid_timestamp(id) > '2024-06-01'")
    assert "(tenant = 3) AND (id >= " in plan


def test_child_of_plain_inheritance_has_its_own_key(db):
    db.rows("CREATE TABLE parent (id ulid, n int)")
    create(db, tail="INHERITS (parent)")
    fill(db)
    assert ranges(db.plan("SELECT FROM parent WHERE ulid_timestamp(id)::date = '2024-01-10'")) == 1


@pytest.mark.parametrize("name", ["ulid", "ksuid", "flake"])
def test_cast_of_a_domain(db, name):
    db.rows(
        f"""CREATE DOMAIN base AS {name}; CREATE DOMAIN event_id AS base;
            CREATE TABLE t (id event_id PRIMARY KEY, n int)"""
    )
    fill(db, name)
    for test in [DAY, "BETWEEN (SELECT '2024-01-10'::date) AND '2024-01-10 23:59'::timestamp"]:
        sql = f"SELECT n FROM t WHERE id::timestamptz {test}"
        assert "Index Cond" in db.plan(sql) and len(db.rows(sql)) == ROWS_A_DAY


def test_optional_filter_is_not_evaluated_early(db):
    create(db, tail="PARTITION BY RANGE (id)")
    db.rows(
        """SELECT ksid_create_partitions('t', '2024-01-01', '2024-01-04', '1 day');
           INSERT INTO t VALUES (ulid_min('2024-01-02')); SET plan_cache_mode = force_generic_plan;
           PREPARE q (text) AS
               SELECT count(*) FROM t WHERE $1 = '' OR ulid_timestamp(id) >= $1::timestamptz"""
    )
    assert [db.value(f"EXECUTE q ('{time}')") for time in ["", "2024-01-03"]] == [1, 0]


def test_current_of_fails_where_partitions_are_pruned(db):
    """The limit that test/README.md states, and its way round."""
    create(db, tail="PARTITION BY RANGE (id)")
    db.rows("SELECT ksid_create_partitions('t', '2024-01-01', '2024-01-04', '1 day')")
    db.rows("INSERT INTO t VALUES (ulid_min('2024-01-03'), 0)")
    late = "ulid_timestamp(id) >= '2024-01-03'"
    script = f"""BEGIN; {{}}; DECLARE c CURSOR FOR SELECT n FROM t WHERE {late} FOR UPDATE; FETCH c;
        UPDATE t SET n = 1 WHERE CURRENT OF c RETURNING n"""
    with pytest.raises(psycopg.errors.InvalidCursorState):
        db.rows(script.format("SELECT"))
    db.rows("ROLLBACK")
    assert db.value(script.format("SET LOCAL ksid.enable_time_rewrite = off")) == 1


def peak_memory(server, dbname, sql):
    """In kB, over that of a new connection.  Work that is quadratic shows in it."""
    peak = r"SELECT substring(pg_read_file('/proc/self/status') FROM 'VmHWM:\s*(\d+)')::int"
    with server.connect(dbname) as fresh:
        before = fresh.value(peak)
        fresh.plan(sql)
        return fresh.value(peak) - before


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux")
@pytest.mark.parametrize(
    "pattern, joiner", [("{0} > {1}", " AND "), ("{0} BETWEEN {1} AND {1} + '1 s'", " OR ")]
)
def test_many_conditions_take_as_little_memory_as_on_a_column(
    server, dbname, table, pattern, joiner
):
    table.rows("ALTER TABLE t ADD at timestamptz; CREATE INDEX ON t (at)")
    ours, theirs = (
        peak_memory(
            server,
            dbname,
            "SELECT FROM t WHERE "
            + joiner.join(
                pattern.format(t, f"to_timestamp({1705000000 + n})") for n in range(2000)
            ),
        )
        for t in ["ulid_timestamp(id)", "at"]
    )
    assert ours < 3 * theirs


def test_index_on_one_member_stays_in_use(db):
    db.rows(
        """CREATE TABLE t (id ulid, n int) PARTITION BY RANGE (id);
           SELECT ksid_create_partitions('t', '2024-01-01', '2025-01-01', '1 month');
           CREATE INDEX by_time ON t_p20240101 (ulid_timestamp(id))"""
    )
    fill(db)
    plan = db.plan(f"SELECT n FROM t WHERE {IN_DAY}")
    assert "by_time" in plan and "t_p20240201" not in plan

    union = "TABLE t_p20240201 UNION ALL TABLE t_p20240301 UNION ALL TABLE t_p20240101"
    plan = db.plan(f"SELECT n FROM ({union}) u WHERE {IN_DAY}")
    assert "by_time" in plan and len(re.findall(r"\(id >= ", plan)) == 3


def test_partition_key_and_constraints_on_the_extractor_still_prune(db):
    db.rows(
        """CREATE TABLE p (id ulid) PARTITION BY RANGE (ulid_timestamp(id));
           CREATE TABLE p_new PARTITION OF p FOR VALUES FROM ('2024-01-01') TO (MAXVALUE);
           CREATE TABLE p_old PARTITION OF p FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
           CREATE TABLE i (id ulid);
           CREATE TABLE i_new (CHECK (ulid_timestamp(id) >= '2024-01-01')) INHERITS (i);
           CREATE TABLE i_old (CHECK (ulid_timestamp(id) < '2024-01-01')) INHERITS (i)"""
    )
    for parent in "pi":
        plan = db.plan(f"SELECT FROM {parent} WHERE {IN_DAY}")
        assert f"{parent}_new" in plan and f"{parent}_old" not in plan


def test_joins_keep_their_other_methods(table):
    table.rows(
        """CREATE TABLE w AS SELECT ulid_timestamp(id) AS at FROM t;
           CREATE INDEX by_at ON w (at); ANALYZE w"""
    )
    assert "by_at" in table.plan(
        "SELECT FROM t JOIN w ON at BETWEEN ulid_timestamp(id) AND ulid_timestamp(id) WHERE n = 5"
    )
    table.rows("SET enable_nestloop = off; SET enable_mergejoin = off")
    assert "Hash Join" in table.plan("SELECT FROM t JOIN w ON ulid_timestamp(id) = at")


def test_equality_gets_no_bounds_where_they_would_hurt(table):
    table.rows(
        """CREATE TABLE w AS SELECT ulid_timestamp(id) AS at, n FROM t;
           CREATE TABLE few AS SELECT * FROM w WHERE n % 5000 = 0;
           CREATE INDEX by_n ON t (n); ANALYZE"""
    )
    assert "_bound" not in table.plan("SELECT FROM t JOIN w ON ulid_timestamp(id) = at")
    assert "by_n" in table.plan("SELECT FROM t WHERE (ulid_timestamp(id), n) IN (TABLE few)")


def test_remote_sql_keeps_an_explicit_cast(server, dbname, db):
    db.rows(
        f"""CREATE EXTENSION postgres_fdw;
            CREATE SERVER self FOREIGN DATA WRAPPER postgres_fdw
                OPTIONS (host '{server.dir}', dbname '{dbname}', extensions 'ksid');
            CREATE USER MAPPING FOR postgres SERVER self OPTIONS (user 'postgres');
            CREATE TABLE t AS SELECT flake_max('2100-01-01')::uuid id;
            CREATE FOREIGN TABLE f (id uuid) SERVER self OPTIONS (table_name 't')"""
    )
    assert db.value("SELECT count(*) FROM f WHERE flake_timestamp(id::flake) > (SELECT now())") == 1


def test_settings_survive_loading_in_a_parallel_query(server, dbname, table):
    with server.connect(dbname) as fresh:
        fresh.rows("SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0")
        assert "Gather" in fresh.plan("SELECT id FROM t WHERE n = 5")
        fresh.rows("SELECT id FROM t WHERE n = 5")
        assert fresh.value("SELECT node_id FROM ksid_status()") == IDENTITY["ksid.node_id"]


def test_extension_moved_and_made_anew(db):
    sql = "SELECT FROM t WHERE {}snowflake_timestamp(id) > now()"
    create(db, "snowflake")
    fill(db, "snowflake")
    assert ranges(db.plan(sql.format(""))) == 1
    db.rows("CREATE SCHEMA hidden; ALTER EXTENSION ksid SET SCHEMA hidden")
    assert ranges(db.plan(sql.format("hidden."))) == 1
    db.rows("DROP EXTENSION ksid; CREATE EXTENSION ksid")
    assert ranges(db.plan(sql.format(""))) == 1


@pytest.mark.parametrize("ours_first", [False, True])
def test_other_hooks_still_run(server, dbname, table, tmp_path, ours_first):
    library = build_library(Path(__file__).with_name("other_hook.c"), tmp_path)
    notices = []
    with server.connect(dbname) as fresh:
        fresh.connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        for name in ["ksid", library] if ours_first else [library, "ksid"]:
            fresh.rows(f"LOAD '{name}'")
        assert ranges(fresh.plan(f"SELECT n FROM t WHERE {IN_DAY}")) == 1
    assert notices == ["other hook"]


def test_ordinary_commands(table):
    table.rows("SET min_parallel_table_scan_size = 0")
    for command in [
        "CREATE INDEX by_n ON t (n)",
        f"CREATE INDEX CONCURRENTLY ON t (ulid_timestamp(id)) WHERE {IN_DAY}",
        "CLUSTER t USING t_pkey",
        "VACUUM FULL t",
        "REINDEX TABLE t",
        f"CREATE MATERIALIZED VIEW m AS SELECT * FROM t WHERE {IN_DAY}",
        "CREATE UNIQUE INDEX ON m (id)",
        "CREATE TABLE gone (LIKE t)",
        f"""CREATE RULE r AS ON DELETE TO t WHERE ulid_timestamp(old.id) {DAY}
            DO ALSO INSERT INTO gone VALUES (old.*)""",
        "DELETE FROM t WHERE n % 2 = 0",
        "REFRESH MATERIALIZED VIEW CONCURRENTLY m",
    ]:
        table.rows(command)
    counts = table.rows("SELECT count(*) FROM gone UNION ALL SELECT count(*) FROM m")
    assert counts == [(ROWS_A_DAY / 2,)] * 2


@pytest.fixture
def locked_down(db):
    """Only the owner may call ksid's functions. The role ends with the transaction."""
    db.rows(
        """BEGIN; CREATE ROLE reader; SET plan_cache_mode = force_generic_plan;
           CREATE TABLE t (id ulid PRIMARY KEY,
                           created_at timestamptz GENERATED ALWAYS AS (ulid_timestamp(id)) STORED);
           INSERT INTO t VALUES (ulid_min('2024-01-01')); GRANT SELECT ON t TO reader;
           REVOKE EXECUTE ON ALL FUNCTIONS IN SCHEMA public FROM PUBLIC"""
    )
    return db


@pytest.mark.parametrize("granted", ["ulid_timestamp", "ulid_timestamp, ulid_upper_bound, ulid_ge"])
def test_rewrite_needs_no_right_that_the_query_does_not(locked_down, granted):
    locked_down.rows(f"GRANT EXECUTE ON FUNCTION {granted} TO reader; SET ROLE reader")
    for test in ["< '2025-01-01'", "< now()", "IN ('2024-01-01', '2025-01-01')"]:
        assert locked_down.value(f"SELECT count(*) FROM t WHERE ulid_timestamp(id) {test}") == 1


def test_one_roles_rights_do_not_decide_for_another(locked_down):
    query = "SELECT FROM t WHERE created_at < '2025-01-01'"
    locked_down.rows("GRANT EXECUTE ON FUNCTION ulid_le TO PUBLIC; SET ROLE reader")
    assert "id <=" not in locked_down.plan(query)
    locked_down.rows("RESET ROLE")
    assert "id <=" in locked_down.plan(query)
    locked_down.rows("GRANT EXECUTE ON FUNCTION ulid_timestamp TO reader; SET ROLE reader")
    assert "id <=" in locked_down.plan(query)


def test_generated_column_needs_no_right_to_the_servers_extractor(locked_down):
    if locked_down.connection.info.server_version < 180000:
        pytest.skip("uuid_extract_timestamp() reads version 7 from PostgreSQL 18")
    locked_down.rows(
        """CREATE TABLE u (id uuid PRIMARY KEY CHECK (uuid_extract_version(id) = 7),
               at timestamptz GENERATED ALWAYS AS (uuid_extract_timestamp(id)) STORED);
           INSERT INTO u VALUES (uuidv7()); GRANT SELECT ON u TO reader"""
    )
    locked_down.rows("REVOKE EXECUTE ON FUNCTION uuid_extract_timestamp FROM PUBLIC")
    query = "SELECT count(*) FROM u WHERE at > '2020-01-01'"
    assert "id >=" in locked_down.plan(query)
    assert locked_down.value(f"SET ROLE reader; {query}") == 1


def test_cached_plan_is_made_again_for_another_role(locked_down):
    locked_down.rows(
        """PREPARE stored AS SELECT created_at FROM t WHERE created_at < $1;
           PREPARE called AS SELECT FROM t WHERE ulid_timestamp(id) < '2025-01-01';
           GRANT EXECUTE ON FUNCTION ulid_le TO PUBLIC"""
    )
    assert "id <=" in locked_down.plan("EXECUTE stored (now())")
    assert "id <=" in locked_down.plan("EXECUTE called")
    assert len(locked_down.rows("SET ROLE reader; EXECUTE stored (now())")) == 1
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="ulid_timestamp"):
        locked_down.rows("EXECUTE called")
