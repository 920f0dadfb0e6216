import asyncio
from datetime import datetime, timedelta

import ksid
import pytest
from ksid.sqlalchemy import Ulid, created_at, public_id, ulid_key
from samples import AS_UUID, CREATE_KEY, ID, JUNK, PUBLIC_ID, SPELLINGS, TIME
from sqlalchemy import ARRAY, Column, ForeignKey, MetaData, Table, create_engine, event, func
from sqlalchemy import insert, select, text
from sqlalchemy.exc import StatementError
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship


class Base(DeclarativeBase):
    pass


class Keyed:
    id = ulid_key()
    created_at = created_at()


class Tag(Keyed, Base):
    __tablename__ = "tags"
    public_id = public_id("tag")


class Post(Base):
    __tablename__ = "posts"
    id: Mapped[str] = ulid_key()
    created_at: Mapped[datetime] = created_at()
    public_id: Mapped[str] = public_id("user")
    n: Mapped[int | None]
    parent_id = mapped_column(ForeignKey("posts.id"))
    links = mapped_column(ARRAY(Ulid))
    children = relationship("Post")
    tags = relationship(Tag, secondary="tagged")


Table(
    "tagged",
    Base.metadata,
    Column("post_id", ForeignKey("posts.id"), primary_key=True),
    Column("tag_id", ForeignKey("tags.id"), primary_key=True),
)


@pytest.fixture(params=["psycopg", "psycopg2", "asyncpg"])
def in_session(request, database):
    """As a decorator, runs the function at once with a session on that driver."""
    pytest.importorskip(request.param)
    database.sql(CREATE_KEY)
    url = f"postgresql+{request.param}:///{database.name}"

    def prepared(session, test):
        Base.metadata.create_all(session.connection())
        session.commit()
        test(session)

    async def run_async(test):
        engine = create_async_engine(url)
        async with AsyncSession(engine) as session:
            await session.run_sync(prepared, test)
        await engine.dispose()

    def run(test):
        if request.param == "asyncpg":
            return asyncio.run(run_async(test))
        engine = create_engine(url)
        with Session(engine) as session:
            prepared(session, test)
        engine.dispose()

    return run


def statements(session):
    sent = []
    event.listen(session.bind, "before_cursor_execute", lambda *args: sent.append(args[2]))
    return sent


def test_inserts(in_session):
    @in_session
    def _(session):
        sent = statements(session)
        posts = [Post(n=n) for n in range(500)]
        for rows, expected in (posts, ["SELECT", "INSERT"]), ([Tag()], ["INSERT"]):
            sent.clear()
            session.add_all(rows)
            session.flush()
            assert all(row.created_at == ksid.timestamp(row.id) for row in rows)
            assert [statement.split()[0] for statement in sent] == expected
        stored = session.execute(select(Post.id, Post.n).order_by(Post.id)).all()
        assert stored == [(post.id, post.n) for post in posts]

        sent.clear()
        assert len(set(session.scalars(insert(Post).returning(Post.id), [{"n": 1}] * 9))) == 9
        assert len(sent) == 1


def test_keys_are_made_in_the_transaction_that_inserts_them(in_session):
    @in_session
    def _(session):
        sent = statements(session)
        session.connection(execution_options={"isolation_level": "AUTOCOMMIT"})
        session.add_all([Tag(), Tag()])
        session.flush()
        assert {statement.split()[0] for statement in sent} == {"INSERT"}


def test_spellings_and_junk(in_session):
    @in_session
    def _(session):
        post = Post(id=ID.lower())
        assert post.id == ID
        session.add(post)
        session.flush()
        for spelling in SPELLINGS:
            assert session.get(Post, spelling) is session.merge(Post(id=spelling)) is post
            assert session.scalar(select(Post).filter_by(id=spelling)) is post
        for junk in JUNK:
            assert session.get(Post, junk) is None
            assert session.scalar(select(Post).filter_by(id=junk)) is None
            for condition in (Post.id != junk, ~(Post.id == junk), Post.id.in_([junk, AS_UUID])):
                assert session.scalar(select(Post).where(condition)) is post
        with pytest.raises(StatementError, match="not a valid ULID"):
            session.execute(insert(Post), [{"parent_id": "junk"}])


def test_relations_arrays_and_reflection(in_session):
    @in_session
    def _(session):
        post = Post(children=[Post(), Post()], tags=[Tag(), Tag()], links=[ID.lower(), None])
        session.add(post)
        session.commit()
        assert [child.parent_id for child in post.children] == [post.id] * 2
        assert post.links == [ID, None]
        assert sorted(session.scalar(select(func.array_agg(Tag.id)))) == sorted(
            tag.id for tag in post.tags
        )
        reflected = Table("posts", MetaData(), autoload_with=session.connection()).c
        assert isinstance(reflected.id.type, Ulid)
        links = select(reflected.links).where(reflected.links.contains([AS_UUID]))
        assert session.scalar(links) == [ID, None]
        for value in ([], [[ID], [None]]):
            post.links = value
            session.commit()
            assert post.links == value


def test_the_key_serves_the_time_and_public_ids(in_session):
    @in_session
    def _(session):
        old = [ksid.generate_at(TIME - timedelta(hours=n)) for n in range(1, 2000)]
        session.execute(insert(Post), [{"id": id} for id in [ID, *old]])
        session.execute(text("ANALYZE posts"))
        assert session.get(Post, ID).public_id == PUBLIC_ID
        for junk in ("junk", f"{PUBLIC_ID}\0"):
            assert session.scalar(select(Post).filter_by(public_id=junk)) is None
            assert session.scalar(select(Post).where(Post.public_id.in_([junk]))) is None
        for query in (
            select(Post.id).order_by(Post.created_at.desc()).limit(1),
            select(Post.id).where(Post.created_at >= TIME),
            select(Post.id).where(Post.public_id == PUBLIC_ID),
        ):
            assert session.scalars(query).all() == [ID]
            sql = query.compile(session.bind, compile_kwargs={"literal_binds": True})
            plan = str(session.connection().exec_driver_sql(f"EXPLAIN {sql}").all())
            assert "posts_pkey" in plan and "Sort" not in plan
