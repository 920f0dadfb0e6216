"""ulid for asyncpg."""

import asyncio
from collections.abc import AsyncIterator
from uuid import UUID

from asyncpg import Connection, Pool, Record, SerializationError

from . import parse, to_uuid
from ._feed import IN_TRANSACTION, first_position, poll_query

__all__ = ["follow", "register"]


async def register(connection: Connection) -> None:
    """Take a UUID for a ulid, and allow copy_records_to_table(). Suits a pool's `init`."""
    schema = await connection.fetchval(
        "SELECT nspname FROM pg_type JOIN pg_namespace n ON n.oid = typnamespace"
        " WHERE pg_type.oid = 'ulid'::regtype"
    )
    await connection.set_type_codec(
        "ulid",
        schema=schema,
        format="binary",
        encoder=lambda value: to_uuid(value).bytes,
        decoder=lambda data: parse(UUID(bytes=data)),
    )


async def follow(
    source: Connection | Pool,
    table: str,
    *,
    after: str | UUID | None = None,
    column: str = "id",
    batch: int = 1000,
    interval: float = 1.0,
) -> AsyncIterator[Record]:
    """Yield each row after that ID once, in order, and wait `interval` seconds for more."""
    poll, last = poll_query(table, column, batch), first_position(after)
    while True:
        if not isinstance(source, Pool) and source.is_in_transaction():
            raise RuntimeError(IN_TRANSACTION)
        try:
            rows = await source.fetch(poll, last)
        except SerializationError:
            rows = []  # The poll could have passed over rows; the next one will not.
        for row in rows:
            last = parse(row[column])
            yield row
        if len(rows) < batch:
            await asyncio.sleep(interval)
