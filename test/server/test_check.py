"""Each trap does its harm, is reported by ksid_check(), and is gone once its remedy has run."""

import re

import psycopg
import pytest
import stored_data
from cluster import wait_until
from manual import ROOT, example, table
from psycopg.errors import AmbiguousFunction, InternalError_, ObjectNotInPrerequisiteState

ODD_SCHEMA = '"odd ""name"'


def found(db):
    return db.rows("SELECT problem, object FROM ksid_check()")


def version(db):
    return db.connection.info.server_version // 10000


def run_remedies(server, db):
    """In psql as the manual says, and with no search path, which a remedy must not need."""
    script = "\n".join(["SET search_path = '';", *db.column("SELECT remedy FROM ksid_check()")])
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", db.connection.info.dbname, stdin=script)


def mend(server, db, *expected):
    assert found(db) == list(expected)
    run_remedies(server, db)
    assert found(db) == []


def test_the_manual_lists_every_problem():
    source = "".join(path.read_text() for path in ROOT.glob("src/tools/check/*.c"))
    codes = re.findall(r'report_(?:rows|problem)\(\s*[\w>-]+,\s*"(\w+)"', source)
    assert {row[0].strip("`") for row in table("docs/checking.md", "Problem")} == set(codes)


def test_a_sound_database_is_quiet(server, db, dbname):
    db.rows(
        """CREATE TABLE users (id ulid PRIMARY KEY DEFAULT ulid_generate(), token ulid);
           CREATE TABLE orders (id bigint PRIMARY KEY DEFAULT snowflake_generate(),
               user_id uuid REFERENCES users, v6 uuid DEFAULT uuidv6_generate(), n serial UNIQUE,
               random uuid UNIQUE DEFAULT gen_random_uuid(), k ksuid DEFAULT ksuid_generate(),
               f flake DEFAULT flake_generate(), label text DEFAULT ulid_generate(),
               s bigint DEFAULT simpleflake_generate('2026-01-01'));
           INSERT INTO users (token) SELECT gen_random_uuid() FROM generate_series(1, 500);
           INSERT INTO orders (user_id) SELECT id FROM users;
           CREATE INDEX ON users USING brin (id);
           CREATE FUNCTION ulid_generate(prefix text) RETURNS text RETURN prefix || ulid_generate();
           CREATE SCHEMA portable; ANALYZE users, orders"""
    )
    portable = "SET search_path = portable;" + (ROOT / "sql/ksid-portable.sql").read_text()
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", dbname, stdin=portable)
    assert found(db) == []


def test_it_changes_nothing_and_does_not_touch_a_table(server, db, dbname):
    db.rows(
        """CREATE TABLE t (id ulid PRIMARY KEY, k ksuid); INSERT INTO t VALUES (ulid_min('epoch'));
           INSERT INTO t VALUES (ulid_generate()); ANALYZE t;
           CREATE VIEW v AS SELECT nullif(k, k) FROM t"""
    )
    with server.connect(dbname) as other:
        other.rows("BEGIN; LOCK t, v")
        db.rows("BEGIN READ ONLY; SET LOCAL lock_timeout = '10s'")
        assert [problem for problem, _ in found(db)] == ["will_not_restore", "ids_without_time"]
        assert db.value("SELECT pg_current_xact_id_if_assigned()") is None
        assert db.value("SHOW search_path") == '"$user", public'


def test_no_function_of_a_user_is_run(db):
    decoy = "LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RAISE 'a decoy ran'; END $$"
    db.rows(
        f"""CREATE FUNCTION layout() RETURNS snowflake_layout {decoy};
            CREATE TABLE t (id bigint DEFAULT snowflake_generate(layout()));
            CREATE FUNCTION row_security_active(oid) RETURNS boolean {decoy};
            CREATE FUNCTION same(oid, oid) RETURNS boolean {decoy};
            CREATE OPERATOR = (LEFTARG = oid, RIGHTARG = oid, FUNCTION = same);
            CREATE TEMP TABLE pg_depend (); CREATE TEMP TABLE pg_class ();
            ALTER SEQUENCE ksid_mark MAXVALUE 10;
            SET search_path = pg_temp, public, pg_catalog"""
    )
    assert found(db) == [("mark_altered", "sequence public.ksid_mark")]


