"""ULIDs as the ksid extension reads and writes them. An ID is an upper-case string."""

import re
import secrets
import string
from datetime import datetime, timedelta, timezone
from uuid import UUID

__all__ = ["generate_at", "parse", "parse_or_none", "timestamp", "to_uuid"]

_DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_FOR_INT = str.maketrans(_DIGITS, "0123456789ABCDEFGHIJKLMNOPQRSTUV")
_ULID = re.compile(f"[0-7][{_DIGITS}]{{25}}", re.ASCII | re.IGNORECASE)
_UUID = re.compile(r"(\{)?(?:[0-9a-f]{4}-?){7}[0-9a-f]{4}(?(1)\})", re.ASCII | re.IGNORECASE)
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_TICK = timedelta(milliseconds=1)
_RANDOM_BITS = 80


def _spell(number: int) -> str:
    return "".join(_DIGITS[number >> shift & 31] for shift in range(125, -1, -5))


def parse_or_none(value: object) -> str | None:
    """The ID that a ULID in either case or a UUID spells, or None for anything else."""
    if isinstance(value, UUID):
        return _spell(value.int)
    if isinstance(value, str):
        text = value.strip(string.whitespace)
        if _ULID.fullmatch(text):
            return text.upper()
        if _UUID.fullmatch(text):
            return _spell(UUID(text).int)
    return None


def parse(value: object) -> str:
    """Like parse_or_none(), but raises ValueError for what is no ID."""
    if (parsed := parse_or_none(value)) is None:
        raise ValueError(f"{value!r:.60} is not a valid ULID")
    return parsed


def to_uuid(value: str | UUID) -> UUID:
    """The same 16 bytes, as a UUID."""
    return UUID(int=int(parse(value).translate(_FOR_INT), 32))


def timestamp(value: str | UUID) -> datetime:
    """The time in the ID, in UTC. Raises OverflowError after the year 9999."""
    return _EPOCH + (to_uuid(value).int >> _RANDOM_BITS) * _TICK


def generate_at(time: datetime) -> str:
    """A random ID with that time, for tests and backfills. A naive time is local."""
    ticks = (time.astimezone(timezone.utc) - _EPOCH) // _TICK
    if ticks < 0:
        raise ValueError(f"a ULID cannot hold {time}, which is before 1970")
    return _spell(ticks << _RANDOM_BITS | secrets.randbits(_RANDOM_BITS))
