"""ksid with asyncpg. IDs are strings; any other parameter needs a cast in the query."""

import asyncio
from datetime import timedelta
from uuid import UUID

import asyncpg


async def example(conn: asyncpg.Connection) -> None:
    async def column(query: str, *params: object) -> list[object]:
        return [row[0] for row in await conn.fetch(query, *params)]

    # Insert with the default, and read the ID back.
    event_id, as_uuid, created_at = await conn.fetchrow(
        "INSERT INTO events (body) VALUES ($1) RETURNING id, id::uuid, ulid_timestamp(id)", "hello"
    )
    assert isinstance(event_id, str) and isinstance(as_uuid, UUID)

    # The server takes a bare $1 for a ulid, and asyncpg then insists on a string.
    assert await column("SELECT id FROM events WHERE id = $1", event_id) == [event_id]
    assert await column("SELECT id FROM events WHERE id = $1::uuid", as_uuid) == [event_id]

    assert await column("SELECT id FROM events WHERE id = ANY($1)", [event_id]) == [event_id]
    by_uuids = "SELECT id FROM events WHERE id = ANY($1::uuid[])"
    assert await column(by_uuids, [as_uuid]) == [event_id]

    # A time range reads the primary key.
    in_range = "SELECT id FROM events WHERE ulid_timestamp(id) BETWEEN $1 AND $2"
    assert await column(in_range, created_at - timedelta(hours=1), created_at) == [event_id]

    # A ksuid is a string too, and a Snowflake ID is an int.
    (order_id,) = await column("INSERT INTO orders (body) VALUES ('hello') RETURNING id")
    assert await column("SELECT id FROM orders WHERE id = ANY($1)", [order_id]) == [order_id]
    (message_id,) = await column("INSERT INTO messages (body) VALUES ('hello') RETURNING id")
    assert await column("SELECT id FROM messages WHERE id = $1", message_id) == [message_id]

    # copy_records_to_table() needs a binary codec. With this one, a ulid is a UUID.
    await conn.set_type_codec(
        "ulid",
        schema="public",
        format="binary",
        encoder=lambda value: value.bytes,
        decoder=lambda raw: UUID(bytes=raw),
    )
    copied = await conn.fetchval("SELECT ulid_generate()")
    await conn.copy_records_to_table("events", records=[(copied, "copied")])
    assert await column("SELECT body FROM events WHERE id = $1", copied) == ["copied"]


async def main() -> None:
    conn = await asyncpg.connect()
    try:
        await conn.execute("BEGIN")  # never committed
        await example(conn)
    finally:
        await conn.close()


if __name__ == "__main__":
    asyncio.run(main())
