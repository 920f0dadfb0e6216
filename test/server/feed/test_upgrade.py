"""With new files under a running server, every horizon is right or says to restart."""

import pytest
from feed import Feed, create_events, insert
from psycopg import errors


def assert_asks_for_restart(*sessions):
    for session in sessions:
        with pytest.raises(errors.ObjectNotInPrerequisiteState) as caught:
            Feed().poll(session)
        assert "restart" in caught.value.diag.message_hint.lower()


@pytest.fixture
def server(release, new_server):
    return new_server(bindir=release.bindir).start()


@pytest.fixture
def old(server):
    """A session that has the last release's library, but has not made an ID."""
    with server.connect() as session:
        session.rows("CREATE EXTENSION ksid")
        create_events(session)
        yield session


@pytest.mark.parametrize("first", ["old", "new"])
def test_both_versions_make_ids(release, server, old, first):
    release.install_present_build()
    with server.connect() as new:
        for n, session in enumerate([old, new] * 2 if first == "old" else [new, old] * 2):
            insert(session, n)
        assert_asks_for_restart(old, new)
    assert "terminated by signal" not in server.log.read_text()

    server.stop()
    with server.start().connect() as db:
        assert Feed().poll(db) == [0, 1, 2, 3]


def test_old_reader_does_not_trust_a_new_writer(release, server, old):
    assert Feed().poll(old) == []
    release.install_present_build()
    with server.connect() as new:
        new.rows("BEGIN")
        insert(new, 1)
        assert_asks_for_restart(old)


def test_update_before_the_restart(release, server, old):
    """The old session could go on to call a generator that leaves no trace."""
    release.install_present_build()
    with server.connect() as new:
        new.rows("ALTER EXTENSION ksid UPDATE")
        assert_asks_for_restart(new, old)


def test_update_after_the_restart(release, server, old):
    insert(old, 1)
    release.install_present_build()
    server.stop()
    with server.start().connect() as db:
        assert Feed().poll(db) == [1]
        db.rows("ALTER EXTENSION ksid UPDATE")
        assert Feed().poll(db) == [1]


def test_first_install_needs_no_restart(release, server):
    with server.connect() as db:
        release.install_present_build()
        db.rows("CREATE EXTENSION ksid")
        create_events(db)
        insert(db, 1)
        assert Feed().poll(db) == [1]
