"""The schema of test/server/conversion/shop.sql, and an application that keeps writing to it.

The application repeats each write in two ledgers, which no conversion touches and which know a
row by its number n. Whatever a conversion loses or mixes up shows as a difference from them.
"""

import contextlib
import re
import signal
import subprocess
from dataclasses import dataclass
from typing import Iterator, Optional

from cluster import Cluster, Session, wait_until
from manual import ROOT

CLIENTS = 4

SCHEMA = '''"Shop's $ksid$"'''
USERS = f'{SCHEMA}."Users %s"'
KEY = 'Key "1"'


@dataclass
class Case:
    """A row of the manual's table."""

    key: str
    reference: str
    value: str
    target: str
    # A condition on a row of people and its entry in the ledger.
    same_id: str
    time_column: Optional[str] = None


def string_case(sql_type: str, target: str, spell: str = "{}::text") -> Case:
    new = spell.format(f"{target}_generate()")
    old = f"{target}_generate_at(made)"
    if target == "flake":
        old = "flake_from_parts(made, '02:00:00:00:00:01', (n % 65536)::int)"
    same_id = f"p.id = entry.id::{target}"
    if sql_type == "bytea":
        # The application's new rows reach the ledger in either spelling.
        same_id = "entry.id IN (p.id::text, p.id::bytea::text)"
    return Case(f"{sql_type} DEFAULT {new}", sql_type, spell.format(old), target, same_id)


def integer_case(key: str, reference: str, target: str) -> Case:
    same_id = 'entry.id IN (p.id::text, "old_Key ""1"""::text)'
    return Case(key, reference, "-n", target, same_id, "made")


CASES = {
    "uuid-ulid": Case(
        "uuid DEFAULT uuidv7_generate()",
        "uuid",
        "uuidv7_generate_at(made)",
        "ulid",
        "p.id = entry.id::ulid",
    ),
    "ulid-uuid": Case(
        "ulid DEFAULT ulid_generate()",
        "ulid",
        "ulid_generate_at(made)",
        "uuid",
        "p.id = entry.id::ulid",
    ),
    "serial-ulid": integer_case("serial", "bigint", "ulid"),
    "identity-uuidv7": integer_case("bigint GENERATED ALWAYS AS IDENTITY", "bigint", "uuidv7"),
    "text-ulid": string_case("text", "ulid", "lower({}::text)"),
    **{
        f"{name}-{target}": string_case(sql_type, target, f"{{}}::{sql_type}")
        for name, sql_type in {
            "text": "text",
            "varchar": "varchar(30)",
            "character": "character(27)",
            "bytea": "bytea",
        }.items()
        for target in ("ulid", "ksuid", "flake")
        if (name, target) != ("text", "ulid")
    },
}


def create_shop(server: Cluster, db: Session, case: Case, users: int) -> None:
    """The tables belong to shop_owner, and the application is shop_app. Neither is a superuser."""
    if not db.rows("SELECT oid FROM pg_roles WHERE rolname = 'shop_owner'"):
        db.rows("CREATE ROLE shop_owner LOGIN; CREATE ROLE shop_app LOGIN")

        # A step that never gets its locks should fail its test, not hang it.
        db.rows("ALTER ROLE shop_owner SET statement_timeout = '5min'")
        db.rows(f"ALTER ROLE shop_app SET search_path = {SCHEMA}, public")

    dbname = db.connection.info.dbname
    db.rows(f"GRANT CREATE ON DATABASE {dbname} TO shop_owner; SET search_path = {SCHEMA}, public")
    values = {"key": case.key, "reference": case.reference, "value": case.value, "users": users}
    variables = [f"-v{name}={value}" for name, value in values.items()]
    script = ROOT / "test/server/conversion/shop.sql"
    server.run("psql", "-XqvON_ERROR_STOP=1", *variables, f"-f{script}", dbname, "shop_owner")
    db.rows("ANALYZE user_ledger, order_ledger, orders, profiles, " + USERS)


# A client keeps to users of its own, so any deadlock is the conversion's doing. :u is an old
# user or the client's newest, and :v is an old one that lies just before :u.
CHOOSE = f"""
\\set v random(0, :users / {CLIENTS} - 2) * {CLIENTS} + :client_id
\\set u CASE WHEN random(1, 4) = 1 THEN :newest ELSE :v + {CLIENTS} END
"""

# The pause gives the conversion time to come between two statements.
PAUSE = "\\sleep 1 ms\n"

