from playwright.sync_api import expect

from tests.browser.buttons import api_calls, assert_shows, like_button, saved
from tests.likes import assert_settled, sync
from thumbs import services
from users.models import User


def test_from_sign_up_to_the_like_in_the_admin(page, sign_in, blog, admin_user):
    page.goto(blog.get_absolute_url())
    like_button(page).click()
    page.get_by_role("link", name="Sign in to do that.").click()
    page.get_by_role("link", name="Sign up").click()
    page.get_by_label("Username").fill("newcomer")
    for label in ("Password", "Password again"):
        page.get_by_label(label, exact=True).fill("a long walk home")
    page.get_by_role("button", name="Sign up").click()

    expect(page).to_have_url(f"{blog.get_absolute_url()}#blog-{blog.pk}")
    saved(page, like_button(page).click)
    page.reload()
    assert_shows(like_button(page), liked=True, count=1)
    expect(page.get_by_role("listitem")).to_contain_text("newcomer")

    sync()
    assert_settled(blog, User.objects.get(username="newcomer"))
    sign_in(admin_user)
    page.goto("/admin/thumbs/thumb/")
    expect(page.locator("#result_list tbody tr")).to_contain_text(["newcomer"])


def test_write_comment_bookmark_and_sign_out(page, sign_in, alice):
    sign_in(alice)
    page.goto("/write")
    page.get_by_label("Title").fill("你好 <b>👍</b>")
    page.get_by_label("Content", exact=True).fill("Text")
    page.get_by_role("button", name="Publish").click()
    page.get_by_label("Your comment").fill("First")
    page.get_by_role("button", name="Post comment").click()
    expect(page.locator(".comment:target")).to_contain_text("First")
    saved(page, page.get_by_role("button", name="Bookmark").click)

    page.get_by_role("button", name="Account").click()
    page.get_by_role("link", name="Bookmarks").click()
    expect(page.get_by_role("heading", level=2)).to_have_text("你好 <b>👍</b>")
    page.get_by_role("button", name="Account").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_back_shows_a_like_made_on_the_next_page(page, sign_in, alice, blog):
    sign_in(alice)
    page.goto("/")
    page.get_by_role("link", name=blog.title).click()
    page.wait_for_url(blog.get_absolute_url())
    saved(page, like_button(page).click)
    page.go_back()
    assert_shows(like_button(page), liked=True, count=1)


def test_long_words_fit_a_phone(page, sign_in, make_user, make_blog):
    author = make_user("w" * 150)
    blog = make_blog(author=author, title="W" * 200, content="W" * 500)
    sign_in(author)
    page.set_viewport_size({"width": 320, "height": 600})
    for path in ("/", blog.get_absolute_url(), f"/authors/{author.pk}"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_blog_has_live_reactions_and_views(page, sign_in, alice, bob, blog, change_blog_type):
    change_blog_type(reactions={"like": 1, "love": 1, "laugh": 1})
    services.like(alice, "blog", blog.pk, reaction="love")
    sign_in(alice)
    calls = api_calls(page)
    page.goto(blog.get_absolute_url())
    assert_shows(page.get_by_role("button", name="Love"), liked=True, count="❤️1")
    expect(page.locator("thumb-views")).to_have_text("1 view")
    assert calls == []  # The page came with its states.

    services.like(bob, "blog", blog.pk, reaction="laugh")
    saved(page, page.get_by_role("button", name="Laugh (1)").click)
    page.goto("/")
    assert_shows(like_button(page), liked=True, count=2)
