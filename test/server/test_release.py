"""What a release promises: one catalog everywhere, frozen scripts, and faithful updates.

Each check is also shown a throw-away extension with the fault that it is there to find.
"""

import hashlib
import json
import re
import shutil
import subprocess
from pathlib import Path

import psycopg
import pytest
import released
from formats import VERSION
from manual import ROOT

SCRIPT = f"sql/ksid--{VERSION}.sql"
RELEASED = "test/release/released.sha256"


def catalog(db, *statements):
    """What the statements would leave in a database without extensions."""
    with db.connection.transaction(force_rollback=True):
        db.rows(";".join(statements))
        return set(db.column((ROOT / "test/release/catalog.sql").read_text()))


def differences(expected, actual):
    return sorted([f"- {f}" for f in expected - actual] + [f"+ {f}" for f in actual - expected])


def update_faults(db, extension):
    """Install every version, and compare each update's result with a fresh install.

    CREATE FUNCTION looks its C symbol up, so this raises an error if one is missing.
    """
    default = db.value(
        "SELECT default_version FROM pg_available_extensions WHERE name = %s", extension
    )
    versions = db.column(
        "SELECT version FROM pg_available_extension_versions WHERE name = %s", extension
    )
    install = {v: f"CREATE EXTENSION {extension} VERSION '{v}'" for v in versions}
    fresh = {v: catalog(db, install[v]) for v in versions}

    faults = []
    for old, new, path in db.rows("SELECT * FROM pg_extension_update_paths(%s)", extension):
        if path:
            updated = catalog(db, install[old], f"ALTER EXTENSION {extension} UPDATE TO '{new}'")
            faults += [f"{path}: {line}" for line in differences(fresh[new], updated)]
        elif new == default:
            faults.append(f"no update from {old} to {new}")
    return faults


def script_faults(root):
    """Only the scripts of the version in the making may be missing from the list."""
    checksums = dict(line.split()[::-1] for line in (root / RELEASED).read_text().splitlines())
    scripts = {f"sql/{path.name}": path.read_bytes() for path in root.glob("sql/ksid--*.sql")}

    faults = [f"{name} is gone" for name in checksums if name not in scripts]
    for name, content in scripts.items():
        if name not in checksums:
            if not name.endswith(f"--{VERSION}.sql"):
                faults.append(f"{name} was never released")
        elif hashlib.sha256(content).hexdigest() != checksums[name]:
            faults.append(f"{name} has changed")
    return faults


@pytest.fixture
def bare(db):
    db.rows("DROP EXTENSION ksid")
    return db


def test_catalog_is_the_snapshot(bare):
    """After a deliberate change to sql/parts, "make generated" renews the snapshot."""
    snapshot = set((ROOT / "test/release/catalog.txt").read_text().splitlines())
    assert differences(snapshot, catalog(bare, "CREATE EXTENSION ksid")) == []
    assert [fact for fact in snapshot if fact.startswith("undescribed")] == []


def test_every_version_installs_and_updates_faithfully(bare):
    assert update_faults(bare, "ksid") == []


def test_released_scripts_are_unchanged():
    assert script_faults(ROOT) == []


def test_released_scripts_are_those_of_the_released_commit(release):
    """The list of checksums could be edited along with a script, but history cannot."""
    installed = {path.name: path.read_bytes() for path in released.scripts(release.bindir)}
    assert installed == {name: (ROOT / "sql" / name).read_bytes() for name in installed}

    listed = {line.split("/")[-1] for line in (ROOT / RELEASED).read_text().splitlines()}
    earlier = {name for name in listed if not name.endswith(f"--{VERSION}.sql")}
    assert earlier <= installed.keys() <= listed, "test/release/released.commit is out of date"


# The checks of updates, on a copy of ksid under another name.

ADDITION = "CREATE FUNCTION added(ulid) RETURNS ulid RETURN $1;\n"


@pytest.fixture
def scratch(bare):
    """The files of an extension whose version "new" is version "old" and one more function."""
    sharedir = bare.value("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'")
    folder = Path(sharedir, "extension")
    control = (ROOT / "ksid.control").read_text()
    script = (ROOT / SCRIPT).read_text()

    (folder / "scratch.control").write_text(control.replace(VERSION, "new"))
    (folder / "scratch--old.sql").write_text(script)
    (folder / "scratch--new.sql").write_text(script + ADDITION)
    yield folder

    # The control file stays: another process's server may be listing the extensions.
    for path in folder.glob("scratch--*"):
        path.unlink()


def test_faithful_update_passes(bare, scratch):
    (scratch / "scratch--old--new.sql").write_text(ADDITION)
    assert update_faults(bare, "scratch") == []


def test_missing_update_is_found(bare, scratch):
    assert update_faults(bare, "scratch") == ["no update from old to new"]


