"""Running what ksid_conversion() returns, and comparing a schema before and after."""

import difflib
import re

from cluster import Cluster, Session


def statements(db: Session, table: str, column: str = "id", **options: object) -> list[str]:
    named = "".join(f", {name} => %s" for name in options)
    call = f"SELECT statement FROM public.ksid_conversion(%s, %s{named}) ORDER BY step"
    return db.column(call, table, column, *options.values())


def run(db: Session, steps: list[str]) -> None:
    for statement in steps:
        db.rows(statement)


def convert(db: Session, table: str, column: str = "id", **options: object) -> None:
    steps = statements(db, table, column, **options)
    assert steps
    run(db, steps)
    assert statements(db, table, column, **options) == []


def dump(server: Cluster, dbname: str) -> list[str]:
    """The schema's lines, sorted and without their last commas, as columns may move."""
    lines = server.run("pg_dump", "--schema-only", dbname).splitlines()
    return sorted(line.rstrip(",") for line in lines if line and not line.startswith(("--", "\\")))


def dump_without_types(server: Cluster, dbname: str) -> list[str]:
    """The same, less the types and defaults of keys, the old number, and its sequence."""
    text = server.run("pg_dump", "--schema-only", dbname)
    for pattern in [
        r"(?s)CREATE SEQUENCE [^;]*_Key .*?;|ALTER TABLE [^;]* AS IDENTITY .*?;",
        r"(?m)^.*(old_Key|_Key .*_seq|SET DEFAULT .*_generate\().*$",
        r"(?m) (uuid|public\.(ulid|ksuid|flake)|text|character.*\)|bytea|integer|bigint)"
        r"( DEFAULT .*_generate\(.*?)?(?=( CONSTRAINT .*)?( NOT NULL)?,?$)",
        r"(?<=NULL)::[\w. ]+(\(\d+\))?(?= AS)|OPERATOR\(public\.|::text|[()]",
    ]:
        text = re.sub(pattern, "", text)

    # A publication lists its columns in the table's order.
    text = text.replace("user_n, profile", "profile, user_n")
    lines = text.splitlines()
    return sorted(line.rstrip(",") for line in lines if line and not line.startswith(("--", "\\")))


def assert_same(found: list[str], expected: list[str]) -> None:
    assert found == expected, "\n".join(difflib.unified_diff(expected, found, n=0))


def create_pair(db: Session, key: str, rows: int = 20) -> None:
    """Users, and an order for each. Both are numbered by n."""
    value = {"uuid": "uuidv7_generate()", "bigint": "n"}.get(key, f"ulid_generate()::{key}")
    default = f"DEFAULT {value}" if key == "uuid" else ""
    db.rows(
        f"""CREATE TABLE users (id {key} PRIMARY KEY {default}, n int,
            made timestamptz DEFAULT now());
        CREATE TABLE orders (user_id {key} REFERENCES users ON UPDATE CASCADE, n int PRIMARY KEY,
            made timestamptz);
        INSERT INTO users SELECT {value}, n FROM generate_series(1, {rows}) n;
        INSERT INTO orders SELECT id, n FROM users"""
    )
