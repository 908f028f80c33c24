"""Follow the links to every kind of page, and check each with axe-core."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.urls import resolve

from blogs.models import Comment
from tests.browser.axe import violations
from tests.likes import sync
from thumbs import services

pytestmark = [pytest.mark.accessibility, pytest.mark.chromium_only]


@pytest.fixture(autouse=True)
def _content(admin_user, alice, make_blog):
    blog = make_blog(author=admin_user)
    comment = Comment.objects.create(blog=blog, author=admin_user, content="A comment")
    for user in (admin_user, alice):
        for item_type, item in [("blog", blog), ("bookmark", blog), ("comment", comment)]:
            services.like(user, item_type, item.pk)
    sync()


def walk(page, site, start, within):
    """Give the faults of a page for each view, and each of its parameters, that links lead to."""
    faults, seen, waiting = {}, set(), [site + path for path in start]
    while waiting:
        url = urlsplit(waiting.pop(0))
        view = resolve(url.path).view_name
        kinds = {(view, parameter) for parameter in ["", *parse_qs(url.query)]}
        if kinds <= seen or not view.startswith(within):
            continue
        seen |= kinds
        assert page.goto(url._replace(fragment="").geturl()).ok
        faults[f"{url.path}?{url.query}"] = violations(page)
        links = page.evaluate("[...document.links].map(link => link.href)")
        waiting += [link for link in links if link.startswith(site)]
    assert len(faults) > len(start)
    where = {fault: path for path, found in faults.items() for fault in found}
    return [f"{fault} on {path}" for fault, path in where.items()]


def assert_none(faults):
    assert not faults, "\n".join(faults)


def test_the_pages_of_a_visitor(page, site):
    assert_none(walk(page, site, ["/"], "pages:"))


def test_the_pages_of_an_author(page, site, sign_in, admin_user):
    sign_in(admin_user)
    assert_none(walk(page, site, ["/"], "pages:"))


def test_the_page_of_an_error(page):
    assert page.goto("/blogs/0").status == 404
    assert_none(violations(page))


def test_the_admin(page, site, sign_in, admin_user):
    sign_in(admin_user)
    assert_none(walk(page, site, ["/admin/"], ("admin:index", "admin:thumbs_")))
