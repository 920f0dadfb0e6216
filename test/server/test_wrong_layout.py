"""A query may not read a column's time under another layout or epoch than its default has."""

import pytest
from psycopg.errors import InvalidParameterValue

# The format, the option of the column's default, and how an error names that.
COLUMNS = [
    ("snowflake", "'twitter epoch=2023-01-01'", "layout 'twitter epoch=1672531200000'"),
    ("simpleflake", "'2025-01-01Z'", r"epoch '2025-01-01 00:00:00\+00'"),
]

TABLES = """
    CREATE DOMAIN post_id AS bigint DEFAULT {f}_generate({option});
    CREATE TABLE posts (id bigint PRIMARY KEY DEFAULT {f}_generate({option}), n bigint);
    CREATE TABLE by_domain (id post_id);
    CREATE TABLE likes (post bigint REFERENCES posts ON DELETE CASCADE);
    CREATE TABLE parted (LIKE posts INCLUDING DEFAULTS) PARTITION BY RANGE (id);
    CREATE TABLE attached (n bigint, id bigint NOT NULL);
    ALTER TABLE parted ATTACH PARTITION attached DEFAULT;
    CREATE VIEW renamed AS SELECT n, id AS key FROM posts;
    CREATE VIEW barred WITH (security_barrier) AS SELECT key FROM renamed;
    CREATE MATERIALIZED VIEW stored AS SELECT key FROM barred;
    INSERT INTO posts SELECT FROM generate_series(1, 10)
"""

# {o} is the last argument, with its comma. AGO is known only at run time, and THEN when planned.
AGO, THEN = "now() - interval '90 days'", "'2026-01-01Z'"
QUERIES = [
    f"DELETE FROM posts WHERE {{f}}_timestamp(id{{o}}) < {AGO}",
    "SELECT {f}_timestamp(id{o}) FROM posts",
    "SELECT ({f}_parts(id{o})).created_at FROM posts",
    "SELECT * FROM posts, {f}_parts(id{o})",
    "SELECT FROM posts ORDER BY {f}_timestamp(id{o})",
    "SELECT {f}_timestamp(id{o}) FROM posts GROUP BY id",
    "SELECT {f}_timestamp(max(id){o}) FROM posts",
    "SELECT {f}_timestamp((SELECT max(id) FROM posts){o})",
    "UPDATE posts SET n = 1 RETURNING {f}_timestamp(id{o})",
    "SELECT {f}_timestamp(id{o}) FROM by_domain",
    "SELECT {f}_timestamp(post{o}) FROM likes",
    "SELECT {f}_timestamp(id{o}) FROM parted",
    "SELECT {f}_timestamp(id{o}) FROM attached",
    "DELETE FROM renamed WHERE {f}_timestamp(key{o}) < " + THEN,
    "SELECT {f}_timestamp(key{o}) FROM barred",
    "SELECT {f}_timestamp(key{o}) FROM stored",
    "SELECT {f}_timestamp(id{o}) FROM posts FULL JOIN parted USING (id)",
    "SELECT {f}_timestamp(id{o}) FROM (SELECT 1 AS id UNION ALL SELECT id FROM posts) u",
    "SELECT {f}_timestamp(id{o}) FROM (SELECT 1 AS id UNION SELECT id FROM posts) u",
    "WITH w AS (DELETE FROM posts WHERE n = 0 RETURNING id) SELECT {f}_timestamp(id{o}) FROM w",
    """WITH RECURSIVE r (id) AS (SELECT id FROM posts UNION SELECT id FROM r)
       SELECT {f}_timestamp(id{o}) FROM r""",
    "SELECT (SELECT {f}_timestamp(p.id{o}) FROM likes LIMIT 1) FROM posts p",
    *(
        query.replace("TIME", time)
        for time in (AGO, THEN)
        for query in [
            "DELETE FROM posts WHERE id < {f}_min(TIME{o})",
            "SELECT FROM barred WHERE {f}_max(TIME{o}) >= key",
            "SELECT FROM parted WHERE id >= {f}_lower_bound(TIME, true{o})",
            "SELECT FROM posts WHERE id <= {f}_upper_bound(TIME, true{o})",
            "SELECT FROM posts WHERE id < {f}_from_parts(TIME, {zeros}{o})",
            "SELECT FROM posts WHERE (id, n) > ({f}_min(TIME{o}), 0)",
            "SELECT FROM posts WHERE id < (SELECT {f}_min(TIME{o}))",
            "SELECT FROM posts, {f}_min(TIME{o}) cut WHERE id < cut",
            "SELECT FROM posts, (SELECT {f}_min(TIME{o}) AS cut OFFSET 0) s WHERE id < cut",
            "SELECT FROM posts WHERE id <= {f}_min(TIME{o}) - 1",
            "SELECT FROM posts WHERE id <@ int8range({f}_min(TIME{o}), NULL)",
            "SELECT FROM posts WHERE id > coalesce(n, {f}_min(TIME{o}))",
            """WITH cut AS MATERIALIZED (SELECT {f}_min(TIME{o}) AS id)
               DELETE FROM posts USING cut WHERE posts.id < cut.id""",
        ]
    ),
    "SELECT FROM posts WHERE id < {f}_min(clock_timestamp(){o})",
    "SELECT FROM posts WHERE id < {f}_min('1999-01-01Z'{o})",
    "SELECT FROM posts WHERE id < least(n, {f}_horizon({option}))",
]


