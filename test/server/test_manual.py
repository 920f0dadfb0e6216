"""The manual's SQL runs, and its links lead somewhere."""

import os
import re
import subprocess
import unicodedata
from pathlib import Path

import pytest
from formats import IDENTITY
from manual import ROOT, blocks, example, table
from public_ids import need_openssl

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
    tests = "".join(path.read_text() for path in ROOT.glob("test/server/**/*.py"))
    labels = [label for page in PAGES for label, _ in blocks(page) if label]
    assert [label for label in labels if f'"{label}"' not in tests] == []


def test_public_ids_in_the_readme(db):
    need_openssl(db)
    db.rows(plain_sql("README.md").replace("CREATE EXTENSION ksid;", ""))
    script = example("README.md", "public-ids-readme")
    assert db.rows(script) == []
    spelled = db.value("SELECT ksid_public_id('event', id) FROM events")
    assert len(db.rows(re.sub(r"event_\w+", spelled, script.splitlines()[-1]))) == 1


def test_the_reference_lists_every_error():
    raised = re.findall(r"ERRCODE_(\w+)", "".join(map(Path.read_text, ROOT.glob("src/**/*.c"))))
    headers = subprocess.check_output([os.environ["PG_CONFIG"], "--includedir-server"], text=True)
    defined = Path(headers.strip(), "utils/errcodes.h").read_text()
    spelled = dict(re.findall(r"ERRCODE_(\w+) MAKE_SQLSTATE\((.*)\)", defined))
    codes = {re.sub("[',]", "", spelled[name]) for name in raised} - {"XX000", "53200"}
    assert codes - {row[0].strip("`") for row in table("docs/reference.md", "SQLSTATE")} == set()


def links(page):
    """The file and the anchor of each link within the project."""
    path = ROOT / page
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text())
    return [((path.parent / name).resolve() if name else path, anchor) for name, anchor in found]


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [anchor for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_collision_odds_follow_from_those_for_a_pair():
    """Version 6 has shorter ticks, but its generator begins each microsecond at the first."""
    ticks_a_day = {"`ksuid_generate`": 86_400, "`uuidv6_generate`": 86_400e6}
    for_a_pair = {row[0]: row[-1] for row in table("docs/formats.md", "Generator")}
    for generator, *_, a_year in table("docs/scaling.md", "Generator"):
        pairs = 365 * 1e9**2 / 2 / ticks_a_day.get(generator, 86_400e3)
        power = re.search("2⁻([⁰¹²³⁴-⁹]+)", for_a_pair[generator])
        odds = 2.0 ** -int(unicodedata.normalize("NFKC", power[1])) if power else 0
        assert float(a_year) == float(f"{pairs * odds:.0e}"), generator
