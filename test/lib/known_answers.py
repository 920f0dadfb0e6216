"""A reference for each format, written from its specification with Python's big integers.

It shares nothing with the C code. A function named after a format turns a number into a row
of known answers. test_vectors.py compares ksid with these rows, and checks the reference
itself against the examples that the specifications give.
"""

import random
import string
from typing import Iterator
from uuid import UUID

Rows = Iterator[dict[str, object]]

CROCKFORD = "".join(c for c in string.digits + string.ascii_uppercase if c not in "ILOU")
BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase

# RFC 9562 counts 100 ns from 1582-10-15, which is this many of them before 1970.
GREGORIAN_TO_UNIX = 0x01B21DD213814000

# Layout: the epoch in Unix ms, the tick in ms, and the fields below the time, highest first.
SNOWFLAKES = {
    "twitter": (1288834974657, 1, {"node": 10, "sequence": 12}),
    "discord": (1420070400000, 1, {"node": 10, "sequence": 12}),
    "instagram": (1314220021721, 1, {"node": 13, "sequence": 10}),
    "sonyflake": (1409529600000, 10, {"sequence": 8, "node": 16}),
    "mastodon": (0, 1, {"node": 0, "sequence": 16}),
}


def spell(number: int, alphabet: str, length: int) -> str:
    """The number in that alphabet, padded with zeros to at least that length."""
    text = ""
    while number or len(text) < length:
        number, digit = divmod(number, len(alphabet))
        text = alphabet[digit] + text
    return text


def numbers(bits: int, base: int = 256) -> list[int]:
    """The ends of the range, both sides of each power of the base, and some at random."""
    powers = [base**n for n in range(1, bits) if base ** n < 2**bits]
    chance = random.Random(bits)
    some = [chance.getrandbits(bits) for _ in range(20)]
    return [0, 1, 2**bits - 1, *powers, *(power - 1 for power in powers), *some]


def ulid(number: int) -> dict[str, object]:
    return {"text": spell(number, CROCKFORD, 26), "uuid": UUID(int=number), "unix_ms": number >> 80}


def ksuid(number: int) -> dict[str, object]:
    unix_s = 1_400_000_000 + (number >> 128)
    return {"text": spell(number, BASE62, 27), "hex": f"{number:040x}", "unix_s": unix_s}


def flake(number: int) -> dict[str, object]:
    raw = number.to_bytes(16, "big")
    return {
        "text": spell(number, BASE62, 1),
        "hex": raw.hex(),
        "unix_ms": number >> 64,
        "worker_mac": raw[8:14].hex(":"),
        "sequence": number % 2**16,
    }


def snowflake(layout: str, number: int) -> dict[str, object]:
    epoch_ms, tick_ms, fields = SNOWFLAKES[layout]
    row: dict[str, object] = {"layout": layout, "id": number}
    for name, bits in reversed(fields.items()):
        number, row[name] = divmod(number, 2**bits)
    return {**row, "unix_ms": epoch_ms + number * tick_ms}


def simpleflake(number: int) -> dict[str, object]:
    return {"id": number, "unix_ms": 946_702_800_000 + (number >> 23), "random": number % 2**23}


def uuid(version: int, head: int, tail: int) -> dict[str, object]:
    """From the 60 bits around the version, and the 62 after the variant."""
    time, rest = f"{head:015x}", f"{2 << 62 | tail:016x}"
    in_order = UUID(f"{time[:12]}{version}{time[12:]}{rest}")
    as_v1 = UUID(f"{time[7:]}{time[3:7]}1{time[:3]}{rest}")
    gregorian_us = (head - GREGORIAN_TO_UNIX) // 10
    return {
        "version": version,
        "uuid": as_v1 if version == 1 else in_order,
        "unix_us": {1: gregorian_us, 6: gregorian_us, 7: (head >> 12) * 1000, 8: ""}[version],
        "v1_equivalent": as_v1 if version == 6 else "",
    }


def typeid(prefix: str, number: int) -> dict[str, object]:
    suffix = spell(number, CROCKFORD.lower(), 26)
    text = f"{prefix}_{suffix}" if prefix else suffix
    return {"text": text, "prefix": prefix, "uuid": UUID(int=number)}


def misspellings(alphabet: str, length: int, bits: int) -> Iterator[tuple[str, str]]:
    """Text that is no number of that many bits, and why."""
    good = spell(2**bits // 3, alphabet, length)
    yield "", "empty"
    yield spell(2**bits, alphabet, length), "the first overflow"
    yield alphabet[-1] * length, "the last overflow"
    yield good + "0", "too long"
    for n, stray in enumerate(string.ascii_letters + string.punctuation + " é"):
        if stray.lower() not in alphabet.lower():
            place = 1 + n % (length - 2)
            yield good[:place] + stray + good[place:][1:], "not a digit"


def invalid() -> Rows:
    prefixes = ["_", "User_", "v2_", "_user_", "user__", "user-", "user", "é_", "a" * 64 + "_"]
    cases = {
        "ulid": [*misspellings(CROCKFORD, 26, 128), ("0" * 25, "too short")],
        "ksuid": [*misspellings(BASE62, 27, 160), ("0" * 26, "too short")],
        "flake": [*misspellings(BASE62, 22, 128)],
        "typeid": [
            *(("user_" + text, why) for text, why in misspellings(CROCKFORD.lower(), 26, 128)),
            *((prefix + "0" * 26, "bad prefix") for prefix in prefixes),
            ("user_" + "A".zfill(26), "upper case"),
        ],
        "uuid": [
            *((text, "not 32 hex digits") for text in ["0" * 31, "0" * 33, "0" * 31 + "g"]),
            *((f"{'0' * 12}7000{v}{'0' * 15}", "no timestamp: another variant") for v in "07cf"),
            *((f"{'0' * 12}{v}0008{'0' * 15}", "no timestamp: another version") for v in "01459"),
        ],
        "snowflake": [("-1", "negative"), (str(2**63), "beyond bigint")],
        "simpleflake": [("-1", "negative"), (str(2**63), "beyond bigint")],
    }
    for type, texts in cases.items():
        for text, why in texts:
            yield {"type": type, "text": text, "why": why}


def rows(name: str) -> list[dict[str, str]]:
    """As they would be read from the file of that name."""
    halves = list(zip(numbers(60), reversed(numbers(62))))
    files: dict[str, Rows] = {
        "ulid": map(ulid, numbers(128, 32)),
        "ksuid": map(ksuid, numbers(160, 62)),
        "flake": map(flake, numbers(128, 62) + numbers(108)),
        "snowflake": (snowflake(layout, n) for layout in SNOWFLAKES for n in numbers(63)),
        "simpleflake": map(simpleflake, numbers(63)),
        "uuid": (uuid(version, *half) for version in (1, 6, 7, 8) for half in halves),
        "typeid": (
            typeid(prefix, n) for prefix in ("", "a", "a__z", "z" * 63) for n in numbers(128, 1024)
        ),
        "invalid": invalid(),
    }
    return [
        {**{column: str(value) for column, value in row.items()}, "source": "known_answers.py"}
        for row in files[name]
    ]
