"""The SQL in clients.md, for text that may be no ID."""

import psycopg
import pytest
from manual import ROOT, example

PAGE = "docs/clients.md"


@pytest.fixture
def event(db):
    """The ID of one row in the examples' large table."""
    db.rows((ROOT / "examples/schema.sql").read_text())
    return db.value("INSERT INTO events (body) VALUES ('new') RETURNING id")


@pytest.mark.parametrize("plans", ["custom", "generic"])
def test_id_from_a_url(db, event, plans):
    db.rows(f"SET plan_cache_mode = force_{plans}_plan")
    db.rows("PREPARE find AS " + example(PAGE, "from-url"))

    for spelling in (event, event.lower(), db.value("SELECT %s::ulid::uuid", event)):
        assert db.column(f"EXECUTE find('{spelling}')") == [event]
    for junk in ("", "favicon.ico", "42", event[:-1], "Z" * 26):
        assert db.rows(f"EXECUTE find('{junk}')") == []
    assert "Index Cond: (id = " in db.plan(f"EXECUTE find('{event}')")


@pytest.fixture
def audit(db, event):
    db.rows("CREATE TABLE audit (kind text, ref text, action text)")
    db.rows("INSERT INTO audit VALUES ('event', %s, 'created'), ('user', '42', 'renamed')", event)
    db.rows("INSERT INTO audit SELECT 'user', n, 'created' FROM generate_series(1, 10000) n")
    db.rows("ANALYZE audit")


def test_polymorphic_join_survives_where_a_cast_raises(db, event, audit):
    join = example(PAGE, "polymorphic-join")
    with_cast = join.replace("ulid_or_null(audit.ref)", "audit.ref")
    assert db.rows(join) == db.rows(with_cast) == [(event, "created")]

    # An outer join keeps the rows of other kinds, so they reach the cast.
    assert (event, "created") in db.rows(join.replace("JOIN", "LEFT JOIN"))
    with pytest.raises(psycopg.errors.InvalidTextRepresentation):
        db.rows(with_cast.replace("JOIN", "LEFT JOIN"))


def test_polymorphic_join_is_indexed_both_ways(db, event, audit):
    join = example(PAGE, "polymorphic-join").rstrip(";\n")
    assert "Index Cond: (id = ulid_or_null(audit.ref))" in db.plan(join)

    db.rows(example(PAGE, "polymorphic-index"))
    of_one_event = f"{join} WHERE events.id = '{event}'"
    assert db.rows(of_one_event) == [(event, "created")]
    assert "audit_event" in db.plan(of_one_event)
