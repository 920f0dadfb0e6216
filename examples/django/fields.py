"""A ulid primary key for Django, and the time in it. Copy this file into your project."""

from typing import Optional

from django.db import models


class UlidAutoField(models.AutoField):
    """Django leaves an AutoField out of an INSERT, and reads back what the server chose."""

    description = "ULID"
    validators: list[object] = []  # not those of an integer

    def get_internal_type(self) -> str:
        return "UlidAutoField"

    def db_type(self, connection: object) -> str:
        return "ulid DEFAULT ulid_generate()"

    def rel_db_type(self, connection: object) -> str:
        return "ulid"

    cast_db_type = rel_db_type

    def to_python(self, value: object) -> Optional[str]:
        """A UUID becomes a string too: the server parses both spellings."""
        return None if value is None else str(value)

    get_prep_value = to_python


@UlidAutoField.register_lookup
class CreatedAt(models.Transform):
    """id__created_at is the time in the ID."""

    lookup_name = "created_at"
    function = "ulid_timestamp"
    output_field = models.DateTimeField()


class CreatedAtField(models.DateTimeField):
    """A column that the server computes from "id", for whatever needs a real field."""

    db_returning = True

    def __init__(self, **options: object) -> None:
        options.update(editable=False, blank=True)
        super().__init__(**options)

    def db_type(self, connection: object) -> str:
        return "timestamptz GENERATED ALWAYS AS (ulid_timestamp(id)) STORED"

    def cast_db_type(self, connection: object) -> str:
        return "timestamptz"

    def pre_save(self, model_instance: object, add: bool) -> object:
        """An INSERT or UPDATE may give a generated column no other value."""
        return Default()


class Default(models.Expression):
    def as_sql(self, compiler: object, connection: object) -> tuple[str, list[object]]:
        return "DEFAULT", []
