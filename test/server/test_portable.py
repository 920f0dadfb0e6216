"""The portable edition against the C functions, and the recipes of docs/installing.md.

The extension is in the schema "c". An ordinary role installs the script in "p".
"""

import itertools
import random
import re
from datetime import datetime, timedelta, timezone
from uuid import UUID

import known_answers
import pytest
from generators import rows
from manual import ROOT, example, table
from psycopg import errors
from public_ids import assert_known_answers, create_key, need_openssl
from recipes import follow, paste

PAGE = "docs/installing.md"
PATH = ROOT / "sql/ksid-portable.sql"
SCRIPT = PATH.read_text()
FUNCTIONS = sorted(name for row in table(PAGE, "For") for name in re.findall(r"`(\w+)`", row[1]))
INTERNAL = ["ksid_public_id_cipher"]

chance = random.Random(7)


def uuids():
    numbers = known_answers.numbers(128, 2) + [chance.getrandbits(128) for _ in range(500)]
    as_v7 = [n & ~(0xF << 76 | 3 << 62) | 7 << 76 | 2 << 62 for n in numbers]
    versions = [version << 76 | variant << 60 for version in range(16) for variant in range(16)]
    return [str(UUID(int=n)) for n in numbers + as_v7 + versions]


def times():
    def at(unix_us):
        days, us = divmod(unix_us, 86400 * 10**6)
        return f"{days + 2440588}", us

    ticks = known_answers.numbers(48, 2) + [2**48]
    edges = [ms * 1000 + us for ms in ticks for us in (-1, 0, 1, 499, 500, 999)]
    some = [chance.getrandbits(bits) for bits in (51, 58, 59) for _ in range(200)]
    return [
        *("-infinity", "infinity", "4714-11-24 00:00Z BC", "294276-12-31 23:59:59.999999Z"),
        *(f"J{day} {timedelta(microseconds=us)}Z" for day, us in map(at, edges + some)),
    ]


def damaged(texts, count):
    """With one character changed, added or removed. Some of these change case into ASCII."""
    strays = [
        *map(chr, range(1, 128)),
        *"ſıİKé０\u00a0\u0085\u2003\ufeff",
        *"_-{} \n" * 5,
        *[""] * 20,
    ]
    for _ in range(count):
        text = chance.choice(texts)
        at = chance.choice([0, len(text), chance.randint(0, len(text))])
        yield text[:at] + chance.choice(strays) + text[at:][chance.randint(0, 1) :]


def invalid(kind):
    return [case["text"] for case in known_answers.invalid() if case["type"] == kind]


def ulid_texts():
    good = [row["text"] for row in known_answers.rows("ulid")]
    digits = [f"{chance.getrandbits(128):032x}" for _ in range(10)]
    spread = ["-".join(re.findall("....", text)) for text in digits]
    as_uuid = digits + spread + [str(UUID(text)) for text in digits]
    as_uuid += [f"{{{text.upper()}}}" for text in as_uuid]
    spaced = [f"{chr(n)}{text}{chr(n)}" for n in range(1, 34) for text in (good[2], as_uuid[-15])]
    bad = [*invalid("ulid"), *invalid("uuid"), "0" * 25 + "ſ", "0" * 100000]
    return [
        *(*good, *map(str.lower, good), *as_uuid, *spaced, *bad),
        *(*damaged(good, 700), *damaged(as_uuid, 700)),
    ]


def typeids():
    good = [row["text"] for row in known_answers.rows("typeid")]
    return [*good, *invalid("typeid"), *damaged(good, 1500), "", "a" * 100000 + "_" + "0" * 26]


def prefixes():
    short = ["".join(p) for n in range(4) for p in itertools.product("az_A0\n", repeat=n)]
    return [*short, "a" * 63, "a" * 64, "é" * 40, *damaged(["user", "a_b", "z" * 63], 300)]


