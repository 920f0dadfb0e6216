"""What having "ksid.django" in INSTALLED_APPS sets up."""

from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.apps import AppConfig
from django.db import connections, router
from django.db.backends.signals import connection_created
from django.db.models.signals import pre_migrate
from django.urls import register_converter

from .. import parse


class UlidConverter:
    """<ulid:pk> in a URL. Django takes the ValueError for junk to mean no match."""

    regex = "[0-9A-Za-z-]{26,39}"
    to_python = to_url = staticmethod(parse)


def register_type(connection: Any, **signal: Any) -> None:
    """Teach the driver arrays, and inspectdb the field."""
    if connection.vendor != "postgresql":
        return
    driver = import_module(f"ksid.{connection.Database.__name__}")
    with suppress(LookupError):  # The first "migrate" is still to come.
        oid = driver.register(connection.connection)
        known = connection.introspection.data_types_reverse
        connection.introspection.data_types_reverse = {**known, oid: "ksid.django.UlidField"}


def create_extension(using: str, **signal: Any) -> None:
    """No generated migration would depend on one of ours, so this comes before them all."""
    connection = connections[using]
    if connection.vendor == "postgresql" and router.allow_migrate(using, KsidConfig.label):
        with connection.cursor() as cursor:
            cursor.execute("SELECT FROM pg_extension WHERE extname = 'ksid'")
            if cursor.rowcount == 0:
                cursor.execute("CREATE EXTENSION IF NOT EXISTS ksid")
                register_type(connection)


class KsidConfig(AppConfig):
    name = "ksid.django"
    label = "ksid"

    def import_models(self) -> None:
        """In ready(), the admin might already have imported serializers and filters."""
        super().import_models()
        for library in ("rest_framework", "django_filters"):
            if find_spec(library):
                import_module(f"{self.name}.{library}")

    def ready(self) -> None:
        register_converter(UlidConverter, "ulid")
        connection_created.connect(register_type)
        pre_migrate.connect(create_extension)
