from django.contrib.postgres.fields import ArrayField
from django.db import models
from ksid.django import CreatedAtField, UlidAutoField, UlidField


class Base(models.Model):
    id = UlidAutoField()
    created_at = CreatedAtField()

    class Meta:
        abstract = True


class Tag(Base):
    pass


class Post(Base):
    title = models.TextField(default="title")
    source = UlidField(null=True, blank=True)
    links = ArrayField(UlidField(), default=list, blank=True)
    tags = models.ManyToManyField(Tag, blank=True)


class Review(Post):
    pass


class Comment(Base):
    post = models.ForeignKey(Post, models.CASCADE)
    body = models.TextField()
