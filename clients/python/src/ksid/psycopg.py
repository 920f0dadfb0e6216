"""ulid for psycopg 3."""

import time
from collections.abc import Iterator
from typing import Any
from uuid import UUID

import psycopg
from psycopg import AsyncConnection, Connection
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.errors import SerializationFailure
from psycopg.pq import Format, TransactionStatus
from psycopg.rows import dict_row
from psycopg.types import TypeInfo

from . import parse, to_uuid
from ._feed import IN_TRANSACTION, first_position, poll_query

__all__ = ["follow", "register", "register_async"]


class _BinaryLoader(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        return parse(UUID(bytes=bytes(data)))


def _register(info: TypeInfo | None, context: AdaptContext) -> int:
    if info is None:
        raise LookupError("there is no type ulid: run CREATE EXTENSION ksid")
    ulid_oid = info.oid

    class BinaryDumper(Dumper):
        format = Format.BINARY
        oid = ulid_oid

        def dump(self, value: str | UUID) -> bytes:
            return to_uuid(value).bytes

    info.register(context)
    context.adapters.register_loader(ulid_oid, _BinaryLoader)
    context.adapters.register_dumper(None, BinaryDumper)
    return ulid_oid


def register(connection: Connection[Any]) -> int:
    """Read ulid[] as a list, and use strings in binary cursors and COPY. Returns the OID."""
    return _register(TypeInfo.fetch(connection, "ulid"), connection)


async def register_async(connection: AsyncConnection[Any]) -> int:
    """The same as register()."""
    return _register(await TypeInfo.fetch(connection, "ulid"), connection)


def follow(
    connection: Connection[Any],
    table: str,
    *,
    after: str | UUID | None = None,
    column: str = "id",
    batch: int = 1000,
    interval: float = 1.0,
) -> Iterator[dict[str, Any]]:
    """Yield each row after that ID once, in order, and wait `interval` seconds for more."""
    if not isinstance(connection, Connection):
        raise TypeError("follow() needs a connection of its own, from psycopg.connect()")
    poll, last = poll_query(table, column, batch), first_position(after)
    while True:
        if connection.info.transaction_status == TransactionStatus.INTRANS:
            raise RuntimeError(IN_TRANSACTION)
        try:
            with connection.transaction():
                cursor = psycopg.RawCursor(connection, row_factory=dict_row)
                rows = cursor.execute(poll, [last]).fetchall()
        except SerializationFailure:
            rows = []  # The poll could have passed over rows; the next one will not.
        for row in rows:
            last = parse(row[column])
            yield row
        if len(rows) < batch:
            time.sleep(interval)
