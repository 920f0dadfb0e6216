"""Public IDs and their key, in both editions. test_lookups.py has the planner's part."""

import os
import random
import shutil
import subprocess
import threading
from uuid import UUID

import pytest
from cluster import wait_until
from manual import ROOT, example
from psycopg import errors
from psycopg.errors import ObjectNotInPrerequisiteState as NoKey
from public_ids import (
    KEY_TABLE,
    KNOWN,
    SECRET,
    assert_known_answers,
    create_key,
    has_openssl,
    need_openssl,
)

PORTABLE = (ROOT / "sql/ksid-portable.sql").read_text()
PGCRYPTO = 'CREATE SCHEMA "My crypto"; CREATE EXTENSION pgcrypto SCHEMA "My crypto"'
INSTALL = {"extension": "CREATE EXTENSION ksid", "portable": f"{PGCRYPTO}; {PORTABLE}"}
DIGITS = "0123456789abcdefghjkmnpqrstvwxyz"
SPELL = "SELECT ksid_public_id('user', 1)"


@pytest.fixture(params=INSTALL)
def edition(request):
    return request.param


@pytest.fixture
def owner(server, dbname, db, edition):
    """The database's owner, no superuser, with generous default privileges. There is no key yet."""
    if edition == "portable":
        need_openssl(db)
    generous = ";".join(
        f"ALTER DEFAULT PRIVILEGES FOR ROLE postgres, {dbname} GRANT ALL ON {kind} TO {dbname}_app"
        for kind in ["TABLES", "FUNCTIONS", "SCHEMAS"]
    )
    db.rows(
        f"""DROP EXTENSION ksid; CREATE ROLE {dbname} LOGIN; CREATE ROLE {dbname}_app LOGIN;
            ALTER DATABASE {dbname} OWNER TO {dbname}; {generous}"""
    )
    with server.connect(dbname, dbname) as session:
        session.rows(INSTALL[edition])
        yield session


@pytest.fixture
def app(server, dbname, owner):
    with server.connect(dbname, f"{dbname}_app") as session:
        yield session


def openssl(*arguments, data):
    return subprocess.run(
        ["openssl", *arguments], input=data, capture_output=True, check=True
    ).stdout


def by_openssl(secret, prefix, blocks):
    """The public IDs of these 16-byte blocks, as the manual describes them."""
    mac = f"dgst -sha256 -binary -mac hmac -macopt hexkey:{secret.hex()}"
    keys = openssl(*mac.split(), data=prefix.encode())
    aes = "enc -aes-128-ecb -nopad -K".split()
    hidden = openssl(*aes, keys[:16].hex(), data=b"".join(blocks))
    tags = openssl(*aes, keys[16:].hex(), data=hidden)
    for at in range(0, len(hidden), 16):
        bits = int.from_bytes(hidden[at:][:16], "big") << 30
        bits |= int.from_bytes(tags[at:][:4], "big") >> 2
        digits = "".join(DIGITS[bits >> shift & 31] for shift in range(155, -1, -5))
        yield f"{prefix}_{digits}" if prefix else digits


def test_known_answers(owner, app):
    create_key(owner)
    assert_known_answers(app)
    for prefix, id, type, public_id in KNOWN:
        assert (
            owner.value(f"SELECT ksid_public_id_to_{type}(%s, %s)::text", prefix, public_id) == id
        )


def test_random_answers_from_openssl(owner):
    chance = random.Random(1)
    secret = chance.randbytes(32)
    create_key(owner, secret)
    uuids = [UUID(int=n) for n in [0, 2**128 - 1, *(chance.getrandbits(128) for _ in range(30))]]
    numbers = [0, -1, -(2**63), 2**63 - 1, *(chance.getrandbits(63) for _ in range(30))]
    for prefix in ["", "a", "line_item", "z" * 63]:
        for type, ids, blocks in [
            ("uuid", uuids, [id.bytes for id in uuids]),
            ("bigint", numbers, [(n % 2**64).to_bytes(16, "big") for n in numbers]),
        ]:
            expected = list(by_openssl(secret, prefix, blocks))
            spell = f"SELECT ksid_public_id(%s, id) FROM unnest(%s::{type}[]) id"
            assert owner.column(spell, prefix, ids) == expected
            decode = f"SELECT ksid_public_id_to_{type}(%s, x) FROM unnest(%s::text[]) x"
            assert owner.column(decode, prefix, expected) == ids