ADD_USER = f"""
INSERT INTO people (n) VALUES (nextval('new_users') * {CLIENTS} + :client_id)
    RETURNING id, n AS newest \\gset
INSERT INTO user_ledger VALUES (:newest, ':id', 0);
{PAUSE}
INSERT INTO orders (user_id) VALUES (':id') RETURNING n \\gset
INSERT INTO order_ledger VALUES (:n, :newest, 0);
"""
UPDATE_USERS = f"""
UPDATE people SET version = version + 1 WHERE n = :u;
{PAUSE}
UPDATE "Users %s" SET version = version + 1 WHERE n = :v;
UPDATE user_ledger SET version = version + 1 WHERE n IN (:u, :v);
"""
UPDATE_ORDERS = """
UPDATE orders SET version = version + 1
    WHERE n IN (SELECT n FROM order_ledger WHERE user_n = :u);
UPDATE order_ledger SET version = version + 1 WHERE user_n = :u;
"""
MOVE_ORDERS = """
UPDATE orders SET user_id = people.id, version = orders.version + 1 FROM people
    WHERE people.n = :v AND orders.n IN (SELECT n FROM order_ledger WHERE user_n = :u);
UPDATE order_ledger SET user_n = :v, version = version + 1
    WHERE user_n = :u AND EXISTS (SELECT FROM user_ledger WHERE n = :v);
"""
DELETE_ORDERS = "DELETE FROM orders WHERE n IN (SELECT n FROM order_ledger WHERE user_n = :u);\n"
DELETE_USER = """
DELETE FROM people WHERE n = :u;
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
    finished = f"SELECT last_value FROM {SCHEMA}.transactions"
    goal = db.value(finished) + count
    wait_until(lambda: db.value(finished) >= goal, "the application to write")


@contextlib.contextmanager
def application(server: Cluster, dbname: str, users: int) -> Iterator[list[float]]:
    """Run pgbench meanwhile, and see that none of its transactions failed.

    Afterwards the list holds the seconds that each took.
    """
    seconds: list[float] = []
    log = server.dir / f"{dbname}_transactions"
    command = [server.program("pgbench"), "-nU", "shop_app", f"-c{CLIENTS}", "-R100", "-T3600"]
    command += [f"-Dusers={users}", "-Dnewest=-1", "-l", f"--log-prefix={log}"]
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
                yield seconds
                await_writes(db, 30)
        finally:
            # This is how pgbench learns that its time is up.
            pgbench.send_signal(signal.SIGALRM)
            report = pgbench.communicate()[0].partition("SQL script 1")[0]

    # From PostgreSQL 15, pgbench counts a deadlock and goes on.
    assert pgbench.returncode == 0 and not re.search("failed transactions: [1-9]", report), report

    # The latency counts from when a transaction was due, which the last field takes off again.
    for line in log.with_suffix(f".{pgbench.pid}").read_text().splitlines():
        fields = line.split()
        seconds.append((int(fields[2]) - int(fields[6])) / 1e6)


def assert_agrees_with_ledgers(db: Session, same_id: str) -> None:
    """Every row has its ID and its links, and only the application has set off the triggers."""
    queries = [
        f"""SELECT p::text, entry::text FROM people p JOIN {USERS} u USING (n)
            FULL JOIN user_ledger entry USING (n)
            WHERE (p.version = entry.version AND p.touched = p.version AND {same_id})
                IS NOT TRUE""",
        """SELECT o::text, entry::text FROM orders o LEFT JOIN people p ON id = user_id
            FULL JOIN order_ledger entry ON entry.n = o.n
            WHERE (o.version = entry.version AND o.touched = o.version AND p.n = user_n)
                IS NOT TRUE""",
        f"""SELECT u::text FROM {USERS} u LEFT JOIN people b ON b.id = boss
            WHERE b.n IS DISTINCT FROM (SELECT n FROM user_ledger WHERE n = u.n - 4)
                AND u.n % 16 = 4 AND made < '2025-01-01'""",
        """SELECT n, user_n FROM (SELECT "user", user_n FROM profiles
                UNION ALL SELECT profile, user_n FROM avatars
                UNION ALL SELECT "select", user_n FROM seats) AS links (id, user_n)
            LEFT JOIN people USING (id) WHERE n IS DISTINCT FROM user_n""",
    ]
    for query in queries:
        wrong = db.rows(query)[:5]
        assert not wrong, wrong
