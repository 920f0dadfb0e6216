"""The migration recipes' variants, refusals and after-effects, each arranged by hand."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from psycopg import errors
from recipes import contents, follow, make_table, paste, reading_nothing, recipe
from shop import assert_agrees_with_ledgers, create_shop

USERS = 64


def online_steps(key):
    """The online recipe's blocks for that kind of key, by what they do."""
    serial = key == "serial"
    return {
        "tools": recipe("online-tools") + (recipe("ulid-for") if serial else ""),
        "columns": recipe("serial-columns" if serial else "online-columns"),
        "fill": recipe("online-fill"),
        "indexes": recipe("online-indexes") + (recipe("serial-index") if serial else ""),
        "constraints": recipe("online-constraints"),
        "validate": recipe("online-validate"),
        "swap": recipe("online-swap"),
    }


@pytest.fixture
def shop(server, dbname, db):
    """Makes the tables, and returns a function that runs the online recipe up to a step."""

    def make(key, edit=lambda sql: sql):
        create_shop(db, key, USERS)
        remaining = online_steps(key)

        def advance(through):
            steps = list(remaining)[: list(remaining).index(through) + 1]
            sql = "".join(remaining.pop(step) for step in steps)
            return paste(server, dbname, edit(sql), "shop_owner")

        return advance

    return make


@pytest.mark.parametrize("first, second", [("users", "orders"), ("orders", "users")])
@pytest.mark.parametrize("online", [True, False])
def test_locking_gives_way(server, dbname, db, shop, online, first, second):
    """The application is between its two tables when the recipe asks for both."""
    shop("uuid")("tools")
    with ThreadPoolExecutor() as pool, server.connect(dbname) as migrating:
        notices = []
        migrating.connection.add_notice_handler(notices.append)
        with db.connection.transaction():
            db.rows(f"UPDATE {first} SET version = 1")
            running = pool.submit(
                migrating.rows, recipe("online-columns" if online else "uuid-to-ulid")
            )
            wait_until(lambda: running.done() or len(notices) > 1, "the recipe to give way")
            db.rows(f"UPDATE {second} SET version = 1")
        if online:
            running.result()
            assert db.value("SELECT count(new_id) FROM users") == 0
        else:
            assert isinstance(running.exception(), errors.LockNotAvailable)


def test_a_locked_row_is_left_for_the_next_pass(server, dbname, db, shop):
    advance = shop("uuid")
    advance("columns")
    unfilled = "SELECT n FROM users WHERE new_id IS NULL"
    with db.connection.transaction():
        db.rows("SELECT n FROM users WHERE n = 5 FOR UPDATE")
        advance("fill")
    assert db.column(unfilled) == [5]

    assert paste(server, dbname, recipe("online-fill")) == "UPDATE 1\nVACUUM\n"
    assert paste(server, dbname, recipe("online-fill")) == ""
    assert db.column(unfilled) == []


@pytest.mark.parametrize(
    "create, name",
    [
        ("CREATE UNIQUE INDEX extra ON orders (user_id, n)", "index extra"),
        ("ALTER TABLE users ADD CONSTRAINT extra CHECK (id > 0)", "constraint extra"),
        ("CREATE VIEW extra AS SELECT id FROM users", "view extra"),
        ("CREATE POLICY extra ON orders USING (user_id > 0)", "policy extra"),
    ],
)
def test_the_swap_loses_nothing_that_uses_an_old_column(db, shop, create, name):
    advance = shop("serial")
    advance("tools")
    expected = set(db.column(recipe("online-dependents")))
    assert len(expected) == 3

    db.rows(create)
    (extra,) = set(db.column(recipe("online-dependents"))) - expected
    assert name in extra
    with pytest.raises(RuntimeError, match=f"still used by {extra}"):
        advance("swap")


def test_a_nullable_deferred_foreign_key(db, shop):
    actions = "ON UPDATE CASCADE ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED"

    def edit(sql):
        return re.sub(".*-- if NOT NULL\n", "", sql).replace("ON DELETE CASCADE", actions)

    advance = shop("uuid", edit)
    db.rows(
        f"""ALTER TABLE orders ALTER user_id DROP NOT NULL, DROP CONSTRAINT orders_user_id_fkey,
            ADD FOREIGN KEY (user_id) REFERENCES users {actions};
        DELETE FROM users WHERE n = 0"""
    )
    advance("validate")
    db.rows(
        """INSERT INTO orders (user_id) VALUES ('0190a000-0000-7000-8000-000000000001');
        INSERT INTO users (id) VALUES ('0190a000-0000-7000-8000-000000000001');
        UPDATE users SET id = gen_random_uuid() WHERE n = 1;
        DELETE FROM users WHERE n = 2"""
    )
    before = contents(db, users="id", orders="user_id")
    advance("swap")

    assert contents(db, users="id::uuid", orders="user_id::uuid") == before
    assert db.value("SELECT count(*) FROM orders WHERE user_id IS NULL") == 2