def test_only_the_exact_spelling_decodes(owner):
    create_key(owner)
    good = KNOWN[0][3]
    junk = [good[:at] + c + good[at + 1 :] for at in range(len(good)) for c in ["", "0", "Z", "é"]]
    junk += ["", good.upper(), good + "\n", good[5:], "org" + good[4:], good + "0" * 10**6]
    junk += by_openssl(bytes(32), "user", [bytes(16)])
    decode = "SELECT count(ksid_public_id_to_uuid('user', x)) FROM unnest(%s::text[]) x"
    assert owner.value(decode, [text for text in junk if text != good]) == 0
    assert owner.value("SELECT ksid_public_id_to_bigint('user', %s)", good) is None

    for prefix in ["User", "a_", "é", "a" * 64]:
        for call in ["ksid_public_id(%s, 1)", "ksid_public_id_to_uuid(%s, 'x')"]:
            with pytest.raises(errors.InvalidTextRepresentation, match="prefix"):
                owner.rows(f"SELECT {call}", prefix)


def test_more_prefixes_than_a_backend_keeps(db):
    create_key(db)
    assert db.value(
        """SELECT every(ksid_public_id_to_bigint(p, ksid_public_id(p, n)) = n
                        AND ksid_public_id('post', 1050118621198921728 + n * 0) = %s)
           FROM generate_series(1, 1000) n, concat(chr(97 + n %% 26), chr(97 + n %% 7)) p""",
        KNOWN[2][3],
    )


def test_neighbours_look_unrelated(db):
    """Each limit is over six standard deviations from what chance gives."""
    create_key(db)
    count = 100_000
    texts = db.column(
        f"SELECT ksid_public_id('', uuidv7_generate()) FROM generate_series(1, {count})"
    )
    as_python = str.maketrans(DIGITS, "0123456789abcdefghijklmnopqrstuv")
    numbers = [int(text.translate(as_python), 32) for text in texts]
    pairs = list(zip(numbers, numbers[1:]))

    assert 0.494 < sum(a < b for a, b in pairs) / count < 0.506
    assert 78.85 < sum(bin(a ^ b).count("1") for a, b in pairs) / count < 79.15
    order = sorted(range(count), key=numbers.__getitem__)
    assert sum(abs(a - b) == 1 for a, b in zip(order, order[1:])) < 20


def test_a_build_without_openssl(db):
    if has_openssl(db):
        pytest.skip("this server was built with OpenSSL; make test-assert has one without")
    db.rows("SELECT ksid_create_public_id_key(); CREATE TABLE t (id int PRIMARY KEY)")
    db.rows("INSERT INTO t VALUES (1)")
    for query in [
        SPELL,
        "SELECT ksid_public_id_to_uuid('user', 'x')",
        "SELECT FROM t WHERE ksid_public_id('user', id) = 'x'",
    ]:
        with pytest.raises(errors.FeatureNotSupported, match="OpenSSL"):
            db.rows(query)


def test_the_portable_edition_without_pgcrypto(db):
    db.rows(f"DROP EXTENSION ksid; {PORTABLE}")
    for query in [SPELL, "SELECT ksid_create_public_id_key()"]:
        with pytest.raises(errors.FeatureNotSupported, match="pgcrypto"):
            db.rows(query)


def test_the_manuals_example(db):
    need_openssl(db)
    assert db.rows(example("docs/public-ids.md", "public-ids")) == []
    assert db.value("SELECT ksid_public_id('user', id) FROM users").startswith("user_")


# The key


def test_creating_the_key(owner, app):
    with pytest.raises(errors.InsufficientPrivilege):
        app.rows("SELECT ksid_create_public_id_key()")
    for length in [0, 31, 33]:
        with pytest.raises(errors.InvalidParameterValue):
            owner.rows("SELECT ksid_create_public_id_key(%s)", bytes(length))

    secrets = set()
    for _ in range(2):
        owner.rows("SELECT ksid_create_public_id_key()")
        with pytest.raises(errors.DuplicateObject):
            owner.rows("SELECT ksid_create_public_id_key()")
        secrets.add(owner.value(f"DELETE FROM {KEY_TABLE} RETURNING secret"))
    assert [len(secret) for secret in secrets] == [32, 32]


