"""Bad and untidy input, by COPY and as parameters: read rightly or refused clearly."""

import struct

import psycopg
import pytest
from psycopg.errors import InvalidBinaryRepresentation, InvalidTextRepresentation

SAMPLES = {
    "ulid": "01ARZ3NDEKTSV4RRFFQ69G5FAV",
    "ksuid": "0ujtsYcgvSTl8PAuAdqWYSMnLOv",
    "flake": "8HFaR8qWtRlGDHnO57",
}
WIDTHS = {"ulid": 16, "ksuid": 20, "flake": 16, "snowflake_layout": 14}


def load(db, type, data, options="FORMAT csv"):
    """Copy into the emptied table "loaded", and return its IDs."""
    db.rows(f"DROP TABLE IF EXISTS loaded; CREATE TABLE loaded (id {type})")
    with db.connection.cursor().copy(f"COPY loaded FROM STDIN ({options})") as copy:
        copy.write(data)
    return db.column("SELECT id::text FROM loaded")


def refusal(kind, function, *arguments):
    with pytest.raises(kind) as caught:
        function(*arguments)
    return caught.value.diag


def require_version(db, major):
    if db.connection.info.server_version < major * 10000:
        pytest.skip(f"needs PostgreSQL {major}")


@pytest.mark.parametrize("type", SAMPLES)
def test_untidy_files_load_as_clean_ones_do(db, type):
    id = SAMPLES[type]
    for line in ["{}\n", "{}\r\n", "{}\r", '"{}"\r\n', "  {}\t \n", '" {} "\n', '"{}\r\n"\r\n']:
        assert load(db, type, line.format(id) * 2) == [id, id], repr(line)
    assert load(db, type, f"\ufeffid\r\n{id}", "FORMAT csv, HEADER") == [id]


def test_case_matters_only_in_base_62(db):
    assert load(db, "ulid", SAMPLES["ulid"].lower()) == [SAMPLES["ulid"]]
    for type in ["ksuid", "flake"]:
        assert load(db, type, SAMPLES[type].lower()) == [SAMPLES[type].lower()]


@pytest.mark.parametrize("type", SAMPLES)
def test_a_stray_character_is_named(db, type):
    id = SAMPLES[type]
    for text, fault in [
        (f"\ufeff{id}", "U+FEFF (byte-order mark) at position 1 "),
        (f"\u00a0{id}", "U+00A0 (non-breaking space) at position 1 "),
        (f"{id}\u00a0", f"U+00A0 (non-breaking space) at position {len(id) + 1} "),
        (f"  {id[:9]}\u200b{id[9:]}", "U+200B (zero-width space) at position 12 "),
        (f"'{id}", '"\'" at position 1 '),
        ("1.59357E+18", '"." at position 2 '),
    ]:
        assert fault in refusal(InvalidTextRepresentation, load, db, type, text).message_detail


def test_a_damaged_snowflake_is_not_read_as_another(db):
    for text in ["1.59357E+18", "\ufeff1050118621198921728", "1050118621198921728\u00a0"]:
        refusal(InvalidTextRepresentation, load, db, "bigint", text)
        assert db.rows("SELECT * FROM ksid_inspect(%s)", text) == []


@pytest.mark.parametrize("type", SAMPLES)
def test_a_failing_copy_names_the_line_and_loads_nothing(db, type):
    good = f"{SAMPLES[type]}\n" * 2500
    error = refusal(InvalidTextRepresentation, load, db, type, f"{good}n/a\n{good}")
    assert error.message_primary == f'invalid input syntax for type {type}: "n/a"'
    assert "line 2501, column id" in error.context
    assert db.rows("TABLE loaded") == []


def test_a_huge_value_gets_a_short_message(db):
    db.rows("CREATE TABLE huge AS SELECT repeat('1', 50 * 1024 * 1024) AS text")
    calls = [f"text::{type}" for type in WIDTHS]
    calls += ["ulid_in(text::cstring)", "typeid_to_uuid(text)", "typeid_generate(text)"]
    for call in calls:
        error = refusal(psycopg.DataError, db.rows, f"SELECT {call} FROM huge")
        assert len(error.message_primary) < 160 and len(error.message_detail) < 200, call
    assert db.rows("SELECT format FROM huge, ksid_inspect(text)") == []


