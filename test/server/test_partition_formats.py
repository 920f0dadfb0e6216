"""The partition functions take the format and layout from the table."""

import pytest
from formats import SQL_TYPES
from partitioning import WEEK, create, drop, listing, names, partitioned
from psycopg.errors import InvalidParameterValue

EPOCH = "'2020-01-01Z'"
OWN_EPOCH = "'epoch=2020-01-01 time=41 sequence=23'"
DISCORD = "bigint DEFAULT snowflake_generate('discord')"

# A key's type and default, the first ID of a time, and how a call would name all that.
KEYS = {
    **{
        name: (type, f"{name}_generate()", f"{name}_min(%s)", f"'{name}'")
        for name, type in SQL_TYPES.items()
    },
    "ulid in uuid": ("uuid", "ulid_generate_random()", "ulid_min(%s)", "'ulid'"),
    "uuidv6 in ulid": ("ulid", "uuidv6_generate()", "uuidv6_min(%s)", "'uuidv6'"),
    "flake in uuid": ("uuid", "flake_generate()::uuid", "flake_min(%s)::uuid", "'flake'"),
    "discord": (
        "bigint",
        "snowflake_generate(node => 1, layout => 'discord'::text)",
        "snowflake_min(%s, 'discord')",
        "'snowflake', 'discord'",
    ),
    "own epoch": (
        "bigint",
        f"simpleflake_generate_at(now(), {EPOCH})",
        f"simpleflake_min(%s, {EPOCH})",
        f"'snowflake', {OWN_EPOCH}",
    ),
}


def day(number):
    return f"2024-01-0{number} 00:00:00+00"


def ways_to_call(whole):
    """Every way to leave something out, and the way that leaves out nothing."""
    format, _, layout = whole.partition(", ")
    ways = {"", ", NULL", ", NULL, NULL", f", {whole}"}
    if layout:
        ways |= {f", layout => {layout}"}
    if layout != OWN_EPOCH:
        ways |= {f", {format}", f", {format}, NULL"}
    return sorted(ways)


def assert_understood(db, first_id, way):
    """The table has partitions for 1 and 2 January."""
    with db.connection.transaction(force_rollback=True):
        assert create(db, f"'t', '{day(1)}', '{day(4)}', '1 day'{way}") == ["t_p20240103"]
        assert listing(db, f"'t'{way}") == [
            (f"t_p2024010{n}", day(n), day(n + 1)) for n in (1, 2, 3)
        ]
        insert = f"INSERT INTO t VALUES ({first_id}) RETURNING tableoid::regclass::text"
        assert db.value(insert, day(3)) == "t_p20240103"
        assert drop(db, f"'t', '{day(2)}'{way}") == ["t_p20240101"]


@pytest.mark.parametrize("source", ["default", "domain", "parent", "partitions"])
def test_every_way_of_leaving_an_argument_out(db, source):
    for type, default, first_id, whole in KEYS.values():
        with db.connection.transaction(force_rollback=True):
            if source == "domain":
                db.rows(f"CREATE DOMAIN key AS {type} DEFAULT {default}")
            key = {"default": f"{type} DEFAULT {default}", "domain": "key"}.get(source, type)
            partitioned(db, key)
            if source == "parent":
                db.rows(
                    f"""CREATE TABLE top (n int, id {type} DEFAULT {default}) PARTITION BY LIST (n);
                        ALTER TABLE top ATTACH PARTITION t DEFAULT"""
                )
            for name in create(db, f"'t', '{day(1)}', '{day(3)}', '1 day', {whole}"):
                if source != "partitions":
                    db.rows(f"COMMENT ON TABLE {name} IS NULL")
            for way in ways_to_call(whole):
                assert_understood(db, first_id, way)


def assert_refused(db, way, words):
    before = db.rows("TABLE pg_inherits")
    for function, arguments in (create, f"'t', {WEEK}"), (listing, "'t'"), (drop, "'t', now()"):
        with pytest.raises(InvalidParameterValue, match=words):
            function(db, arguments + way)
    assert db.rows("TABLE pg_inherits") == before