@pytest.mark.parametrize(
    "slip, fact",
    [
        ("DROP FUNCTION added", "function added(ulid)"),
        ("ALTER FUNCTION ulid_generate PARALLEL UNSAFE", "function ulid_generate()"),
        ("GRANT EXECUTE ON FUNCTION ksid_reset_clock TO PUBLIC", "function ksid_reset_clock()"),
        ("COMMENT ON TYPE ulid IS 'Other words.'", "member type public.ulid"),
        ("ALTER TYPE ksuid SET (SEND = NONE)", "type ksuid"),
        ("ALTER OPERATOR = (flake, flake) SET (JOIN = NONE)", "operator =(flake,flake)"),
        ("CREATE CAST (flake AS ulid) WITHOUT FUNCTION", "cast flake as ulid"),
        (
            "ALTER OPERATOR FAMILY ksuid_ops USING btree DROP FUNCTION 4 (ksuid)",
            "family ksuid_ops using btree function 4",
        ),
        ("ALTER SEQUENCE ksid_mark CACHE 2", "relation ksid_mark"),
        ("SELECT pg_extension_config_dump('ksid_mark', 'WHERE false')", "extension properties"),
        ("CREATE VIEW added AS SELECT 1", "undescribed view"),
    ],
)
def test_unfaithful_update_is_found(bare, scratch, slip, fact):
    (scratch / "scratch--old--new.sql").write_text(f"{ADDITION}{slip};")
    faults = update_faults(bare, "scratch")
    assert any(re.match(f"old--new: [-+] {re.escape(fact)}", fault) for fault in faults), faults


def test_dropped_c_symbol_is_found(bare, scratch):
    with open(scratch / "scratch--old.sql", "a") as script:
        script.write("CREATE FUNCTION ksid_gone() RETURNS void AS 'MODULE_PATHNAME' LANGUAGE C;")
    with pytest.raises(psycopg.errors.UndefinedFunction, match="ksid_gone"):
        update_faults(bare, "scratch")


# The checks of scripts, on a copy of the source tree.


@pytest.fixture
def released_tree(tmp_path):
    """A tree in which the present version is released, whether or not it really is."""
    for folder in ("scripts", "sql", "debian", "docs", "test/lib", "test/release"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("Makefile", "ksid.control", "META.json"):
        shutil.copy(ROOT / file, tmp_path)
    listing = subprocess.check_output("sha256sum sql/ksid--*.sql", shell=True, cwd=tmp_path)
    (tmp_path / RELEASED).write_bytes(listing)
    assert script_faults(tmp_path) == []
    return tmp_path


def test_changed_script_is_found(released_tree):
    with open(released_tree / SCRIPT, "a") as script:
        script.write("\n")
    assert script_faults(released_tree) == [f"{SCRIPT} has changed"]


def test_lost_and_stray_scripts_are_found(released_tree):
    (released_tree / SCRIPT).rename(released_tree / "sql/ksid--stray.sql")
    assert script_faults(released_tree) == [
        f"{SCRIPT} is gone",
        "sql/ksid--stray.sql was never released",
    ]


@pytest.mark.parametrize("target", ["generated", "record-release"])
def test_released_version_is_left_alone(released_tree, target):
    """The tree has no git tag to say that the version is released."""
    before = (released_tree / RELEASED).read_text()
    (released_tree / f"sql/parts/{VERSION}/added.sql.in").write_text(ADDITION)
    done = subprocess.run(["make", "-C", released_tree, target], capture_output=True, text=True)
    assert done.returncode != 0 and f"Version {VERSION} is released" in done.stderr
    assert (released_tree / RELEASED).read_text() == before
    assert script_faults(released_tree) == []


def start_version(tree, fragment):
    """Make 999.0.0 with that fragment, and return what both its scripts add."""
    control = tree / "ksid.control"
    control.write_text(control.read_text().replace(VERSION, "999.0.0"))
    (tree / "sql/parts/999.0.0").mkdir()
    (tree / "sql/parts/999.0.0/new.sql.in").write_text(fragment)
    subprocess.run([tree / "scripts/build-sql.sh"], check=True)

    update = (tree / f"sql/ksid--{VERSION}--999.0.0.sql").read_text()
    added = update.partition("DROP FUNCTION ksid_note_update();\n")[2]
    assert (tree / "sql/ksid--999.0.0.sql").read_text() == (ROOT / SCRIPT).read_text() + added
    return added


def test_new_version_reaches_the_derived_files(released_tree, new_server):
    assert start_version(released_tree, ADDITION) == f"\n{ADDITION}"
    env = new_server().start().environment()
    subprocess.run(["scripts/generate.sh"], cwd=released_tree, env=env, check=True)
    assert (released_tree / "META.json").read_text().count("999.0.0") == 3
    assert "(999.0.0-1)" in (released_tree / "debian/changelog").read_text()


def test_new_type_expands_as_the_guide_says(released_tree):
    fragment = "-- expand: id_type xid 16 A new ID.\n-- expand: horizon_function xid xid\n"
    added = start_version(released_tree, fragment)
    assert all(text in added for text in ("'A new ID.'", "xid_lt", "xid_timestamp", "xid_horizon"))
    assert not re.search("@[A-Z_]+@", added)


def test_meta_json_follows_the_pgxn_specification():
    meta = json.loads((ROOT / "META.json").read_text())
    required = {"name", "version", "abstract", "maintainer", "license", "provides", "meta-spec"}
    optional = {"description", "generated_by", "no_index", "prereqs", "release_status"}
    assert required <= meta.keys() <= required | optional | {"resources", "tags"}
    assert all(meta.values())
    assert meta["meta-spec"]["version"] == "1.0.0"

    provided = meta["provides"]["ksid"]
    assert meta["version"] == provided["version"] == VERSION
    assert re.fullmatch(r"\d+\.\d+\.\d+", VERSION)
    assert provided["file"] == SCRIPT
    assert (ROOT / provided["docfile"]).exists()
    assert all(re.fullmatch(r"[^/\\\x00-\x1f]{2,255}", tag) for tag in meta["tags"])
