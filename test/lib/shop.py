"""The users and orders of docs/migrating-online.md, and an application that keeps writing them.

The application repeats each write in two ledgers, which no recipe touches and which know a
row by its number n. Whatever a migration loses or mixes up shows as a difference from them.
"""

import contextlib
import re
import signal
import subprocess
from typing import Iterator

from cluster import Cluster, Session, wait_until

CLIENTS = 4

# For each kind of key: its definition, the type that refers to it, and an old row's value.
KEYS = {
    "uuid": ("uuid DEFAULT gen_random_uuid()", "uuid", "uuidv7_generate_at(created_at)"),
    "text": (
        "text DEFAULT lower(ulid_generate()::text)",
        "text",
        "lower(ulid_generate_at(created_at)::text)",
    ),
    "serial": ("bigserial", "bigint", "nextval('users_id_seq')"),
}


def create_shop(db: Session, key: str, users: int) -> None:
    """Each user has one or two orders. Users share times, in an order unlike that of their keys.

    The tables belong to shop_owner, and the application is shop_app. Neither is a superuser.
    """
    if not db.rows("SELECT oid FROM pg_roles WHERE rolname = 'shop_owner'"):
        db.rows("CREATE ROLE shop_owner LOGIN; CREATE ROLE shop_app LOGIN")

        # A recipe that never gets its locks should fail its test, not hang it.
        db.rows("ALTER ROLE shop_owner SET statement_timeout = '5min'")
    db.rows(f"ALTER DATABASE {db.connection.info.dbname} OWNER TO shop_owner; SET ROLE shop_owner")

    definition, reference, value = KEYS[key]
    db.rows(
        f"""CREATE TABLE users (
            id {definition} PRIMARY KEY,
            n bigint UNIQUE,
            created_at timestamptz NOT NULL DEFAULT now(),
            version int NOT NULL DEFAULT 0
        ) WITH (autovacuum_enabled = false);
        INSERT INTO users SELECT {value}, n, created_at
        FROM generate_series(0, {users} - 1) n,
             LATERAL (SELECT timestamptz '2024-01-01' + (n # 21) / 7 * interval '300 us')
                 AS made (created_at);

        CREATE TABLE orders (
            n bigserial,
            user_id {reference} NOT NULL,
            version int NOT NULL DEFAULT 0
        ) WITH (autovacuum_enabled = false);
        INSERT INTO orders (user_id) SELECT id FROM users, generate_series(1, 1 + n % 4 / 3);
        ALTER TABLE orders ADD PRIMARY KEY (n),
            ADD FOREIGN KEY (user_id) REFERENCES users ON DELETE CASCADE;
        CREATE INDEX ON orders (user_id);

        CREATE TABLE user_ledger WITH (autovacuum_enabled = false) AS
            SELECT n, id::text, version FROM users;
        CREATE TABLE order_ledger WITH (autovacuum_enabled = false) AS
            SELECT orders.n, users.n AS user_n, 0 AS version
            FROM orders JOIN users ON id = user_id;
        CREATE INDEX ON user_ledger (n);
        CREATE INDEX ON order_ledger (user_n);
        CREATE SEQUENCE new_users START {users};
        CREATE SEQUENCE transactions;
        GRANT SELECT, INSERT, UPDATE, DELETE
            ON users, orders, user_ledger, order_ledger TO shop_app;
        GRANT USAGE ON new_users, transactions, orders_n_seq TO shop_app;
        ANALYZE users, orders, user_ledger, order_ledger"""
    )
    if key == "serial":
        db.rows("GRANT USAGE ON users_id_seq TO shop_app")
    db.rows("RESET ROLE")


# A client keeps to users of its own, so any deadlock is the migration's doing. :u is an old
# user or the client's newest, and :v is an old one that lies just before :u.
CHOOSE = f"""
\\set v random(0, :users / {CLIENTS} - 2) * {CLIENTS} + :client_id
\\set u CASE WHEN random(1, 4) = 1 THEN :newest ELSE :v + {CLIENTS} END
"""

# The pause gives the migration time to come between two statements.
PAUSE = "\\sleep 1 ms\n"

