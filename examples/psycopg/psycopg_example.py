"""ksid with psycopg 3. IDs are strings, and nothing needs registering."""

from datetime import datetime, timedelta
from uuid import UUID

import psycopg
from psycopg.types import TypeInfo


def main(conn: psycopg.Connection[tuple[object, ...]]) -> None:
    def column(query: str, *params: object) -> list[object]:
        return [row[0] for row in conn.execute(query, params)]

    # Insert with the default, and read the ID back.
    ((event_id, as_uuid, created_at),) = conn.execute(
        "INSERT INTO events (body) VALUES (%s) RETURNING id, id::uuid, ulid_timestamp(id)",
        ["hello"],
    )
    assert isinstance(event_id, str) and isinstance(as_uuid, UUID)

    # Look it up by string or by UUID, alone or in a list.
    for key in (event_id, as_uuid):
        assert column("SELECT id FROM events WHERE id = %s", key) == [event_id]
        assert column("SELECT id FROM events WHERE id = ANY(%s)", [key]) == [event_id]

    # A time range reads the primary key.
    assert isinstance(created_at, datetime)
    in_range = "SELECT id FROM events WHERE ulid_timestamp(id) BETWEEN %s AND %s"
    assert column(in_range, created_at - timedelta(hours=1), created_at) == [event_id]

    # A ksuid is a string too, and a Snowflake ID is an int.
    (order_id,) = column("INSERT INTO orders (body) VALUES ('hello') RETURNING id")
    assert column("SELECT id FROM orders WHERE id = ANY(%s)", [order_id]) == [order_id]
    (message_id,) = column("INSERT INTO messages (body) VALUES ('hello') RETURNING id")
    assert column("SELECT id FROM messages WHERE id = %s", message_id) == [message_id]

    # A binary cursor returns the 16 bytes, unless the query asks for text.
    found = conn.execute("SELECT id, id::text FROM events WHERE id = %s", [event_id], binary=True)
    assert found.fetchall() == [(as_uuid.bytes, event_id)]

    # A ulid[] result is one string until psycopg is told about the type.
    as_array = "SELECT array_agg(id) FROM events WHERE id = %s"
    assert column(as_array, event_id) == ["{%s}" % event_id]
    ulid_info = TypeInfo.fetch(conn, "ulid")
    assert ulid_info
    ulid_info.register(conn)
    assert column(as_array, event_id) == [[event_id]]


if __name__ == "__main__":
    with psycopg.connect() as connection, connection.transaction(force_rollback=True):
        main(connection)
