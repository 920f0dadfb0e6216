"""A table whose queries would not load the library is reported, and the remedy works."""

import pytest
from plans import make_events, rows_read
from test_generated import ONE_DAY, STORED

REMEDIES = "SELECT remedy FROM ksid_check() WHERE problem = 'library_not_loaded'"


def first_query_reads(server, dbname):
    with server.connect(dbname) as fresh:
        return rows_read(fresh, ONE_DAY)


@pytest.mark.parametrize("name, partitioned", [("uuidv7", False), ("snowflake", True)])
def test_remedy_serves_the_first_query(server, dbname, db, name, partitioned):
    make_events(db, name, STORED.format(f"{name}_timestamp(id)"), partitioned)
    assert first_query_reads(server, dbname) > 1000
    db.rows(db.value(REMEDIES))
    assert first_query_reads(server, dbname) <= 7 * 96
    assert db.rows(REMEDIES) == []


@pytest.mark.parametrize(
    "name, change",
    [
        ("ulid", "SELECT"),
        ("uuidv7", "CREATE INDEX ON t (created_at)"),
        ("uuidv7", "CREATE INDEX ON t (n, uuidv7_timestamp(id))"),
        ("uuidv7", "ALTER DATABASE {} SET session_preload_libraries = 'ksid'"),
    ],
)
def test_what_is_served_is_not_reported(server, dbname, db, name, change):
    make_events(db, name, STORED.format(f"{name}_timestamp(id)"))
    db.rows(change.format(dbname))
    assert first_query_reads(server, dbname) == 96
    assert server.sql(REMEDIES, dbname=dbname) == []
