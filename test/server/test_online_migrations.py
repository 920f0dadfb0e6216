"""The migration recipes while pgbench writes. Every online step is also stopped, and resumed.

MIGRATION_USERS sets the size of the tables; "make test-migrations" raises it to 300,000.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from cluster import wait_until
from psycopg import errors
from recipes import LOCK_MODES, LOCKS, claims, follow, make_table, paste, reading_nothing, recipe
from shop import application, assert_agrees_with_ledgers, await_writes, create_shop

USERS = int(os.environ.get("MIGRATION_USERS", 15000))

# Records what each batch costs, and ends the connection in the middle of the third.
METER = """
    CREATE TABLE batches (number int, tab text, pages_read int, rows_read int, filled int);
    CREATE SEQUENCE batch_numbers;

    CREATE FUNCTION meter() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
    DECLARE
        counts bigint[] := ARRAY[pg_stat_get_xact_blocks_fetched(TG_RELID),
                                 pg_stat_get_xact_tuples_returned(TG_RELID),
                                 pg_stat_get_xact_tuples_updated(TG_RELID)];
        earlier bigint[];
    BEGIN
        IF TG_WHEN = 'BEFORE' THEN
            PERFORM set_config('meter.counts', counts::text, true);

            -- On a loaded machine any transaction can be a long one, which VACUUM must respect.
            WHILE EXISTS (SELECT FROM pg_stat_activity
                          WHERE usename = 'shop_app' AND xact_start < now()) LOOP
                PERFORM pg_sleep(0.001), pg_stat_clear_snapshot();
            END LOOP;
        ELSIF nextval('batch_numbers') = 3 THEN
            PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60);
        ELSE
            earlier := current_setting('meter.counts');
            INSERT INTO batches VALUES (currval('batch_numbers'), TG_TABLE_NAME,
                counts[1] - earlier[1], counts[2] - earlier[2], counts[3] - earlier[3]);
        END IF;
        RETURN NULL;
    END $$;
""" + "".join(
    f"""CREATE TRIGGER meter_{when} {when} UPDATE ON {table}
        FOR EACH STATEMENT WHEN (session_user = 'shop_owner') EXECUTE FUNCTION meter();"""
    for table in ("users", "orders")
    for when in ("BEFORE", "AFTER")
)

# Ten pages hold no more rows than this.
ROWS_IN_A_BATCH = 10 * 291

# The indexes, constraints and NOT NULLs, but not the columns' types or places.
STRUCTURE = """
    WITH tables AS (SELECT unnest('{users, orders}'::regclass[]) AS tab)
    SELECT pg_get_indexdef(indexrelid) || ' ' || indisvalid FROM pg_index, tables
    WHERE indrelid = tab
    UNION ALL
    SELECT conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint, tables
    WHERE conrelid = tab AND contype <> 'n'
    UNION ALL
    SELECT format('%s.%s NOT NULL', tab, attname) FROM pg_attribute, tables
    WHERE attrelid = tab AND attnotnull AND attnum > 0
    UNION ALL
    SELECT tgname FROM pg_trigger, tables WHERE tgrelid = tab AND NOT tgisinternal
    UNION ALL
    SELECT nspname FROM pg_namespace WHERE nspname = 'migration'"""


class Migration:
    """Runs each kind of step as the tables' owner: first cut short, and then to its end."""

    def __init__(self, server, dbname, db):
        self.server, self.dbname, self.db = server, dbname, db

    def paste(self, sql):
        return paste(self.server, self.dbname, sql, "shop_owner")

    def locked(self, label):
        assert recipe(label).endswith("COMMIT;\n")
        self.paste(recipe(label).removesuffix("COMMIT;\n"))
        await_writes(self.db)
        with self.server.connect(self.dbname, "shop_owner") as owner:
            follow(owner, label, reading_nothing)
        await_writes(self.db)

    def fill(self, label):
        tables, _ = claims(recipe(label))
        count = "SELECT count(*) FROM {}"
        rows = {table: self.db.value(count.format(table)) for table in tables}

        # With this writer there throughout, a lock that keeps writers out would time out.
        with self.server.connect(self.dbname) as writer, writer.connection.transaction():
            writer.rows("LOCK users, orders IN ROW EXCLUSIVE MODE")
            block = "SET lock_timeout = '30s';\n" + recipe(label)
            with pytest.raises(RuntimeError, match="terminating connection"):
                self.paste(block)
            assert self.db.value("SELECT sum(filled) FROM batches") > 0
            wait_until(lambda: self.paste(block) == "SET\n", "the last row to be filled", 900)

        for table in tables:
            self.assert_batches_were_even(table, rows[table])
            self.assert_not_bloated(table)

    def assert_batches_were_even(self, table, rows):
        query = "SELECT pages_read, rows_read, filled FROM batches WHERE tab = %s ORDER BY number"
        pages_read, rows_read, filled = zip(*self.db.rows(query, table))
        print(f"{table}: {len(filled)} batches read up to {max(pages_read)} pages", end=", ")

        assert rows / 2 < sum(filled) <= rows, "resuming did not take up where it stopped"
        assert 0 < max(rows_read) <= ROWS_IN_A_BATCH < rows
        assert max(pages_read) <= 2 * pages_read[0]

    def assert_not_bloated(self, table):
        """Without its VACUUMs, the table would be about 1.8 times a packed copy."""
        with self.db.connection.transaction(force_rollback=True):
            self.db.rows(f"CREATE TEMPORARY TABLE packed AS TABLE {table}")
            ratio = self.db.value(
                f"SELECT pg_relation_size('{table}')::float / pg_relation_size('packed')"
            )
        print(f"and left it {ratio:.2f} times a packed copy")
        assert ratio < 1.5

    def unlocked(self, label, obstacle):
        """Stop the step when it waits for the obstacle, which is a lock on its last table."""
        strongest, _ = claims(recipe(label))
        table = min(strongest)
        waiting = """SELECT pid FROM pg_stat_activity
            WHERE usename = 'shop_owner' AND %s = ANY (pg_blocking_pids(pid))"""

        with ThreadPoolExecutor() as pool, self.server.connect(self.dbname) as holder:
            holder.rows(f"BEGIN; LOCK {table} IN {obstacle} MODE")
            holder_pid = holder.connection.info.backend_pid
            running = pool.submit(self.paste, recipe(label))
            wait_until(lambda: self.db.rows(waiting, holder_pid), "the step to wait")
            pid = self.db.value(waiting, holder_pid)

            oid = self.db.value("SELECT %s::regclass::oid", table)
            modes = [
                mode.removesuffix("Lock") for on, mode in self.db.rows(LOCKS, pid) if on == oid
            ]
            assert max(modes, key=LOCK_MODES.index) == strongest[table]
            await_writes(self.db)
            self.db.rows("SELECT pg_terminate_backend(%s)", pid)
            with pytest.raises(RuntimeError, match="terminating connection"):
                running.result()
        self.paste(recipe(label))

    def index(self, label):
        self.unlocked(label, "ROW EXCLUSIVE")

    def validate(self, label):
        self.unlocked(label, "SHARE UPDATE EXCLUSIVE")


