"""ulid for psycopg2."""

from psycopg2 import extensions

__all__ = ["register"]


def register(connection: extensions.connection) -> int:
    """Read ulid[] as a list. Returns the OID of ulid."""
    was_idle = connection.status == extensions.STATUS_READY
    with connection.cursor(cursor_factory=extensions.cursor) as cursor:
        cursor.execute("SELECT to_regtype('ulid')::oid, to_regtype('ulid[]')::oid")
        oid, array_oid = cursor.fetchone()
    if was_idle and not connection.autocommit:
        connection.rollback()
    if oid is None:
        raise LookupError("there is no type ulid: run CREATE EXTENSION ksid")
    array = extensions.new_array_type((array_oid,), "ulid[]", extensions.UNICODE)
    extensions.register_type(array, connection)
    return int(oid)
