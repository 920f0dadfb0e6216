"""Known answers: those of known_answers.py, and with "make test VECTORS=dir" a folder's too.

The folder holds a tab-separated file for each of the tests below, with a header row and no
quoting. The columns that a test reads are the ones that its file must have.
"""

import csv
import os
from pathlib import Path
from uuid import UUID

import known_answers
import psycopg

US_PER_DAY = 86_400_000_000
END_OF_TIMESTAMPTZ_MS = 9_224_318_016_000_000


def vectors(name):
    rows = known_answers.rows(name)
    assert rows
    if "KSID_INPUT" in os.environ:
        with open(Path(os.environ["KSID_INPUT"], f"{name}.tsv"), encoding="utf-8") as file:
            rows += csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return rows


def test_the_reference_gives_the_published_examples():
    """From the READMEs of ULID, KSUID and Flake, Discord's manual, RFC 9562 and TypeID."""

    def columns(row, *names):
        return [str(row[name]) for name in names]

    row = known_answers.ulid(0x01563E3AB5D3D6764C61EFB99302BD5B)
    assert row["text"] == "01ARZ3NDEKTSV4RRFFQ69G5FAV"
    row = known_answers.ksuid(0x0669F7EFB5A1CD34B5F99D1154FB6853345C9735)
    assert columns(row, "text", "unix_s") == ["0ujtsYcgvSTl8PAuAdqWYSMnLOv", "1507608047"]
    row = known_answers.flake(0x134D4235A10109ADD5E0E8F0005)
    assert columns(row, "text", "worker_mac") == ["8HFaR8qWtRlGDHnO57", "10:9a:dd:5e:0e:8f"]
    row = known_answers.snowflake("discord", 175928847299117063)
    assert columns(row, "unix_ms", "node", "sequence") == ["1462015105796", "32", "7"]
    row = known_answers.uuid(6, 0x1EC9414C232AB00, 0x33C89F6BDECED846)
    assert columns(row, "uuid", "v1_equivalent", "unix_us") == [
        "1ec9414c-232a-6b00-b3c8-9f6bdeced846",
        "c232ab00-9414-11ec-b3c8-9f6bdeced846",
        "1645557742000000",
    ]
    row = known_answers.typeid("prefix", 0x0110C8531D0952D8D73E1194E95B5F19)
    assert row["text"] == "prefix_0123456789abcdefghjkmnpqrs"


def instant(unix_us):
    """SQL for an exact time. Python's years end at 9999, and to_timestamp() rounds."""
    days, us = divmod(unix_us, US_PER_DAY)
    return f"(timestamptz 'epoch' + interval '{days} days {us // 10**6}.{us % 10**6:06} seconds')"


def check(db, row, *claims):
    """Each claim is a condition in SQL."""
    (results,) = db.rows("SELECT " + ", ".join(claims))
    assert [claim for claim, holds in zip(claims, results) if not holds] == [], row["source"]


def time_claims(name, id, time, option=""):
    return [
        f"{name}_timestamp({id}{option}) = {time}",
        f"{id} BETWEEN {name}_min({time}{option}) AND {name}_max({time}{option})",
    ]


def parts_claims(name, id, parts, option=""):
    return [
        f"{name}_parts({id}{option})::text = ROW({parts})::text",
        f"{name}_from_parts({parts}{option}) = {id}",
    ]


def type_claims(name, text, raw):
    id, bytea = f"{name} '{text}'", f"bytea '\\x{raw.hex()}'"
    return [
        f"{id}::bytea = {bytea}",
        f"{bytea}::{name}::text = '{text}'",
        f"text '{text}'::{name}::bytea = {bytea}",
        f"{name}_or_null('{text}')::bytea = {bytea}",
        f"'{name}' IN (SELECT format FROM ksid_inspect('{text}'))",
    ]


