"""The recipes and tables of docs/migrating.md, on what the other systems really gave."""

import random
from datetime import datetime
from uuid import UUID

import psycopg
import pytest
from manual import table
from recipes import (
    assert_default_has_time,
    assert_foreign_key_holds,
    contents,
    follow,
    in_transaction,
    make_child,
    make_table,
    recipe,
    type_of,
)

PAGE = "docs/migrating.md"
ULID = "01GV5PA9EQG7D82Q3Y4PKBZSYV"


def utc(text):
    return datetime.fromisoformat(text + "+00:00")


def test_the_table_of_readings(db):
    for format, _, _, example, time, details in table(PAGE, "`format`"):
        for prefix in ["", "user_"]:
            text = prefix + example.strip("`")
            name, created_at, found = db.rows("SELECT * FROM ksid_inspect(%s) LIMIT 1", text)[0]
            assert (f"`{name}`", created_at) == (format, utc(time))
            assert found.pop("prefix", "") == prefix.rstrip("_")
            assert {f"`{key}`" for key in found} == set(details.split(", "))


# An ID, and the time, node and sequence that the system's own code read from it.
RECORDED = {
    "TSID": (924252604337826200, "2026-12-25 10:49:52.657"),
    "Sonyflake 2": (104868152650895924, "2026-12-25 10:51:29.870", 4660, 2),
    "Baidu UidGenerator": (180363646902239241, "2016-07-19 10:07:53", 4, 9),
    "pgEdge": (527059775740598440, "2026-12-25 09:47:22.833", 677, 2216),
    # LinkedIn publishes no code. This is the time that an export of the post gives.
    "LinkedIn posts": (7402746946853253120, "2025-12-05 16:33:28.517"),
}


def test_the_table_of_layouts(db):
    layouts = {system: layout.strip("`") for system, layout, _, _ in table(PAGE, "System")}
    assert layouts.keys() == RECORDED.keys()
    for system, (id, time, *fields) in RECORDED.items():
        (parts,) = db.rows("SELECT * FROM snowflake_parts(%s, %s)", id, layouts[system])
        assert parts[: 1 + len(fields)] == (utc(time), *fields), system


def test_old_tweets(db):
    db.rows(
        "CREATE TABLE tweets AS SELECT unnest('{20, 29700859247, 1050118621198921728}'::int8[]) id"
    )
    times = [time for _, time in db.rows(recipe("old-tweets"))]
    assert times == [None, None, utc("2018-10-10 20:19:24.211")]


@pytest.fixture
def messages(db):
    at = "timestamptz '2023-12-01Z' + n * interval '6 hours'"
    make_table(db, "messages", "numeric(20,0)", f"snowflake_from_parts({at}, 1, n, 'discord')")


def test_searching_a_numeric_column(db, messages):
    query = recipe("numeric-search")
    times = sorted(time for _, time in db.rows(query))
    assert times == [utc(f"2024-01-01 {hour:02}:00") for hour in (0, 6, 12, 18)]
    db.rows("SET enable_seqscan = off")
    assert "Index Cond: ((id >= " in db.plan(query)


def test_numeric_to_bigint(db, messages):
    before = contents(db, messages="id::text")
    db.rows(f"INSERT INTO messages VALUES ({2**63})")
    with pytest.raises(psycopg.errors.NumericValueOutOfRange):
        follow(db, "numeric-to-bigint")

    db.rows("DELETE FROM messages WHERE n IS NULL")
    follow(db, "numeric-to-bigint")
    assert (type_of(db, "messages"), contents(db, messages="id::text")) == ("bigint", before)


# A UUID, and HEX(UUID_TO_BIN(it, 1)) from MySQL 9.6.0. Its UUID() made the first.
MYSQL = {
    "dccf6b9a-0050-11f2-b808-02fc00000001": "11F20050DCCF6B9AB80802FC00000001",
    "00112233-4455-6677-8899-aabbccddeeff": "66774455001122338899AABBCCDDEEFF",
}


def test_mysql(db):
    db.rows(recipe("mysql-order"))
    convert = "SELECT uuid_from_mysql(decode(%s, 'hex'))"
    for text, swapped in MYSQL.items():
        assert db.value(convert, swapped) == UUID(text)
    for size in (15, 17):
        with pytest.raises(psycopg.errors.InvalidTextRepresentation):
            db.value(convert, "00" * size)

    made = "SELECT date_trunc('second', uuidv6_timestamp(uuidv6_from_v1(%s)))"
    assert db.value(made, next(iter(MYSQL))) == utc("2026-12-25 10:49:30")