# An expression of the text x, and the texts to try. Generators' random bits are left out.
CASES = {
    "uuidv7_timestamp(x::uuid)": uuids,
    "uuidv7_min(x::timestamptz)": times,
    "uuidv7_max(x::timestamptz)": times,
    "uuidv7_generate_at(x::timestamptz)": times,
    "ulid_encode(x::uuid)": uuids,
    "ulid_decode(x)": ulid_texts,
    "ulid_or_null(x)::uuid": ulid_texts,
    "typeid_or_null('', x)": typeids,
    "typeid_or_null(left(x, -27), x)": typeids,
    "typeid_or_null(x, 'user_01h455vb4pex5vsknk084sn02q')": prefixes,
    "typeid_prefix(x)": typeids,
    "typeid_to_uuid(x)": typeids,
    "typeid_from_uuid('a_b', x::uuid)": uuids,
    "typeid_from_uuid(x, '01890a5d-ac96-774b-bcce-b302099a8057')": prefixes,
    "typeid_generate(x)": prefixes,
}
FIXED_PART = {
    "uuidv7_generate_at": "c.uuidv7_timestamp({})",
    "typeid_generate": "c.typeid_prefix({})",
}


@pytest.fixture(scope="module")
def both(server):
    """A session of the ordinary role, with an empty search path."""
    server.sql("CREATE DATABASE editions")
    server.sql(
        """CREATE ROLE editions LOGIN;
           CREATE SCHEMA c; CREATE EXTENSION ksid SCHEMA c; GRANT USAGE ON SCHEMA c TO editions;
           CREATE SCHEMA p; GRANT USAGE, CREATE ON SCHEMA p TO editions""",
        dbname="editions",
    )
    with server.connect("editions", user="editions") as session:
        session.rows(f"SET search_path = p; {SCRIPT}; SET search_path = ''")
        yield session
    server.sql("DROP DATABASE editions WITH (FORCE)")


def outcomes(db, schema, call, inputs, collation):
    """For each input, the result as text or else the SQLSTATE."""
    expression = FIXED_PART.get(call.split("(")[0], "{}").format(f"{schema}.{call}")
    db.rows(
        f"""CREATE OR REPLACE FUNCTION pg_temp.outcome(x text) RETURNS text LANGUAGE plpgsql AS $$
            BEGIN RETURN textcat('= ', ({expression})::text);
            EXCEPTION WHEN OTHERS THEN RETURN SQLSTATE; END $$"""
    )
    query = f"SELECT pg_temp.outcome(x COLLATE {collation}) FROM unnest(%s::text[]) x"
    return dict(zip(inputs, db.column(query, inputs)))


def assert_editions_agree(db, call, inputs, collation='"default"'):
    ours, theirs = (outcomes(db, schema, call, [*inputs, None], collation) for schema in "pc")
    assert ours == theirs

    # Otherwise the two could agree on a mistake of this test.
    states = {outcome for outcome in ours.values() if outcome and outcome[0] != "="}
    if "generate_at" in call:
        assert states == {"22008"}
    else:
        assert states == (set() if "x::" in call or "or_null" in call else {"22P02"})


@pytest.mark.parametrize("call", CASES)
def test_same_results_and_sqlstates(both, call):
    assert_editions_agree(both, call, CASES[call]())


def test_callers_settings_change_nothing(server, both):
    """The schema "own" shadows built-ins, and the temporary one a built-in type."""
    server.sql("CREATE SCHEMA own AUTHORIZATION editions", dbname="editions")
    with server.connect("editions", user="editions") as db:
        db.rows(
            """CREATE FUNCTION own.lpad(text, int, text) RETURNS text RETURN 'wrong';
               CREATE FUNCTION own.length(text) RETURNS int RETURN 0;
               CREATE FUNCTION own.join(text, text) RETURNS text RETURN 'wrong';
               CREATE OPERATOR own.|| (leftarg = text, rightarg = text, function = own.join);
               CREATE TEMP TABLE varbit ();
               SET search_path = own, pg_catalog;
               SET timezone = 'Australia/Lord_Howe'; SET datestyle = 'German';
               SET intervalstyle = sql_standard; SET extra_float_digits = -10;
               SET bytea_output = escape"""
        )
        for call, inputs in CASES.items():
            assert_editions_agree(db, call, inputs()[::11])
        assert db.value("SELECT c.uuidv7_timestamp(p.uuidv7_generate()) IS NOT NULL")