def write(query, format, option=""):
    zeros = "0, 0" if format == "snowflake" else "0"
    return query.format(f=format, option=option, o=option and f", {option}", zeros=zeros)


def is_refused(db, query, *params):
    try:
        db.rows(query, *params)
    except InvalidParameterValue as error:
        assert " holds " in error.diag.message_primary
        return True
    return False


@pytest.fixture
def posts(db):
    db.rows(write(TABLES, "snowflake", "'discord'"))
    return db


@pytest.mark.parametrize("format, option, named", COLUMNS)
def test_each_way_to_leave_the_layout_out(server, db, dbname, format, option, named):
    db.rows(write(TABLES, format, option))
    with pytest.raises(InvalidParameterValue, match=f'"id" of .*"posts" holds {format} .*{named}'):
        db.rows(write(QUERIES[0], format))

    for rewrite in "on", "off":
        db.rows(f"SET ksid.enable_time_rewrite = {rewrite}")
        assert [query for query in QUERIES if not is_refused(db, write(query, format))] == []
        assert [query for query in QUERIES if is_refused(db, write(query, format, option))] == []

    # As in a scheduled job, the query itself loads the library.
    def first_statement(query):
        with server.connect(dbname) as fresh:
            return is_refused(fresh, query)

    assert [query for query in QUERIES if not first_statement(write(query, format))] == []
    assert [query for query in QUERIES if first_statement(write(query, format, option))] == []
    assert db.value("SELECT count(*) FROM posts") == 10


@pytest.mark.parametrize(
    "call, refused",
    [
        ("snowflake_timestamp(id, 'instagram')", True),
        ("snowflake_timestamp(layout => 'instagram', id => id)", True),
        ("snowflake_timestamp(id, 'instagram'::text)", True),
        ("snowflake_timestamp(id, 'epoch=2015-01-01 tick=10ms time=41 sequence=22')", True),
        ("snowflake_timestamp(id, 'epoch=2015-01-01 time=41 sequence=21')", True),
        ("snowflake_timestamp(id, 'epoch=2015-01-01 time=41 sequence=22')", False),
        ("snowflake_parts(id, 'epoch=2015-01-01 time=41 sequence=22')", True),
        ("snowflake_parts(id, 'twitter epoch=2015-01-01')", False),
        ("simpleflake_timestamp(id, '2015-01-01Z')", True),
        ("id < snowflake_min(now()) - 1", True),
        ("id BETWEEN snowflake_min('-infinity') AND snowflake_max('infinity')", False),
        ("snowflake_timestamp(id + 0)", False),
        ("id + 0 < snowflake_min('2026-01-01')", False),
        ("snowflake_timestamp(n)", False),
    ],
)
def test_what_contradicts(posts, call, refused):
    assert is_refused(posts, f"SELECT {call} FROM posts") == refused


def test_a_layout_that_only_the_planner_sees(posts):
    posts.rows(
        """CREATE FUNCTION created_at(p posts) RETURNS timestamptz RETURN snowflake_timestamp(p.id);
           CREATE FUNCTION cut(t timestamptz) RETURNS bigint RETURN snowflake_min(t)"""
    )
    assert is_refused(posts, "SELECT p.created_at FROM posts p")
    assert is_refused(posts, "SELECT FROM posts WHERE id < cut(now())")
    assert is_refused(posts, "SELECT FROM posts WHERE id < cut('2026-01-01')")
    for query in "snowflake_timestamp(id, %s) < now()", "id < snowflake_min('2026-01-01', %s)":
        assert is_refused(posts, f"SELECT FROM posts WHERE {query}", "twitter")
        assert not is_refused(posts, f"SELECT FROM posts WHERE {query}", "discord")


