"""The SQL examples in README.md and docs/, so that tests run what readers copy.

test_manual.py runs each page's plain ```sql blocks in order, through psql, in a new
database. A block that needs more than that carries a label (```sql publisher), and some
other test fetches it by that label.
"""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def blocks(page: str) -> list[tuple[str, str]]:
    """The label and text of each SQL block."""
    return re.findall(r"^```sql ?(.*)\n((?:.*\n)*?)```$", (ROOT / page).read_text(), re.MULTILINE)


def example(page: str, label: str) -> str:
    (text,) = [text for found, text in blocks(page) if found == label]
    return text


def table(page: str, heading: str) -> list[list[str]]:
    """The cells of the table whose first column has that heading."""
    (body,) = re.findall(
        rf"^\| {re.escape(heading)} \|.*\n\| ?---.*\n((?:\|.*\n)+)",
        (ROOT / page).read_text(),
        re.MULTILINE,
    )
    return [line.strip("| ").split(" | ") for line in body.splitlines()]