def test_two_sessions_create_one_key(server, dbname, db):
    def second():
        with pytest.raises(errors.DuplicateObject):
            other.rows("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT ksid_create_public_id_key()")
        refused.set()

    refused = threading.Event()
    with server.connect(dbname) as other:
        with db.connection.transaction():
            db.rows("SELECT ksid_create_public_id_key(%s)", SECRET)
            thread = threading.Thread(target=second)
            thread.start()
            wait_until(lambda: db.rows("SELECT 1 FROM pg_locks WHERE NOT granted"), "the second")
        thread.join()
    assert refused.is_set() and db.column(f"TABLE {KEY_TABLE}") == [SECRET]


def test_default_privileges_give_neither_the_key_nor_a_decoder(dbname, owner, app, edition):
    create_key(owner)
    decode = f"SELECT ksid_public_id_to_bigint('post', '{KNOWN[2][3]}')"
    refused = [f"TABLE {KEY_TABLE}", decode, "SELECT ksid_public_id_to_uuid('a', 'b')"]
    if edition == "portable":
        refused.append("SELECT ksid_public_id_cipher('user', gen_random_uuid(), false)")
    owner.rows("GRANT USAGE ON SCHEMA ksid_secrets TO PUBLIC")
    for query in refused:
        with pytest.raises(errors.InsufficientPrivilege):
            app.rows(query)

    owner.rows(f"GRANT EXECUTE ON FUNCTION ksid_public_id_to_bigint TO {dbname}_app")
    if edition == "portable":
        owner.rows(PORTABLE)
    assert app.value(decode) == int(KNOWN[2][1])


def test_a_key_in_doubt_is_refused(db, owner):
    create_key(owner)
    for damage in [
        "DROP SCHEMA ksid_secrets CASCADE",
        "ALTER SCHEMA ksid_secrets RENAME TO old",
        "ALTER TABLE {0} RENAME TO old",
        "TRUNCATE {0}",
        "UPDATE {0} SET secret = 'short'",
        "UPDATE {0} SET secret = NULL",
        "INSERT INTO {0} VALUES (sha256(''))",
        "ALTER TABLE {0} OWNER TO pg_monitor",
        "DROP TABLE {0}; CREATE VIEW {0} AS SELECT sha256('') AS secret",
    ]:
        for query in [SPELL, "SELECT ksid_public_id_to_uuid('user', 'junk')"]:
            assert_known_answers(db)
            with db.connection.transaction(force_rollback=True):
                db.rows(damage.format(KEY_TABLE))
                with pytest.raises(NoKey):
                    db.rows(query)


def test_a_change_of_key_is_noticed_at_once(server, dbname, db):
    create_key(db)
    with server.connect(dbname) as other:
        # Enough dead rows to put the next one on a later page.
        other.rows(f"BEGIN; INSERT INTO {KEY_TABLE} SELECT '' FROM generate_series(1, 1000)")
        assert_known_answers(db)
        other.rows(f"ROLLBACK; BEGIN; INSERT INTO {KEY_TABLE} VALUES (sha256(''))")
        assert_known_answers(db)
        other.rows("COMMIT")
        with pytest.raises(NoKey, match="more than one"):
            db.rows(SPELL)
        other.rows(f"DELETE FROM {KEY_TABLE} WHERE secret = sha256('')")
        other.rows(f"VACUUM {KEY_TABLE}")
        assert_known_answers(db)

    with pytest.raises(NoKey, match="no key"):
        db.rows(
            f"""DO $$ DECLARE spelled text; BEGIN FOR n IN 1..2 LOOP
                    spelled := ksid_public_id('user', n); DELETE FROM {KEY_TABLE};
                END LOOP; END $$"""
        )


def test_a_key_that_was_rolled_back_is_not_used(db):
    need_openssl(db)
    with pytest.raises(NoKey, match="no key"):
        db.rows(
            """DO $$ DECLARE spelled text; BEGIN FOR n IN 1..2 LOOP BEGIN
                   IF n = 1 THEN PERFORM ksid_create_public_id_key(); END IF;
                   spelled := ksid_public_id('user', n);
                   RAISE division_by_zero;
               EXCEPTION WHEN division_by_zero THEN END; END LOOP; END $$"""
        )


