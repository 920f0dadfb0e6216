"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import unicodedata
from collections import Counter
from pathlib import Path

import pytest
from formats import IDENTITY
from manual import ROOT, blocks, broken_links, example, fences, table
from public_ids import need_openssl


def files(*patterns):
    return sorted(str(path.relative_to(ROOT)) for name in patterns for path in ROOT.glob(name))


PAGES = files("README.md", "docs/*.md")
CLIENT_PAGES = files("clients/*/README.md")

# The blocks that are not fetched by a label: their page, their fence and their number.
OTHER_BLOCKS = {
    # Run by test_feeds.py.
    ("docs/feeds.md", "python"): 1,
    # Run by each package's own test of its README, in "make test-clients", but for the
    # Gemfile's line.
    ("clients/node/README.md", "ts"): 4,
    ("clients/python/README.md", "python"): 3,
    ("clients/ruby/README.md", "ruby"): 4,
    # These install something. "make test-packages" and "make test-clients" take the same steps
    # in a private folder.
    ("README.md", "sh"): 1,
    ("docs/installing.md", "sh from-source"): 1,
    ("docs/installing.md", "sh deb"): 1,
    ("clients/node/README.md", "sh"): 1,
    # Only the GitHub workflow has Docker.
    ("docs/installing.md", "sh docker"): 1,
    # A formula, which by_openssl() in test_public_ids.py follows.
    ("docs/public-ids.md", "text"): 1,
}


def plain_sql(page):
    return "".join(text for label, text in blocks(page) if not label)


def fetched_labels():
    """A label counts only where a test asks for its block, since many are common words."""
    tests = "".join((ROOT / name).read_text() for name in files("test/server/**/*.py"))
    calls = re.findall(r'\b(?:example|recipe|follow)\((?:[^(),]+,)?\s*("[^"]+")\s*\)', tests)
    lists = re.findall(r'parametrize\(\s*"label",\s*\[(.*?)\]', tests, re.DOTALL)
    return set(re.findall(r'"([^"]+)"', " ".join(calls + lists)))


def test_every_example_is_run():
    """If this fails for a new block, give it a label and a test that fetches it."""
    labels, others = fetched_labels(), Counter()
    for page in PAGES + CLIENT_PAGES:
        for language, label, _ in fences(page):
            if label in labels:
                labels.remove(label)  # so that a second block cannot pass under it
            elif (language, label) != ("sql", "") or page not in PAGES:
                others[page, f"{language} {label}".strip()] += 1
    assert dict(others) == OTHER_BLOCKS


@pytest.mark.parametrize("page", [page for page in PAGES if plain_sql(page)])
def test_examples_run(new_server, page):
    server = new_server(IDENTITY).start()
    if page != "README.md":
        server.sql("CREATE EXTENSION ksid")
    assert server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", stdin=plain_sql(page))


def test_the_plan_is_the_one_shown(db):
    _, script = blocks("docs/querying.md")[0]
    assert db.column(script) == example("docs/querying.md", "plan").splitlines()


def test_public_ids_in_the_readme(db):
    need_openssl(db)
    db.rows(plain_sql("README.md").replace("CREATE EXTENSION ksid;", ""))
    script = example("README.md", "public-ids-readme")
    assert db.rows(script) == []
    spelled = db.value("SELECT ksid_public_id('event', id) FROM events")
    assert len(db.rows(re.sub(r"event_\w+", spelled, script.splitlines()[-1]))) == 1


def code_in_the_readme(task):
    (use,) = [use for to, use in table("README.md", "To") if to.startswith(task)]
    return re.findall("`(.*?)`", use)


def test_converting_as_the_readme_says(server, dbname, db):
    db.rows("CREATE TABLE users (id uuid PRIMARY KEY DEFAULT uuidv7_generate())")
    id = db.value("INSERT INTO users DEFAULT VALUES RETURNING id::ulid::text")
    (command,) = code_in_the_readme("Convert")
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", dbname, stdin=command)
    assert db.column("SELECT id::text FROM users") == [id]


def test_retention_as_the_readme_says(db):
    partitioning, create, drop = code_in_the_readme("Drop")
    (old_id,) = code_in_the_readme("Load")
    db.rows(f"CREATE TABLE events (id ulid PRIMARY KEY) {partitioning}")
    for days in (100, 80):
        db.rows(f"SELECT {create.replace('current_date', f'current_date - {days}')}")
        old_row = f"SELECT now() - interval '{days} days' AS created_at"
        db.rows(f"INSERT INTO events SELECT {old_id} FROM ({old_row}) old")
    db.rows(f"SELECT {create}")
    db.rows("INSERT INTO events VALUES (ulid_generate())")
    db.rows(f"SELECT {drop}")
    ages = "SELECT round(extract(epoch FROM now() - ulid_timestamp(id)) / 86400) FROM events"
    assert db.column(f"{ages} ORDER BY id") == [80, 0]


