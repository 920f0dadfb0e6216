"""The application in blog/, on the migrations that Django writes for it."""

from datetime import timedelta

import ksid
import pytest
from blog.models import Comment, Post, Review, Tag
from django.contrib.postgres.aggregates import ArrayAgg
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import connection
from django.db.models import Max
from django.forms import modelform_factory
from django.urls import reverse
from ksid.django import PublicId
from samples import AS_UUID, CREATE_KEY, ID, JUNK, PUBLIC_ID, SPELLINGS, TIME

pytestmark = pytest.mark.django_db


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_blocker):
    """This runs just before the test database is made."""
    with django_db_blocker.unblock():
        call_command("makemigrations", "blog")


@pytest.fixture
def post():
    return Post.objects.create(id=ID.lower())


def test_no_drift():
    call_command("check", fail_level="WARNING", databases=["default"])
    call_command("makemigrations", check=True)


@pytest.mark.parametrize("model", [Tag, Post, Review])
def test_the_server_makes_the_key(model):
    row = model()
    assert row.pk is None
    row.full_clean()
    row.save()
    assert row.created_at == ksid.timestamp(row.pk)
    row.save()
    assert model.objects.get() == row


def test_bulk_create(django_assert_num_queries):
    with django_assert_num_queries(1):
        posts = Post.objects.bulk_create(Post(title=str(n)) for n in range(500))
    assert dict(Post.objects.values_list("id", "title")) == {p.id: p.title for p in posts}
    for post in posts:
        post.source = post.id.lower()
    Post.objects.bulk_update(posts, ["source"])
    assert all(id == source for id, source in Post.objects.values_list("id", "source"))
    assert len({tag.id for tag in Tag.objects.bulk_create([Tag(), Tag(id=ID), Tag()])}) == 3


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_finds_its_row(client, post, spelling):
    assert Post.objects.get(pk=spelling) == Post(pk=spelling) == post
    assert Post.objects.in_bulk([spelling]) == {ID: post}
    comment = Comment.objects.create(post_id=spelling)
    assert Comment.objects.select_related("post").get(post=spelling) == comment
    assert reverse("show", args=[spelling]) == f"/posts/{ID}/"
    for view in ("posts", "untyped", "api"):
        assert client.get(f"/{view}/{spelling}/").status_code == 200
    assert len(client.get(f"/api/?id={spelling}&id__in={spelling}").json()) == 1


@pytest.mark.parametrize("junk", JUNK)
def test_junk(client, post, junk):
    for view in ("posts", "untyped", "api"):
        assert client.get(f"/{view}/{junk}/").status_code == 404
    for parameter in ("id", "id__in", "id__gt", "tags"):
        assert client.get(f"/api/?{parameter}={junk}").status_code == 400
    for body in ({"source": junk}, {"links": [junk]}, {"tags": [junk]}):
        assert client.post("/api/", body, "application/json").status_code == 400
    assert list(Post.objects.exclude(pk=junk)) == [post]
    with pytest.raises(ValidationError):
        Post(source=junk).full_clean()
    with pytest.raises(ValidationError):
        Post(source=junk).save()


def test_junk_for_a_foreign_key(post, admin_user):
    comment = Comment.objects.create(post=post)
    for lookup in ("post", "post_id", "post__pk", "post__tags", "post__review", "post__comment"):
        assert not Comment.objects.filter(**{lookup: "junk"}).exists()
        assert list(Comment.objects.exclude(**{lookup: "junk"})) == [comment]
    assert not Review.objects.filter(pk="junk").exists()

    # A key of another type is left alone.
    group = admin_user.groups.create()
    assert group.user_set.get(groups=str(group.pk)) == admin_user


def test_serializer(client):
    tag = Tag.objects.create()
    body = {"id": ID, "source": ID.lower(), "links": [str(AS_UUID)], "tags": [tag.id.lower()]}
    made = client.post("/api/", body, "application/json").json()
    assert made["id"] == Post.objects.get().id != ID
    assert (made["source"], made["links"], made["tags"]) == (ID, [ID], [tag.id])
    assert client.get("/api/", {"created_at__gte": made["created_at"]}).json() == [made]
    assert client.post("/api/", {"source": ""}).json()["source"] is None


def test_form(post):
    form = modelform_factory(Post, fields="__all__")
    assert "id" not in form().fields
    assert form({"title": "t", "source": f" {ID.lower()} ", "links": ID}).save().source == ID
    assert form({"title": "t", "source": ""}).save().source is None
    assert list(form({"title": "t", "source": "junk"}).errors) == ["source"]


def test_admin(admin_client, post):
    root = "/admin/blog/post/"
    assert admin_client.get(root, {"q": ID[:12].lower()}).context["cl"].result_count == 1
    assert admin_client.get(f"{root}add/").status_code == 200
    assert admin_client.get(f"{root}{ID}/change/").status_code == 200
    assert admin_client.get(f"{root}junk/change/").status_code == 302
    form = {"title": "new", "comment_set-TOTAL_FORMS": 1, "comment_set-INITIAL_FORMS": 0}
    admin_client.post(f"{root}add/", {**form, "comment_set-0-body": "first"})
    comment = Comment.objects.get(post__title="new")
    form |= {"comment_set-INITIAL_FORMS": 1, "comment_set-0-id": comment.id}
    admin_client.post(f"{root}{comment.post_id}/change/", {**form, "comment_set-0-body": "edited"})
    assert Comment.objects.get().body == "edited"


def test_relations_and_arrays(post):
    tag = Tag.objects.create()
    post.tags.add(tag.id.lower())
    post.tags.add(tag)
    assert list(Post.objects.prefetch_related("tags").get().tags.all()) == [tag]
    assert Post.objects.aggregate(a=ArrayAgg("tags"), b=Max("id")) == {"a": [tag.id], "b": ID}
    Post.objects.update(links=[ID.lower()])
    assert Post.objects.get(links__contains=[AS_UUID]).links == [ID]


@pytest.mark.parametrize("format", ["json", "xml"])
def test_fixtures(post, tmp_path, format):
    Post.objects.update(links=[ID])
    post.tags.add(Tag.objects.create())
    before = list(Post.objects.values("id", "created_at", "links", "tags"))
    call_command("dumpdata", "blog", format=format, output=tmp_path / f"blog.{format}")
    Post.objects.all().delete()
    call_command("loaddata", tmp_path / f"blog.{format}")
    assert list(Post.objects.values("id", "created_at", "links", "tags")) == before


def test_the_key_serves_the_time_and_public_ids(post):
    Post.objects.bulk_create(
        Post(id=ksid.generate_at(TIME - timedelta(hours=n))) for n in range(1, 2000)
    )
    connection.cursor().execute(f"ANALYZE blog_post; {CREATE_KEY}")
    posts = Post.objects.annotate(public_id=PublicId("user"))
    assert posts.get(pk=ID).public_id == PUBLIC_ID
    for junk in ("junk", f"{PUBLIC_ID}\0"):
        assert not posts.filter(public_id=junk).exists()
        assert not posts.filter(public_id__in=[junk]).exists()
    for query in (
        posts.order_by("-created_at")[:1],
        posts.filter(created_at__gte=TIME),
        posts.filter(public_id=PUBLIC_ID),
    ):
        assert list(query) == [post]
        assert "blog_post_pkey" in query.explain() and "Sort" not in query.explain()