@pytest.mark.parametrize("key, column", [("ulid", "text"), ("user_id", "varchar(27)")])
def test_text_foreign_key(server, db, key, column):
    if version(db) >= 18:
        pytest.skip("PostgreSQL 18 refuses such a key")
    db.rows(
        f"""CREATE DOMAIN user_id AS ksuid;
            CREATE TABLE users (n int, id {key}, PRIMARY KEY (n, id));
            CREATE TABLE orders (n int, "user" {column},
                CONSTRAINT fk FOREIGN KEY (n, "user") REFERENCES users ON DELETE CASCADE)
                PARTITION BY LIST (n);
            CREATE TABLE rest PARTITION OF orders DEFAULT;
            INSERT INTO users VALUES (1, {"ulid" if key == "ulid" else "ksuid"}_generate());
            INSERT INTO orders TABLE users"""
    )
    with pytest.raises(InternalError_, match="collation"):
        db.rows("DELETE FROM users")
    mend(server, db, ("text_foreign_key", "table constraint fk on public.orders"))
    assert db.value("DELETE FROM users; SELECT count(*) FROM orders") == 0


# A view's query as it may be lost, and as the manual says to write it.
QUERIES = [
    ("SELECT 1 FROM t JOIN t u USING (n, a)", "SELECT 1 FROM t JOIN t u ON t.a = u.a"),
    ("SELECT 1 FROM t NATURAL FULL JOIN t u", "SELECT 1 FROM t FULL JOIN t u ON t.a = u.a"),
    ("SELECT a IS DISTINCT FROM b FROM t", "SELECT a::bytea IS DISTINCT FROM b::bytea FROM t"),
    ("SELECT nullif(a, b) FROM t", "SELECT CASE WHEN a = b THEN NULL ELSE a END FROM t"),
    ("SELECT CASE a WHEN b THEN 1 END FROM t", "SELECT CASE WHEN a = b THEN 1 END FROM t"),
    ("SELECT (n, a) > (1, b) FROM t", "SELECT n > 1 OR n = 1 AND a > b FROM t"),
    ("SELECT (a, n) > (b, 1) FROM t", "SELECT (a, b) > (b, a) FROM t"),
    ("SELECT (n, a) IN (SELECT n, b FROM t) FROM t", "SELECT a IN (SELECT b FROM t) FROM t"),
    ("SELECT (a, n) = (SELECT b, n FROM t) FROM t", "SELECT (a, n) = (b, n) FROM t"),
    (
        "WITH w AS (SELECT (SELECT 1 FROM t JOIN t u USING (a))) TABLE w",
        "SELECT 1 FROM t JOIN t u USING (n) WHERE t.a IN (u.a, u.b)",
    ),
]


def restores(db, view):
    """As pg_dump does it; the server refuses to replace a view if a column's type differs."""
    try:
        with db.connection.transaction(force_rollback=True):
            query = db.value(f"SET LOCAL search_path = ''; SELECT pg_get_viewdef('{view}')")
            db.rows(f"CREATE OR REPLACE VIEW {view} AS {query}")
    except (psycopg.errors.UndefinedFunction, psycopg.errors.InvalidTableDefinition):
        return False
    return True


