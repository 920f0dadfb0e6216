"""Finding a row by a spelling of its key: a public ID, a TypeID or a ULID."""

import pytest
from plans import assert_served, checked_rows, rows_read, table_scans, tables_read
from psycopg import errors
from public_ids import KEY_TABLE, create_key, need_openssl

ROWS = 2000
PUBLIC, TYPEID, ULID = (
    "ksid_public_id('user', {})",
    "typeid_from_uuid('user', {})",
    "ulid_encode({})",
)
NEW_ID = {"ulid": "ulid_generate()", "uuid": "uuidv7_generate()", "bigint": "n - 9", "integer": "n"}
EVERY = [(PUBLIC, type) for type in NEW_ID] + [(TYPEID, "uuid"), (ULID, "uuid")]
SOME = [(PUBLIC, "ulid"), (TYPEID, "uuid")]


def make_users(db, spelling, type, tail=""):
    """Also makes a view that shows only the spelling, and returns three spellings."""
    if spelling == PUBLIC:
        create_key(db)
    db.rows(
        f"""CREATE TABLE users (id {type} PRIMARY KEY, n int) {tail and "PARTITION BY HASH (id)"};
            {tail};
            INSERT INTO users SELECT {NEW_ID[type]}, n FROM generate_series(1, {ROWS}) n;
            CREATE VIEW shown AS SELECT {spelling.format("id")} AS ref, n FROM users;
            CREATE TABLE wanted AS SELECT ref FROM shown WHERE n IN (1, 2, 3);
            ANALYZE users, wanted"""
    )
    return db.column("SELECT ref FROM shown WHERE n IN (1, 2, 3) ORDER BY n")


@pytest.mark.parametrize("spelling, type", EVERY)
def test_every_form_uses_the_key(server, dbname, db, spelling, type):
    a, b, c = make_users(db, spelling, type)
    db.rows(
        """CREATE VIEW barrier WITH (security_barrier) AS TABLE shown;
           CREATE VIEW twice AS TABLE shown UNION ALL TABLE shown;
           CREATE DOMAIN slug AS varchar(80)"""
    )
    for source, ref in [("users", spelling.format("id")), ("shown", "ref")]:
        for condition, expected in [
            (f"{ref} = '{a}'", [1]),
            (f"'{a}' = {ref}", [1]),
            (f"{ref} = '{a}' COLLATE \"C\"", [1]),
            (f"{ref} = (SELECT '{a}')", [1]),
            (f"{ref} = '{a}' OR {ref} = '{c}'", [1, 3]),
            (f"{ref} IN ('{a}', 'junk', NULL, '{b}', '{a}')", [1, 2]),
            (f"{ref} = ANY ('{{{{{a}}},{{{c}}}}}')", [1, 3]),
            (f"{ref} IN (SELECT w.ref FROM wanted w)", [1, 2, 3]),
        ]:
            query = f"SELECT n FROM {source} WHERE {condition} ORDER BY n"
            assert db.column(query) == expected
            assert_served(db, query, 10)
    for query in [
        f"SELECT n FROM barrier WHERE ref = '{a}'",
        f"SELECT n FROM twice WHERE ref = '{a}'",
        "SELECT n FROM wanted JOIN shown USING (ref) ORDER BY n",
        "SELECT n FROM wanted LEFT JOIN shown USING (ref) ORDER BY n",
    ]:
        assert_served(db, query, 10)

    db.rows("SET plan_cache_mode = force_generic_plan")
    for string in ["text", "varchar", "character(80)", "name", "slug"]:
        db.rows(
            f"""DEALLOCATE ALL;
                PREPARE one ({string}) AS SELECT n FROM shown WHERE ref = $1;
                PREPARE many ({string}[]) AS SELECT n FROM shown WHERE ref = ANY ($1)"""
        )
        for query in [f"EXECUTE one ('{b}')", f"EXECUTE many ('{{{b}, x}}')"]:
            assert db.column(query) == [2] and rows_read(db, query) == 1, string
        assert db.rows("EXECUTE one (NULL)") == db.rows("EXECUTE many (NULL)") == []

    with server.connect(dbname) as fresh:
        assert rows_read(fresh, f"SELECT n FROM shown WHERE ref = '{a}'") == 1


