"""Django's commands and Alembic, run as users run them."""

import shutil
from pathlib import Path

from samples import AS_UUID, ID

DJANGO_MODELS = """
import uuid
from django.db import models
from ksid.django import CreatedAtField, UlidAutoField

class User(models.Model):
    {}
    friends = models.ManyToManyField("self")

class Order(models.Model):
    user = models.ForeignKey(User, models.CASCADE)
"""

ALEMBIC_MODELS = """
import uuid
from ksid.sqlalchemy import Ulid, created_at, ulid_key
from sqlalchemy import ARRAY, ForeignKey, Uuid
from sqlalchemy.orm import DeclarativeBase, mapped_column

class Base(DeclarativeBase):
    pass

class User(Base):
    __tablename__ = "users"
    {}

class Order(Base):
    __tablename__ = "orders"
    id = ulid_key()
    created_at = created_at()
    user_id = mapped_column(ForeignKey("users.id"))
    links = mapped_column(ARRAY(Ulid))
"""


def test_django_converts_a_uuid_key(empty, tool, tmp_path, monkeypatch):
    monkeypatch.setenv("APP", "shop")
    monkeypatch.setenv("NAME", empty.name)
    shutil.copy(Path(__file__).with_name("settings.py"), tmp_path)
    (tmp_path / "shop").mkdir()

    def manage(*args):
        return tool("django", *args, "--settings=settings")

    def migrate(fields):
        (tmp_path / "shop/models.py").write_text(DJANGO_MODELS.format(fields))
        manage("makemigrations", "shop", "--no-input")
        manage("migrate", "shop")

    migrate("id = models.UUIDField(primary_key=True, default=uuid.uuid4)")
    empty.sql(f"INSERT INTO shop_user VALUES ('{AS_UUID}')")
    empty.sql("INSERT INTO shop_order (user_id) TABLE shop_user")
    migrate("id = UlidAutoField(primary_key=True)")
    migrate("id = UlidAutoField(primary_key=True); created_at = CreatedAtField()")
    manage("makemigrations", "--check")
    assert empty.sql("SELECT user_id FROM shop_order") == [ID]
    assert empty.sql("INSERT INTO shop_user DEFAULT VALUES RETURNING id")[0] > ID
    assert "id = ksid.django.UlidField(primary_key=True)" in manage("inspectdb", "shop_user")

    manage("migrate", "shop", "0001")
    assert empty.sql("SELECT user_id FROM shop_order") == [str(AS_UUID)]


def test_alembic_converts_a_uuid_key(database, tool, tmp_path):
    tool("alembic", "init", "migrations")
    url = f"postgresql+psycopg2:///{database.name}"
    env = tmp_path / "migrations/env.py"
    env.write_text(
        env.read_text().replace(
            "target_metadata = None",
            "from models import Base\n"
            "target_metadata = Base.metadata\n"
            f"config.set_main_option('sqlalchemy.url', '{url}')",
        )
    )

    def migrate(columns):
        (tmp_path / "models.py").write_text(ALEMBIC_MODELS.format(columns))
        tool("alembic", "revision", "--autogenerate")
        tool("alembic", "upgrade", "head")

    migrate("id = mapped_column(Uuid, primary_key=True, default=uuid.uuid4)")
    database.sql(
        f"INSERT INTO users VALUES ('{AS_UUID}'); INSERT INTO orders (user_id) TABLE users"
    )
    migrate("id = ulid_key()")
    migrate("id = ulid_key(); created_at = created_at()")
    tool("alembic", "check")
    assert database.sql("SELECT user_id FROM orders") == [ID]
    assert database.sql("INSERT INTO users DEFAULT VALUES RETURNING id")[0] > ID

    tool("alembic", "downgrade", "-2")
    assert database.sql("SELECT user_id FROM orders") == [str(AS_UUID)]
