"""What the drivers' feed readers share."""

from uuid import UUID

from . import parse

IN_TRANSACTION = "follow() needs a connection that is not in a transaction"


def _quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def first_position(after: str | UUID | None) -> str:
    return "0" * 26 if after is None else parse(after)


def poll_query(table: str, column: str, batch: int) -> str:
    """The query for the rows after $1, which is a ulid even where the column is a uuid."""
    if batch < 1:
        raise ValueError("batch must be at least 1")
    source, key = ".".join(map(_quote, table.split("."))), _quote(column)
    return (
        f"SELECT * FROM {source} WHERE {key} > $1::ulid AND {key} < ulid_horizon()"
        f" ORDER BY {key} LIMIT {batch:d}"
    )
