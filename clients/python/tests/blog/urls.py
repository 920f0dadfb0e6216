from django.contrib import admin
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework import routers, serializers, viewsets

from .models import Post


class PostSerializer(serializers.ModelSerializer):
    class Meta:
        model = Post
        fields = "__all__"


class Posts(viewsets.ModelViewSet):
    queryset = Post.objects.all()
    serializer_class = PostSerializer
    filter_backends = [DjangoFilterBackend]
    filterset_fields = {"id": ["exact", "in", "gt"], "tags": ["exact"], "created_at": ["gte"]}


def show(request, pk):
    return HttpResponse(get_object_or_404(Post, pk=pk).title)


router = routers.SimpleRouter()
router.register("api", Posts)
urlpatterns = [
    path("admin/", admin.site.urls),
    path("posts/<ulid:pk>/", show, name="show"),
    path("untyped/<pk>/", show),
    *router.urls,
]