ADD_USER = f"""
INSERT INTO users (n) VALUES (nextval('new_users') * {CLIENTS} + :client_id)
    RETURNING id, n AS newest \\gset
INSERT INTO user_ledger VALUES (:newest, ':id', 0);
{PAUSE}
INSERT INTO orders (user_id) VALUES (':id') RETURNING n \\gset
INSERT INTO order_ledger VALUES (:n, :newest, 0);
"""
UPDATE_USERS = f"""
UPDATE users SET version = version + 1 WHERE n = :u;
{PAUSE}
UPDATE users SET version = version + 1 WHERE n = :v;
UPDATE user_ledger SET version = version + 1 WHERE n IN (:u, :v);
"""
UPDATE_ORDERS = """
UPDATE orders SET version = version + 1
    WHERE n IN (SELECT n FROM order_ledger WHERE user_n = :u);
UPDATE order_ledger SET version = version + 1 WHERE user_n = :u;
"""
MOVE_ORDERS = """
UPDATE orders SET user_id = users.id FROM users
    WHERE users.n = :v AND orders.n IN (SELECT n FROM order_ledger WHERE user_n = :u);
UPDATE order_ledger SET user_n = :v
    WHERE user_n = :u AND EXISTS (SELECT FROM user_ledger WHERE n = :v);
"""
DELETE_ORDERS = "DELETE FROM orders WHERE n IN (SELECT n FROM order_ledger WHERE user_n = :u);\n"
DELETE_USER = """
DELETE FROM users WHERE n = :u;
DELETE FROM user_ledger WHERE n = :u;
DELETE FROM order_ledger WHERE user_n = :u;
"""

TRANSACTIONS = [
    ADD_USER + "COMMIT;",
    UPDATE_USERS + UPDATE_ORDERS + "COMMIT;",
    UPDATE_ORDERS + UPDATE_USERS + "COMMIT;",
    UPDATE_ORDERS + UPDATE_USERS + "ROLLBACK;",
    MOVE_ORDERS + "COMMIT;",
    DELETE_USER + "COMMIT;",
    DELETE_ORDERS + PAUSE + DELETE_USER + "COMMIT;",
]


def await_writes(db: Session, count: int = 10) -> None:
    """Wait until the application has run that many more transactions."""
    finished = "SELECT last_value FROM transactions"
    goal = db.value(finished) + count
    wait_until(lambda: db.value(finished) >= goal, "the application to write")


@contextlib.contextmanager
def application(server: Cluster, dbname: str, users: int) -> Iterator[None]:
    """Run pgbench meanwhile, and see that none of its transactions failed."""
    command = [server.program("pgbench"), "-nU", "shop_app", f"-c{CLIENTS}", "-R150", "-T3600"]
    command += [f"-Dusers={users}", "-Dnewest=-1"]
    for number, transaction in enumerate(TRANSACTIONS):
        script = server.dir / f"transaction{number}.sql"
        script.write_text(f"{CHOOSE}BEGIN;\n{transaction}\nSELECT nextval('transactions');\n")
        command.append(f"-f{script}")

    with subprocess.Popen(
        [*command, dbname],
        env=server.environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as pgbench:
        try:
            with server.connect(dbname) as db:
                await_writes(db)
                yield
                await_writes(db, 30)
        finally:
            # This is how pgbench learns that its time is up.
            pgbench.send_signal(signal.SIGALRM)
            report = pgbench.communicate()[0].partition("SQL script 1")[0]
            print(report)

    # From PostgreSQL 15, pgbench counts a deadlock and goes on.
    assert pgbench.returncode == 0 and not re.search("failed transactions: [1-9]", report)


def assert_agrees_with_ledgers(db: Session, same_id: str) -> None:
    """same_id is a condition on a row of users and its entry in the ledger."""
    wrong_users = f"""
        SELECT users::text, entry::text FROM users FULL JOIN user_ledger entry USING (n)
        WHERE (users.version = entry.version AND ({same_id})) IS NOT TRUE LIMIT 5"""
    wrong_orders = """
        SELECT orders::text, entry::text FROM orders LEFT JOIN users ON id = user_id
        FULL JOIN order_ledger entry ON entry.n = orders.n
        WHERE (orders.version = entry.version AND users.n = user_n) IS NOT TRUE LIMIT 5"""
    for query in wrong_users, wrong_orders:
        wrong = db.rows(query)
        assert not wrong, wrong
