"""Updating ksid as the changelog says to, on a server that goes on running."""

from contextlib import contextmanager
from typing import Iterator

import stored_data
from cluster import Cluster, Row, Session
from formats import VERSION
from generators import ORDERED, draw, increasing

Ids = dict[str, list[tuple[int, str]]]

EARLIER_VERSIONS = ["1.0.0", "1.1.0"]
RECENT = "SELECT count(*) FROM ulids WHERE ulid_timestamp(id) >= '2024-01-01 08:00Z'"


def version(db: Session) -> str:
    return str(db.value("SELECT extversion FROM pg_extension WHERE extname = 'ksid'"))


def has_replaced_library(db: Session) -> bool:
    maps = db.value("SELECT pg_read_file('/proc/self/maps')")
    assert "/ksid.so" in maps
    return "/ksid.so (deleted)" in maps


def assert_all_work(sessions: list[Session], expected: dict[str, list[Row]], ids: Ids) -> None:
    """The sessions take turns, so the IDs are in order only if they share their counters."""
    for db in [*sessions, *sessions]:
        for call in ORDERED:
            ids[call] += draw(db, call)
    assert [call for call in ORDERED if not increasing(ids[call])] == []

    for db in sessions:
        assert stored_data.contents(db) == expected
        assert db.value(RECENT) == 31
        assert "Index Cond" in db.plan(RECENT)
        assert db.value("SELECT count(*) FROM ulid_gist WHERE id > ulid_min('epoch')") == 510
        stored_data.verify_partitions(db)


@contextmanager
def updating(cluster: Cluster, start: str) -> Iterator[None]:
    """The cluster runs the last release, and the block puts the present files over it.

    A database of the version "start" is filled before the block, and updated after it.
    """
    ids: Ids = {call: [] for call in ORDERED}

    with cluster.connect() as old:
        old.rows(f"CREATE EXTENSION ksid VERSION '{start}'")
        stored_data.create(old)
        old.rows(f"ANALYZE ulids; PREPARE recent AS {RECENT}")
        expected = stored_data.contents(old)
        assert_all_work([old], expected, ids)

        yield
        with cluster.connect() as new:
            new.rows(f"PREPARE recent AS {RECENT}")
            assert_all_work([old, new], expected, ids)
            assert [db.value("EXECUTE recent") for db in (old, new)] == [31, 31]
            assert has_replaced_library(old) and not has_replaced_library(new)
            assert version(new) == start
            with new.connection.transaction(force_rollback=True):
                stored_data.verify_indexes(new)

            new.rows("ALTER EXTENSION ksid UPDATE")
            assert version(new) == VERSION != start
            with cluster.connect() as newest:
                assert_all_work([old, new, newest], expected, ids)
            assert [db.value("EXECUTE recent") for db in (old, new)] == [31, 31]

            stored_data.verify_indexes(new)
            stored_data.verify_foreign_keys(new)
    assert "terminated by signal" not in cluster.log.read_text()