@pytest.mark.parametrize("has_default", [True, False])
def test_contradictions(db, has_default):
    for key, wrong in {
        "discord": ["'snowflake', 'twitter'", "layout => 'sonyflake'", "'simpleflake'"],
        "snowflake": ["layout => 'discord'", "layout => 'twitter epoch=2020-01-01'"],
        "simpleflake": ["'snowflake'", f"layout => {OWN_EPOCH}"],
        "own epoch": ["layout => 'twitter epoch=2020-01-01'"],
        "uuidv6": ["'uuidv7'", "'ulid'"],
        "uuidv7": ["'uuidv6'", "'uuidv8'", "'flake'"],
        "uuidv8": ["'uuidv7'"],
        "ulid": ["'uuidv6'", "'uuidv7'"],
        "flake in uuid": ["'ulid'"],
    }.items():
        type, default, _, whole = KEYS[key]
        partitioned(db, f"{type} DEFAULT {default}" if has_default else type)
        create(db, f"'t', '{day(1)}', '{day(2)}', '1 day', {whole}")
        for way in wrong:
            assert_refused(db, f", {way}", "contradicts table")
        db.rows("DROP TABLE t")


def test_the_servers_own_uuidv7(db):
    if db.connection.info.server_version < 180000:
        pytest.skip("uuidv7() came with PostgreSQL 18")
    partitioned(db, "uuid DEFAULT uuidv7()")
    assert_refused(db, ", 'uuidv6'", "contradicts table")
    create(db, f"'t', '{day(1)}', '{day(3)}', '1 day'")
    for way in ways_to_call("'uuidv7'"):
        assert_understood(db, "uuidv7_min(%s)", way)

    # A shifted time does not tell a row's age.
    db.rows("DROP TABLE t")
    partitioned(db, "uuid DEFAULT uuidv7('-1 year')")
    assert_refused(db, "", "format is required")


def test_simpleflake_takes_the_epoch_of_the_table(db):
    partitioned(db, f"bigint DEFAULT simpleflake_generate({EPOCH})")
    db.rows("SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Kolkata'")
    create(db, "'t', '2024-01-01Z', '2024-01-03Z', '1 day', 'simpleflake'")
    db.rows("RESET ALL; ALTER TABLE t ALTER id DROP DEFAULT")
    for way in "", ", 'simpleflake'", f", layout => {OWN_EPOCH}":
        assert_understood(db, f"simpleflake_min(%s, {EPOCH})", way)


def test_a_default_that_changed_its_layout(db):
    partitioned(db, DISCORD)
    create(db, f"'t', {WEEK}")
    db.rows("ALTER TABLE t ALTER id SET DEFAULT snowflake_generate()")
    for way in "", ", layout => 'twitter'", ", layout => 'discord'":
        assert_refused(db, way, 'was made for "snowflake discord"')


@pytest.mark.parametrize("old, new", [("ulid", "uuidv7"), ("uuidv7", "ulid"), ("uuidv8", "uuidv7")])
def test_a_default_that_changed_to_a_format_with_the_same_times(db, old, new):
    partitioned(db, f"uuid DEFAULT {old}_generate()")
    for name in create(db, f"'t', '{day(1)}', '{day(4)}', '1 day'"):
        db.rows(f"COMMENT ON TABLE {name} IS NULL")
    db.rows(f"ALTER TABLE t ALTER id SET DEFAULT {new}_generate()")
    create(db, f"'t', '{day(2)}', '{day(7)}', '1 day'")
    for name in old, new:
        db.rows(f"INSERT INTO t VALUES ({name}_min(%s))", day(4))
    drop(db, "'t', '2024-01-05 12:00', 'ulid'")
    assert names(db) == ["t_p20240105", "t_p20240106"]


