from pathlib import Path
from time import time

from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from django_redis import get_redis_connection
from rest_framework import generics, pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from benchmarks.rivals.models import Blog

redis = get_redis_connection()
like_script = redis.register_script(Path(__file__).with_name("like.lua").read_text())


class LuaLike(APIView):
    """The stock baseline: one Lua script per like, and no sync to pay for."""

    def put(self, request: Request, pk: int) -> Response:
        return self.change(request.user.pk, pk, 1)

    def delete(self, request: Request, pk: int) -> Response:
        return self.change(request.user.pk, pk, -1)

    def change(self, user: int, blog: int, change: int) -> Response:
        keys = [f"stock:user:{user}", f"stock:slice:{int(time()) // 10}", "stock:counts"]
        changed, count = like_script(keys, [user, blog, change])
        return Response({"liked": change > 0, "count": count, "changed": bool(changed)})


class VoteLike(APIView):
    """django-vote, called as its own view set calls it."""

    def put(self, request: Request, pk: int) -> Response:
        changed = get_object_or_404(Blog, pk=pk).votes.up(request.user.pk)
        return Response({"liked": True, "changed": changed})

    def delete(self, request: Request, pk: int) -> Response:
        changed = get_object_or_404(Blog, pk=pk).votes.delete(request.user.pk)
        return Response({"liked": False, "changed": changed})


class AuthorSerializer(serializers.ModelSerializer):
    class Meta:
        model = User
        fields = ["id", "username"]


class BlogSerializer(serializers.ModelSerializer):
    author = AuthorSerializer()
    thumb_count = serializers.IntegerField()
    liked = serializers.BooleanField()

    class Meta:
        model = Blog
        fields = ["id", "title", "content", "author", "thumb_count", "liked"]
        fields += ["created_at", "updated_at"]


class Newest(pagination.CursorPagination):
    ordering = "-id"
    page_size = 20


class BlogList(generics.ListAPIView):
    """A ModelSerializer list with one query for the page and one Redis pipeline for its likes."""

    queryset = Blog.objects.select_related("author")
    serializer_class = BlogSerializer
    pagination_class = Newest

    def paginate_queryset(self, queryset: object) -> list[Blog]:
        page = super().paginate_queryset(queryset)
        ids = [blog.pk for blog in page]
        reads = redis.pipeline(transaction=False).hmget("stock:counts", ids)
        counts, likes = reads.hmget(f"stock:user:{self.request.user.pk}", ids).execute()
        for blog, count, liked in zip(page, counts, likes, strict=True):
            blog.thumb_count, blog.liked = int(count or 0), bool(liked)
        return page