def test_a_long_value_is_cut_between_characters(db):
    error = refusal(InvalidTextRepresentation, db.rows, "SELECT %s::ulid", "€" * 1000)
    assert error.message_primary == f'invalid input syntax for type ulid: "{"€" * 97}..."'


def load_binary(db, type, value):
    header = b"PGCOPY\n\xff\r\n\0" + bytes(8)
    row = struct.pack("!hi", 1, len(value)) + value
    (text,) = load(db, type, header + row + struct.pack("!h", -1), "FORMAT binary")
    return text


def bind_binary(db, type, value):
    """Through libpq, so that the server itself takes the bytes for the type."""
    query = f"SELECT $1::{type}".encode()
    result = db.connection.pgconn.exec_params(query, [value], param_formats=[1])
    if result.status != psycopg.pq.ExecStatus.TUPLES_OK:
        raise psycopg.errors.error_from_result(result)
    return result.get_value(0, 0).decode()


@pytest.mark.parametrize("send", [load_binary, bind_binary])
def test_binary_values_of_the_wrong_length(db, send):
    for type, text in {**SAMPLES, "snowflake_layout": "discord"}.items():
        value = db.value(f"SELECT {type}_send(%s)", text)
        assert send(db, type, value) == text

        for wrong in [b"", value[:-1], value + b"\0", value * 1000]:
            error = refusal(InvalidBinaryRepresentation, send, db, type, wrong)
            assert error.message_detail == f"Expected {WIDTHS[type]} bytes, got {len(wrong)}."


def layout_bytes(epoch=0, tick=10, time=39, node=16, sequence=8, order=0):
    return struct.pack("!qHBBBB", epoch, tick, time, node, sequence, order)


@pytest.mark.parametrize("send", [load_binary, bind_binary])
def test_binary_layouts_are_checked(db, send):
    assert send(db, "snowflake_layout", layout_bytes(order=1)) == "sonyflake epoch=0"
    for fields, fault in [
        ({"tick": 0}, "tick must be"),
        ({"time": 0}, "time field"),
        ({"time": 255}, "more than 64 bits"),
        ({"time": 8, "node": 32}, "at most 31 bits"),
        ({"epoch": 5}, "whole number of ticks"),
        ({"epoch": -(2**63)}, "years 1 to 9999"),
        ({"epoch": 2**63 - 1}, "years 1 to 9999"),
        ({"order": 2}, "order"),
        ({"order": 1, "node": 0}, "order"),
    ]:
        value = layout_bytes(**fields)
        error = refusal(InvalidBinaryRepresentation, send, db, "snowflake_layout", value)
        assert fault in error.message_detail


def test_soft_errors_say_what_hard_ones_do(db):
    require_version(db, 16)
    for type, good in {**SAMPLES, "snowflake_layout": "discord"}.items():
        assert db.value("SELECT pg_input_is_valid(%s, %s)", good, type)
        for text in ["", "2024-01-01", "z" * 27, f"\ufeff{good}", "1" * 1000]:
            hard = refusal(InvalidTextRepresentation, db.rows, f"SELECT %s::{type}", text)
            assert not db.value("SELECT pg_input_is_valid(%s, %s)", text, type)
            assert db.rows("SELECT * FROM pg_input_error_info(%s, %s)", text, type) == [
                (hard.message_primary, hard.message_detail, hard.message_hint, "22P02")
            ]


def test_copy_can_skip_bad_rows(db):
    require_version(db, 17)
    for type, id in SAMPLES.items():
        data = f"{id}\nn/a\n\ufeff{id}\n{id}\n"
        assert load(db, type, data, "FORMAT csv, ON_ERROR ignore") == [id, id]


def test_other_database_encodings(new_server):
    server = new_server().start()

    # Long text is cut, which must leave the message valid. SQL_ASCII knows no characters.
    for encoding, junk, first_byte in [
        ("LATIN1", "\u00a0" * 200, "0xA0"),
        ("EUC_JP", "あ" * 200, "0xA4"),
        ("SQL_ASCII", "€", "0xE2"),
    ]:
        server.sql(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
        with server.connect(encoding.lower()) as db:
            db.rows("SET client_encoding = UTF8")
            db.rows("CREATE EXTENSION ksid")
            for type, id in SAMPLES.items():
                assert load(db, type, id) == [id]
                error = refusal(InvalidTextRepresentation, load, db, type, id[:5] + junk)
                assert error.message_detail.startswith(f"Byte {first_byte} at position 6 ")
