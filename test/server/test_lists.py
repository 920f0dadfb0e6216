"""Lists and arrays of times are served when short, and cost little when long."""

import pytest
from plans import EVENTS, assert_served, checked_rows, make_events, tables_read

COUNT = "SELECT count(*) FROM t WHERE ulid_timestamp(id)"
WRITTEN = {
    "constant": "= ANY ('{{{}}}'::{type}[])",
    "unknown": "= ANY ((SELECT '{{{}}}'::{type}[])::{type}[])",
    "computed": "= ANY (CASE WHEN now() IS NOT NULL THEN '{{{}}}'::{type}[] END)",
}


def condition(db, how, count, step, type="timestamptz"):
    """The latest time comes first, and there is a NULL among them."""
    times = db.column(
        f"""SELECT (timestamp '2024-01-10' + n * interval '{step}')::{type}::text
            FROM generate_series({count} - 1, 0, -1) n"""
    )
    return WRITTEN[how].format(",".join([times[0], "NULL", *times[1:]]), type=type)


@pytest.mark.parametrize("how, count", [("constant", 30), ("unknown", 8)])
def test_short_list_reads_only_its_rows(db, how, count):
    make_events(db)
    assert_served(db, f"{COUNT} {condition(db, how, count, '1 day')}", count)


@pytest.mark.parametrize("partitioned", [False, True])
def test_long_list_reads_from_its_first_time_to_its_last(db, partitioned):
    make_events(db, partitioned=partitioned)
    for how in WRITTEN:
        sql = f"{COUNT} {condition(db, how, 200, '30 min')}"
        assert checked_rows(db, sql) == [(200,)]
        assert_served(db, sql, EVENTS // 10)
        for type in ("date", "timestamp"):
            assert checked_rows(db, f"{COUNT} {condition(db, how, 70, '1 day', type)}") == [(70,)]


def test_few_times_skip_the_partitions_between_them(db):
    make_events(db, partitioned=True)
    assert len(tables_read(db, f"{COUNT} {condition(db, 'constant', 7, '2 weeks')}")) == 7


def test_list_with_no_index_is_left_alone(db):
    make_events(db)
    db.rows("ALTER TABLE t DROP CONSTRAINT t_pkey; DROP INDEX t_tenant_id_idx")
    assert "id >=" not in db.plan(f"{COUNT} {condition(db, 'constant', 20, '1 day')}")


@pytest.mark.parametrize("how", ["constant", "unknown"])
def test_memory_does_not_grow_as_the_list_times_the_partitions(db, how):
    make_events(db, partitioned=True)
    sql = f"{COUNT} {condition(db, how, 2000, '1 hour')}"
    held = {}
    for state in ("on", "off"):
        db.rows(f"BEGIN; SET LOCAL ksid.enable_time_rewrite = {state}")
        db.rows(f"DECLARE c CURSOR FOR {sql}; MOVE c")
        held[state] = db.value("SELECT sum(total_bytes) FROM pg_backend_memory_contexts")
        db.rows("ROLLBACK")
    assert held["on"] < 2 * held["off"]


def test_members_of_a_union_share_the_ranges(db):
    make_events(db, partitioned=True)
    arm = "SELECT ulid_timestamp(id) at FROM t"
    sql = f"SELECT FROM ({arm} UNION ALL {arm}) u WHERE at {condition(db, 'unknown', 5, '1 day')}"
    plan = db.plan(sql)
    assert "ksid_time_bound" in plan and " OR " not in plan


def test_two_short_lists_do_not_both_get_ranges_for_every_partition(db):
    make_events(db, partitioned=True)
    db.rows("SET timezone = UTC")
    days = "::date IN ('2024-01-10', '2024-01-20', '2024-02-10')"
    assert " OR " in db.plan(f"{COUNT}{days}")
    both = f"{COUNT}{days} AND ulid_timestamp(id){days.replace('-20', '-21')}"
    assert "ksid_time_bound" in db.plan(both) and " OR " not in db.plan(both)
    assert checked_rows(db, both) == db.rows(f"{COUNT}::date IN ('2024-01-10', '2024-02-10')")


def test_long_list_with_a_time_that_the_clocks_skip(db):
    """02:30 is read as 03:30, and so is later than the list's last time."""
    db.rows(
        """SET timezone = 'America/New_York'; CREATE TABLE t (id ulid PRIMARY KEY);
           INSERT INTO t SELECT ulid_min(timestamptz '2024-03-09' + n * interval '10 min')
           FROM generate_series(0, 200) n"""
    )
    times = [f"2024-03-09 {hour}:{minute}0" for hour in range(20) for minute in range(4)]
    times += ["2024-03-10 02:30", "2024-03-10 03:00"]
    for written in WRITTEN.values():
        test = written.format(",".join(times), type="timestamp")
        assert checked_rows(db, f"{COUNT} {test}") == [(82,)]


@pytest.mark.parametrize("name", ["ulid", "uuidv7", "snowflake"])
def test_long_list_is_not_estimated_as_all_between_its_times(db, name):
    make_events(db, name, f", at timestamptz GENERATED ALWAYS AS ({name}_timestamp(id)) STORED")
    sql = f"SELECT FROM t WHERE at {condition(db, 'constant', 70, '1 day')}"
    assert "id >=" in db.plan(sql)
    assert 35 <= db.value(f"EXPLAIN (FORMAT json) {sql}")[0]["Plan"]["Plan Rows"] <= 140


@pytest.mark.parametrize("partitioned", [False, True])
def test_unknown_array_does_not_take_the_place_of_another_index(db, partitioned):
    """Its ranges seem narrow, but a long array's first one can span the table."""
    make_events(db, partitioned=partitioned)
    sql = f"{COUNT} {condition(db, 'unknown', 30, '3 days')}"
    assert "ksid_time_bound" in db.plan(sql)
    assert "ksid_time_bound" not in db.plan(f"{sql} AND tenant = 4")


def test_long_list_of_another_tables_columns_is_left_alone(db):
    make_events(db)
    db.rows("CREATE TABLE x AS SELECT timestamptz '2024-01-10' AS at; ANALYZE x")
    for count, is_served in [(8, True), (9, False)]:
        times = ", ".join(f"x.at + '{n} days'" for n in range(count))
        sql = f"SELECT count(*) FROM t JOIN x ON ulid_timestamp(id) IN ({times})"
        assert checked_rows(db, sql) == [(count,)]
        assert ("ulid_lower_bound" in db.plan(sql)) == is_served
