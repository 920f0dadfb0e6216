"""ksid with Django's ORM: a project's settings, models and queries in one file."""

import os
from datetime import timedelta

import django
from django.conf import settings
from django.db import connection, models, transaction
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast
from django.utils import timezone
from fields import CreatedAt, CreatedAtField, UlidAutoField

DATABASE = {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}
settings.configure(DATABASES={"default": DATABASE}, USE_TZ=True)
django.setup()


class Event(models.Model):
    id = UlidAutoField(primary_key=True)
    body = models.TextField()

    class Meta:
        app_label = "example"
        db_table = "events"


class Post(models.Model):
    id = UlidAutoField(primary_key=True)
    created_at = CreatedAtField()
    body = models.TextField()

    class Meta:
        app_label = "example"
        db_table = "posts"
        ordering = ["-created_at"]


class Comment(models.Model):
    id = UlidAutoField(primary_key=True)
    created_at = CreatedAtField()
    event = models.ForeignKey(Event, on_delete=models.CASCADE)

    class Meta:
        app_label = "example"


def main() -> None:
    # Insert with the default, and read the ID back.
    event = Event.objects.create(body="hello")
    assert isinstance(event.id, str)

    as_uuid, created_at = Event.objects.values_list(
        Cast("id", models.UUIDField()), CreatedAt("id")
    ).get(id=event.id)

    # Look it up by string or by UUID, alone or in a list.
    for key in (event.id, as_uuid):
        assert Event.objects.get(id=key) == event
        assert Event.objects.get(id__in=[key]) == event
        in_array = RawSQL("id = ANY(%s)", [[key]], output_field=models.BooleanField())
        assert Event.objects.get(in_array) == event

    # A time range reads the primary key.
    last_hour = (created_at - timedelta(hours=1), created_at)
    assert Event.objects.get(id__created_at__range=last_hour) == event

    # A table made from the model, as by a migration, gets the type and the default.
    with connection.schema_editor() as editor:
        editor.create_model(Comment)
    first, second = Comment.objects.bulk_create([Comment(event=event), Comment(event=event)])
    assert event.id < first.id < second.id
    assert list(Comment.objects.filter(event=event).order_by("id")) == [first, second]
    assert created_at <= first.created_at <= second.created_at
    first.clean_fields()

    # Ordering by the time reads the primary key too, and sorts nothing.
    events = Event.objects.annotate(created_at=CreatedAt("id"))
    assert list(events.order_by("-created_at")[:20])[0] == event
    assert events.earliest("created_at").body == "old"


def keep_the_name() -> None:
    """A generated column serves Meta.ordering and the admin, with the primary key as its index."""
    post = Post.objects.create(body="hello")
    post.body = "edited"
    post.save()

    newest = list(Post.objects.all()[:20])
    assert [row.body for row in newest] == ["edited"] + 19 * ["old"]
    assert newest[0].created_at == post.created_at
    assert Post.objects.earliest("created_at").created_at < newest[-1].created_at

    day = timezone.localdate(post.created_at)
    assert post in Post.objects.filter(created_at__date=day)
    assert Post.objects.get(created_at__gt=post.created_at - timedelta(hours=1)) == post


if __name__ == "__main__":
    with transaction.atomic():
        main()
        keep_the_name()
        transaction.set_rollback(True)