@pytest.mark.parametrize("type, count", [("ulid", 3), ("ksuid", 10), ("flake", 10)])
def test_exactly_the_views_that_will_not_restore(db, type, count):
    db.rows(f"CREATE TABLE t (n int, a {type}, b {type})")
    views = [f"public.v{number}" for number in range(len(QUERIES))]
    for view, (query, _) in zip(views, QUERIES):
        db.rows(f"CREATE VIEW {view} AS {query}")
    lost = [view for view in views if not restores(db, view)]
    assert len(lost) == count
    assert found(db) == [("will_not_restore", f"view {view}") for view in lost]

    for view, (_, query) in zip(views, QUERIES):
        db.rows(f"DROP VIEW {view}; CREATE VIEW {view} AS {query}")
        assert restores(db, view)
    assert found(db) == []


DEFINITIONS = {
    "materialized view public.m": "CREATE MATERIALIZED VIEW m AS SELECT {} FROM t",
    "rule r on public.t": "CREATE RULE r AS ON DELETE TO t WHERE {old} DO INSTEAD NOTHING",
    "policy p on public.t": "CREATE POLICY p ON t WITH CHECK ({})",
    "trigger g on public.t": """CREATE TRIGGER g BEFORE UPDATE ON t FOR EACH ROW WHEN ({old})
        EXECUTE FUNCTION suppress_redundant_updates_trigger()""",
    "table constraint c on public.w": "CREATE TABLE w (LIKE t, CONSTRAINT c CHECK ({}))",
    "table column public.u.c": "CREATE TABLE u (LIKE t, c bool GENERATED ALWAYS AS ({}) STORED)",
    "table public.p": "CREATE TABLE p (LIKE t) PARTITION BY LIST (({}))",
    "index public.i": "CREATE INDEX i ON t (a) WHERE {}",
    "statistics object public.s": "CREATE STATISTICS s ON ({}) FROM t",
    "function public.f()": "CREATE FUNCTION f() RETURNS bool BEGIN ATOMIC SELECT {} FROM t; END",
}


