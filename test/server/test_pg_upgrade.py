"""pg_upgrade keeps the data, the index files and the mark.

The old server is $OLD_BINDIR (see scripts/sandbox.sh), or else this same version.
"""

import os
import shutil

import pytest
import stored_data

OLD_BINDIR = os.environ.get("OLD_BINDIR")


def upgrade(new_server, old_bindir, install):
    """Returns the new server, running, and what its tables should hold."""
    # The two must agree on checksums, whose default changed in 18.
    old = new_server(bindir=old_bindir, fake_clock=True, initdb_options=["--data-checksums"])
    new = new_server(initdb_options=["--data-checksums"])

    old.set_clock(stored_data.AHEAD_SECONDS)
    with old.start().connect() as db:
        db.rows(install)
        stored_data.create(db)
        expected = stored_data.contents(db)
    old.stop()

    new.run("pg_upgrade", "-U", "postgres", "-b", old_bindir, "-d", old.data, "-D", new.data)
    return new.start(), expected


def verify(db, expected):
    stored_data.verify(db, expected)

    # The upgrade makes the objects one by one; each must be a member again.
    db.rows("DROP EXTENSION ksid CASCADE")
    db.rows("CREATE EXTENSION ksid")


def test_upgrade(new_server):
    old_bindir = OLD_BINDIR or os.path.dirname(shutil.which("pg_upgrade"))
    new, expected = upgrade(new_server, old_bindir, "CREATE EXTENSION ksid")
    with new.connect() as db:
        verify(db, expected)


@pytest.mark.parametrize("origin", ["last release", *(["older server"] if OLD_BINDIR else [])])
def test_upgrade_and_then_update(request, new_server, origin):
    """pg_upgrade leaves the extension at its old version, which the new library must serve."""
    if origin == "last release":
        old_bindir, install = request.getfixturevalue("release").bindir, "CREATE EXTENSION ksid"
    else:
        old_bindir, install = OLD_BINDIR, "CREATE EXTENSION ksid VERSION '1.0.0'"
    new, expected = upgrade(new_server, old_bindir, install)

    with new.connect() as db:
        assert stored_data.contents(db) == expected
        stored_data.verify_partitions(db)
        db.rows("ALTER EXTENSION ksid UPDATE")
        verify(db, expected)
