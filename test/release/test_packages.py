"""The checks of "make test-packages", which leaves the packages in $KSID_INPUT.

They run inside sandbox.sh, so the installation that they change is a private one.
"""

import os
import shutil
import subprocess
import zipfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from cluster import Cluster
from formats import IDENTITY, VERSION
from live_update import EARLIER_VERSIONS, updating, version
from manual import blocks, broken_links
from released import folder

PACKAGES = Path(os.environ["KSID_INPUT"])
ZIP = PACKAGES / f"present/ksid-{VERSION}.zip"
BINDIR = os.path.dirname(shutil.which("postgres"))
EXTENSIONS = folder(BINDIR, "--sharedir") / "extension"
MAJOR = Path(BINDIR).parent.name


def run(*command, **options):
    return subprocess.run(command, check=True, **options)


def deb(release):
    (path,) = PACKAGES.glob(f"{release}/postgresql-{MAJOR}-ksid_*.deb")
    return path


@pytest.fixture(scope="module")
def root():
    """The private installation repeats the real one's paths under this, but has no headers."""
    real = folder(os.path.dirname(os.environ["PG_CONFIG"]), "--includedir-server")
    private = folder(BINDIR, "--includedir-server")
    assert private != real, "this needs the distribution's PostgreSQL first in PATH"
    private.parent.mkdir(parents=True)
    private.symlink_to(real)

    root = Path(str(private).removesuffix(str(real)))
    (root / "var/lib/dpkg").mkdir(parents=True)
    return root


def dpkg(root, *arguments):
    """The server is in that root too, but its database of packages does not know."""
    force = "--force-not-root,bad-path,depends"
    run("dpkg", f"--root={root}", f"--log={root}/dpkg.log", force, *arguments)


def make(tree, *goals, env=None):
    run(
        "make", "-sC", tree, f"-j{os.cpu_count()}", f"PG_CONFIG={BINDIR}/pg_config", *goals, env=env
    )


@pytest.fixture
def last_release(root):
    """Only the last release's files are installed, so a package cannot pass on another's."""
    dpkg(root, "--purge", f"postgresql-{MAJOR}-ksid")
    for path in [*folder(BINDIR, "--pkglibdir").glob("ksid.*"), *EXTENSIONS.glob("ksid[.-]*")]:
        path.unlink()
    dpkg(root, "--install", deb("released"))


def assert_updates(install):
    """One installation goes over a running server of each earlier version."""
    with ExitStack() as stack:
        for start in EARLIER_VERSIONS:
            running = stack.enter_context(Cluster(IDENTITY))
            stack.enter_context(updating(running, start))
        install()


def assert_serves_a_new_user(tree=None):
    """On a server with default settings, as a reader has."""
    with Cluster() as new:
        psql = ["psql", "-X", "-v", "ON_ERROR_STOP=1"]
        new.run(*psql, stdin="".join(text for label, text in blocks("README.md") if not label))
        with new.connect() as db:
            assert version(db) == VERSION

        new.run("createdb", "portable")
        new.run(*psql, "-f", EXTENSIONS / "ksid-portable.sql", "portable")
        assert new.sql("SELECT uuidv7_generate()", dbname="portable")[0][0].version == 7

        if tree:
            make(tree, "installcheck", env=new.environment())


def test_zip_is_one_folder_without_ci_files():
    names = zipfile.ZipFile(ZIP).namelist()
    assert f"ksid-{VERSION}/META.json" in names
    assert {name.split("/")[0] for name in names} == {f"ksid-{VERSION}"}
    assert [name for name in names if name.split("/")[1].startswith((".git", ".ci"))] == []


def test_zip(last_release, tmp_path):
    run("unzip", "-q", ZIP, "-d", tmp_path)
    tree = tmp_path / f"ksid-{VERSION}"
    assert_updates(lambda: make(tree, "install"))
    assert_serves_a_new_user(tree)


def test_clone(last_release):
    """As a user's would, it holds the last release's objects when it gets the new commits."""
    tree = PACKAGES / "clone"
    make(tree, "install", "COPT=-O0")

    def pull_and_install():
        run("git", "-C", tree, "checkout", "--quiet", "-")
        make(tree, "install")

    assert_updates(pull_and_install)
    assert_serves_a_new_user(tree)


def test_deb(last_release, root):
    fields = subprocess.check_output(["dpkg-deb", "--field", deb("present"), "Depends"], text=True)
    assert f"postgresql-{MAJOR}" in fields.replace(",", " ").split()
    assert_updates(lambda: dpkg(root, "--refuse-downgrade", "--install", deb("present")))
    assert_serves_a_new_user()


def test_deb_has_the_whole_manual(tmp_path):
    run("dpkg-deb", "--extract", deb("present"), tmp_path)
    manual = tmp_path / f"usr/share/doc/postgresql-{MAJOR}-ksid"
    assert (manual / "README.md").exists() and broken_links(manual) == []