def test_the_public_id_is_the_one_shown(db):
    need_openssl(db)
    page = "docs/public-ids.md"
    (id,) = re.findall(r"is the ULID `(\w+)`", (ROOT / page).read_text())
    script = example(page, "public-ids").replace("key()", f"key('\\x{bytes(range(32)).hex()}')")
    assert db.rows(script.replace("ulid_generate()", f"'{id}'")) == [(id, "Ada")]


def test_installing_the_portable_edition(server, dbname, db):
    db.rows("DROP EXTENSION ksid")
    command = example("docs/installing.md", "portable-install")
    env = {**server.environment(), "PGDATABASE": dbname}
    subprocess.run(command, shell=True, cwd=ROOT, env=env, check=True)
    assert db.value("SELECT uuidv7_generate()").version == 7


def test_the_demo(new_server, tmp_path):
    """It is run as "make demo" runs it, but in this sandbox: another would build ksid again."""
    make, goal, *words = shlex.split(example("docs/migrating.md", "demo"))
    assert (make, goal) == ("make", "demo")
    settings = dict(word.split("=") for word in words)
    file = settings["FILE"] = tmp_path / settings["FILE"]
    file.write_text("id,text\n175928847299117063,hello\n")
    server = new_server({"max_prepared_transactions": 1}).start()
    env = {**server.environment(), **settings, "PGTZ": "UTC"}
    output = subprocess.check_output("scripts/demo.sh", cwd=ROOT, env=env, text=True)
    assert "2016-04-30 11:18:25.796+00 | 175928847299117063 | hello" in output


def test_the_shell_examples_name_real_targets():
    shell = "".join(text for page in PAGES for kind, _, text in fences(page) if kind == "sh")
    goals = set(re.findall(r"^(?:sudo )?make ([a-z-]+)", shell, re.MULTILINE))
    rules = subprocess.run(["make", "-pq"], cwd=ROOT, capture_output=True, text=True).stdout
    assert goals and goals <= set(re.findall(r"^([a-z-]+):", rules, re.MULTILINE))


@pytest.mark.parametrize(
    "excerpt, program",
    [
        (example("docs/clients.md", "laravel"), "examples/laravel/example.php"),
        (example("docs/clients.md", "prisma-key"), "examples/prisma/schema.prisma"),
    ],
    ids=["laravel", "prisma"],
)
def test_excerpts_are_from_the_programs_that_are_run(excerpt, program):
    assert " ".join(excerpt.split()) in " ".join((ROOT / program).read_text().split())


def test_the_reference_lists_every_error():
    raised = re.findall(r"ERRCODE_(\w+)", "".join(map(Path.read_text, ROOT.glob("src/**/*.c"))))
    headers = subprocess.check_output([os.environ["PG_CONFIG"], "--includedir-server"], text=True)
    defined = Path(headers.strip(), "utils/errcodes.h").read_text()
    spelled = dict(re.findall(r"ERRCODE_(\w+) MAKE_SQLSTATE\((.*)\)", defined))
    codes = {re.sub("[',]", "", spelled[name]) for name in raised} - {"XX000", "53200"}
    assert codes - {row[0].strip("`") for row in table("docs/reference.md", "SQLSTATE")} == set()


def test_links():
    assert broken_links(ROOT) == []


def test_broken_links_are_found(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "a.md").write_text("# `One()`, two\n```sh\n# comment\n```\n[x](#one-two) [x](#two)")
    (tmp_path / "folder/b.md").write_text("[x](../a.md#one-two) [x](../a.md#comment) [x](a.md)")
    assert broken_links(tmp_path) == [
        "a.md: #two",
        "folder/b.md: ../a.md#comment",
        "folder/b.md: a.md",
    ]


def test_collision_odds_follow_from_those_for_a_pair():
    """Version 6 has shorter ticks, but its generator begins each microsecond at the first."""
    ticks_a_day = {"`ksuid_generate`": 86_400, "`uuidv6_generate`": 86_400e6}
    for_a_pair = {row[0]: row[-1] for row in table("docs/formats.md", "Generator")}
    for generator, *_, a_year in table("docs/scaling.md", "Generator"):
        pairs = 365 * 1e9**2 / 2 / ticks_a_day.get(generator, 86_400e3)
        power = re.search("2⁻([⁰¹²³⁴-⁹]+)", for_a_pair[generator])
        odds = 2.0 ** -int(unicodedata.normalize("NFKC", power[1])) if power else 0
        assert float(a_year) == float(f"{pairs * odds:.0e}"), generator