def test_a_query_reads_the_key_once(db):
    create_key(db)
    calls = ", ".join(f"ksid_public_id('user', {n})" for n in range(50))
    db.rows(f"SELECT {calls}")
    (explained,) = db.value(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT json) SELECT {calls}")
    assert explained["Plan"]["Shared Hit Blocks"] == 1


def test_a_table_of_another_shape_is_refused(db):
    create_key(db)
    for change in ["ALTER secret TYPE int USING 1", "DROP secret"]:
        db.rows(f"ALTER TABLE {KEY_TABLE} {change}")
        with pytest.raises(NoKey, match="altered"):
            db.rows(SPELL)


def test_no_key_is_put_in_anothers_schema(db, owner):
    db.rows("CREATE SCHEMA ksid_secrets AUTHORIZATION pg_monitor")
    with pytest.raises(NoKey, match="pg_monitor"):
        db.rows("SELECT ksid_create_public_id_key()")


def test_check_finds_and_mends(db):
    check = "SET ROLE pg_signal_backend; SELECT problem, remedy FROM ksid_check()"
    assert db.rows(f"SELECT ksid_create_public_id_key(); {check}") == []
    for mistake, problem in [
        ("GRANT SELECT ON {0} TO PUBLIC, pg_monitor", "key_readable"),
        ("GRANT SELECT (secret) ON {0} TO pg_monitor", "key_readable"),
        ("ALTER TABLE {0} OWNER TO pg_monitor", "key_wrong_owner"),
        ("ALTER SCHEMA ksid_secrets OWNER TO pg_monitor", "key_wrong_owner"),
    ]:
        ((found, remedy),) = db.rows(f"RESET ROLE; {mistake.format(KEY_TABLE)}; {check}")
        assert found == problem
        assert db.rows(f"RESET ROLE; {remedy}; {check}") == []


def test_the_secret_is_in_no_log_plan_or_statistic(server, dbname, db, owner, edition):
    secret = os.urandom(16).hex().encode()
    db.rows("CREATE TEMP TABLE given AS SELECT %s::bytea AS secret", secret)
    need_openssl(db)
    db.rows(
        """LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0;
           SET auto_explain.log_nested_statements = on; SET auto_explain.log_verbose = on;
           SET auto_explain.log_settings = on; SET log_statement = 'all';
           SELECT ksid_create_public_id_key(secret) FROM given;
           CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1);
           SELECT ksid_public_id_to_bigint('a', ksid_public_id('a', 1));
           SELECT FROM t WHERE ksid_public_id('a', id) = 'x'"""
    )
    db.rows(f"INSERT INTO {KEY_TABLE} TABLE {KEY_TABLE}; ANALYZE {KEY_TABLE}")
    assert db.rows("SELECT 1 FROM pg_stats WHERE schemaname = 'ksid_secrets'") == []
    if edition == "extension":
        with pytest.raises(errors.DuplicateObject):
            owner.rows(f"SELECT ksid_create_public_id_key('{secret.decode()}')")

    log = server.log.read_text(errors="replace")
    assert "Output: ksid_create_public_id_key(secret)" in log
    assert secret.hex() not in log and secret.decode() not in log


# Dumps, upgrades and replicas


@pytest.fixture
def copy(server, dbname, owner):
    """An empty database with the same owner. The first one has a key and a table."""
    create_key(owner)
    owner.rows(
        """CREATE TABLE users AS SELECT 1 AS id;
           CREATE MATERIALIZED VIEW shown AS SELECT ksid_public_id('user', id) FROM users"""
    )
    for role in ["postgres", dbname]:
        for kind in ["TABLES", "FUNCTIONS", "SCHEMAS"]:
            revoke = (
                f"ALTER DEFAULT PRIVILEGES FOR ROLE {role} REVOKE ALL ON {kind} FROM {dbname}_app"
            )
            server.sql(revoke, dbname=dbname)
    server.sql(f"CREATE DATABASE {dbname}_copy OWNER {dbname}")
    with server.connect(f"{dbname}_copy", dbname) as session:
        yield session
    server.sql(f"DROP DATABASE {dbname}_copy WITH (FORCE)")


def restore(server, dbname, dump, user="postgres", stop="on"):
    options = f"-X -v ON_ERROR_STOP={stop} -U {user} {dbname}_copy"
    server.run("psql", *options.split(), stdin=dump)


