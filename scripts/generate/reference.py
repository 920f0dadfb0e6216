"""Print docs/reference.md: reference.md.in, filled in from the comments on ksid's objects.

The server is the one that libpq's environment names, and its time zone must be UTC.
"""

import re
from collections import defaultdict
from operator import itemgetter
from pathlib import Path
from string import Template
from typing import Iterable, Sequence

from cluster import Row, Session
from formats import SQL_TYPES

# A function belongs to the section of the first word in its name, or else to the tools.
FORMATS = [*SQL_TYPES, "typeid"]

# Within a section, what most readers want comes first.
VERBS = ["generate", "timestamp", "min", "max", "parts", "from_parts"]

SHORT_TYPE_NAMES = {
    "timestamp with time zone": "timestamptz",
    "timestamp without time zone": "timestamp",
    "character varying": "varchar",
}


def public(db: Session, catalog: str, columns: str, rest: str = "") -> list[Row]:
    """These columns and the comment of each object that is not internal, oldest first."""
    rows = db.rows(
        f"""SELECT {columns}, obj_description(x.oid, '{catalog}')
            FROM {catalog} x JOIN pg_depend d ON (d.classid, d.objid) = (x.tableoid, x.oid)
                JOIN pg_extension e ON e.oid = d.refobjid AND d.deptype = 'e' AND extname = 'ksid'
            {rest} ORDER BY x.oid"""
    )
    for row in rows:
        if row[-1] is None:
            raise SystemExit(f"{row[:-1]} in {catalog} needs a COMMENT ON in sql/parts")
    return [row for row in rows if not row[-1].startswith("internal:")]


def code(text: str) -> str:
    for long, short in SHORT_TYPE_NAMES.items():
        text = text.replace(long, short)
    return f"`{text}`"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines
    )


def function_row(name: str, arguments: str, result: str, volatility: str, comment: str) -> Row:
    # A default's cast only repeats the argument's type.
    parameters = re.sub(r"('|NULL)::[\w ]+", r"\1", arguments).split(", ")
    inputs = ", ".join(p for p in parameters if not p.startswith("OUT "))
    outputs = ", ".join(p.removeprefix("OUT ") for p in parameters if p.startswith("OUT "))
    if outputs:
        result = result.replace("record", f"({outputs})")
    return code(f"{name}({inputs})"), code(result), volatility, comment


def rank(function: Row) -> tuple[int, str]:
    name = function[0]
    verb = name.partition("_")[2]
    place = next((i for i, known in enumerate(VERBS) if verb.startswith(known)), len(VERBS))
    return place, name


def functions(db: Session) -> dict[str, str]:
    """A table for each format, and for the tools and the functions seen in plans."""
    found = public(
        db,
        "pg_proc",
        """proname, pg_get_function_arguments(x.oid), pg_get_function_result(x.oid),
           CASE provolatile WHEN 'i' THEN 'immutable' WHEN 's' THEN 'stable' ELSE 'volatile' END""",
        "WHERE prokind <> 'a'",
    )
    sections = defaultdict(list)
    for function in sorted(found, key=rank):
        section = function[0].partition("_")[0]
        if function[-1].endswith("Seen in plans."):
            section = "plans"
        elif section not in FORMATS:
            section = "tools"
        sections[section].append(function_row(*function))
    headings = ["Function", "Returns", "Volatility", "Description"]
    return {section: table(headings, rows) for section, rows in sections.items()}


def types(db: Session) -> str:
    rows = public(db, "pg_type", "typname, typlen", "WHERE typcategory <> 'A'")
    return table(
        ["Type", "Bytes", "Description"],
        ((code(name), str(size), comment) for name, size, comment in rows),
    )


def casts(db: Session) -> str:
    rows = public(
        db,
        "pg_cast",
        """castsource::regtype::text, casttarget::regtype::text,
           CASE castcontext WHEN 'i' THEN 'implicit' WHEN 'a' THEN 'assignment' ELSE 'explicit' END
        """,
    )
    return table(
        ["From", "To", "Context", "Description"],
        ((code(source), code(target), *rest) for source, target, *rest in rows),
    )


def operators(db: Session) -> str:
    """The types share their operators, so each operator gets one row."""
    rows = public(db, "pg_operator", "oprname, oprleft::regtype::text")
    operands = defaultdict(list)
    for name, operand, comment in sorted(rows, key=itemgetter(0)):
        operands[name, comment].append(code(operand))
    return table(
        ["Operator", "Between two values of", "Description"],
        ((code(name), ", ".join(listed), comment) for (name, comment), listed in operands.items()),
    )


def aggregates(db: Session) -> str:
    rows = public(db, "pg_proc", "x.oid::regprocedure::text", "WHERE prokind = 'a'")
    return table(["Aggregate", "Description"], ((code(name), comment) for name, comment in rows))


def operator_classes(db: Session) -> str:
    rows = public(
        db,
        "pg_opclass",
        "opcname, amname, CASE WHEN opcdefault THEN 'yes' ELSE 'no' END",
        "JOIN pg_am ON pg_am.oid = opcmethod",
    )
    return table(
        ["Class", "Method", "Default", "Description"], ((code(name), *rest) for name, *rest in rows)
    )


def relations(db: Session) -> str:
    rows = public(db, "pg_class", "relname")
    return table(["Relation", "Description"], ((code(name), comment) for name, comment in rows))


def settings(db: Session) -> str:
    rows = db.rows(
        """LOAD 'ksid';
           SELECT name, current_setting(name),
               vartype || coalesce(', ' || min_val || ' to ' || max_val, '')
                   || coalesce(' ' || unit, ''),
               context, concat_ws(' ', short_desc, extra_desc)
           FROM pg_settings WHERE starts_with(name, 'ksid.') ORDER BY name COLLATE "C" """
    )
    return table(
        ["Setting", "Default", "Values", "Set by", "Description"],
        ((code(name), code(default or "''"), *rest) for name, default, *rest in rows),
    )


def page(db: Session) -> str:
    tables = functions(db)
    return Template(Path(__file__).with_name("reference.md.in").read_text()).substitute(
        format_links=", ".join(f"[{name}](#{name})" for name in FORMATS),
        formats="\n\n".join(f"## {name}\n\n{tables[name]}" for name in FORMATS),
        types=types(db),
        casts=casts(db),
        operators=operators(db),
        aggregates=aggregates(db),
        operator_classes=operator_classes(db),
        tools=tables["tools"],
        relations=relations(db),
        plans=tables["plans"],
        settings=settings(db),
    )


if __name__ == "__main__":
    with Session("") as session:
        print(page(session), end="")
