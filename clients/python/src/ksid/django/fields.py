"""Model fields and expressions."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import models
from django.db.models.fields import AutoFieldMixin
from django.db.models.fields.related_lookups import RelatedExact
from django.db.models.lookups import Exact
from django.db.models.query_utils import DeferredAttribute

from .. import parse_or_none
from .._public import sendable
from .forms import UlidFormField, validated

Deconstructed = tuple[str, str, list[Any], dict[str, Any]]


def _public_path(path: str) -> str:
    """Migrations last, so they import from the package and not from this file."""
    return path.replace(f"{__name__}.", f"{__package__}.")


class _Normalizing(DeferredAttribute):
    """Models compare keys as strings, so a row must have only one spelling."""

    def __set__(self, instance: models.Model, value: object) -> None:
        instance.__dict__[self.field.attname] = parse_or_none(value) or value


class UlidField(models.Field):
    """A ulid column. It takes any spelling, or a UUID, and gives an upper-case string."""

    description = "ULID"
    descriptor_class = _Normalizing
    empty_strings_allowed = False

    def db_type(self, connection: object) -> str:
        return "ulid"

    def deconstruct(self) -> Deconstructed:
        name, path, args, options = super().deconstruct()
        return name, _public_path(path), args, options

    def to_python(self, value: object) -> str | None:
        return None if value is None else validated(value)

    def get_prep_value(self, value: object) -> str | None:
        return self.to_python(super().get_prep_value(value))

    def formfield(self, **options: Any) -> Any:
        return super().formfield(**{"form_class": UlidFormField, **options})


@UlidField.register_lookup
class _Exact(Exact):
    """A string that is no ID finds no row, so that a view answers 404."""

    def _is_junk(self) -> bool:
        return isinstance(self.rhs, str) and parse_or_none(self.rhs) is None

    def get_prep_lookup(self) -> Any:
        return self.rhs if self._is_junk() else super().get_prep_lookup()

    def as_sql(self, compiler: object, connection: object) -> Any:
        if self._is_junk():
            raise EmptyResultSet
        return super().as_sql(compiler, connection)


@models.ForeignKey.register_lookup
class _RelatedExact(_Exact, RelatedExact):
    """The same for a foreign key, whose lookups do not come from the field that it refers to."""

    def _is_junk(self) -> bool:
        field = self.lhs.output_field
        while field.is_relation:
            field = field.target_field
        return isinstance(field, UlidField) and super()._is_junk()


class UlidAutoField(AutoFieldMixin, UlidField):
    """A primary key that the server makes.

    It is no subclass of AutoField, which loaddata and serializers take for an integer.
    """

    _GENERATE = models.Func(function="ulid_generate", output_field=UlidField())

    def __init__(self, *args: Any, **options: Any) -> None:
        defaults = {"primary_key": True, "editable": False, "db_default": self._GENERATE}
        super().__init__(*args, **{**defaults, **options})

    def deconstruct(self) -> Deconstructed:
        name, path, args, options = super().deconstruct()
        if options.pop("editable", True):
            options["editable"] = True
        if self.db_default is self._GENERATE:
            del options["db_default"]
        return name, path, args, options

    def get_default(self) -> Any:
        """As with an AutoField, an unsaved row's key is None."""
        return super().get_default() if self.has_default() else None

    def pre_save(self, instance: models.Model, add: bool) -> Any:
        """bulk_create() leaves only an AutoField out of its INSERT."""
        value = super().pre_save(instance, add)
        return self.db_default if value is None else value


class CreatedAtField(models.GeneratedField, models.DateTimeField):
    """A column with the time in the field `key`, whose index serves it too."""

    # Otherwise makemigrations asks for a value to give the existing rows.
    empty_strings_allowed = True

    def __init__(self, verbose_name: str | None = None, *, key: str = "pk", **options: Any) -> None:
        self.key = key
        time = models.DateTimeField()
        super().__init__(
            verbose_name=verbose_name,
            expression=models.Func(key, function="ulid_timestamp", output_field=time),
            output_field=time,
            db_persist=True,
            **options,
        )

    def deconstruct(self) -> Deconstructed:
        name, path, args, options = super().deconstruct()
        del options["expression"], options["output_field"], options["db_persist"]
        if self.key != "pk":
            options["key"] = self.key
        return name, _public_path(path), args, options


class _PublicIdText(models.TextField):
    def get_prep_value(self, value: object) -> object:
        return sendable(super().get_prep_value(value))


class PublicId(models.Func):
    """The public ID for the field `key`, to select or to compare."""

    function = "ksid_public_id"
    output_field = _PublicIdText()

    def __init__(self, prefix: str, key: Any = "pk") -> None:
        super().__init__(models.Value(prefix), key)