@pytest.mark.parametrize("spelling, type", [*SOME, (ULID, "uuid"), (PUBLIC, "integer")])
def test_other_text_finds_no_row_and_raises_nothing(db, spelling, type):
    a, _, _ = make_users(db, spelling, type)
    others = ["", "_", a.swapcase(), a + " ", " " + a, a[:-1], a[1:], "org" + a[4:], "é" * 37]
    others += [a + "0" * 10**6, db.value("SELECT id::text || '' FROM users WHERE n = 1").lower()]
    if spelling == PUBLIC:
        others += db.column("SELECT ksid_public_id('user', gen_random_uuid())")
        others += db.column("SELECT ksid_public_id('user', 4294967297)")
        others += db.column("SELECT ksid_public_id('org', id) FROM users WHERE n = 1")
    for text in others:
        assert db.rows("SELECT n FROM shown WHERE ref = %s", text) == []
    assert db.rows("SELECT n FROM shown WHERE ref = ANY (%s)", others) == []

    # Where NULL and false differ, the condition must stay as it is.
    assert checked_rows(db, "SELECT count(*) FROM shown WHERE NOT ref = 'junk'") == [(ROWS,)]
    assert checked_rows(db, "SELECT count(*) FROM shown WHERE (ref = 'x') IS FALSE") == [(ROWS,)]


@pytest.mark.parametrize("spelling, type", SOME)
def test_a_long_list_stays_hashed(db, spelling, type):
    """The decoded IDs serve an index, but comparing each row with them all would be quadratic."""
    make_users(db, spelling, type)
    db.rows("CREATE INDEX ON users (n)")

    def listed(count):
        refs = db.value(f"SELECT array_agg(ref)::text FROM shown WHERE n <= {count}")
        return f"SELECT n FROM shown WHERE ref = ANY ('{refs}')"

    def filter_of(query):
        (scan,) = table_scans(db, query)
        return scan["Filter"]

    assert "unspell" not in db.plan("SELECT n FROM shown WHERE ref = ANY ('{}')")
    assert_served(db, f"{listed(101)} ORDER BY n + 0", 101)
    assert_served(db, f"{listed(100)} OR n = 500 ORDER BY n + 0", 101)
    assert filter_of(f"{listed(101)} OR n = 500").count("= ANY") == 1
    assert filter_of(f"{listed(101)} AND n = 7").count("= ANY") == 1

    db.rows("SET enable_indexscan = off; SET enable_bitmapscan = off")
    assert filter_of(listed(101)).count("= ANY") == 1
    assert spelling.split("(")[0] in filter_of(listed(101))
    assert len(checked_rows(db, listed(101))) == 101


def test_a_filter_follows_its_changing_list_and_prefix(db):
    make_users(db, TYPEID, "uuid")
    db.rows(
        """CREATE TABLE lists AS
           SELECT p AS prefix, ARRAY(SELECT ref FROM shown WHERE n <= size) AS refs
           FROM generate_series(1, 3) size, unnest('{user, org}'::text[]) p"""
    )
    query = """SELECT (SELECT count(*) FROM users WHERE typeid_from_uuid(prefix, id) = ANY (refs))
               FROM lists ORDER BY 1"""
    assert checked_rows(db, query) == [(0,), (0,), (0,), (1,), (2,), (3,)]


def test_a_loose_collation_is_left_alone(db):
    if not db.rows("SELECT 1 FROM pg_collation WHERE collname = 'und-x-icu'"):
        pytest.skip("this server was built without ICU")
    a, _, _ = make_users(db, ULID, "uuid")
    db.rows("CREATE COLLATION ci (provider = icu, locale = 'und-u-ks-level2', deterministic = off)")
    assert db.column(f"SELECT n FROM shown WHERE ref = '{a.lower()}' COLLATE ci") == [1]


