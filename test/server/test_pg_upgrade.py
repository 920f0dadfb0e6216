"""pg_upgrade keeps the data, the index files and the mark.

The old server is $OLD_BINDIR (see scripts/sandbox.sh), or else this same version.
"""

import os
import shutil

import stored_data


def test_upgrade(new_server):
    old_bindir = os.environ.get("OLD_BINDIR") or os.path.dirname(shutil.which("pg_upgrade"))

    # The two must agree on checksums, whose default changed in 18.
    old = new_server(bindir=old_bindir, fake_clock=True, initdb_options=["--data-checksums"])
    new = new_server(initdb_options=["--data-checksums"])

    old.set_clock(stored_data.AHEAD_SECONDS)
    with old.start().connect() as db:
        db.rows("CREATE EXTENSION ksid")
        stored_data.create(db)
        expected = stored_data.contents(db)
    old.stop()

    new.run("pg_upgrade", "-U", "postgres", "-b", old_bindir, "-d", old.data, "-D", new.data)

    with new.start().connect() as db:
        stored_data.verify(db, expected)

        # The upgrade makes the objects one by one; each must be a member again.
        db.rows("DROP EXTENSION ksid CASCADE")
        db.rows("CREATE EXTENSION ksid")