def test_ulid(db):
    for row in vectors("ulid"):
        id, uuid, raw = f"ulid '{row['text']}'", f"uuid '{row['uuid']}'", UUID(row["uuid"]).bytes
        time = instant(int(row["unix_ms"]) * 1000)
        check(
            db,
            row,
            *type_claims("ulid", row["text"], raw),
            *time_claims("ulid", id, time),
            *parts_claims("ulid", id, f"{time}, bytea '\\x{raw[6:].hex()}'"),
            f"{id}::timestamptz = {time}",
            f"{id}::uuid::text = '{row['uuid']}'",
            f"{uuid}::ulid::text = '{row['text']}'",
            f"ulid '{row['uuid']}' = {id}",
            f"ulid '{row['text'].lower()}' = {id}",
            f"ulid_encode({uuid}) = '{row['text']}'",
            f"ulid_decode('{row['text']}') = {uuid}",
            f"uuidv7_timestamp(uuidv7_from_ulid({id})) = {time}",
        )


def test_ksuid(db):
    for row in vectors("ksuid"):
        id, raw = f"ksuid '{row['text']}'", bytes.fromhex(row["hex"])
        time = instant(int(row["unix_s"]) * 10**6)
        check(
            db,
            row,
            *type_claims("ksuid", row["text"], raw),
            *time_claims("ksuid", id, time),
            *parts_claims("ksuid", id, f"{time}, bytea '\\x{raw[4:].hex()}'"),
            f"{id}::timestamptz = {time}",
            f"{id}::uuid = '{raw[:16].hex()}'",
            f"uuid '{raw[:16].hex()}'::ksuid::bytea = '\\x{raw[:16].hex()}00000000'",
        )


def padded(flake):
    """Other implementations write early Flakes with fewer digits."""
    return flake if flake == "0" else flake.zfill(18)


def test_short_flakes_are_read_only_from_a_dump(db):
    short = [row for row in vectors("flake") if row["text"] != padded(row["text"])]
    assert short
    for row in short:
        for expression in "%s::flake", "%s::text::flake", "%s::char(22)::flake":
            assert outcome(db, expression, row["text"]) == "22P02"

    db.rows("SET check_function_bodies = false; SET row_security = off")
    for row in short:
        ids = [f"{type} '{row['text']}'::flake" for type in ("flake", "text")]
        claims = [f"{id}::uuid = '{row['hex']}'" for id in ids]
        check(db, row, *claims, f"flake_or_null('{row['text']}') IS NULL")


def test_flake(db):
    for row in vectors("flake"):
        text = padded(row["text"])
        id, unix_ms = f"flake '{text}'", int(row["unix_ms"])
        claims = type_claims("flake", text, bytes.fromhex(row["hex"]))
        claims += [f"{id}::uuid = '{row['hex']}'", f"uuid '{row['hex']}'::flake = {id}"]

        if unix_ms < END_OF_TIMESTAMPTZ_MS:
            time = instant(unix_ms * 1000)
            parts = f"{time}, macaddr '{row['worker_mac']}', {row['sequence']}"
            claims += time_claims("flake", id, time) + parts_claims("flake", id, parts)
            claims += [f"{id}::timestamptz = {time}"]
        else:
            claims += [f"flake_timestamp({id}) IS NULL", f"(flake_parts({id})).created_at IS NULL"]
        check(db, row, *claims)


def test_snowflake(db):
    for row in vectors("snowflake"):
        id, node, layout = row["id"], int(row["node"]), f", '{row['layout']}'"
        time = instant(int(row["unix_ms"]) * 1000)
        parts = f"{time}, {node}, {row['sequence']}"
        has_halves = row["layout"] in ("twitter", "discord")
        halves = f"{node >> 5}, {node & 31}" if has_halves else "NULL, NULL"
        check(
            db,
            row,
            *time_claims("snowflake", id, time, layout),
            f"snowflake_parts({id}{layout})::text = ROW({parts}, {halves})::text",
            f"snowflake_from_parts({parts}{layout}) = {id}",
        )


def test_simpleflake(db):
    for row in vectors("simpleflake"):
        time = instant(int(row["unix_ms"]) * 1000)
        check(
            db,
            row,
            *time_claims("simpleflake", row["id"], time),
            *parts_claims("simpleflake", row["id"], f"{time}, {row['random']}"),
        )


