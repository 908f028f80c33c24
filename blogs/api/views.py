"""Blogs and comments. Anyone reads, and any account writes."""

from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import generics, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from blogs import selectors, services
from blogs.api.rows import BLOG_ROWS, COMMENT_ROWS
from blogs.api.serializers import BlogSerializer, CommentSerializer
from blogs.models import MAX_TITLE_LENGTH, Blog, Comment
from thumbs.api.base import ApiView
from thumbs.api.pagination import KeysetPagination, query_value
from thumbs.errors import ItemNotFound
from thumbs.registry import get_type
from users.api.permissions import IsAccountOrReadOnly

_SEARCH = serializers.CharField(max_length=MAX_TITLE_LENGTH, allow_blank=True)
_ORDERING = serializers.ChoiceField(list(selectors.ORDERINGS))
_PATH_ID = OpenApiParameter("id", location=OpenApiParameter.PATH)


class PostView(ApiView, generics.GenericAPIView[Any]):
    permission_classes = [IsAccountOrReadOnly]
    pagination_class = KeysetPagination

    @property
    def path_id(self) -> int:
        return int(get_type("blog").canonical(self.kwargs["id"]))  # Comments have the same kind.

    def text(self, *, partial: bool = False) -> dict[str, str]:
        serializer = self.get_serializer(data=self.request.data, partial=partial)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def show(self, pk: int, code: int = status.HTTP_200_OK) -> Response:
        rows: Any = self.queryset
        for row in rows.filter(pk=pk):
            return Response(self.get_serializer(row).data, code)
        raise ItemNotFound


class BlogsView(PostView, generics.ListAPIView[Any]):
    queryset = BLOG_ROWS
    serializer_class = BlogSerializer

    def get_queryset(self) -> QuerySet[Blog, Any]:
        ordering = query_value(self.request, "ordering", _ORDERING, selectors.NEWEST)
        return BLOG_ROWS.order_by(*selectors.ORDERINGS[ordering])

    def matching(self) -> Q:
        return selectors.titled(query_value(self.request, "search", _SEARCH, ""))

    @extend_schema(
        parameters=[
            OpenApiParameter("search", description="Words that the title must all contain."),
            OpenApiParameter(
                "ordering",
                enum=list(selectors.ORDERINGS),
                default=selectors.NEWEST,
                description="`most_liked` goes by stored counts, which are one sync behind.",
            ),
        ]
    )
    def get(self, request: Request) -> Response:
        """List blogs, each with its live count and whether the caller likes it."""
        return self.list(request)

    @extend_schema(responses={201: BlogSerializer})
    def post(self, request: Request) -> Response:
        """Publish a blog."""
        author: Any = request.user
        blog = services.publish(author_id=author.pk, **self.text())
        return self.show(blog.pk, status.HTTP_201_CREATED)


@extend_schema(parameters=[_PATH_ID])
class CommentsView(PostView, generics.ListAPIView[Any]):
    queryset = COMMENT_ROWS
    serializer_class = CommentSerializer

    def get_queryset(self) -> QuerySet[Comment, Any]:
        if not Blog.objects.filter(pk=self.path_id).exists():
            raise ItemNotFound
        return COMMENT_ROWS.filter(blog=self.path_id).order_by("-pk")

    def get(self, request: Request, id: str) -> Response:
        """List a blog's comments, newest first."""
        return self.list(request)

    @extend_schema(responses={201: CommentSerializer})
    def post(self, request: Request, id: str) -> Response:
        """Comment on a blog."""
        author: Any = request.user
        comment = services.comment(author_id=author.pk, blog_id=self.path_id, **self.text())
        return self.show(comment.pk, status.HTTP_201_CREATED)


@extend_schema(parameters=[_PATH_ID])
class OnePostView(PostView):
    model: type[Blog | Comment]

    def get(self, request: Request, id: str) -> Response:
        """Get it, with its live count and whether the caller likes it."""
        return self.show(self.path_id)

    def patch(self, request: Request, id: str) -> Response:
        """Change its text. Only the author, or staff with the permission, may."""
        post = selectors.post_to("change", self.model, self.path_id, user=request.user)
        services.edit(post, **self.text(partial=True))
        return self.show(self.path_id)

    def delete(self, request: Request, id: str) -> Response:
        """Delete it, with its likes and comments. Only the author, or permitted staff, may."""
        services.delete(selectors.post_to("delete", self.model, self.path_id, user=request.user))
        return Response(status=status.HTTP_204_NO_CONTENT)


class BlogView(OnePostView):
    model = Blog
    queryset = BLOG_ROWS
    serializer_class = BlogSerializer


class CommentView(OnePostView):
    model = Comment
    queryset = COMMENT_ROWS
    serializer_class = CommentSerializer