@pytest.mark.parametrize(
    "new_type, old_type, cast", [("ksuid", "char(27)", ""), ("ulid", "bytea", "::ulid")]
)
def test_online_from_other_strings(server, dbname, db, new_type, old_type, cast):
    make_table(db, "users", old_type, f"{new_type}_generate()::{old_type}")
    db.rows(
        """CREATE TABLE orders AS SELECT id AS user_id, n FROM users;
        ALTER TABLE orders ADD FOREIGN KEY (user_id) REFERENCES users;
        CREATE INDEX ON orders (user_id)"""
    )
    before = contents(db, users="id", orders="user_id")
    sql = "".join(online_steps("text").values()).replace("ulid", new_type)
    paste(server, dbname, sql.replace("; RETURN NEW", f"{cast}; RETURN NEW"))

    assert contents(db, users=f"id::{old_type}", orders=f"user_id::{old_type}") == before


def test_bad_text_is_refused_from_step_2(db, shop):
    shop("text")("columns")
    with pytest.raises(errors.InvalidTextRepresentation):
        db.rows("INSERT INTO users (id) VALUES ('guest')")


def test_bad_times_are_found(db, shop):
    shop("serial")("tools")
    db.rows("ALTER TABLE users ALTER created_at DROP NOT NULL")
    times = [None, "infinity", "1969-12-31", "20000-01-01", "1970-01-01", "9999-12-31"]
    for n, time in enumerate(times):
        db.rows("UPDATE users SET created_at = %s WHERE n = %s", time, n)

    db.rows("CREATE VIEW bad AS\n" + recipe("find-bad-times"))
    assert db.column("SELECT n FROM users JOIN bad USING (id) ORDER BY n") == [0, 1, 2, 3]
    filled = "SELECT count(migration.ulid_for(id, created_at)) FROM users WHERE n > 3"
    assert db.value(filled) == USERS - 4


def test_orders_follow_a_user_whose_time_changes(server, dbname, db, shop):
    """The order is written before its user is filled, by a role that cannot read users."""
    advance = shop("serial")
    advance("columns")
    db.rows("REVOKE ALL ON users FROM shop_app")
    with server.connect(dbname, "shop_app") as app:
        app.rows("SET search_path = ''; UPDATE public.orders SET version = 0")
    for _ in range(2):
        db.rows("UPDATE users SET created_at = created_at + '1 day'")
    advance("swap")

    assert_agrees_with_ledgers(db, "old_id = entry.id::bigint")


def test_an_order_before_its_serial_user_is_refused(db, shop):
    advance = shop("serial")
    db.rows("ALTER TABLE orders ALTER CONSTRAINT orders_user_id_fkey INITIALLY DEFERRED")
    advance("constraints")
    with pytest.raises(errors.CheckViolation):
        db.rows("INSERT INTO orders (user_id) VALUES (-1); INSERT INTO users (id) VALUES (-1)")


def test_online_from_an_identity_column(db, shop):
    advance = shop("serial")
    db.rows(
        """ALTER TABLE users ALTER id DROP DEFAULT;
        DROP SEQUENCE users_id_seq;
        ALTER TABLE users ALTER id ADD GENERATED ALWAYS AS IDENTITY"""
    )
    advance("swap")
    assert_agrees_with_ledgers(db, "old_id = entry.id::bigint")


@pytest.mark.parametrize("key, reached", [("text", "columns"), ("serial", "validate")])
def test_giving_up(server, dbname, db, shop, key, reached):
    def dump():
        lines = server.run("pg_dump", dbname).splitlines()
        return sorted(line for line in lines if not line.startswith("\\"))

    def undo(db, sql):
        if key == "serial":
            sql = sql.replace(";  -- for a serial key, add: DROP old_id", ", DROP old_id;")
        return reading_nothing(db, sql)

    advance = shop(key)
    before = dump()
    advance(reached)
    follow(db, "online-undo", undo)
    assert dump() == before


def test_after_uuid_to_ulid(db, shop):
    shop("uuid")
    old = db.value("SELECT id::text FROM users WHERE n = 1")
    db.rows(
        f"""PREPARE returns_it AS SELECT id FROM users;
        PREPARE takes_it (uuid) AS SELECT n FROM users WHERE id = $1;
        EXECUTE returns_it; EXECUTE takes_it ('{old}')"""
    )
    follow(db, "uuid-to-ulid")

    with pytest.raises(errors.FeatureNotSupported, match="cached plan must not change result type"):
        db.rows("EXECUTE returns_it")
    assert db.value(f"EXECUTE takes_it ('{old}')") == 1

    assert db.column(f"SELECT n FROM users WHERE id::text = '{old}'") == []
    assert db.rows(f"SELECT n, id::uuid::text FROM users WHERE id = '{old}'") == [(1, old)]
    assert re.fullmatch("[0-9A-Z]{26}", db.value("SELECT to_json(id) FROM users WHERE n = 1"))


