"""The examples of the README that the installed package carries."""

import re
from importlib.metadata import metadata

import ksid
import pytest
from django import urls
from django.db import connection, models
from django.test.utils import isolate_apps
from samples import ID
from sqlalchemy import create_engine, select
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

README = metadata("ksid").json["description"]
DJANGO, SQLALCHEMY, FEED = re.findall(r"^```python\n(.*?)^```", README, re.MULTILINE | re.DOTALL)


def run(example, **names):
    exec(example, names)
    return names


@pytest.mark.django_db
def test_django():
    routes = []
    with isolate_apps("rest_framework"):
        Post = run(
            DJANGO,
            __name__="rest_framework.readme",  # any installed application with no table "post"
            models=models,
            path=lambda *args: routes.append(urls.path(*args)),
            view=print,
        )["Post"]
    with connection.schema_editor() as editor:
        editor.create_model(Post)
    id = Post.objects.create(source=ID.lower()).id
    assert Post.objects.values_list().get() == (id, ksid.timestamp(id), ID)
    assert routes[0].resolve(f"posts/{id}/").kwargs == {"pk": id}
    assert routes[0].resolve("posts/junk/") is None


def test_sqlalchemy(database):
    class Base(DeclarativeBase):
        pass

    Post = run(SQLALCHEMY, __name__=__name__, Base=Base, mapped_column=mapped_column)["Post"]
    engine = create_engine(f"postgresql+psycopg2:///{database.name}")
    Base.metadata.create_all(engine)
    with Session(engine) as session:
        session.add(Post(source=ID.lower()))
        post = session.scalars(select(Post)).one()
        assert (post.created_at, post.source) == (ksid.timestamp(post.id), ID)
    engine.dispose()


def test_feed(database):
    psycopg = pytest.importorskip("psycopg")
    first, second = database.sql(
        "CREATE TABLE events (id ulid PRIMARY KEY);"
        "INSERT INTO events VALUES (ulid_generate()), (ulid_generate()) RETURNING id"
    )

    def stop(row):
        raise InterruptedError(row["id"])

    with pytest.raises(InterruptedError, match=second):
        run(FEED, psycopg=psycopg, url=f"dbname={database.name}", last_id=first, handle=stop)
