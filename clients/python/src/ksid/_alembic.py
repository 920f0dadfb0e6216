"""Makes the migrations that Alembic writes run as they are, with no edit to env.py."""

from typing import Any

from alembic.autogenerate import comparators
from alembic.autogenerate.api import AutogenContext
from alembic.ddl.postgresql import PostgresqlImpl
from alembic.operations.ops import AlterColumnOp
from sqlalchemy import Column

from .sqlalchemy import Ulid

_render_type = PostgresqlImpl.render_type


def _render_ulid(self: PostgresqlImpl, type_: Any, autogen_context: AutogenContext) -> Any:
    """Alembic would write the name of the type without importing it."""
    if isinstance(type_, Ulid):
        autogen_context.imports.add("import ksid.sqlalchemy")
        return "ksid.sqlalchemy.Ulid()"
    return _render_type(self, type_, autogen_context)


setattr(PostgresqlImpl, "render_type", _render_ulid)


@comparators.dispatch_for("column")
def _convert_default(
    context: AutogenContext,
    change: AlterColumnOp,
    schema: str | None,
    table: str,
    name: str,
    old: Column[Any],
    new: Column[Any],
) -> None:
    """Alembic ignores defaults unless asked, and would leave a converted key its old one."""
    if isinstance(new.type, Ulid) and not isinstance(old.type, Ulid) and new.server_default:
        change.existing_server_default = old.server_default
        change.modify_server_default = new.server_default
