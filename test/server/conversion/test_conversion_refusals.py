"""What ksid_conversion() will not do, and that it leaves things as they were."""

import re

import pytest
from cluster import wait_until
from conversion import assert_same, convert, create_pair, dump, run, statements
from psycopg import errors

NUMBERS = {"time_column": "made"}


def assert_refused(db, cases, **options):
    for setup, named in cases:
        with db.connection.transaction(force_rollback=True):
            db.rows(setup)
            with pytest.raises(errors.FeatureNotSupported, match=named) as refusal:
                statements(db, "users", **options)
            assert refusal.value.diag.message_hint


def test_dependents_that_cannot_be_carried(db):
    create_pair(db, "uuid")
    cases = [
        ("CREATE MATERIALIZED VIEW m AS SELECT id FROM users", "materialized view public.m"),
        ("CREATE RULE r AS ON DELETE TO users DO ALSO SELECT old.id", "rule r"),
        ("CREATE FUNCTION f() RETURNS uuid RETURN (SELECT id FROM users LIMIT 1)", "function"),
        ("ALTER TABLE users ADD g uuid GENERATED ALWAYS AS (id) STORED", "column g"),
        ("CREATE VIEW v AS TABLE users; CREATE FUNCTION f(v) RETURNS int RETURN 1", "function"),
        ("CREATE VIEW v AS TABLE users; ALTER EXTENSION ksid ADD VIEW v", "to an extension"),
        ("CREATE TABLE heir () INHERITS (orders)", "orders uses inheritance"),
        ("CREATE TABLE history (was users)", "column was of table public.history"),
        ("CREATE TABLE p (u uuid REFERENCES users) PARTITION BY HASH (u)", "p.u is in the partit"),
        ("CREATE DOMAIN d AS uuid; ALTER TABLE orders ALTER user_id TYPE d", "type public.d"),
        ("CREATE POLICY p ON orders USING (user_id::text = user)", "policy p .* as text"),
        ("CREATE VIEW v AS SELECT concat('/u/', id) FROM users", "public.v uses id as text"),
        ("CREATE VIEW v AS SELECT format('(%s)', id) FROM users", "public.v uses id as text"),
        (
            """CREATE VIEW v AS SELECT id AS renamed FROM users;
            CREATE VIEW w AS SELECT 'u-' || renamed FROM v""",
            "view public.w uses renamed as text",
        ),
        (
            """CREATE TABLE staff (id uuid PRIMARY KEY);
            ALTER TABLE orders ADD CONSTRAINT also
                FOREIGN KEY (user_id) REFERENCES staff NOT VALID""",
            "also .* refers to public.staff.id",
        ),
    ]
    assert_refused(db, cases, online=False)


def test_what_only_offline_can_do(db):
    create_pair(db, "uuid")
    cases = [
        ("ALTER TABLE orders ADD CONSTRAINT e EXCLUDE (user_id WITH =)", "index public.e"),
        ("ALTER TABLE orders ADD CONSTRAINT d UNIQUE (user_id) DEFERRABLE", "index public.d"),
        ("ALTER TABLE users ADD CONSTRAINT c CHECK (n < 0) NOT VALID", "constraint c"),
        ("CREATE RULE r AS ON UPDATE TO users DO ALSO NOTIFY x", "rule r"),
        ("CREATE VIEW v AS SELECT a, b FROM users u (a, b)", "public.v takes the columns"),
        (
            """CREATE FUNCTION everyone() RETURNS SETOF users LANGUAGE sql AS 'TABLE users';
            CREATE VIEW w AS SELECT e.n FROM everyone() e JOIN users USING (id)""",
            "public.w takes the columns",
        ),
        (
            """CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
                AS 'BEGIN INSERT INTO history SELECT now(), NEW.*; RETURN NULL; END';
            CREATE TRIGGER audit AFTER INSERT ON orders FOR EACH ROW EXECUTE FUNCTION audit()""",
            "trigger audit, which takes the columns",
        ),
        (
            "CREATE TABLE log (u uuid REFERENCES users); CREATE PUBLICATION p FOR TABLE log",
            "log has no replica identity",
        ),
        ("CREATE PUBLICATION whole FOR ALL TABLES", "publication whole"),
    ]
    assert_refused(db, cases)

    db.rows(";".join(setup for setup, _ in cases))
    constraints = "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint ORDER BY 1, 2"
    before = db.rows(constraints)
    convert(db, "users", online=False)
    assert db.rows(constraints) == before


