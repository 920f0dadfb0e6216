"""ksid_horizon_holders() shows who holds the horizon back."""

from feed import pid


def test_holders_oldest_first(connect, db):
    sessions = [connect() for _ in range(3)]
    times = []
    for session, name in zip(reversed(sessions), ["ksuid", "snowflake", "uuidv7"]):
        now = "SELECT clock_timestamp()"
        before = session.value(f"BEGIN; {now}")
        times.append((before, session.value(f"SELECT {name}_generate(); {now}")))
    sessions[2].rows("SELECT ulid_generate()")
    sessions[1].rows("PREPARE TRANSACTION 'p'")

    holders = db.rows("SELECT pid, since FROM ksid_horizon_holders()")
    assert [number for number, _ in holders] == [pid(sessions[2]), None, pid(sessions[0])]
    assert all(start <= since <= end for (_, since), (start, end) in zip(holders, times))


def test_holders_hide_what_pg_stat_activity_hides(connect, db, slow):
    own, watcher = connect(user="ordinary"), connect(user="ordinary")
    slow.rows("SELECT ulid_generate()")
    own.rows("BEGIN; SELECT ulid_generate()")
    shown = """SELECT pid, since IS NOT NULL, xact_start IS NOT NULL
               FROM ksid_horizon_holders() WITH ORDINALITY JOIN pg_stat_activity USING (pid)
               ORDER BY ordinality"""
    assert watcher.rows(shown) == [(pid(own), True, True), (pid(slow), False, False)]
    db.rows("GRANT pg_read_all_stats TO ordinary")
    assert watcher.rows(shown) == [(pid(slow), True, True), (pid(own), True, True)]
