"""Running a recipe from the manual, and holding it to its opening comment."""

import re
from typing import Any

import psycopg
from cluster import Cluster, Row, Session
from manual import ROOT, blocks

# pg_locks' names, weakest first.
LOCK_MODES = """AccessShare RowShare RowExclusive ShareUpdateExclusive
                Share ShareRowExclusive Exclusive AccessExclusive""".split()

USER_TABLES = """
    SELECT oid, relname::text, relfilenode FROM pg_class
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace
      AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"""

LOCKS = "SELECT relation, mode FROM pg_locks WHERE pid = %s"

ROWS = 200

# A recipe that met autovacuum would give up waiting for its lock.
NO_AUTOVACUUM = "WITH (autovacuum_enabled = false)"


def recipe(label: str) -> str:
    pages = [f"docs/{page.name}" for page in ROOT.glob("docs/*.md")]
    (text,) = [text for page in pages for found, text in blocks(page) if found == label]
    return text


def claims(sql: str) -> tuple[dict[str, str], set[str]]:
    """What a recipe's opening comment says: the lock on each table, and those rewritten."""
    found = re.match(r"-- Locks: ([A-Z ]+) on ([\w, ]+)\.\s(?:-- )?Rewrites: ([\w, ]+)\.", sql)
    assert found, f"no opening comment in {sql}"
    mode, locked, rewritten = found.groups()
    locks = dict.fromkeys(locked.split(", "), mode.title().replace(" ", ""))
    return locks, set(rewritten.split(", ")) - {"nothing"}


def in_transaction(db: Session, sql: str) -> tuple[list[Row], list[Row]]:
    """The statement's rows and the locks held at its end."""
    with db.connection.transaction():
        rows = db.rows(re.sub(r"^(BEGIN|COMMIT);$", "", sql, flags=re.MULTILINE))
        return rows, db.rows(LOCKS, db.connection.info.backend_pid)


def paste(server: Cluster, dbname: str, sql: str, user: str = "postgres") -> str:
    """Run a block in psql, as the manual says to; return what it prints."""
    return server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", dbname, user, stdin=sql)


def follow(db: Session, label: str) -> list[Row]:
    """Run a recipe, hold it to its claims, and return its rows."""
    sql = recipe(label)
    before = db.rows(USER_TABLES)
    rows, held = in_transaction(db, sql)

    names = {oid: name for oid, name, _ in before}
    modes = [(names[oid], mode.removesuffix("Lock")) for oid, mode in held if oid in names]
    strongest = dict(sorted(modes, key=lambda lock: LOCK_MODES.index(lock[1])))
    rewritten = {name for _, name, _ in set(before) - set(db.rows(USER_TABLES))}
    assert (strongest, rewritten) == claims(sql), f"{label}: {strongest}, rewrote {rewritten}"
    return rows


def make_table(db: Session, name: str, definition: str, value: str = "DEFAULT") -> None:
    """A table whose rows are numbered by n, with that primary key."""
    db.rows(f"CREATE TABLE {name} (id {definition} PRIMARY KEY, n int) {NO_AUTOVACUUM}")
    columns, values = ("n", "n") if value == "DEFAULT" else ("id, n", f"{value}, n")
    db.rows(f"INSERT INTO {name} ({columns}) SELECT {values} FROM generate_series(1, {ROWS}) n")


def make_child(db: Session, name: str, column: str, sql_type: str, parent: str) -> None:
    db.rows(
        f"""CREATE TABLE {name} ({column} {sql_type} REFERENCES {parent} ON DELETE CASCADE, n int)
            {NO_AUTOVACUUM};
        CREATE INDEX ON {name} ({column});
        INSERT INTO {name} SELECT id, n FROM {parent}"""
    )


def contents(db: Session, **expressions: str) -> dict[str, list[Row]]:
    """For each table named, an expression's value in every row."""
    return {
        table: db.rows(f"SELECT n, {expression} FROM {table} ORDER BY n")
        for table, expression in expressions.items()
    }


def insert(db: Session, table: str, returning: str = "id") -> Any:
    return db.value(f"INSERT INTO {table} DEFAULT VALUES RETURNING {returning}")


def type_of(db: Session, table: str, column: str = "id") -> Any:
    return db.value(f"SELECT DISTINCT pg_typeof({column})::text FROM {table}")


def assert_default_has_time(db: Session, table: str, time: str) -> None:
    assert insert(db, table, f"{time} BETWEEN now() - interval '1 min' AND now() + '1 min'")


def assert_foreign_key_holds(db: Session, child: str, column: str, parent: str) -> None:
    """A child goes with its parent, and cannot come back without it."""
    new = insert(db, parent, "quote_literal(id) || '::' || pg_typeof(id)")
    add_child = f"INSERT INTO {child} ({column}, n) VALUES ({new}, -1)"
    db.rows(add_child)
    db.rows(f"DELETE FROM {parent} WHERE id = {new}")
    assert db.value(f"SELECT count(*) FROM {child} WHERE n = -1") == 0
    try:
        db.rows(add_child)
    except psycopg.errors.ForeignKeyViolation:
        return
    raise AssertionError(f"{child} accepts a row with no parent")