@pytest.mark.parametrize("spelling", [TYPEID, ULID])
def test_an_index_on_the_spelling_is_still_used(db, spelling):
    a, _, _ = make_users(db, spelling, "uuid")
    db.rows(
        f"""ALTER TABLE users DROP CONSTRAINT users_pkey, ADD PRIMARY KEY (n, id);
            CREATE INDEX spelled ON users ({spelling.format("id")}); ANALYZE users"""
    )
    for query in [
        f"SELECT n FROM shown WHERE ref = '{a}'",
        "SELECT FROM wanted NATURAL JOIN shown",
    ]:
        assert "spelled" in db.plan(query)


def estimate(db, query):
    (explained,) = db.value(f"EXPLAIN (FORMAT json) {query}")
    return explained["Plan"]["Plan Rows"]


@pytest.mark.parametrize("spelling, type", SOME)
def test_joins_are_estimated_rightly_and_can_use_either_index(db, spelling, type):
    make_users(db, spelling, type)
    db.rows("CREATE TABLE links AS SELECT ref FROM shown, generate_series(1, 2); ANALYZE links")
    for index in ["", "CREATE INDEX ON links (ref); CREATE INDEX ON wanted (ref)"]:
        db.rows(index)
        for tables in ["links JOIN shown", "shown JOIN links", "shown LEFT JOIN links"]:
            assert estimate(db, f"SELECT FROM {tables} USING (ref)") == 2 * ROWS, (index, tables)
        assert estimate(db, "SELECT FROM wanted JOIN shown USING (ref)") == 3

    one = f"(SELECT id FROM users ORDER BY id LIMIT 1)::{type}"
    on = f"l.ref = {spelling.format('u.id')}"
    for query in [
        f"SELECT n FROM users u JOIN links l ON {on} WHERE u.id = {one}",
        f"SELECT n FROM users u WHERE u.id = {one} AND EXISTS (SELECT FROM links l WHERE {on})",
        "SELECT n FROM shown WHERE ref IN (TABLE wanted) ORDER BY n",
    ]:
        assert checked_rows(db, query) and rows_read(db, query) <= 10, db.plan(query)


HALVES = ";".join(
    f"CREATE TABLE half{n} PARTITION OF users FOR VALUES WITH (MODULUS 2, REMAINDER {n})"
    for n in range(2)
)


@pytest.mark.parametrize("spelling, type", [*SOME, (PUBLIC, "integer")])
def test_partitions_are_pruned(db, spelling, type):
    a, _, _ = make_users(db, spelling, type, HALVES)
    query = f"SELECT n FROM shown WHERE ref = '{a}'"
    assert db.column(query) == [1] and len(tables_read(db, query)) == 1


def test_updates_and_deletes(db):
    a, b, _ = make_users(db, PUBLIC, "ulid")
    assert rows_read(db, f"UPDATE shown SET n = 0 WHERE ref = '{a}'") <= 2
    assert rows_read(db, f"DELETE FROM shown WHERE ref = '{b}'") <= 2
    assert db.column("SELECT n FROM users WHERE n < 4 ORDER BY n") == [0, 3]


def test_a_bad_prefix_is_still_an_error(db):
    make_users(db, TYPEID, "uuid")
    with pytest.raises(errors.InvalidTextRepresentation):
        db.rows("SELECT FROM users WHERE typeid_from_uuid('User', id) = 'x'")