def test_collation_changes_nothing(both):
    if not both.rows("SELECT 1 FROM pg_collation WHERE collname = 'und-x-icu'"):
        pytest.skip("this server was built without ICU")
    both.rows(
        "CREATE COLLATION p.loose (provider = icu, locale = 'tr-u-ks-level1', deterministic = off)"
    )
    odd = ["\u200b", "0" * 25 + "ſ", "\u200b" + "0" * 26, "\u200b_" + "0" * 26, "I", "i"]
    for call, inputs in CASES.items():
        if "x::" not in call:
            assert_editions_agree(both, call, inputs()[::7] + odd, "p.loose")


def test_same_declarations(both):
    query = """SELECT proname::text, pg_get_function_arguments(oid),
                      replace(pg_get_function_result(oid), 'c.ulid', 'uuid'),
                      provolatile, proisstrict, proparallel, prosecdef AND proname !~ 'public_id',
                      has_function_privilege('public', oid, 'EXECUTE')
               FROM pg_proc WHERE pronamespace = %s::regnamespace ORDER BY 1, 2"""
    portable = [row for row in both.rows(query, "p") if row[0] not in INTERNAL]
    assert sorted({row[0] for row in portable}) == FUNCTIONS
    assert portable == [row for row in both.rows(query, "c") if row[0] in FUNCTIONS]