def test_what_needs_a_number(db):
    create_pair(db, "bigint")
    cases = [
        ("CREATE VIEW v AS SELECT sum(id) FROM users", "view public.v does not work with"),
        (
            "CREATE VIEW v AS SELECT id FROM users; CREATE VIEW w AS SELECT id + 1 FROM v",
            "public.w",
        ),
        ("ALTER TABLE users ADD CONSTRAINT c CHECK (id > 0)", "constraint c"),
        ("CREATE INDEX i ON orders ((user_id % 4))", "index public.i"),
        ("CREATE POLICY p ON orders USING (user_id = current_setting('a.b')::int)", "policy p"),
        ("ALTER TABLE orders ALTER user_id SET DEFAULT 1", "user_id has a number as its default"),
        ("ALTER TABLE users ADD old_id int", "old_id, which exists"),
        ("ALTER TABLE orders ADD FOREIGN KEY (user_id) REFERENCES users NOT VALID", "not valid"),
        (
            """CREATE SEQUENCE s OWNED BY users.id;
            CREATE TABLE other (id int DEFAULT nextval('s'))""",
            "column id of table public.other",
        ),
    ]
    assert_refused(db, cases, **NUMBERS)


def test_what_needs_a_string(db):
    create_pair(db, "varchar")
    cases = [
        ("CREATE VIEW v AS SELECT n FROM users WHERE id = 'guest'", 'public.v .* "guest"'),
        (
            """ALTER TABLE orders ADD id int;
            CREATE VIEW v AS SELECT u.id FROM users u, orders o WHERE '5' > o.id::text""",
            "public.v uses public.orders.id as text",
        ),
        (
            """CREATE TABLE log (who text);
            CREATE VIEW v AS SELECT n FROM log JOIN users ON id = who""",
            "public.v compares the key with log.who",
        ),
        ("CREATE UNIQUE INDEX i ON users (lower(id))", "index public.i"),
        ("ALTER TABLE orders ALTER user_id SET DEFAULT ''", "column user_id"),
    ]
    assert_refused(db, cases)


def test_a_conversion_keeps_to_its_first_arguments(db):
    create_pair(db, "bigint")
    db.rows(statements(db, "users", **NUMBERS)[0])
    for options in {"online": False}, {"target": "uuidv7"}:
        with pytest.raises(errors.ObjectNotInPrerequisiteState, match="a different conversion"):
            statements(db, "users", **NUMBERS, **options)
    convert(db, "users", target="undo")
    convert(db, "users", target="uuidv7", **NUMBERS)


def test_other_peoples_objects(db, dbname):
    db.rows(f"CREATE ROLE {dbname}_a; GRANT ALL ON SCHEMA public TO PUBLIC; SET ROLE {dbname}_a")
    create_pair(db, "uuid")
    cases = [
        ("CREATE VIEW v AS TABLE users", "view public.v needs the rights of postgres"),
        ("CREATE TABLE t (u uuid REFERENCES users)", "public.t belongs to postgres"),
        (
            """ALTER TABLE users ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
            CREATE POLICY r ON users AS RESTRICTIVE USING (n > 1)""",
            "restrictive policy r",
        ),
    ]
    assert_refused(db, [(f"RESET ROLE; {sql}; SET ROLE {dbname}_a", name) for sql, name in cases])


def test_bad_arguments(db, dbname):
    create_pair(db, "bigint")
    db.rows("ALTER TABLE users ADD u uuid; CREATE VIEW v AS SELECT 1 AS id")
    for arguments, error in [
        ("'users', NULL", errors.NullValueNotAllowed),
        ("'v', 'id'", errors.WrongObjectType),
        ("'users', 'ID'", errors.UndefinedColumn),
        ("'users', 'id'", errors.InvalidParameterValue),
        ("'users', 'id', 'snowflake'", errors.InvalidParameterValue),
        ("'users', 'id', 'ulid', 'nothing'", errors.UndefinedColumn),
        ("'users', 'id', 'ulid', 'n'", errors.DatatypeMismatch),
        ("'users', 'id', 'ksuid', 'made'", errors.FeatureNotSupported),
        ("'users', 'u', 'ulid', 'made'", errors.InvalidParameterValue),
        ("'users', 'u', 'flake'", errors.FeatureNotSupported),
        ("'users', 'u', 'uuidv7'", errors.FeatureNotSupported),
        ("'orders', 'user_id', 'ulid', 'made'", errors.FeatureNotSupported),
    ]:
        with pytest.raises(error):
            db.rows(f"SELECT ksid_conversion({arguments})")

    db.rows(f"CREATE ROLE {dbname}_b; SET ROLE {dbname}_b")
    with pytest.raises(errors.InsufficientPrivilege):
        statements(db, "users", **NUMBERS)