# A Guid and its bytes: two from .NET 10.0.12, where ToByteArray(), new Guid(bytes) and SqlGuid
# agree, and SQL Server's CONVERT(binary(16), ...) as question 121869 of dba.stackexchange shows it.
GUIDS = {
    "00112233-4455-6677-8899-aabbccddeeff": "33221100554477668899AABBCCDDEEFF",
    "0186cb65-25d7-81da-815c-7e25a6bfe7db": "65CB8601D725DA81815C7E25A6BFE7DB",
    "8A737954-CBEC-40CE-A534-2AFFB5A0E207": "5479738AECCBCE40A5342AFFB5A0E207",
}


def test_guid(db):
    assert db.rows(recipe("guid-order")) == [(ULID, ULID)]
    for text, stored in GUIDS.items():
        assert db.rows("SELECT guid_swap(%s), guid_swap(%s)", text, stored) == [
            (UUID(stored), UUID(text))
        ]
    assert db.value("SELECT ulid_timestamp(guid_swap(%s::ulid)::ulid)", ULID).year == 5516


def test_objectids_keep_time_and_order_and_come_back(db):
    db.rows(recipe("objectid-ulid"))
    chance = random.Random(12)
    seconds = [0, 1, 1350508407, 2**31 - 1, 2**31, 2**32 - 1]
    tails = [0, 2**64 - 1, *(chance.getrandbits(64) for _ in range(50))]
    objectids = sorted(f"{second:08x}{tail:016x}" for second in seconds for tail in tails)

    rows = db.rows(
        """SELECT ulid_to_objectid(id), extract(epoch FROM ulid_timestamp(id))
        FROM unnest(%s::text[]) hex, ulid_from_objectid(upper(hex)) id ORDER BY id""",
        objectids[::-1],
    )
    assert rows == [(hex, int(hex[:8], 16)) for hex in objectids]


def test_what_is_no_objectid(db):
    db.rows(recipe("objectid-ulid"))
    for id in [f"'{ULID}'", "ulid_max('2024-01-01Z')", "ulid_min('2107-01-01Z')"]:
        assert db.value(f"SELECT ulid_to_objectid({id})") is None
    for text in ["", "a" * 22, "a" * 23, "a" * 26, "g" + "a" * 23, "a" * 23 + "g"]:
        with pytest.raises(psycopg.DataError):
            db.value("SELECT ulid_from_objectid(%s)", text)


@pytest.mark.parametrize("base", ["text", "char(26)", "uuid", "bytea"])
def test_own_domain(db, base):
    make_table(db, "users", base, f"ulid_generate()::{base}")
    make_child(db, "orders", "user_id", base, "users")
    before = contents(db, users="id::ulid", orders="user_id::ulid")
    db.rows(
        f"""DROP EXTENSION ksid;
        CREATE DOMAIN ulid AS {base} CHECK (VALUE::text <> '');
        CREATE FUNCTION ulid_generate() RETURNS ulid RETURN NULL::ulid;
        ALTER TABLE users ALTER id TYPE ulid, ALTER id SET DEFAULT ulid_generate();
        ALTER TABLE orders ALTER user_id TYPE ulid"""
    )
    with pytest.raises(psycopg.errors.DuplicateObject):
        db.rows("CREATE EXTENSION ksid")

    # The opening comment is about text. A uuid is not even rewritten.
    if base == "uuid":
        in_transaction(db, recipe("from-own-domain"))
    else:
        follow(db, "from-own-domain")

    assert contents(db, users="id", orders="user_id") == before
    assert_default_has_time(db, "users", "ulid_timestamp(id)")
    assert_foreign_key_holds(db, "orders", "user_id", "users")


@pytest.mark.parametrize("type", ["ulid", "ksuid"])
@pytest.mark.parametrize("plans", ["force_custom_plan", "force_generic_plan"])
def test_prefix_search(db, type, plans):
    sql = recipe("prefix-search")
    if type == "ksuid":
        sql = sql.replace("ulid_", "ksuid_").replace("26", "27").replace("'Z'", "'z'")
    at = "timestamptz '2024-01-01Z' + n / 4 * interval '1 minute'"
    make_table(db, "events", type, f"{type}_generate_at({at})")
    db.rows(f"SET enable_seqscan = off; SET plan_cache_mode = {plans}; {sql}")
    ids = db.column("SELECT id FROM events ORDER BY id")

    def search(prefix):
        return sorted(db.column(f"EXECUTE starting_with('{prefix}')"))

    for length in range(1, len(ids[100]) + 1):
        prefix = ids[100][:length]
        assert search(prefix) == [id for id in ids if id.startswith(prefix)]
    assert search(ids[100].lower()) == ([ids[100]] if type == "ulid" else [])
    assert [search(text) for text in ["", "0%", "z", ids[100] + "0"]] == [[]] * 4
    assert "Index Cond: ((id >= " in db.plan(f"EXECUTE starting_with('{ids[100][:8]}')")