def test_a_cached_plan_follows_the_key(db):
    a, _, _ = make_users(db, PUBLIC, "ulid")
    db.rows(f"PREPARE q AS SELECT n FROM shown WHERE ref = '{a}'")
    assert db.column("EXECUTE q") == [1]
    db.rows(f"DELETE FROM {KEY_TABLE}")
    for query in ["EXECUTE q", "SELECT n FROM shown WHERE ref = 'junk'"]:
        with pytest.raises(errors.ObjectNotInPrerequisiteState):
            db.rows(query)
    db.rows("SELECT ksid_create_public_id_key()")
    assert db.column("EXECUTE q") == []


def test_parallel_workers(db):
    make_users(db, PUBLIC, "ulid")
    db.rows(
        """CREATE TABLE links AS TABLE shown; ANALYZE links;
           SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
           SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off"""
    )
    query = "SELECT count(*) FROM links JOIN shown USING (ref, n)"
    assert "Gather" in db.plan(query) and "ksid_unspell_uuid" in db.plan(query)
    assert checked_rows(db, query) == [(ROWS,)]


@pytest.fixture
def reader(db, dbname):
    """A role that may spell IDs but not decode them."""
    need_openssl(db)
    db.rows(f"CREATE ROLE {dbname}_reader")
    return f"{dbname}_reader"


def test_row_security(db, reader):
    a, b, _ = make_users(db, PUBLIC, "ulid")
    db.rows(
        f"""ALTER TABLE users ENABLE ROW LEVEL SECURITY;
            CREATE POLICY odd ON users USING (n % 2 = 1);
            GRANT SELECT ON users, wanted TO {reader}; SET ROLE {reader}"""
    )
    ref = PUBLIC.format("id")
    for rest, expected in [
        (f"WHERE {ref} = '{a}'", [1]),
        (f"WHERE {ref} = '{b}'", []),
        (f"WHERE {ref} IN ('{a}', '{b}')", [1]),
        (f"JOIN wanted ON {ref} = ref", [1, 3]),
    ]:
        query = f"SELECT n FROM users {rest} ORDER BY n"
        assert db.column(query) == expected
        assert_served(db, query, 10)


def test_a_role_that_may_only_spell_is_shown_no_id(db, reader):
    a, _, _ = make_users(db, PUBLIC, "uuid")
    id = db.value("SELECT id::text FROM users WHERE n = 1")
    db.rows(
        f"""CREATE FUNCTION as_if_null_were_internal(text, text, text) RETURNS uuid
                AS 'ksid', 'ksid_unspell_uuid' LANGUAGE C;
            GRANT SELECT ON shown TO {reader}; SET ROLE {reader}"""
    )
    query = f"SELECT n FROM shown WHERE ref = '{a}'"
    assert_served(db, query, 1)
    assert id not in "".join(db.column(f"EXPLAIN (ANALYZE, VERBOSE) {query}"))

    for call in ["ksid_public_id_to_uuid({})", "as_if_null_were_internal({}, NULL)"]:
        with pytest.raises(errors.InsufficientPrivilege):
            db.rows("SELECT " + call.format(f"'user', '{a}'"))
    with pytest.raises((errors.FeatureNotSupported, errors.UndefinedFunction)):
        db.rows(f"SELECT ksid_unspell_uuid('user', '{a}'::text, NULL)")


