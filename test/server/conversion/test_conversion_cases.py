"""Conversions in particular circumstances, each arranged by hand."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from conversion import assert_same, convert, create_pair, dump, run, statements
from partitioning import notices
from psycopg import errors
from recipes import paste, recipe

LINKS = "SELECT users.n, orders.n FROM orders LEFT JOIN users ON id = user_id ORDER BY 2"

DECOY = "LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RAISE 'a decoy ran'; END $$"


@pytest.mark.parametrize("label", ["convert", "convert-in-a-migration"])
def test_the_manuals_commands(server, dbname, db, label):
    create_pair(db, "uuid")
    old, links = db.value("SELECT id::text FROM users WHERE n = 1"), db.rows(LINKS)
    db.rows("PREPARE returns_it AS SELECT id FROM users")
    paste(server, dbname, recipe(label))

    assert db.rows(LINKS) == links
    assert db.column("SELECT n FROM users WHERE id = %s::text::ulid", old) == [1]
    assert db.column("SELECT n FROM users WHERE id::text = %s", old) == []
    assert db.value(
        "INSERT INTO users (n) VALUES (0) RETURNING id::timestamptz > now() - '1 h'::interval"
    )
    with pytest.raises(errors.FeatureNotSupported, match="cached plan must not change"):
        db.rows("EXECUTE returns_it")


def test_keeping_a_uuid_column(db):
    db.rows("CREATE TABLE users (id uuid DEFAULT gen_random_uuid());" + recipe("keep-uuid"))
    same_time = "ulid_timestamp(id::ulid) = uuidv7_timestamp(id)"
    assert db.value(f"INSERT INTO users DEFAULT VALUES RETURNING {same_time}")


def test_leaving(db):
    create_pair(db, "ulid")
    db.rows("CREATE VIEW v AS SELECT id FROM users JOIN orders ON id = user_id")
    ids = db.column("SELECT id::uuid FROM v ORDER BY 1")
    convert(db, "users", target="uuid")
    db.rows("ALTER TABLE users ALTER id SET DEFAULT gen_random_uuid(); DROP EXTENSION ksid")
    assert db.column("TABLE v ORDER BY 1") == ids


def test_the_call_changes_nothing(server, dbname, db):
    create_pair(db, "uuid")
    before, steps = dump(server, dbname), statements(db, "users")
    assert_same(dump(server, dbname), before)
    with server.connect(dbname) as other:
        other.rows("SET default_transaction_read_only = on; SET quote_all_identifiers = on")
        if other.connection.info.server_version < 190000:
            other.rows("SET standard_conforming_strings = off")
        assert statements(other, "users") == steps


@pytest.mark.parametrize("online", [True, False])
def test_numbers_keep_their_time_and_order_and_are_hidden(db, online):
    create_pair(db, "bigint", 300)
    db.rows(
        """ALTER TABLE users ALTER made TYPE timestamp;
        UPDATE users SET made = timestamp '2024-01-01' + (n # 21) / 7 * interval '300 us';
        SET TimeZone = 'Asia/Tokyo'"""
    )
    convert(db, "users", time_column="made", online=online)

    assert db.column("SELECT n FROM users ORDER BY id") == db.column(
        "SELECT n FROM users ORDER BY made, old_id"
    )
    assert db.value(
        """SELECT bool_and(old_id = n AND id::timestamptz = date_trunc('ms', made::timestamptz))
        FROM users"""
    )
    # A number or a counter would leave some bit the same in all.
    ones = """SELECT count(*) FILTER (WHERE get_bit(id::bytea, bit) = 1)
        FROM users, generate_series(48, 127) bit GROUP BY bit"""
    assert all(75 < count < 225 for count in db.column(ones))
    db.rows("SET enable_seqscan = off")
    assert "users_old_id_idx" in db.plan("SELECT id FROM users WHERE old_id = 1")


def test_awkward_writes_between_the_steps(db):
    create_pair(db, "bigint")
    db.rows("ALTER TABLE orders ALTER CONSTRAINT orders_user_id_fkey INITIALLY DEFERRED")
    *steps, swap, validate = statements(db, "users", time_column="made")
    for n, statement in enumerate(steps, 1):
        db.rows(statement)
        db.rows(
            f"""INSERT INTO orders VALUES (-{n}, -{n}); INSERT INTO users VALUES (-{n}, -{n});
            UPDATE users SET made = made - interval '1 day';
            UPDATE users SET id = id + 1000 WHERE n = {n};
            INSERT INTO users VALUES (20, 0) ON CONFLICT (id) DO UPDATE SET made = excluded.made;
            DELETE FROM users WHERE n = 19; INSERT INTO users VALUES (19, 19)"""
        )
    links = db.rows(LINKS)
    run(db, [swap, validate])
    assert db.rows(LINKS) == links


def test_a_role_that_is_not_the_owner_cannot_pass_for_the_backfill(server, dbname, db):
    create_pair(db, "uuid")
    db.rows(
        f"""CREATE ROLE {dbname}_app LOGIN; GRANT ALL ON users TO {dbname}_app;
        CREATE FUNCTION audit() RETURNS trigger {DECOY};
        CREATE TRIGGER audit AFTER UPDATE ON users EXECUTE FUNCTION audit()"""
    )
    run(db, statements(db, "users")[:-2])
    with server.connect(dbname, f"{dbname}_app") as app, pytest.raises(errors.RaiseException):
        app.rows("SET ksid_conversion.working = on; UPDATE users SET made = now()")


@pytest.mark.parametrize("online", [True, False])
def test_a_partitioned_key(server, dbname, db, online):
    """The partitions' rows have the same ctids, and a new partition arrives meanwhile."""
    db.rows(
        """CREATE TABLE users (id serial, n int, made date DEFAULT now(), PRIMARY KEY (id, n))
            PARTITION BY RANGE (n);
        CREATE TABLE old PARTITION OF users FOR VALUES FROM (0) TO (50);
        CREATE TABLE new PARTITION OF users FOR VALUES FROM (50) TO (200) PARTITION BY HASH (n);
        CREATE TABLE new_0 PARTITION OF new FOR VALUES WITH (MODULUS 1, REMAINDER 0);
        CREATE TABLE orders (user_id int, n int, FOREIGN KEY (user_id, n) REFERENCES users)
            PARTITION BY LIST (n);
        CREATE TABLE orders_0 PARTITION OF orders DEFAULT;
        INSERT INTO users (n) SELECT generate_series(1, 100);
        INSERT INTO orders SELECT id, n FROM users"""
    )
    if online:
        run(db, statements(db, "users", time_column="made")[:5])
    db.rows("CREATE TABLE newest PARTITION OF users DEFAULT; INSERT INTO users (n) VALUES (200)")
    constraints = """SELECT conrelid::regclass::text, pg_get_constraintdef(oid), conparentid = 0
        FROM pg_constraint WHERE conname !~ '^ksid' AND conrelid::regclass::text !~ '^(pg|ksid)_'
            AND (contype <> 'f' OR confrelid = 'users'::regclass) ORDER BY 1, 2"""
    before, links = db.rows(constraints), db.rows(LINKS)
    convert(db, "users", time_column="made", online=online)

    assert (db.rows(constraints), db.rows(LINKS)) == (before, links)
    assert db.value("SELECT count(DISTINCT id) FROM users") == 101
    with pytest.raises(errors.ForeignKeyViolation):
        db.rows("DELETE FROM users WHERE n = 70")


def test_only_a_column_that_makes_ids_gets_the_generator(db):
    user = db.value("SELECT set_config('app.user', uuidv7_generate()::text, false)")
    db.rows(
        """CREATE TABLE t (mine uuid PRIMARY KEY DEFAULT current_setting('app.user')::uuid,
            loose uuid, token uuid DEFAULT gen_random_uuid())"""
    )
    for column in "mine", "loose", "token":
        convert(db, "t", column, online=False)
    assert (
        db.rows(
            """INSERT INTO t DEFAULT VALUES
        RETURNING mine::uuid::text, loose, ulid_timestamp(token) - now() BETWEEN '-1 h' AND '1 h'"""
        )
        == [(user, None, True)]
    )


def test_a_text_key_as_django_indexes_it(db):
    create_pair(db, "varchar")
    db.rows(
        f"""CREATE INDEX users_like ON users (id varchar_pattern_ops);
        CREATE INDEX collated ON orders (user_id COLLATE "C" DESC) WHERE user_id > '{"0" * 26}';
        CREATE VIEW v AS SELECT id FROM users WHERE id IN (SELECT user_id FROM orders);
        ALTER TABLE orders ALTER user_id SET DEFAULT current_setting('app.user', true)"""
    )
    convert(db, "users")
    assert db.value("SELECT pg_get_indexdef('users_like'::regclass)").endswith("btree (id)")
    user = db.value("SELECT set_config('app.user', min(id)::text, false) FROM users")
    assert db.value("INSERT INTO orders (n) VALUES (0) RETURNING user_id") == user


@pytest.mark.parametrize("online", [True, False])
def test_a_moved_extension_and_a_hostile_path(db, online):
    create_pair(db, "bigint")
    db.rows(
        f"""CREATE INDEX ON users (id, lower(n::text)) WHERE n > 0;
        CREATE VIEW v AS SELECT id FROM users JOIN orders ON id = user_id;
        CREATE SCHEMA "it's %s"; ALTER EXTENSION ksid SET SCHEMA "it's %s";
        SET search_path = "it's %s";
        CREATE FUNCTION lower(text) RETURNS text {DECOY};
        CREATE FUNCTION format(text, regclass) RETURNS text {DECOY};
        CREATE FUNCTION unnest(text[]) RETURNS text {DECOY};
        CREATE FUNCTION current_setting(text, boolean) RETURNS text {DECOY};
        CREATE FUNCTION decoy(int, int) RETURNS boolean {DECOY};
        CREATE FUNCTION decoy(oid, regclass) RETURNS boolean {DECOY};
        CREATE OPERATOR > (LEFTARG = int, RIGHTARG = int, FUNCTION = decoy);
        CREATE OPERATOR = (LEFTARG = oid, RIGHTARG = regclass, FUNCTION = decoy);
        CREATE TABLE pg_class (); CREATE TEMP TABLE pg_attribute (); CREATE TYPE text AS ()"""
    )
    links = db.rows(LINKS.replace("orders LEFT JOIN users", "public.orders LEFT JOIN public.users"))
    db.rows("""SET search_path = "it's %s", pg_catalog, public""")
    call = f"SELECT statement FROM ksid_conversion('users', 'id', 'ulid', 'made', {online})"
    run(db, db.column(call))
    db.rows("""SET search_path = pg_catalog, public, "it's %s" """)
    assert db.rows(LINKS) == links


def test_a_function_in_the_extensions_schema_cannot_step_in(db):
    create_pair(db, "uuid")
    db.rows(
        f"""CREATE VIEW v AS SELECT to_json(id) FROM users;
        CREATE FUNCTION to_json(ulid) RETURNS json {DECOY}"""
    )
    with pytest.raises(errors.FeatureNotSupported, match="would come to use function public.to_j"):
        statements(db, "users")


@pytest.mark.parametrize("first, second", [("users", "orders"), ("orders", "users")])
def test_locking_gives_way(server, dbname, db, first, second):
    """The application is between its two tables when the swap asks for both."""
    create_pair(db, "uuid")
    *steps, swap, _ = statements(db, "users")
    run(db, steps)
    with ThreadPoolExecutor() as pool, server.connect(dbname) as converting:
        notices = []
        converting.connection.add_notice_handler(notices.append)
        with db.connection.transaction():
            db.rows(f"UPDATE {first} SET made = now()")
            running = pool.submit(converting.rows, swap)
            wait_until(lambda: running.done() or notices, "the swap to give way")
            db.rows(f"UPDATE {second} SET made = now()")
        running.result()


def test_two_at_once_with_a_table_and_an_index_in_common(server, dbname, db):
    create_pair(db, "uuid", 500)
    db.rows(
        f"""CREATE TABLE goods AS SELECT n AS id, n, made FROM users;
        ALTER TABLE goods ADD PRIMARY KEY (id);
        ALTER TABLE orders ADD good int REFERENCES goods, ADD UNIQUE (user_id, good);
        UPDATE orders SET good = n;
        CREATE VIEW v AS SELECT user_id, good FROM orders;
        CREATE FUNCTION audit() RETURNS trigger {DECOY};
        CREATE TRIGGER audit AFTER UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION audit()"""
    )
    trigger = "SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal"
    before = db.rows(trigger), db.rows(LINKS)
    plans = [statements(db, "users"), statements(db, "goods", time_column="made")]
    with ThreadPoolExecutor() as pool, server.connect(dbname) as a, server.connect(dbname) as b:
        list(pool.map(run, [a, b], plans))

    assert (db.rows(trigger), db.rows(LINKS)) == before
    assert (
        db.value("SELECT count(*) FROM orders JOIN goods ON (id, old_id) = (good, orders.n)") == 500
    )


@pytest.mark.parametrize("online", [True, False])
def test_a_new_order_of_columns_is_reported(db, online):
    db.rows(
        """CREATE TABLE users (id uuid PRIMARY KEY, name text);
           CREATE TABLE orders (n int, user_id uuid REFERENCES users)"""
    )
    said = notices(db)
    convert(db, "users", online=online)
    first = [db.connection.execute(f"TABLE {t}").description[0].name for t in ("users", "orders")]
    assert first == ["name" if online else "id", "n"]
    warnings = [text.split(":")[0] for text in said if "order of" in text]
    assert warnings == ["the order of the columns has changed in public.users"] * online
