"""The manual's SQL runs, and its links lead somewhere."""

import re

import pytest
from formats import IDENTITY
from manual import ROOT, blocks

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]


def plain_sql(page):
    return "".join(text for label, text in blocks(page) if not label)


@pytest.mark.parametrize("page", [page for page in PAGES if plain_sql(page)])
def test_examples_run(new_server, page):
    server = new_server(IDENTITY).start()
    if page != "README.md":
        server.sql("CREATE EXTENSION ksid")
    assert server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", stdin=plain_sql(page))


def test_labelled_examples_are_run_elsewhere():
    tests = "".join(path.read_text() for path in ROOT.glob("test/server/*.py"))
    labels = [label for page in PAGES for label, _ in blocks(page) if label]
    assert [label for label in labels if f'"{label}"' not in tests] == []


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", (ROOT / page).read_text())
    assert [name for name in targets if not ((ROOT / page).parent / name).exists()] == []