@pytest.mark.parametrize(
    "key, row, error",
    [
        ("text", "'guest', now()", errors.InvalidTextRepresentation),
        ("text", "(SELECT lower(min(id)) FROM users), now()", errors.UniqueViolation),
        ("bytea", "'fifteen bytes..', now()", errors.InvalidTextRepresentation),
        ("uuid", "'f81d4fae-7dec-41d0-a765-00a0c91e6bf6', now()", errors.DatetimeFieldOverflow),
        ("uuid", "'01890a5d-ac96-474b-bcce-b302099a8057', now()", errors.DatetimeFieldOverflow),
        ("bigint", "0, NULL", errors.DatetimeFieldOverflow),
        ("bigint", "0, '-infinity'", errors.DatetimeFieldOverflow),
    ],
)
def test_a_bad_value_stops_every_step(server, dbname, db, key, row, error):
    create_pair(db, key)
    db.rows(f"INSERT INTO users (id, made) VALUES ({row})")
    before = dump(server, dbname)
    options = NUMBERS if key == "bigint" else {}

    for online in False, True:
        first, *rest = statements(db, "users", online=online, **options)
        with pytest.raises(error):
            db.rows(first)

        # As psql does unless told to stop.
        for statement in rest:
            with pytest.raises((errors.ProgrammingError, errors.OperationalError)):
                db.rows(statement)
    assert_same(dump(server, dbname), before)

    if error is errors.DatetimeFieldOverflow:
        convert(db, "users", allow_timeless=True, **options)


@pytest.mark.parametrize("online", [True, False])
def test_a_number_with_no_row_is_not_lost(db, online):
    create_pair(db, "bigint")
    db.rows(
        """ALTER TABLE users ADD UNIQUE (id, n);
        CREATE TABLE notes (author bigint, n int, FOREIGN KEY (author, n) REFERENCES users (id, n));
        INSERT INTO notes VALUES (999, NULL)"""
    )
    with pytest.raises(errors.ForeignKeyViolation, match="notes.author holds '999'"):
        convert(db, "users", online=online, **NUMBERS)


def test_a_check_that_the_new_values_break(db):
    create_pair(db, "bigint")
    db.rows(
        """UPDATE users SET made = made - n * interval '1 day';
        CREATE TABLE friends (a bigint REFERENCES users, b bigint REFERENCES users,
            found boolean DEFAULT true, CHECK (a < b AND found));
        INSERT INTO friends VALUES (1, 2)"""
    )
    with pytest.raises(errors.CheckViolation, match="friends_check"):
        convert(db, "users", **NUMBERS)
    assert db.rows("SELECT a, b FROM friends") == [(1, 2)]


@pytest.mark.parametrize(
    "change",
    [
        "CREATE INDEX late ON orders (n, user_id)",
        "CREATE OR REPLACE VIEW v AS SELECT id FROM users WHERE n > 1",
        "REVOKE ALL ON v FROM PUBLIC",
    ],
)
def test_a_stale_statement_undoes_no_later_change(server, dbname, db, change):
    create_pair(db, "uuid")
    db.rows("CREATE VIEW v AS SELECT id FROM users; GRANT SELECT ON v TO PUBLIC")
    *first, swap, _ = statements(db, "users")
    run(db, first)
    db.rows(change)
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="is not as it was"):
        db.rows(swap)
    convert(db, "users")