@pytest.mark.parametrize("cast", ["", "::bytea"])
def test_other_definitions_that_will_not_restore(server, db, dbname, cast):
    db.rows("CREATE TABLE t (a ksuid, b ksuid)")
    condition = f"{{0}}a{cast} IS DISTINCT FROM {{0}}b{cast}"
    for definition in DEFINITIONS.values():
        db.rows(definition.format(condition.format(""), old=condition.format("OLD.")))
    expected = {("will_not_restore", name) for name in DEFINITIONS if not cast}
    assert set(found(db)) == expected

    dump = server.run("pg_dump", dbname)
    db.rows("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    start = server.log.stat().st_size
    server.run("psql", "-X", dbname, stdin=dump)
    assert server.log.read_bytes()[start:].count(b"ERROR:  operator does not") == len(expected)


@pytest.mark.parametrize("family", ["minmax", "minmax_multi"])
def test_brin_on_a_domain(server, db, family):
    db.rows(
        f"""CREATE DOMAIN inner_id AS flake; CREATE DOMAIN outer_id AS inner_id;
            CREATE TABLE t (id outer_id DEFAULT flake_generate(), n int DEFAULT 1, s text)
                PARTITION BY LIST (n);
            CREATE TABLE rest PARTITION OF t DEFAULT;
            CREATE INDEX sound ON t USING brin (id flake_bloom_ops);
            CREATE INDEX "an index" ON t USING brin (s COLLATE "C", id flake_{family}_ops,
                (n + 1) int4_minmax_multi_ops (values_per_range = 16))
                WITH (pages_per_range = 4) WHERE n > 0"""
    )
    definition = """SELECT pg_get_indexdef('"an index"'::regclass)"""
    before = db.value(definition)
    fill = "INSERT INTO t (n) SELECT 1 FROM generate_series(1, 100)"
    with pytest.raises(InternalError_, match="missing operator"):
        db.rows(fill)
    mend(server, db, ("brin_on_domain", 'index public."an index"'))
    db.rows(fill)
    assert db.value(definition) == before.replace(", id", ", ((id)::flake)")


def test_moving_the_extension_to_its_namesakes_changes_calls(server, db):
    db.rows(
        """DROP EXTENSION ksid;
           CREATE FUNCTION snowflake_generate() RETURNS bigint RETURN 42;
           CREATE FUNCTION snowflake_timestamp(numeric) RETURNS timestamptz
               RETURN to_timestamp((div($1, 4194304) + 1420070400000) / 1000)"""
    )
    year = "SELECT extract(year FROM {}snowflake_timestamp(175928847299117063))"
    db.rows(f"CREATE VIEW bound AS {year.format('')}")
    db.rows("CREATE SCHEMA ids; CREATE EXTENSION ksid SCHEMA ids")
    assert db.value(year.format("")) == 2016

    db.rows("ALTER EXTENSION ksid SET SCHEMA public")
    assert (db.value(year.format("")), db.value("TABLE bound")) == (2012, 2016)
    with pytest.raises(AmbiguousFunction):
        db.rows("SELECT snowflake_generate()")

    mend(
        server,
        db,
        ("overloaded_function", "function public.snowflake_generate()"),
        ("overloaded_function", "function public.snowflake_timestamp(numeric)"),
    )
    assert db.value(year.format("my_")) == 2016
    assert db.value("SELECT snowflake_generate() > my_snowflake_generate()")


def test_another_extensions_namesake_has_no_remedy(db):
    db.rows(
        """CREATE SCHEMA other; CREATE FUNCTION other.ulid_generate() RETURNS int RETURN 1;
           ALTER EXTENSION plpgsql ADD FUNCTION other.ulid_generate"""
    )
    assert db.rows("SELECT problem, remedy FROM ksid_check()") == [("overloaded_function", None)]


@pytest.mark.parametrize(
    "column, old_id",
    [
        ("ulid PRIMARY KEY DEFAULT ulid_generate()", "gen_random_uuid()"),
        ("uuid DEFAULT uuidv7_generate()", "gen_random_uuid()"),
        ("uuid DEFAULT ulid_generate()", "lpad(n::text, 32, '0')::uuid"),
        ("bigint DEFAULT snowflake_generate('discord')", "n"),
        ("serial_or_snowflake", "n % 3"),
    ],
)
def test_ids_without_time(server, db, column, old_id):
    db.rows(
        f"""CREATE DOMAIN serial_or_snowflake AS bigint DEFAULT snowflake_generate();
            CREATE TABLE t (id {column}, n int); COMMENT ON COLUMN t.id IS 'It''s the key.';
            INSERT INTO t (n) SELECT 0 FROM generate_series(1, 3000); ANALYZE t"""
    )
    assert found(db) == []
    db.rows(f"INSERT INTO t SELECT {old_id}, n FROM generate_series(1, 1000) n; ANALYZE t")
    assert re.match("About 2[3-7]% ", db.value("SELECT detail FROM ksid_check()"))

    with db.connection.transaction(force_rollback=True):
        db.rows("UPDATE t SET id = DEFAULT WHERE n > 0; ANALYZE t")
        assert found(db) == []
    mend(server, db, ("ids_without_time", "table column public.t.id"))
    assert db.value("SELECT col_description('t'::regclass, 1)").startswith("It's the key.\n")


def test_a_partition_is_noted_on_its_root(server, db):
    db.rows(
        """CREATE TABLE t (id ulid) PARTITION BY RANGE (id);
           CREATE TABLE rest PARTITION OF t DEFAULT;
           INSERT INTO t SELECT gen_random_uuid() FROM generate_series(1, 100); ANALYZE t"""
    )
    mend(server, db, ("ids_without_time", "table column public.rest.id"))


def test_statistics_are_not_read_as_the_type_that_the_column_had(server, db, dbname):
    db.rows("CREATE TABLE t (id ulid PRIMARY KEY)")
    db.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT")
    server.sql(
        """ALTER TABLE t ALTER id TYPE bigint USING 0;
           INSERT INTO t SELECT generate_series(1, 100); ANALYZE t""",
        dbname=dbname,
    )
    assert found(db) == []


def test_an_ordinary_role_sees_all_but_hidden_statistics(db, dbname):
    db.rows(
        f"""CREATE SCHEMA private; CREATE ROLE {dbname}_user; CREATE DOMAIN private.d AS ulid;
            CREATE TABLE private.t (id ulid PRIMARY KEY, d private.d);
            INSERT INTO private.t SELECT gen_random_uuid() FROM generate_series(1, 100);
            CREATE INDEX ON private.t USING brin (d); ANALYZE private.t;
            CREATE VIEW private.v AS SELECT nullif(id, id) FROM private.t"""
    )

    def seen():
        rows = db.rows(f"SET LOCAL ROLE {dbname}_user; SELECT problem FROM ksid_check()")
        return [problem for (problem,) in rows]

    assert seen() == ["brin_on_domain", "will_not_restore"]
    db.rows("GRANT SELECT (id) ON private.t TO PUBLIC")
    assert seen() == ["brin_on_domain", "will_not_restore", "ids_without_time"]
    db.rows("ALTER TABLE private.t ENABLE ROW LEVEL SECURITY")
    assert seen() == ["brin_on_domain", "will_not_restore"]


def test_snowflake_without_node(new_server):
    server = new_server({"ksid.node_id": -1}).start()
    with server.connect() as db:
        db.rows(
            """CREATE EXTENSION ksid;
               CREATE TABLE t (id text DEFAULT 'n' || snowflake_generate('discord'),
                   given bigint DEFAULT snowflake_generate(node => 5),
                   needless bigint DEFAULT snowflake_generate('mastodon')) PARTITION BY LIST (id);
               CREATE TABLE rest PARTITION OF t DEFAULT"""
        )
        with pytest.raises(ObjectNotInPrerequisiteState):
            db.rows("INSERT INTO t DEFAULT VALUES")
        expected = [("snowflake_without_node", "table column public.t.id")]
        assert found(db) == expected

        with db.connection.transaction(force_rollback=True):
            db.rows("CREATE ROLE app; ALTER ROLE app SET ksid.node_id = 3")
            assert found(db) == []
            db.rows("SET LOCAL ksid.node_id = 1024")
            assert found(db) == expected

        run_remedies(server, db)
        wait_until(lambda: found(db) == [], "the setting to arrive")
        db.rows("INSERT INTO t DEFAULT VALUES")


def test_time_running_out(new_server):
    server = new_server(fake_clock=True)
    server.freeze_clock(1_700_000_000)  # November 2023
    with server.start().connect() as db:
        db.rows(
            """CREATE EXTENSION ksid;
               CREATE TABLE legacy (
                   id bigint PRIMARY KEY DEFAULT snowflake_generate('twitter epoch=1960-01-01'));
               CREATE TABLE simple (id bigint DEFAULT simpleflake_generate());
               INSERT INTO legacy SELECT snowflake_from_parts(now() - n * interval '1 day', n, 0,
                   'twitter epoch=1960-01-01') FROM generate_series(1, 9) n"""
        )
        assert found(db) == []

        server.freeze_clock(1_800_000_000)  # January 2027
        assert found(db) == [("time_running_out", "table column public.legacy.id")]
        assert "after 2029-09-06" in db.value("SELECT detail FROM ksid_check()")
        times = db.column("SELECT snowflake_timestamp(id, 'twitter epoch=1960-01-01') FROM legacy")
        db.rows(example("docs/checking.md", "widen-key"))
        assert db.column("SELECT ulid_timestamp(id) FROM legacy ORDER BY id") == sorted(times)
        assert found(db) == []

        server.freeze_clock(1_900_000_000)  # March 2030
        assert found(db) == [("time_running_out", "table column public.simple.id")]


@pytest.mark.parametrize(
    "change, name",
    [
        ("ALTER SEQUENCE ksid_mark SET UNLOGGED", f"sequence {ODD_SCHEMA}.ksid_mark"),
        (
            """ALTER SEQUENCE ksid_mark AS integer; ALTER SEQUENCE ksid_mark RENAME TO "a b";
               ALTER SEQUENCE "a b" SET SCHEMA public""",
            'sequence public."a b"',
        ),
        ("ALTER EXTENSION ksid DROP SEQUENCE ksid_mark; DROP SEQUENCE ksid_mark", "extension ksid"),
        (
            """ALTER EXTENSION ksid DROP SEQUENCE ksid_mark;
               ALTER EXTENSION ksid ADD SEQUENCE ksid_mark""",
            "extension ksid",
        ),
    ],
    ids=["unlogged", "narrowed, renamed and moved", "dropped", "added again"],
)
def test_mark_altered(server, db, dbname, change, name):
    if "UNLOGGED" in change and version(db) < 15:
        pytest.skip("sequences can be unlogged from PostgreSQL 15")
    db.rows(
        f"""CREATE SCHEMA {ODD_SCHEMA}; ALTER EXTENSION ksid SET SCHEMA {ODD_SCHEMA};
            SET search_path = {ODD_SCHEMA}; {change}"""
    )
    with pytest.raises(ObjectNotInPrerequisiteState, match="has been altered"):
        db.rows("SELECT snowflake_generate()")
    mend(server, db, ("mark_altered", name))
    db.rows("SELECT snowflake_generate()")
    assert re.search(r"setval\(.*ksid_mark', \d{13}", server.run("pg_dump", dbname))


def test_mark_ahead(new_server):
    server = new_server().start()
    with server.connect() as db:
        db.rows("CREATE EXTENSION ksid; SELECT setval('ksid_mark', 9223372036854775807)")
        with pytest.raises(ObjectNotInPrerequisiteState, match="behind"):
            db.rows("SELECT snowflake_generate()")
        mend(server, db, ("mark_ahead", "sequence public.ksid_mark"))
        db.rows("SELECT snowflake_generate()")


def test_mark_lowered(server, db):
    mark = db.value("SELECT snowflake_generate(); SELECT last_value FROM ksid_mark")
    db.rows("SELECT setval('ksid_mark', 1)")
    mend(server, db, ("mark_lowered", "sequence public.ksid_mark"))
    assert db.value("SELECT last_value FROM ksid_mark") == mark


def test_mark_published(server, db):
    db.rows("CREATE PUBLICATION tables FOR ALL TABLES")
    assert found(db) == []
    if version(db) < 19:
        pytest.skip("sequences are published from PostgreSQL 19")
    db.rows("CREATE PUBLICATION a FOR ALL SEQUENCES, ALL TABLES")
    db.rows("CREATE PUBLICATION b FOR ALL SEQUENCES")
    mend(server, db, ("mark_published", "publication a"), ("mark_published", "publication b"))
    assert db.column("SELECT pubname FROM pg_publication WHERE puballtables ORDER BY 1") == [
        "a",
        "tables",
    ]


def test_without_overlaps_disabled(server, db):
    if not stored_data.has_without_overlaps(db):
        pytest.skip("WITHOUT OVERLAPS needs PostgreSQL 18")
    db.rows('ALTER OPERATOR FAMILY flake_ops USING gist DROP FUNCTION 12 ("any", "any")')
    mend(server, db, ("without_overlaps_disabled", "extension ksid"))
    db.rows("CREATE TABLE t (id flake, r int4range, PRIMARY KEY (id, r WITHOUT OVERLAPS))")


def test_update_missing(server, db):
    db.rows("DROP EXTENSION ksid; CREATE EXTENSION ksid VERSION '1.1.0'")
    mend(server, db, ("update_missing", "extension ksid"))
