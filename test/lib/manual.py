"""The manual's examples, tables and links, so that tests check what readers copy.

test_manual.py runs each page's plain ```sql blocks in order, through psql, in a new
database. A block that needs more than that carries a label (```sql publisher), and some
test fetches it by that label.
"""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

FENCE = re.compile(r"^ *(```+|~~~+)(\S*) ?(.*)\n((?:.*\n)*?) *\1 *$", re.MULTILINE)


def fences(page: str) -> list[tuple[str, str, str]]:
    """The language, label and text of each block."""
    return [found[1:] for found in FENCE.findall((ROOT / page).read_text())]


def blocks(page: str) -> list[tuple[str, str]]:
    """The label and text of each SQL block."""
    return [(label, text) for language, label, text in fences(page) if language == "sql"]


def example(page: str, label: str) -> str:
    (text,) = [text for _, found, text in fences(page) if found == label]
    return text


def table(page: str, heading: str) -> list[list[str]]:
    """The cells of the table whose first column has that heading."""
    (body,) = re.findall(
        rf"^\| {re.escape(heading)} \|.*\n\| ?---.*\n((?:\|.*\n)+)",
        (ROOT / page).read_text(),
        re.MULTILINE,
    )
    return [line.strip("| ").split(" | ") for line in body.splitlines()]


def prose(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(folder: Path) -> list[str]:
    """Those in any page under the folder, which is the source tree or an installed manual."""
    broken = []
    for page in sorted(folder.rglob("*.md")):
        if {"build", "node_modules"} & set(page.relative_to(folder).parts):
            continue
        for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page)):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(folder)}: {link}")
    return broken
