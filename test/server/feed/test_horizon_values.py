"""Where a horizon lies among the IDs."""

import pytest
from cluster import wait_until
from feed import WITH_RANDOM_BITS, Feed
from formats import SQL_TYPES


@pytest.mark.parametrize(
    "name, option",
    [
        *((name, "") for name in SQL_TYPES),
        *(("snowflake", f"'{layout}'") for layout in ("discord", "sonyflake", "mastodon")),
        ("simpleflake", "'2020-01-01 00:00:00.0005Z'"),
    ],
)
def test_horizon_lies_between_earlier_and_later_ids(db, name, option):
    generate, horizon = (f"SELECT {name}_{verb}({option})" for verb in ("generate", "horizon"))
    below = f"SELECT %s::{SQL_TYPES[name]} < %s::{SQL_TYPES[name]}"
    for _ in range(10):
        earlier = db.value(generate)
        if name not in WITH_RANDOM_BITS:
            db.rows("SELECT pg_sleep(0.01)")
        between, later = db.rows(f"{horizon}, ({generate})")[0]
        assert db.value(below, earlier, between) and not db.value(below, later, between)


@pytest.mark.parametrize("name", ["snowflake"])
def test_lower_node_later_in_the_same_tick(db, reader):
    layout = "'epoch=2020-01-01 tick=1s time=40 node=10 sequence=12'"
    feed = Feed("snowflake")
    db.rows(f"ALTER TABLE events ALTER id SET DEFAULT snowflake_generate({layout}, 0)")

    def poll():
        return feed.accept(reader.rows(feed.query(f"snowflake_horizon({layout})")))

    for node in (3, 2, 1):
        db.rows(f"INSERT INTO events VALUES (snowflake_generate({layout}, {node}), {node})")
        poll()
    last = f"SELECT max(id) < snowflake_horizon({layout}) FROM events"
    wait_until(lambda: db.value(last), "the tick to end")
    poll()
    assert sorted(feed.delivered) == [1, 2, 3]


def test_times_that_the_format_cannot_hold(db):
    assert db.value("SELECT snowflake_horizon('twitter epoch=9000-01-01')") == 0
    assert db.value("SELECT simpleflake_horizon('9000-01-01')") == 0
    assert db.value("SELECT snowflake_horizon('epoch=2000-01-01 time=4 sequence=4')") == 255
