"""The calls that take model instances, querysets and event loops."""

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import SynchronousOnlyOperation
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext

from blogs.models import Blog
from tests.likes import sync
from tests.lists import own_blogs, registered
from thumbs import registry, selectors, services
from thumbs.db import stored
from thumbs.errors import ItemNotFound


def test_an_instance_stands_for_its_type_and_id(alice, blog, make_blog):
    other = make_blog()
    assert services.like(alice, blog).changed
    assert not services.like(alice, "blog", blog).changed
    assert selectors.state(alice, blog) == selectors.state(alice, "blog", blog.pk)
    assert [each.liked for each in selectors.states(alice, [other, blog])] == [False, True]
    assert [each.user for each in selectors.likers(alice, blog).results] == [alice]
    sync()
    assert [each.id for each in selectors.ranking(alice, Blog)] == [str(blog.pk)]
    assert services.unlike(alice, blog).count == 0


def test_an_instance_that_is_no_such_item_is_refused(alice, blog):
    for arguments in (["blog", alice], ["blog"], [blog, blog.pk]):
        with pytest.raises(TypeError):
            services.like(alice, *arguments)
    with pytest.raises(ItemNotFound):
        services.like(alice, Blog())


def test_async_code_has_calls_of_its_own(alice, blog):
    @async_to_sync
    async def view():
        for _ in ("cold", "warm"):
            for call in (services.like, services.unlike, selectors.state):
                with pytest.raises(SynchronousOnlyOperation, match="in async code"):
                    call(alice, blog)
            liked = await services.alike(alice, blog)
        [state] = await selectors.astates(alice, Blog.objects.all())
        return liked.count, state.liked, (await services.aunlike(alice, "blog", blog.pk)).count

    assert view() == (1, True, 0)


@pytest.mark.parametrize("heavy", [1, stored.HEAVY])
def test_liked_by_has_stored_and_unsynced_changes(alice, bob, make_blog, monkeypatch, heavy):
    monkeypatch.setattr(stored, "HEAVY", heavy)
    kept, taken_back, new, bobs = (make_blog() for _ in range(4))
    for user, blog in ((alice, kept), (alice, taken_back), (bob, bobs)):
        services.like(user, blog)
    sync()
    services.unlike(alice, taken_back)
    services.like(alice, new)

    blogs = Blog.objects.order_by("-pk")
    assert list(selectors.liked_by(alice, blogs)) == [new, kept]
    assert list(selectors.liked_by(alice, blogs.exclude(pk=new.pk))) == [kept]
    assert not selectors.liked_by(AnonymousUser(), blogs)
    sync()
    assert list(selectors.liked_by(alice, blogs)) == [new, kept]


def test_liked_by_leaves_out_what_the_user_may_no_longer_see(alice, bob, make_blog):
    blogs = [make_blog(author=alice) for _ in range(2)]
    with own_blogs() as name:
        for blog in blogs:
            services.like(alice, name, blog)
        Blog.objects.filter(pk=blogs[0].pk).update(author=bob)
        assert list(selectors.liked_by(alice, Blog.objects.all(), name)) == blogs[1:]


def test_states_are_attached_to_a_mixed_list(alice, bob, blog):
    gone = Blog(pk=blog.pk + 1)
    with registered(registry.register(type(bob), "member")):
        services.like(alice, bob)
        services.like(bob, blog)
        attached = selectors.attach_states(alice, iter([blog, bob, gone]))
    assert [(each.thumbs.type, each.thumbs.liked, each.thumbs.count) for each in attached] == [
        ("blog", False, 1),
        ("member", True, 1),
        ("blog", False, 0),
    ]


@pytest.mark.one_node  # Each shard has a part of the user to load.
def test_a_list_in_a_template_costs_the_same_however_long(alice, make_blog):
    template = Template(
        "{% load thumbs %}{% thumb_states blogs as blogs %}"
        "{% for blog in blogs %}{{ blog.thumbs.count }}{% thumb_button blog %}{% endfor %}"
    )

    def render(size):
        services.like(alice, [make_blog() for _ in range(size)][-1])
        with CaptureQueriesContext(connection) as queries:
            html = template.render(Context({"user": alice, "blogs": Blog.objects.all()}))
        return html, len(queries)

    (_, few), (html, many) = render(2), render(20)
    assert few == many
    assert (html.count('1<thumb-button count="1"'), html.count(" liked")) == (2, 2)


def test_a_manager_costs_a_query_only_while_it_filters(alice, blog, monkeypatch):
    manager, conditions = type(Blog._default_manager), {}
    whole = Blog._default_manager.all()
    ordered = type("Ordered", (manager,), {})
    ordered.get_queryset = lambda _: whole.filter(**conditions).order_by("title")
    monkeypatch.setattr(Blog._default_manager, "__class__", ordered)
    with registered(kind := registry.register(Blog, "ordered")) as name:
        with CaptureQueriesContext(connection) as queries:
            assert not kind.hidden_from(alice, [str(blog.pk)])
        assert not queries
        conditions["title"] = "Another"
        with pytest.raises(ItemNotFound):
            services.like(alice, name, blog)