@pytest.mark.parametrize("way", ["plain", "parallel", "backup role"])
def test_a_whole_dump_keeps_the_key(server, dbname, owner, copy, way):
    if way == "plain":
        restore(server, dbname, server.run("pg_dump", dbname))
    elif way == "parallel":
        server.run("pg_dump", "-Fd", "-j2", "-f", f"{dbname}.dump", dbname)
        server.run("pg_restore", "-e", "-j2", "-d", f"{dbname}_copy", f"{dbname}.dump")
    else:
        server.sql(f"CREATE ROLE {dbname}_backup LOGIN IN ROLE pg_read_all_data")
        dump = server.run("pg_dump", "-U", f"{dbname}_backup", "--no-owner", "--no-acl", dbname)
        restore(server, dbname, dump, user=dbname)

    assert_known_answers(copy)
    assert copy.rows("TABLE shown") == owner.rows("TABLE shown")
    with server.connect(f"{dbname}_copy", f"{dbname}_app") as app:
        with pytest.raises((errors.InsufficientPrivilege, NoKey), match="denied|every role"):
            app.rows("SELECT ksid_public_id_to_uuid('user', %s)", KNOWN[0][3])


def test_a_partial_dump_fails_until_the_key_follows(server, dbname, copy, edition):
    copy.rows(INSTALL[edition])
    restore(server, dbname, server.run("pg_dump", "-t", "users", dbname))
    with pytest.raises(NoKey, match="no key"):
        copy.rows("SELECT ksid_public_id('user', id) FROM users")

    key = server.run("pg_dump", "-U", dbname, "--schema=ksid_secrets", dbname)
    restore(server, dbname, key, user=dbname)
    assert_known_answers(copy)


@pytest.mark.parametrize("secret", [SECRET, bytes(32)], ids=["same", "other"])
def test_restoring_over_a_key(server, dbname, copy, edition, secret):
    copy.rows(INSTALL[edition])
    create_key(copy, secret)
    restore(server, dbname, server.run("pg_dump", dbname), stop="off")
    if secret != SECRET:
        with pytest.raises(NoKey):
            copy.rows(SPELL)
        copy.rows(f"DELETE FROM {KEY_TABLE} WHERE secret = %s", secret)
    assert_known_answers(copy)


def test_the_key_outlives_the_extension(db):
    create_key(db)
    db.rows("DROP EXTENSION ksid CASCADE; CREATE EXTENSION ksid")
    assert_known_answers(db)


def test_parallel_workers(owner):
    create_key(owner)
    owner.rows(
        """CREATE TABLE t AS SELECT generate_series(1, 200) AS id;
           SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
           SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off"""
    )
    query = (
        "SELECT count(*) FROM t WHERE ksid_public_id_to_bigint('a', ksid_public_id('a', id)) = id"
    )
    assert "Gather" in owner.plan(query) and owner.value(query) == 200


def test_a_standby_and_pg_upgrade(db, new_server):
    """The old server is $OLD_BINDIR, or else this same version."""
    need_openssl(db)
    old_bindir = os.environ.get("OLD_BINDIR") or os.path.dirname(shutil.which("pg_upgrade"))
    old = new_server(bindir=old_bindir, initdb_options=["--data-checksums"]).start()
    with old.connect() as primary:
        primary.rows("CREATE EXTENSION ksid")
        with new_server(bindir=old_bindir, standby_of=old).start().connect() as standby:
            with pytest.raises(NoKey):
                standby.rows(SPELL)
            with pytest.raises(errors.ReadOnlySqlTransaction):
                standby.rows("SELECT ksid_create_public_id_key()")
            create_key(primary)
            wait_until(lambda: standby.value(f"SELECT to_regclass('{KEY_TABLE}')"), "the key")
            assert_known_answers(standby)
    old.stop()

    new = new_server(initdb_options=["--data-checksums"])
    new.run("pg_upgrade", "-U", "postgres", "-b", old_bindir, "-d", old.data, "-D", new.data)
    with new.start().connect() as upgraded:
        assert_known_answers(upgraded)
        assert upgraded.rows("SELECT * FROM ksid_check() WHERE problem ~ '^key_'") == []
        assert not upgraded.value(
            "SELECT has_function_privilege('public', 'ksid_public_id_to_uuid'::regproc, 'EXECUTE')"
        )