def test_the_ends_of_two_layouts_are_not_mistaken_for_each_other(server, posts, dbname):
    posts.rows("CREATE TABLE tweets (id bigint DEFAULT snowflake_generate())")
    posts.rows(
        """CREATE VIEW everything AS SELECT FROM posts p, tweets t
           WHERE p.id >= snowflake_min('epoch', 'discord') AND t.id >= snowflake_min('epoch')"""
    )
    assert server.sql("TABLE everything", dbname=dbname) == []


def test_one_number_that_is_a_bound_in_two_layouts(db):
    a, b = "'twitter epoch=2021-01-01'", "'twitter epoch=2022-01-01'"
    db.rows(f"CREATE TABLE a (id bigint DEFAULT snowflake_generate({a}))")
    db.rows(f"CREATE TABLE b (id bigint DEFAULT snowflake_generate({b}))")
    assert not is_refused(
        db,
        f"""SELECT FROM a, b WHERE a.id >= snowflake_min('2022-01-01Z', {a})
            AND b.id >= snowflake_min('2023-01-01Z', {b})""",
    )


@pytest.mark.parametrize(
    "table, change",
    [
        ("likes", "ALTER TABLE posts ALTER id"),
        ("attached", "ALTER TABLE ONLY parted ALTER id"),
        ("by_domain", "ALTER DOMAIN post_id"),
    ],
)
def test_a_default_that_another_session_changes(server, posts, dbname, table, change):
    posts.rows("ALTER TABLE likes RENAME post TO id")
    query = f"SELECT snowflake_timestamp(id, 'discord') FROM {table}"
    assert not is_refused(posts, query)
    server.sql(f"{change} SET DEFAULT snowflake_generate()", dbname=dbname)
    assert is_refused(posts, query)


def test_a_prepared_statement_notices_a_new_default(posts):
    posts.rows("PREPARE q AS SELECT snowflake_timestamp(id, 'discord') FROM posts")
    assert not is_refused(posts, "EXECUTE q")
    posts.rows("ALTER TABLE posts ALTER id SET DEFAULT snowflake_generate()")
    assert is_refused(posts, "EXECUTE q")


def test_an_id_of_another_layout_is_not_stored(server, posts, dbname):
    merge = "MERGE INTO attached USING (SELECT snowflake_generate({option}) new) s ON n = 1 WHEN "
    merges = [
        merge + "MATCHED THEN UPDATE SET id = new",
        merge + "MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (new)",
    ]
    for statement in [
        *(merges if posts.connection.info.server_version >= 150000 else []),
        """INSERT INTO posts (n) VALUES (1)
           ON CONFLICT (id) DO UPDATE SET n = 2, id = snowflake_generate({option})""",
        "INSERT INTO posts VALUES (snowflake_generate({option}))",
        "INSERT INTO renamed (key) VALUES (1), (snowflake_generate({option}))",
        "INSERT INTO posts SELECT snowflake_from_parts('2020-01-01', 0, 0{o})",
        "UPDATE attached SET id = snowflake_generate({option})",
    ]:
        assert is_refused(posts, write(statement, "snowflake"))
        with server.connect(dbname) as fresh:
            assert is_refused(fresh, write(statement, "snowflake"))
        assert not is_refused(posts, write(statement, "snowflake", "'discord'"))
    for on_purpose in "snowflake_generate()", "(SELECT snowflake_min('2020-01-01'))":
        assert not is_refused(posts, f"INSERT INTO posts VALUES ({on_purpose} + 0)")


def test_a_migration_is_not_taken_for_a_restore(posts):
    posts.rows("SET check_function_bodies = off")
    assert is_refused(posts, write(QUERIES[0], "snowflake"))


