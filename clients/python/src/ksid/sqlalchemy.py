"""ulid for SQLAlchemy 2. Importing this also teaches reflection and Alembic the type."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from importlib import import_module
from importlib.util import find_spec
from typing import Any, cast

from sqlalchemy import Computed, DateTime, Dialect, Result, Text, event, false, func, inspect
from sqlalchemy import ColumnElement, Table, column, select, text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.dialects.postgresql.base import PGCompiler, ischema_names
from sqlalchemy.orm import Mapped, MappedColumn, Mapper, ORMExecuteState, Session
from sqlalchemy.orm import column_property, declared_attr, mapped_column
from sqlalchemy.sql import operators
from sqlalchemy.types import TypeDecorator, UserDefinedType

from . import parse, parse_or_none
from ._public import sendable

__all__ = ["Ulid", "created_at", "public_id", "ulid_key"]


def _is_junk(value: object) -> bool:
    return isinstance(value, str) and parse_or_none(value) is None


def _parse_nullable(value: object) -> str | None:
    return None if value is None else parse(value)


class Ulid(UserDefinedType[str]):
    """The ulid type. It takes any spelling, or a UUID, and gives an upper-case string."""

    cache_ok = True
    render_bind_cast = True

    class Comparator(UserDefinedType.Comparator[str]):
        """A string that is no ID equals no row's ID, so looking for it is no error."""

        def operate(self, op: Any, *other: Any, **options: Any) -> ColumnElement[Any]:
            if op is operators.eq and _is_junk(other[0]):
                return false()
            if op is operators.ne and _is_junk(other[0]):
                return self.expr.is_not(None)
            if op in (operators.in_op, operators.not_in_op) and isinstance(
                other[0], (list, tuple, set)
            ):
                other = ([value for value in other[0] if not _is_junk(value)],)
            return super().operate(op, *other, **options)

    comparator_factory = Comparator

    @property
    def python_type(self) -> type[str]:
        return str

    def get_col_spec(self, **options: Any) -> str:
        return "ulid"

    def bind_processor(self, dialect: Dialect) -> Callable[[object], str | None]:
        return _parse_nullable

    def literal_processor(self, dialect: Dialect) -> Callable[[object], str]:
        return lambda value: f"'{parse(value)}'"


def ulid_key(*args: Any, **options: Any) -> MappedColumn[str]:
    """A primary key that the server makes. Takes mapped_column()'s arguments."""
    options = {"primary_key": True, "server_default": text("ulid_generate()"), **options}
    return mapped_column(*args, type_=Ulid, **options)


def created_at(key: str = "id", **options: Any) -> MappedColumn[datetime]:
    """A column with the time in the column `key`, whose index serves it too."""
    time = Computed(func.ulid_timestamp(column(key)), persisted=True)
    return mapped_column(DateTime(timezone=True), time, **options)


class _PublicIdText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> object:
        return sendable(value)


def public_id(prefix: str, key: str = "id") -> Mapped[str]:
    """The public ID for the attribute `key`, to read or to compare. It is not stored."""

    def spelling(cls: type) -> Mapped[str]:
        return column_property(func.ksid_public_id(prefix, getattr(cls, key), type_=_PublicIdText))

    return cast(Mapped[str], declared_attr(spelling))


@event.listens_for(Mapper, "mapper_configured")
def _normalize_on_assignment(mapper: Mapper[Any], cls: type) -> None:
    """The identity map compares keys as strings, so a row must have only one spelling."""
    for attribute in mapper.column_attrs:
        if isinstance(attribute.columns[0].type, Ulid):
            event.listen(getattr(cls, attribute.key), "set", _normalize, retval=True)


def _normalize(target: object, value: object, old: object, initiator: object) -> object:
    return parse_or_none(value) or value


@event.listens_for(Session, "do_orm_execute")
def _get_nothing_for_junk(execution: ORMExecuteState) -> Result[Any] | None:
    """Session.get() bypasses the comparator, and passes the key as pk_1, pk_2 and so on."""
    mapper, given = execution.bind_mapper, execution.parameters
    if execution.is_select and mapper and isinstance(given, dict):
        for n, key in enumerate(mapper.primary_key, 1):
            if isinstance(key.type, Ulid) and _is_junk(given.get(f"pk_{n}")):
                return execution.invoke_statement(params={f"pk_{n}": None})
    return None


def _is_generated(key: Any) -> bool:
    default = getattr(key.server_default, "arg", None)
    return isinstance(key.type, Ulid) and not key.default and str(default) == "ulid_generate()"


@event.listens_for(Session, "before_flush")
def _fetch_keys(session: Session, context: object, instances: object) -> None:
    """SQLAlchemy sends one INSERT a row unless it knows the keys, so get them in one SELECT."""
    if session.connection_callable:  # Sharded: each row chooses its own server.
        return
    waiting = defaultdict(list)
    for row in session.new:
        mapper = inspect(row).mapper
        for key in mapper.primary_key:
            if _is_generated(key):
                name = mapper.get_property_by_column(key).key
                if getattr(row, name) is None:
                    waiting[mapper.base_mapper, name].append(row)

    for (mapper, name), rows in waiting.items():
        connection = session.connection(bind_arguments={"mapper": mapper})

        # A feed's reader can miss a row whose ID was made in an earlier transaction.
        if len(rows) > 1 and not connection.connection.autocommit:
            keys = select(func.ulid_generate()).select_from(func.generate_series(1, len(rows)))
            for row, (value,) in zip(rows, connection.execute(keys)):
                setattr(row, name, value)


def _match_rows_by_key(self: PGCompiler, table: Table) -> Any:
    """SQLAlchemy will not match returned rows by a key with a server default, even a given one."""
    keys = tuple(table.primary_key)
    if any(map(_is_generated, keys)) and all(key.key in (self.column_keys or ()) for key in keys):
        return keys
    return super(PGCompiler, self)._get_sentinel_column_for_table(table)


_array_processor = ARRAY.result_processor


def _read_ulid_arrays(self: ARRAY[Any], dialect: Dialect, coltype: object) -> Any:
    """psycopg gives an array of a type that it does not know as one string."""
    process: Any = _array_processor(self, dialect, coltype)
    if not isinstance(self.item_type, Ulid):
        return process
    return lambda value: process(_split_array(value) if isinstance(value, str) else value)


def _split_array(literal: str) -> Any:
    elements = re.sub(r"\w{26}", r'"\g<0>"', literal.rpartition("=")[2])
    return json.loads(elements.replace("{", "[").replace("}", "]").replace("NULL", "null"))


setattr(PGCompiler, "_get_sentinel_column_for_table", _match_rows_by_key)
setattr(ARRAY, "result_processor", _read_ulid_arrays)
ischema_names["ulid"] = Ulid

if find_spec("alembic"):
    import_module("ksid._alembic")