@pytest.mark.parametrize("schema", ["pg_temp", "own"])
def test_a_role_that_may_not_decode_cannot_watch_its_own_partitions(db, reader, schema):
    a, _, _ = make_users(db, PUBLIC, "uuid")
    db.rows(
        f"""CREATE SCHEMA own AUTHORIZATION {reader}; GRANT SELECT ON users, shown TO {reader};
            SET ROLE {reader}; SET search_path = {schema}, public;
            CREATE TABLE list AS SELECT '{a}' AS ref; ANALYZE list;
            CREATE VIEW my_view AS TABLE shown;
            CREATE TABLE found (n int PRIMARY KEY);
            CREATE TABLE mine (id uuid) PARTITION BY HASH (id); {HALVES.replace("users", "mine")};
            CREATE FUNCTION own.ids() RETURNS SETOF uuid STABLE LANGUAGE sql AS 'TABLE mine'"""
    )
    is_a = f"ksid_public_id('user', id) = '{a}'"
    joined = f"SELECT FROM users JOIN ({{}}) s USING (id) WHERE {is_a}"
    for query in [
        f"SELECT FROM mine WHERE {is_a}",
        joined.format("TABLE mine"),
        joined.format("SELECT DISTINCT id FROM mine"),
        joined.format("SELECT DISTINCT id FROM own.ids() id"),
        joined.format("WITH w AS (TABLE mine) SELECT DISTINCT id FROM w"),
        joined.format("SELECT DISTINCT id FROM users WHERE id IN (TABLE mine)"),
        f"""SELECT FROM users JOIN (SELECT DISTINCT id, '{a}' AS ref FROM mine) s USING (id)
            WHERE ksid_public_id('user', users.id) = ref""",
    ]:
        plan = db.plan(query)
        assert "half0" in plan and "half1" in plan and "unspell" not in plan, plan

    for query in [
        "SELECT n FROM list JOIN shown USING (ref)",
        f"SELECT n FROM my_view WHERE ref = '{a}'",
        f"INSERT INTO found SELECT n FROM users WHERE {is_a} ON CONFLICT (n) DO UPDATE SET n = 1",
    ]:
        assert rows_read(db, query) <= 3, db.plan(query)

    # A cached plan follows the role and its rights.
    db.rows(f"PREPARE q AS SELECT FROM mine WHERE {is_a}")
    decoder = "EXECUTE ON FUNCTION ksid_public_id_to_uuid"
    for change, partitions in [
        ("RESET ROLE", 1),
        (f"SET ROLE {reader}", 2),
        (f"RESET ROLE; GRANT {decoder} TO {reader}", 1),
        (f"SET ROLE {reader}", 1),
        (
            f"RESET ROLE; REVOKE {decoder} FROM {reader}; SET ROLE {reader}",
            2,
        ),
    ]:
        db.rows(change)
        assert len(tables_read(db, "EXECUTE q")) == partitions, change


def test_a_revoked_spelling_is_still_refused(db, dbname):
    a, _, _ = make_users(db, ULID, "uuid")
    db.rows(
        f"""REVOKE EXECUTE ON FUNCTION ulid_encode FROM PUBLIC;
            CREATE ROLE {dbname}_other; GRANT SELECT ON users TO PUBLIC; SET ROLE {dbname}_other"""
    )
    with pytest.raises(errors.InsufficientPrivilege, match="ulid_encode"):
        db.rows(f"SELECT n FROM users WHERE ulid_encode(id) = '{a}'")


def test_rollup_keeps_its_order(db):
    id = "'018f0000-0000-7000-8000-000000000000'"
    db.rows(f"CREATE TABLE rolled (id uuid PRIMARY KEY); INSERT INTO rolled VALUES ({id})")
    sql = f"""SELECT id IS NULL FROM rolled WHERE ulid_encode(id) = ulid_encode({id})
              GROUP BY ROLLUP (id) ORDER BY id DESC"""
    assert db.column(sql) == [True, False]


def test_list_on_a_ulid_with_a_default_subpartition(db):
    """Searched as uuids, this fails an assertion in the server's pruning."""
    db.rows(
        """CREATE TABLE a (id ulid) PARTITION BY RANGE (id);
           CREATE TABLE b PARTITION OF a FOR VALUES FROM (ulid_min('2000-01-01')) TO (MAXVALUE)
               PARTITION BY RANGE (id);
           CREATE TABLE c PARTITION OF b DEFAULT"""
    )
    id = db.value("INSERT INTO a VALUES (ulid_generate()) RETURNING id")
    query = f"SELECT id FROM a WHERE ulid_encode(id) IN ('{id}', 'junk')"
    assert db.column(query) == [id]
    assert "::ulid[]" in db.plan(query)