def test_the_rewrites_own_bounds_are_not_refused(db):
    """The column has moved on to version 7, and its old rows keep their time."""
    db.rows(
        """CREATE TABLE t (id uuid PRIMARY KEY DEFAULT uuidv7_generate(),
               old_time timestamptz GENERATED ALWAYS AS (uuidv6_timestamp(id)) STORED);
           INSERT INTO t VALUES (uuidv6_generate()), (DEFAULT)"""
    )
    for time in "old_time", "uuidv6_timestamp(id)":
        for since in "'2020-01-01'", "now() - interval '1 day'":
            assert db.value(f"SELECT count(*) FROM t WHERE {time} > {since}") == 1


def test_formats_that_share_the_type_uuid(server, db, dbname):
    db.rows("CREATE TABLE t (v6 uuid DEFAULT uuidv6_generate(), v7 uuid DEFAULT uuidv7_generate())")
    conditions = {
        "v7 < uuidv6_min(now())": True,
        "v6 < uuidv7_min('2026-01-01')": True,
        "v6 < ulid_max(clock_timestamp())": True,
        "ulid_timestamp(v6::ulid) < now()": True,
        "ulid_timestamp(v7::ulid) < now() AND v7 < ulid_min(now())": False,
        "v7 < uuidv8_min(now())": False,
        "v7::text::uuid < uuidv6_min(now())": False,
        "coalesce(uuidv6_timestamp(v7), uuidv7_timestamp(v7)) < now()": False,
    }
    for condition, refused in conditions.items():
        with server.connect(dbname) as fresh:
            for session in db, fresh:
                assert is_refused(session, f"DELETE FROM t WHERE {condition}") == refused, condition


DEFINITIONS = {
    "view public.v": "CREATE VIEW v AS SELECT FROM barred WHERE {key}",
    "materialized view public.m": "CREATE MATERIALIZED VIEW m AS SELECT FROM posts WHERE {id}",
    "policy p on public.posts": "CREATE POLICY p ON posts USING ({id})",
    "table constraint c on public.posts": "ALTER TABLE posts ADD CONSTRAINT c CHECK ({id})",
    "table column public.posts.g": "ALTER TABLE posts ADD g bool GENERATED ALWAYS AS ({id}) STORED",
    "index public.i": "CREATE INDEX i ON posts (n) WHERE {id}",
    "function public.f()": "CREATE FUNCTION f() RETURNS bool RETURN (SELECT {id} FROM posts)",
    "trigger t on public.posts": """CREATE TRIGGER t BEFORE UPDATE ON posts FOR EACH ROW
        WHEN ({new}) EXECUTE FUNCTION suppress_redundant_updates_trigger()""",
}


@pytest.mark.parametrize(
    "condition",
    ["snowflake_timestamp({}) > '2011-01-01Z'", "{} > snowflake_min('2011-01-01Z')"],
    ids=["time", "bound"],
)
def test_stored_definitions_restore_and_are_reported(server, posts, dbname, tmp_path, condition):
    """They are made while the column has no default to contradict."""
    problems = "SELECT problem, object FROM ksid_check()"
    posts.rows("ALTER TABLE posts ALTER id DROP DEFAULT")
    for definition in DEFINITIONS.values():
        names = {"id": "id", "key": "key", "new": "NEW.id"}
        posts.rows(definition.format(**{key: condition.format(names[key]) for key in names}))
    assert posts.rows(problems) == []
    posts.rows("ALTER TABLE posts ALTER id SET DEFAULT snowflake_generate('discord')")

    server.run("pg_dump", "-Fc", "-f", tmp_path / "archive", dbname)
    restore = ["--clean", "--exit-on-error", "-d", dbname, tmp_path / "archive"]
    for options in [], ["--enable-row-security"]:
        server.run("pg_restore", *options, *restore)
    assert posts.value("SELECT count(*) FROM m") == 10
    assert set(posts.rows(problems)) == {("wrong_layout", name) for name in DEFINITIONS}
    assert "layout 'discord'" in posts.column("SELECT detail FROM ksid_check()")[0]

    posts.rows("INSERT INTO posts (n) VALUES (1); UPDATE posts SET n = 2; TABLE posts")
    posts.rows("ALTER TABLE posts ENABLE ROW LEVEL SECURITY; GRANT SELECT ON posts TO PUBLIC")
    for query in [
        "TABLE v",
        "REFRESH MATERIALIZED VIEW m",
        "DELETE FROM posts WHERE g",
        "SET LOCAL ROLE pg_monitor; TABLE posts",
    ]:
        assert is_refused(posts, query), query
