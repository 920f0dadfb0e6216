"""Every generator, and what the tests and the soak both ask of them."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from cluster import Session
from formats import SQL_TYPES

# These keep a mark, and so their order, through crashes and any step of the clock.
DURABLE = ["snowflake_generate()", "flake_generate()"]

# These keep it in shared memory only.
VOLATILE = [
    *(call for name in SQL_TYPES if (call := f"{name}_generate()") not in DURABLE),
    "ulid_generate_monotonic()",
]

ORDERED = [*DURABLE, *VOLATILE]
RANDOM = [f"{name}_generate_random()" for name in ("ulid", "ksuid", "uuidv7")]
GENERATORS = [*ORDERED, *RANDOM]


def rows(count: int) -> str:
    """A FROM item of so many rows. In FROM itself, generate_series would store them all."""
    return f"(SELECT generate_series(1, {count}) AS n) AS series"


def sort_key(text: str) -> tuple[int, str]:
    """Orders the text of IDs as the IDs sort. Only bigints and Flakes vary in length."""
    return len(text), text


def draw(session: Session, call: str, count: int = 200) -> list[tuple[int, str]]:
    """New IDs, as sort keys, in the order of their making."""
    return [sort_key(text) for text in session.column(f"SELECT {call}::text FROM {rows(count)}")]


def increasing(ids: Sequence[tuple[int, str]]) -> bool:
    return len(ids) > 1 and all(a < b for a, b in zip(ids, ids[1:]))


class Memory(NamedTuple):
    private_kb: int
    contexts_kb: int

    def grew_from(self, before: Memory) -> bool:
        """The slack is a few of malloc's pages: far less than a byte for each ID."""
        return any(now - then > 64 for now, then in zip(self, before))


def memory_after(session: Session, calls: Sequence[str], count: int) -> Memory:
    """The backend's memory once the calls have made so many IDs between them.

    It is read before the statement ends, so that what leaks only until then shows too.
    """
    counts = " + ".join(f"count({call})" for call in calls)
    ((made, status, context_bytes),) = session.rows(
        f"SELECT {counts}, pg_read_file('/proc/self/status'),"
        " (SELECT sum(total_bytes) FROM pg_backend_memory_contexts)"
        f" FROM {rows(-(-count // len(calls)))}"
    )
    assert made >= count
    (private_kb,) = re.findall(r"RssAnon:\s*(\d+) kB", status)
    return Memory(int(private_kb), int(context_bytes) // 1024)
