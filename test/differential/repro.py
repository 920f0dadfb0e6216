"""A script for psql that shows a difference, with no more of the schema than it needs."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Callable

from cluster import Cluster
from runner import OFF, ON, BadSetup, commands, judge, with_plain_copy
from spellings import KEY
from statements import Statement


def fewest(items: list[str], still_fails: Callable[[list[str]], bool]) -> list[str]:
    """Drop ever smaller stretches, from the end, where those that need the others are."""
    size = len(items)
    while size > 1:
        size = (size + 1) // 2
        for start in reversed(range(0, len(items), size)):
            rest = items[:start] + items[start + size :]
            if still_fails(rest):
                items = rest
    return items


def kind(difference: str | None) -> str:
    """A message may hold an OID, which is another each time that the schema is made."""
    return re.sub(r"\d+", "", difference or "")


def shrink(
    cluster: Cluster, setup: list[str], statement: Statement, difference: str
) -> tuple[list[str], Statement]:
    def fails(setup: list[str], statement: Statement) -> bool:
        try:
            verdict = judge(cluster, setup, statement)
        except BadSetup:
            return False
        return kind(verdict.difference) == kind(difference) and not verdict.is_server_bug

    # Most of a schema is its rows, and many differences need none, or only one table's.
    for start in ["INSERT", "INSERT INTO a", "INSERT INTO b", "CREATE INDEX", "CREATE VIEW"]:
        rest = [command for command in setup if not command.startswith(start)]
        if rest != setup and fails(rest, statement):
            setup = rest

    # The key outlives a schema, so only the script's new database would miss it.
    key = [KEY] if KEY in setup else []
    setup = key + fewest([c for c in setup if c != KEY], lambda rest: fails(rest, statement))
    settings = fewest(statement.settings, lambda s: fails(setup, replace(statement, settings=s)))
    return setup, replace(statement, settings=settings)


def script(title: str, setup: list[str], statement: Statement) -> str:
    parts = [with_plain_copy(setup), *([*commands(statement, s), "ROLLBACK"] for s in (OFF, ON))]
    text = "\n".join("".join(f"{command};\n" for command in part) for part in parts)
    return f"-- {title}\n-- Run with psql -f, as a superuser, in an empty database.\n{text}"
