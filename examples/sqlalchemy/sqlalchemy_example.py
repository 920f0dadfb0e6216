"""ksid with SQLAlchemy's ORM, through psycopg2."""

from datetime import timedelta
from typing import Any, Callable, Optional
from uuid import UUID

from sqlalchemy import Column, Computed, DateTime, ForeignKey, Text
from sqlalchemy import any_, cast, create_engine, func, select
from sqlalchemy.dialects import postgresql
from sqlalchemy.orm import Session, column_property, declarative_base
from sqlalchemy.types import UserDefinedType


class Ulid(UserDefinedType):
    """Reads as a string. Takes a string or a UUID, since the server parses both spellings."""

    cache_ok = True

    def get_col_spec(self, **_: object) -> str:
        return "ulid"

    def bind_processor(self, dialect: object) -> Callable[[object], Optional[str]]:
        return lambda value: None if value is None else str(value)


Base: Any = declarative_base()


class Event(Base):
    __tablename__ = "events"
    id = Column(Ulid, primary_key=True, server_default=func.ulid_generate())
    body = Column(Text, nullable=False)
    created_at = column_property(func.ulid_timestamp(id, type_=DateTime(timezone=True)))


class Post(Base):
    """Here created_at is a generated column, so that plain SQL can use the name too."""

    __tablename__ = "posts"
    id = Column(Ulid, primary_key=True, server_default=func.ulid_generate())
    created_at = Column(DateTime(timezone=True), Computed("ulid_timestamp(id)", persisted=True))
    body = Column(Text, nullable=False)


class Comment(Base):
    __tablename__ = "comments"
    id = Column(Ulid, primary_key=True, server_default=func.ulid_generate())
    event_id = Column(ForeignKey(Event.id), nullable=False)


def main(session: Session) -> None:
    def events(condition: object) -> list[Event]:
        return list(session.scalars(select(Event).where(condition)))

    # Insert with the default, and read the ID back.
    event = Event(body="hello")
    session.add(event)
    session.flush()
    assert isinstance(event.id, str)

    as_uuid = session.scalar(
        select(cast(Event.id, postgresql.UUID(as_uuid=True))).where(Event.id == event.id)
    )
    assert isinstance(as_uuid, UUID)

    # Look it up by string or by UUID, alone or in a list.
    for key in (event.id, as_uuid):
        assert events(Event.id == key) == [event]
        assert events(Event.id.in_([key])) == [event]
        assert events(Event.id == any_(cast([key], postgresql.ARRAY(Ulid)))) == [event]

    # A time range reads the primary key.
    hour_before = event.created_at - timedelta(hours=1)
    assert events(Event.created_at.between(hour_before, event.created_at)) == [event]

    # So does ordering by the time, whichever way created_at is declared. Nothing is sorted.
    post = Post(body="hello")
    session.add(post)
    newest: dict[Any, object] = {Event: event, Post: post}
    for model in newest:
        page = list(session.scalars(select(model).order_by(model.created_at.desc()).limit(20)))
        assert page[0] == newest[model] and len(page) == 20
        oldest = session.scalar(select(model).order_by(model.created_at).limit(1))
        assert oldest.created_at < page[-1].created_at

    # A table made from the model gets the type, the default and the foreign key.
    Base.metadata.create_all(session.connection())
    comment = Comment(event_id=event.id)
    session.add(comment)
    session.flush()
    assert comment.id > event.id


if __name__ == "__main__":
    with Session(create_engine("postgresql+psycopg2://", future=True)) as uncommitted:
        main(uncommitted)