def test_new_ids_hold_the_clock_to_the_microsecond(both):
    made = both.rows(
        f"SELECT clock_timestamp(), p.uuidv7_generate(), clock_timestamp() FROM {rows(5000)}"
    )
    epoch = datetime.fromtimestamp(0, timezone.utc)
    for before, id, after in made:
        unix_ms, fraction = id.int >> 80, id.int >> 64 & 0xFFF
        time = epoch + timedelta(milliseconds=unix_ms, microseconds=-(-fraction * 1000 // 4096))
        assert id.version == 7 and before <= time <= after


@pytest.mark.parametrize(
    "call, bits",
    [
        ("p.uuidv7_generate()", range(62)),
        ("c.typeid_to_uuid(p.typeid_generate('a'))", range(62)),
        ("p.uuidv7_generate_at('2020-01-01')", [*range(62), *range(64, 76)]),
    ],
)
def test_random_bits_vary(both, call, bits):
    ids = both.column(f"SELECT {call} FROM {rows(1000)}")
    assert len(set(ids)) == 1000 and {id.version for id in ids} == {7}
    assert all(350 < sum(id.int >> bit & 1 for id in ids) < 650 for bit in bits)


def test_generator_is_inlined(both):
    """Its speed rests on that."""
    plan = both.column("EXPLAIN VERBOSE SELECT p.uuidv7_generate()")
    assert "clock_timestamp()" in "".join(plan)


# The manual's schema, with rows and with the other things that can depend on a function.
APPLICATION = f"""{example(PAGE, "portable-schema")}
    ALTER TABLE events SET (autovacuum_enabled = false);
    INSERT INTO events SELECT uuidv7_generate_at(now() - n * interval '1 day'), n
        FROM generate_series(1, 2000) n;
    INSERT INTO events (body) VALUES ('new');
    ANALYZE events;
"""
DEPENDENTS = """
    CREATE TABLE users (
        id uuid DEFAULT uuidv7_generate(),
        created_at timestamptz GENERATED ALWAYS AS (uuidv7_timestamp(id)) STORED,
        name text DEFAULT typeid_generate('user') CHECK (typeid_prefix(name) = 'user')
    );
    CREATE UNIQUE INDEX ON users (ulid_encode(id));
    INSERT INTO users DEFAULT VALUES;
"""
FILES = "SELECT relname, relfilenode FROM pg_class WHERE relname ~ '^(events|users)' ORDER BY 1"


@pytest.fixture
def owner(server, dbname, db):
    """The database's owner, who is no superuser. Neither edition is installed."""
    db.rows(f"DROP EXTENSION ksid; CREATE ROLE {dbname} LOGIN")
    db.rows(f"ALTER DATABASE {dbname} OWNER TO {dbname}")
    with server.connect(dbname, user=dbname) as session:
        yield session


def psql(server, dbname, sql, user="postgres"):
    return paste(server, dbname, sql.replace("sql/ksid-portable.sql", str(PATH)), user)


def assert_application_works(db):
    assert "Index Cond" in db.plan("SELECT * FROM last_hour")
    id = db.value("INSERT INTO events (body) VALUES ('newer') RETURNING id")
    assert db.value("SELECT ulid FROM last_hour WHERE body = 'newer'") == (
        known_answers.ulid(id.int)["text"]
    )
    assert db.column("DELETE FROM last_hour WHERE body = 'newer' RETURNING body") == ["newer"]
    assert db.column("SELECT body FROM last_hour") == ["new"]


def assert_dependents_work(db):
    assert db.value("INSERT INTO users DEFAULT VALUES RETURNING now() - created_at < '1 min'")
    with pytest.raises(errors.UniqueViolation):
        db.rows("INSERT INTO users (id) SELECT id FROM users")


def restored(server, dbname, user):
    """A session in a new database that the user has restored from a dump of this one."""
    copy = f"{dbname}_copy"
    server.sql(f"CREATE DATABASE {copy} OWNER {user}")
    psql(server, copy, server.run("pg_dump", "--no-owner", "--no-acl", dbname), user)
    return server.connect(copy, user=user)


def test_run_twice_and_through_a_dump(server, dbname, owner):
    psql(server, dbname, r"\i sql/ksid-portable.sql", dbname)
    owner.rows(APPLICATION + DEPENDENTS)
    assert_application_works(owner)

    files = owner.rows(FILES)
    owner.rows(SCRIPT)
    assert owner.rows(FILES) == files

    with restored(server, dbname, dbname) as copy:
        copy.rows(SCRIPT)
        assert copy.rows("TABLE users") == owner.rows("TABLE users")
        assert_application_works(copy)
        assert_dependents_work(copy)


def test_lookups_from_a_url(owner):
    need_openssl(owner)
    owner.rows(f"{SCRIPT}; {APPLICATION}; CREATE EXTENSION pgcrypto")
    create_key(owner)
    (spellings,) = owner.rows(
        """SELECT lower(ulid_encode(id)), typeid_from_uuid('event', id), ksid_public_id('event', id)
           FROM events WHERE body = 'new'"""
    )
    for query, text in zip(example(PAGE, "portable-lookups").splitlines(), spellings):
        owner.rows(f"DEALLOCATE ALL; PREPARE q (text) AS {query}")
        assert [body for _, body in owner.rows(f"EXECUTE q ('{text}')")] == ["new"]
        assert "Index Cond" in owner.plan(f"EXECUTE q ('{text}')")
        assert owner.rows("EXECUTE q ('favicon.ico')") == []


def test_script_has_nothing_that_a_client_takes_for_a_parameter():
    assert "?" not in SCRIPT


def test_public_ids_survive_a_move_either_way(server, dbname, db):
    create_key(db)
    db.rows("CREATE EXTENSION pgcrypto")
    psql(server, dbname, example(PAGE, "extension-to-portable"))
    assert_known_answers(db)
    db.rows(APPLICATION)
    follow(db, "portable-to-extension")
    assert_known_answers(db)


def test_bounds_prune_partitions(owner):
    owner.rows(SCRIPT)
    owner.rows(
        """CREATE TABLE t (id uuid) PARTITION BY RANGE (id);
           CREATE TABLE past PARTITION OF t
               FOR VALUES FROM (MINVALUE) TO (uuidv7_min('2020-01-01'));
           CREATE TABLE rest PARTITION OF t DEFAULT"""
    )
    plan = owner.plan("SELECT * FROM t WHERE id BETWEEN uuidv7_min(now()) AND uuidv7_max(now())")
    assert "rest" in plan and "past" not in plan


def test_script_replaces_nothing_of_another(db):
    with pytest.raises(errors.DuplicateFunction) as refusal:
        db.rows(SCRIPT)
    assert sorted(set(re.findall(r"(\w+)\(", refusal.value.diag.message_detail))) == FUNCTIONS

    db.rows(
        """CREATE SCHEMA "My app"; SET search_path = "My app";
           CREATE FUNCTION ulid_encode(uuid) RETURNS text RETURN 'mine';
           CREATE FUNCTION ulid_encode(bytea) RETURNS text RETURN 'mine too'"""
    )
    with pytest.raises(errors.DuplicateFunction):
        db.rows(SCRIPT)
    assert db.value("SELECT ulid_encode(gen_random_uuid())") == "mine"

    db.rows(f"DROP FUNCTION ulid_encode(uuid); {SCRIPT}")
    assert db.value("SELECT ulid_encode(''::bytea)") == "mine too"


def test_moving_to_the_extension(owner):
    owner.rows(SCRIPT + ";" + APPLICATION)
    files = owner.rows(FILES)
    follow(owner, "portable-to-extension")
    assert_application_works(owner)

    drop = example(PAGE, "portable-drop")
    with pytest.raises(errors.DependentObjectsStillExist, match="view last_hour"):
        owner.rows(drop)
    owner.rows("CREATE OR REPLACE VIEW" + example(PAGE, "portable-schema").split("CREATE VIEW")[1])
    owner.rows(drop)

    assert_application_works(owner)
    assert "Index Cond" in owner.plan("SELECT * FROM events WHERE uuidv7_timestamp(id) > now()")
    assert owner.rows(FILES) == files


def test_moving_to_the_portable_edition(server, dbname, db):
    recipe = example(PAGE, "extension-to-portable")
    db.rows(APPLICATION + DEPENDENTS)
    db.rows(
        """CREATE TABLE old (id ulid DEFAULT ulid_generate());
           INSERT INTO old SELECT ulid_generate_at('2024-01-01Z') FROM generate_series(1, 100)"""
    )
    spelled = db.column("SELECT id::text FROM old")
    files = db.rows(FILES)

    with pytest.raises(RuntimeError, match="column id of table old depends on type ulid"):
        psql(server, dbname, recipe)
    assert_application_works(db)

    db.rows("ALTER TABLE old ALTER id TYPE uuid, ALTER id SET DEFAULT uuidv7_generate()")
    with server.connect(dbname) as writer, writer.connection.transaction():
        writer.rows("LOCK events, users, old IN ROW EXCLUSIVE MODE")
        psql(server, dbname, "SET lock_timeout = '30s';\n" + recipe)
    assert db.rows(FILES) == files

    # This session has the C functions in its caches.
    assert "Index Cond" not in db.plan("SELECT * FROM events WHERE uuidv7_timestamp(id) > now()")
    assert_application_works(db)
    assert_dependents_work(db)

    assert "EXTENSION IF NOT EXISTS" not in server.run("pg_dump", dbname)
    db.rows(f"CREATE ROLE {dbname} LOGIN")
    with restored(server, dbname, dbname) as copy:
        assert_application_works(copy)
        assert_dependents_work(copy)
        around = "uuidv7_min('2023-12-31 23:59:59.999Z') AND uuidv7_max('2024-01-01 0:00:00.001Z')"
        assert copy.column(f"SELECT ulid_encode(id) FROM old WHERE id BETWEEN {around}") == spelled


def test_pg_tle(server, new_server):
    if not server.sql("SELECT name FROM pg_available_extensions WHERE name = 'pg_tle'"):
        pytest.skip("this server has no extension pg_tle; set PG_CONFIG to one that has")
    tle = new_server({"shared_preload_libraries": "pg_tle"}).start()
    tle.sql("CREATE ROLE app LOGIN")
    tle.sql("CREATE DATABASE app OWNER app")
    tle.sql("CREATE EXTENSION pg_tle; GRANT pgtle_admin TO app", dbname="app")

    psql(tle, "app", example(PAGE, "portable-tle"), "app")
    with tle.connect("app", user="app") as db:
        db.rows(APPLICATION + DEPENDENTS)
        assert_application_works(db)
        with restored(tle, "app", "postgres") as copy:
            assert_application_works(copy)
            assert_dependents_work(copy)

        for name in db.column(
            """SELECT oid::regprocedure::text FROM pg_proc
               WHERE obj_description(oid, 'pg_proc') LIKE 'Portable ksid: %'"""
        ):
            db.rows(f"ALTER EXTENSION ksid_portable DROP FUNCTION {name}")
        db.rows("DROP EXTENSION ksid_portable")
        assert_application_works(db)
        assert_dependents_work(db)