@pytest.mark.parametrize("name", ["snowflake", "simpleflake"])
def test_a_default_whose_layout_cannot_be_read(db, name):
    type = "snowflake_layout" if name == "snowflake" else "timestamptz"
    db.rows(f"CREATE FUNCTION mine() RETURNS {type} LANGUAGE plpgsql AS 'BEGIN RAISE ''ran''; END'")
    partitioned(db, f"bigint DEFAULT {name}_generate(mine())")
    for way in "", f", '{name}'":
        assert_refused(db, way, "not a constant")
    create(db, f"'t', '{day(1)}', '{day(3)}', '1 day', layout => {OWN_EPOCH}")
    assert_understood(db, f"simpleflake_min(%s, {EPOCH})", "")


def test_dropping_needs_a_layout_that_nothing_gives(db):
    partitioned(db, "bigint")
    db.rows(
        """CREATE TABLE old PARTITION OF t FOR VALUES FROM (snowflake_min('2024-01-01', 'discord'))
               TO (snowflake_min('2024-01-02', 'discord'));
           COMMENT ON TABLE old IS 'ksid format: snowflake nonsense'"""
    )
    assert_refused(db, "", "format is required")

    # Partitions made under a guess must not come to speak for the table.
    create(db, f"'t', {WEEK}, 'snowflake'")
    with pytest.raises(InvalidParameterValue, match="layout is required"):
        drop(db, "'t', '2023-01-01', 'snowflake'")
    assert drop(db, "'t', '2024-01-02', layout => 'discord'") == ["old"]


def test_twitter_may_be_passed_to_reach_detach(db):
    partitioned(db)
    create(db, f"'t', {WEEK}")
    assert drop(db, f"'t', '{day(2)}', NULL, 'twitter', true") == ["t_p20240101"]


def test_the_format_survives_a_dump(server, dbname, db):
    partitioned(db, "bigint")
    first, second = create(db, f"'t', '{day(1)}', '{day(3)}', '1 day', layout => 'discord'")
    db.rows(f"COMMENT ON TABLE {first} IS E'Ours.\\r\\nksid format: snowflake discord\\r\\nToo.'")
    db.rows(f"COMMENT ON TABLE {second} IS 'Only ours.'")
    dump = server.run("pg_dump", dbname)
    db.rows("DROP TABLE t; DROP EXTENSION ksid")
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", dbname, stdin=dump)
    assert_understood(db, "snowflake_min(%s, 'discord')", "")


def test_before_and_after_the_update(server, dbname, db):
    db.rows("DROP EXTENSION ksid; CREATE EXTENSION ksid VERSION '1.1.0'")
    partitioned(db, DISCORD)
    create(db, f"'t', '{day(1)}', '{day(3)}', '1 day'")
    partitioned(db, "bigint", "bare")
    db.rows(
        f"""CREATE TABLE old PARTITION OF bare FOR VALUES FROM (1) TO (2);
            CREATE VIEW days AS SELECT starts_at::text FROM ksid_partitions('t', 'snowflake');
            CREATE FUNCTION retire() RETURNS bigint
                RETURN (SELECT count(*) FROM ksid_drop_partitions('t', '{day(2)}', 'snowflake'))"""
    )
    old_dump = server.run("pg_dump", dbname)

    def check():
        for way in ways_to_call("'snowflake', 'discord'"):
            assert_understood(db, "snowflake_min(%s, 'discord')", way)
        assert_refused(db, ", 'snowflake', 'twitter'", "contradicts table")
        with pytest.raises(InvalidParameterValue, match="layout is required"):
            drop(db, "'bare', now(), 'snowflake'")
        with db.connection.transaction(force_rollback=True):
            assert drop(db, "'bare', now(), 'snowflake', 'twitter'") == ["old"]
            assert db.column("TABLE days") == [day(1), day(2)]
            assert db.value("SELECT retire()") == 1
            assert names(db) == ["t_p20240102"]

    check()
    db.rows("ALTER EXTENSION ksid UPDATE")
    check()
    db.rows("DROP TABLE t, bare CASCADE; DROP EXTENSION ksid")
    server.run("psql", "-X", "-v", "ON_ERROR_STOP=1", dbname, stdin=old_dump)
    check()