@pytest.mark.parametrize(
    "key, bound_as", [("uuid", "uuid"), ("text", "text"), ("serial", "bigint")]
)
def test_after_the_online_recipe(db, shop, key, bound_as):
    advance = shop(key)
    old = db.value("SELECT id::text FROM users WHERE n = 1")
    db.rows(
        f"""PREPARE star AS SELECT * FROM users;
        PREPARE returns_it AS SELECT id FROM users;
        PREPARE takes_it ({bound_as}) AS SELECT n FROM users WHERE id = $1"""
    )
    advance("validate")
    db.rows("EXECUTE returns_it")
    with pytest.raises(errors.FeatureNotSupported):
        db.rows("EXECUTE star")

    advance("swap")
    with pytest.raises(errors.FeatureNotSupported):
        db.rows("EXECUTE returns_it")
    assert db.column(f"SELECT n FROM users WHERE id::text = '{old}'") == []
    assert db.connection.execute("TABLE orders").description[-1].name == "user_id"

    by_old_id = [f"EXECUTE takes_it ('{old}')", f"SELECT n FROM users WHERE id = '{old}'"]
    if key == "serial":
        for query in by_old_id:
            with pytest.raises((errors.UndefinedFunction, errors.InvalidTextRepresentation)):
                db.rows(query)
        by_old_id = [f"SELECT n FROM users WHERE old_id = {old}"]
    assert {db.value(query) for query in by_old_id} == {1}


class Replicated:
    """The shop, and in another database a subscriber to its users that has no ksid."""

    def __init__(self, new_server, key):
        settings = {"wal_level": "logical", "wal_retrieve_retry_interval": "20ms"}
        self.server = new_server(settings).start()
        with self.server.connect() as db:
            db.rows("CREATE DATABASE subscriber")
            db.rows("CREATE EXTENSION ksid")
            create_shop(db, key, USERS)
            db.rows("CREATE PUBLICATION users FOR TABLE users")
            db.rows("SELECT pg_create_logical_replication_slot('users', 'pgoutput')")
        self.subscriber(
            f"""CREATE TABLE users
            (id {key} PRIMARY KEY, n bigint, created_at timestamptz, version int)"""
        )
        self.subscriber(
            f"""CREATE SUBSCRIPTION users CONNECTION '{self.server.conninfo()}'
            PUBLICATION users WITH (create_slot = false)"""
        )
        copied = "SELECT srsubstate::text FROM pg_subscription_rel"
        wait_until(lambda: self.subscriber(copied) in ([("s",)], [("r",)]), "the initial copy")

    def subscriber(self, sql):
        return self.server.sql(sql, dbname="subscriber")

    def write(self):
        self.server.sql(
            """INSERT INTO users (n) SELECT max(n) + 1 FROM users;
            UPDATE users SET version = version + 1;
            DELETE FROM users WHERE n = (SELECT min(n) FROM users)"""
        )

    def write_and_catch_up(self, spelling):
        self.write()
        query = "SELECT n, version, {} FROM users ORDER BY n"
        expected = self.server.sql(query.format(spelling))
        wait_until(lambda: self.subscriber(query.format("id::text")) == expected, "the changes")

    def await_error(self, message):
        wait_until(lambda: message in self.server.log.read_text(), message)


@pytest.mark.parametrize(
    "remedy, spelling",
    [
        ("ALTER SUBSCRIPTION users SET (binary = true)", "id::uuid::text"),
        ("CREATE EXTENSION ksid; ALTER TABLE users ALTER id TYPE ulid", "id::text"),
    ],
)
def test_replication_into_a_uuid_column(new_server, remedy, spelling):
    pair = Replicated(new_server, "uuid")
    pair.server.sql(recipe("uuid-to-ulid"))
    pair.write()
    pair.await_error("invalid input syntax for type uuid")

    pair.subscriber(remedy)
    pair.write_and_catch_up(spelling)


@pytest.mark.parametrize("key, spelling", [("uuid", "id::uuid::text"), ("text", "id::text")])
def test_replication_through_the_online_recipe(new_server, key, spelling):
    pair = Replicated(new_server, key)
    if key == "uuid":
        pair.subscriber("ALTER SUBSCRIPTION users SET (binary = true)")
    else:
        pair.server.sql("DELETE FROM orders; UPDATE users SET id = upper(id)")
    paste(pair.server, "postgres", "".join(online_steps(key).values()))
    pair.await_error('missing replicated column: "new_id"')

    pair.subscriber(f"ALTER TABLE users ADD new_id {key}")
    pair.write_and_catch_up(spelling)
    pair.subscriber("ALTER TABLE users DROP new_id")
    pair.write_and_catch_up(spelling)