def uuids(version):
    """Each row, with the UUID as SQL and as a number."""
    rows = [row for row in vectors("uuid") if row["version"] == str(version)]
    assert rows
    return [(row, f"uuid '{row['uuid']}'", UUID(row["uuid"]).int) for row in rows]


def bits(number, shift, width):
    return number >> shift & (1 << width) - 1


def test_uuidv1(db):
    for row, id, _ in uuids(1):
        check(
            db,
            row,
            *time_claims("uuidv6", f"uuidv6_from_v1({id})", instant(int(row["unix_us"]))),
            f"uuidv6_to_v1(uuidv6_from_v1({id})) = {id}",
            f"uuidv6_timestamp({id}) IS NULL",
        )


def test_uuidv6(db):
    for row, id, number in uuids(6):
        time, v1 = instant(int(row["unix_us"])), f"uuid '{row['v1_equivalent']}'"
        parts = f"{time}, {bits(number, 48, 14)}, macaddr '{bits(number, 0, 48):012x}'"

        # The parts hold whole microseconds, so the tenths do not come back.
        ticks = (bits(number, 80, 48) << 12 | bits(number, 64, 12)) // 10 * 10
        floored = f"{ticks >> 12:012x}6{ticks & 0xFFF:03x}{bits(number, 0, 64):016x}"
        check(
            db,
            row,
            *time_claims("uuidv6", id, time),
            f"uuidv6_parts({id})::text = ROW({parts})::text",
            f"uuidv6_from_parts({parts}) = '{floored}'",
            f"uuidv6_to_v1({id}) = {v1}",
            f"uuidv6_from_v1({v1}) = {id}",
        )


def test_uuidv7(db):
    for row, id, number in uuids(7):
        time = instant(int(row["unix_us"]))
        parts = f"{time}, {bits(number, 64, 12)}, {bits(number, 0, 62)}"
        claims = time_claims("uuidv7", id, time) + parts_claims("uuidv7", id, parts)
        if db.connection.info.server_version >= 180000:
            claims += [f"uuid_extract_timestamp({id}) = uuidv7_timestamp({id})"]
        check(db, row, *claims)


def test_uuidv8(db):
    for row, id, number in uuids(8):
        parts = f"{bits(number, 80, 48)}, {bits(number, 64, 12)}, {bits(number, 0, 62)}"
        check(db, row, *parts_claims("uuidv8", id, parts), f"uuidv7_timestamp({id}) IS NULL")


def test_typeid(db):
    for row in vectors("typeid"):
        text, prefix, uuid = row["text"], row["prefix"], row["uuid"]
        check(
            db,
            row,
            f"typeid_to_uuid('{text}') = '{uuid}'",
            f"typeid_prefix('{text}') = '{prefix}'",
            f"typeid_from_uuid('{prefix}', '{uuid}') = '{text}'",
        )


def outcome(db, expression, text):
    """The value of the expression, or the SQLSTATE of its error."""
    try:
        return db.value(f"SELECT {expression}", text)
    except psycopg.DataError as error:
        return error.sqlstate


def test_invalid(db):
    for row in vectors("invalid"):
        name, text = row["type"], row["text"]
        if name == "typeid":
            expressions, expected = ["typeid_to_uuid(%s)", "typeid_prefix(%s)"], "22P02"
        elif name in ("snowflake", "simpleflake"):
            expressions = [f"{name}_timestamp(%s::bigint)"]
            expected = None if int(text) < 0 else "22003"
        elif row["why"].startswith("no timestamp:"):
            expressions, expected = [f"uuidv{n}_timestamp(%s::uuid)" for n in (6, 7, 8)], None
        else:
            # The type ulid reads UUIDs too, with a parser of its own.
            target = "ulid" if name == "uuid" else name
            expressions, expected = [f"%s::{target}", f"%s::text::{target}"], "22P02"
            assert outcome(db, f"{target}_or_null(%s)", text) is None, row

        for expression in expressions:
            assert outcome(db, expression, text) == expected, (expression, row)