def test_a_stale_statement_does_not_pass_hidden_rows(db, dbname):
    db.rows(f"CREATE ROLE {dbname}_c; GRANT ALL ON SCHEMA public TO PUBLIC; SET ROLE {dbname}_c")
    db.rows("CREATE TABLE users AS SELECT gen_random_uuid() AS id")
    steps = statements(db, "users", online=False)
    db.rows("ALTER TABLE users ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    with pytest.raises(errors.ObjectNotInPrerequisiteState, match="row security hides"):
        run(db, steps)


def test_no_step_calls_another_roles_function(db, dbname):
    create_pair(db, "bigint")
    steps = statements(db, "users", **NUMBERS)
    db.rows(f"CREATE ROLE {dbname}_d; GRANT ALL ON SCHEMA public TO PUBLIC; SET ROLE {dbname}_d")
    for name in set(re.findall(r"ksid_\w{8}_(?:fill_\w+|validate)", "".join(steps))):
        kind = f"FUNCTION {name}() RETURNS trigger" if "fill" in name else f"PROCEDURE {name}()"
        db.rows(f"CREATE {kind} LANGUAGE plpgsql AS $$ BEGIN RAISE 'a decoy ran'; END $$")
    db.rows("RESET ROLE")

    for statement in steps:
        with pytest.raises(errors.DatabaseError) as failure:
            db.rows(statement)
        assert not isinstance(failure.value, errors.RaiseException)
    assert db.rows("SELECT FROM pg_trigger WHERE NOT tgisinternal") == []
    with pytest.raises(errors.FeatureNotSupported, match=f"belongs to {dbname}_d"):
        statements(db, "users", **NUMBERS)


def test_statements_made_before_a_table_was_published(new_server):
    """There is no slot here, as when the subscribers read from a standby."""
    with new_server({"wal_level": "logical"}).start().connect() as db:
        db.rows("CREATE EXTENSION ksid")
        create_pair(db, "bigint")
        at_once = statements(db, "users", online=False, **NUMBERS)
        *first, swap, _ = statements(db, "users", **NUMBERS)
        db.rows("CREATE PUBLICATION p FOR TABLE orders")
        with pytest.raises(errors.FeatureNotSupported, match="keep the old values"):
            run(db, at_once)

        db.rows("DROP PUBLICATION p")
        run(db, first)
        db.rows("CREATE PUBLICATION p FOR TABLE orders")
        with pytest.raises(errors.FeatureNotSupported, match="keep the old values"):
            db.rows(swap)


def test_replication(new_server):
    """Subscribers follow a change that keeps the values. One that does not is refused."""
    server = new_server({"wal_level": "logical", "wal_retrieve_retry_interval": "20ms"}).start()
    server.sql("CREATE DATABASE copy")
    with server.connect() as origin, server.connect("copy") as copy:
        for db in origin, copy:
            db.rows("CREATE EXTENSION ksid")
            create_pair(db, "uuid")
            db.rows("TRUNCATE users, orders; CREATE TABLE numbered (id int, made date)")
        online = origin.connection.info.server_version >= 150000
        lists = ["(id, n, made)", "(user_id, n, made)"] if online else ["", ""]
        origin.rows("CREATE PUBLICATION p FOR TABLE users {}, orders {}, numbered".format(*lists))
        origin.rows("SELECT pg_create_logical_replication_slot('s', 'pgoutput')")
        copy.rows(
            f"""CREATE SUBSCRIPTION s CONNECTION '{server.conninfo()}' PUBLICATION p
            WITH (create_slot = false, copy_data = false)"""
        )

        def write_and_compare():
            origin.rows(
                """INSERT INTO users (n) SELECT count(*) FROM users;
                INSERT INTO orders (user_id, n) SELECT id, n FROM users ORDER BY n DESC LIMIT 1;
                UPDATE orders SET user_id = (SELECT id FROM users ORDER BY n DESC LIMIT 1)"""
            )
            rows = "SELECT id::uuid, orders.n FROM users JOIN orders ON id = user_id ORDER BY 2"
            wait_until(lambda: copy.rows(rows) == origin.rows(rows), "the subscriber")

        for db, mode in (copy, True), (origin, online):
            for statement in statements(db, "users", online=mode):
                write_and_compare()
                db.rows(statement)
        write_and_compare()

        for db, reason in (origin, "keep the old values"), (copy, "filled by a subscription"):
            with pytest.raises(errors.FeatureNotSupported, match=reason):
                statements(db, "numbered", online=False, **NUMBERS)