@pytest.fixture
def migration(server, dbname, db):
    return Migration(server, dbname, db)


def assert_old_rows_are_in_order(db, new_id, old_order):
    misplaced = f"""
        SELECT count(*) FROM (
            SELECT rank() OVER (ORDER BY users.{new_id}) <> rank() OVER (ORDER BY {old_order})
            FROM users JOIN user_ledger entry USING (n) WHERE n < {USERS}
        ) AS ranks (differ) WHERE differ"""
    assert db.value(misplaced) == 0
    assert db.value(
        f"""SELECT bool_and(ulid_timestamp({new_id}) = date_trunc('milliseconds', created_at))
        FROM users WHERE n < {USERS}"""
    )


# For each key: how a row shows that it has its own ID, and the order that must be kept.
EXPECTED = {
    "uuid": ("users.id = entry.id::ulid", "entry.id::uuid"),
    "text": ("users.id = entry.id::ulid", 'entry.id COLLATE "C"'),
    "serial": ("coalesce(old_id::text, users.id::text) = entry.id", "created_at, entry.id::bigint"),
}


@pytest.mark.parametrize("key", EXPECTED)
def test_online_key(server, dbname, db, migration, key):
    create_shop(db, key, USERS)
    db.rows(METER)
    structure = set(db.column(STRUCTURE))

    with application(server, dbname, USERS):
        migration.paste(recipe("online-tools") + (recipe("ulid-for") if key == "serial" else ""))
        migration.locked("serial-columns" if key == "serial" else "online-columns")
        migration.fill("online-fill")
        migration.index("online-indexes")
        if key == "serial":
            migration.index("serial-index")
            structure.add(
                "CREATE UNIQUE INDEX users_old_id ON public.users USING btree (old_id) true"
            )
        migration.locked("online-constraints")
        migration.validate("online-validate")
        migration.locked("online-swap")

    same_id, old_order = EXPECTED[key]
    assert_agrees_with_ledgers(db, same_id)
    assert_old_rows_are_in_order(db, "id", old_order)
    assert set(db.column(STRUCTURE)) == structure

    # The application's new uuids were random, which ANALYZE may have noticed.
    allowed = {"ids_without_time"} if key == "uuid" else set()
    assert set(db.column("SELECT problem FROM ksid_check()")) <= allowed
    types = "SELECT pg_typeof(id)::text, pg_typeof(user_id)::text FROM users, orders LIMIT 1"
    assert db.rows(types) == [("ulid", "ulid")]
    assert db.value(
        "INSERT INTO users DEFAULT VALUES RETURNING ulid_timestamp(id) > now() - interval '1 min'"
    )


def test_ulid_beside_a_serial_key(server, dbname, db, migration):
    create_shop(db, "serial", USERS)
    db.rows(METER)
    structure = set(db.column(STRUCTURE))

    with application(server, dbname, USERS):
        migration.paste(recipe("online-tools") + recipe("ulid-for"))
        migration.locked("beside-column")
        migration.fill("beside-fill")
        migration.index("beside-index")
        migration.locked("beside-check")
        migration.validate("beside-validate")
        migration.locked("beside-finish")

    assert_agrees_with_ledgers(db, "users.id::text = entry.id")
    assert_old_rows_are_in_order(db, "public_id", "created_at, users.id")
    assert set(db.column(STRUCTURE)) == structure | {
        "CREATE UNIQUE INDEX users_public_id ON public.users USING btree (public_id) true",
        "users.public_id NOT NULL",
    }


@pytest.mark.parametrize("key, label", [("uuid", "uuid-to-ulid"), ("text", "strings-to-ids")])
def test_in_place(server, dbname, db, key, label):
    users = 1000
    create_shop(db, key, users)
    make_table(db, "payments", "char(27)", "ksuid_generate()::text")
    make_table(db, "files", "bytea", "ulid_generate()::bytea")
    structure = set(db.column(STRUCTURE))
    sql = recipe(label).replace("ticket", "user").replace("replies", "orders")

    def converted():
        try:
            db.rows(sql)
        except errors.LockNotAvailable:
            db.rows("ROLLBACK")
            await_writes(db)
            return False
        return True

    with application(server, dbname, users):
        wait_until(converted, "the recipe to get its locks")

    assert_agrees_with_ledgers(db, "users.id = entry.id::ulid")
    assert set(db.column(STRUCTURE)) == structure
