"""A database made by the last release, built from its commit, works with the present one."""

import pytest
import stored_data
from formats import VERSION
from live_update import EARLIER_VERSIONS, updating, version


@pytest.mark.parametrize("start", EARLIER_VERSIONS)
def test_running_server(release, new_server, start):
    with updating(new_server(bindir=release.bindir).start(), start):
        release.install_present_build()


def test_dump_restores(release, new_server):
    source, target = new_server(bindir=release.bindir, fake_clock=True), new_server().start()
    source.set_clock(stored_data.AHEAD_SECONDS)
    with source.start().connect() as db:
        db.rows("CREATE EXTENSION ksid")
        stored_data.create(db)
        expected = stored_data.contents(db)

    target.run("psql", "-X", "-v", "ON_ERROR_STOP=1", stdin=source.run("pg_dump"))
    with target.connect() as db:
        assert version(db) == VERSION
        stored_data.verify(db, expected)
