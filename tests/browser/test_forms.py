"""The site's forms and the admin's buttons, in a browser."""

import pytest
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from blogs.models import Blog, Comment
from tests.browser.axe import violations
from tests.browser.buttons import like_button
from tests.likes import sync
from thumbs import services, tasks
from thumbs.models import DeadLetter, ThumbCount
from users.models import User

PASSWORD, TEXT = "a long walk home", "My long thought"
# Two clicks, the second of which ends the first one's request once it is under way.
CLICK_TWICE = "button => { button.click(); setTimeout(() => button.click(), 5); }"


@pytest.fixture
def carol(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return User.objects.create_user("carol", password=PASSWORD)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def content(page):
    return page.locator("textarea[name=content]")


def write(page):
    page.goto("/write")
    page.get_by_label("Title").fill("Tea")
    content(page).fill(TEXT)


def enter_password(page):
    page.get_by_label("Username").fill("carol")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()


def test_a_double_click_signs_up_publishes_and_deletes_once(page):
    page.goto("/sign-up")
    page.get_by_label("Username").fill("newcomer")
    for label in ("Password", "Password again"):
        page.get_by_label(label, exact=True).fill(PASSWORD)
    button(page, "Sign up").evaluate(CLICK_TWICE)
    expect(button(page, "Account")).to_be_visible()

    write(page)
    button(page, "Publish").evaluate(CLICK_TWICE)
    expect(page.get_by_role("heading", level=1)).to_have_text("Tea")
    page.goto(f"/blogs/{Blog.objects.get().pk}/delete")
    button(page, "Delete").evaluate(CLICK_TWICE)
    expect(page.locator(".notice").last).to_have_text("Deleted.")


def test_text_outlasts_the_session_and_goes_once_it_is_saved(page, sign_in, carol, blog):
    sign_in(carol)
    page.goto(blog.get_absolute_url())
    content(page).fill(TEXT)
    Session.objects.all().delete()
    button(page, "Post comment").click()
    expect(page.get_by_role("figure")).to_contain_text(TEXT)
    page.get_by_role("link", name="Sign in").click()
    enter_password(page)
    expect(content(page)).to_have_value(TEXT)
    button(page, "Post comment").click()
    expect(page.locator(".comment")).to_contain_text(TEXT)
    page.wait_for_load_state()
    expect(content(page)).to_have_value("")
    assert Comment.objects.count() == 1


def test_text_outlasts_a_change_of_language_until_it_is_discarded(page, sign_in, alice):
    sign_in(alice)
    write(page)
    button(page, "简体中文").click()
    expect(page.get_by_label("标题")).to_have_value("Tea")
    expect(content(page)).to_have_value(TEXT)
    with page.expect_event("load"):
        button(page, "放弃").click()
    expect(content(page)).to_have_value("")


def test_the_next_user_of_a_tab_gets_no_draft(page, sign_in, alice, bob):
    sign_in(alice)
    write(page)
    sign_in(bob)
    page.goto("/write")
    expect(content(page)).to_have_value("")
    assert page.evaluate("sessionStorage.length") == 0


def test_the_next_visitor_does_not_see_who_asked_for_a_reset(page):
    page.goto("/password/reset")
    page.get_by_label("Email").fill("carol@example.org")
    button(page, "Send the link").click()
    page.wait_for_url("**/sign-in")
    page.goto("/password/reset")
    assert page.get_by_label("Email").input_value() == ""


def test_an_old_draft_does_not_silently_undo_a_newer_edit(page, sign_in, blog):
    sign_in(blog.author)
    page.goto(f"/blogs/{blog.pk}/edit")
    content(page).fill(TEXT)
    Blog.objects.update(content="From another tab")
    page.goto(f"/blogs/{blog.pk}/edit")
    button(page, "Save").click()
    expect(page.get_by_role("figure")).to_contain_text("From another tab")
    expect(content(page)).to_have_value(TEXT)
    button(page, "Save").click()
    expect(page.locator(".story")).to_contain_text(TEXT)


def test_signing_in_from_a_like_returns_to_that_blog(page, carol, make_blog):
    oldest, *_ = (make_blog() for _ in range(15))
    page.goto("/")
    card = page.locator(f"#blog-{oldest.pk}")
    like_button(card).click()
    card.get_by_role("link", name="Sign in").click()
    enter_password(page)
    expect(button(page, "Account")).to_be_attached()
    expect(card).to_be_in_viewport()


def test_a_like_lists_its_user_at_once(page, sign_in, alice, blog):
    sign_in(alice)
    page.goto(blog.get_absolute_url())
    expect(page.get_by_role("heading", name="Liked by")).to_be_hidden()
    like_button(page).click()
    expect(page.get_by_role("listitem")).to_contain_text("alice")


@pytest.mark.with_redis  # In direct mode it does not wait for a worker.
def test_staff_watch_a_compensation_to_its_end(page, sign_in, admin_user, alice, blog):
    services.like(alice, "blog", blog.pk)
    sync()
    ThumbCount.objects.update(count=7)
    sign_in(admin_user)
    page.goto("/admin/thumbs/sync/")
    page.get_by_role("link", name="Run one now").click()
    button(page, "Check and repair").click()
    expect(page.locator(".field-result")).to_contain_text("Waiting")
    tasks.compensate()
    expect(page.locator(".field-result")).to_contain_text("1 checked, 1 repaired.")


def test_long_texts_and_a_new_key_fit_a_phone(page, sign_in, admin_user, make_blog):
    blog = make_blog(title="W" * 200)
    services.like(admin_user, "blog", blog.pk)
    sync()
    sign_in(admin_user)
    page.set_viewport_size({"width": 375, "height": 600})

    def assert_fits():
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, page.url

    for path in (
        *(f"blogs/blog/{blog.pk}/{view}/" for view in ("change", "delete")),
        *("blogs/blog/", "thumbs/dashboard/", f"thumbs/thumb/?q=blog:{blog.pk}"),
        "users/servicekey/add/",
    ):
        page.goto(f"/admin/{path}")
        assert_fits()
    page.get_by_label("Name").fill("shop")
    button(page, "Save").click()
    assert page.get_by_label("Service key").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert_fits()
    page.goto(blog.get_absolute_url())
    assert page.get_by_role("link", name="Edit").bounding_box()["height"] >= 44


@pytest.mark.accessibility
@pytest.mark.chromium_only
def test_the_pages_that_no_link_leads_to_are_accessible(page, sign_in, admin_user, blog):
    faults = []

    def check(landmark):
        expect(landmark).to_be_visible()
        faults.extend(f"{fault} on {page.url}" for fault in violations(page))

    sign_in(admin_user)
    DeadLetter.objects.create(record="x", cause="y")
    for path in (
        "/sign-out",
        "/password/new",
        "/admin/thumbs/dashboard/",
        "/admin/admin/logentry/",
    ):
        page.goto(path)
        check(page.get_by_role("heading", level=1))
    page.goto("/admin/thumbs/compensation/")
    button(page, "Dry run").click()
    check(page.locator(".field-result"))
    page.goto(f"/blogs/{blog.pk}/edit")
    Blog.objects.update(content="From another tab")
    page.get_by_label("Title").fill("\u200b")
    button(page, "Save").click()
    check(page.get_by_role("alert"))
    Session.objects.all().delete()
    button(page, "Save").click()
    check(page.get_by_role("heading", name="You are signed out"))
    assert not faults, "\n".join(faults)


def test_an_admin_form_is_filled_again_after_a_sign_in(page, sign_in, admin_user, alice):
    sign_in(admin_user)
    group = Group.objects.create(name="Editors")
    page.goto(f"/admin/users/user/{alice.pk}/change/")
    page.fill("[name=first_name]", "Alicia")
    page.check("[name=is_staff]")
    page.uncheck("[name=is_active]")
    page.dblclick("#id_groups_from option")
    page.context.clear_cookies(name="sessionid")
    page.click("[name=_save]")

    page.get_by_role("link", name="Sign in").click()
    page.fill("[name=username]", admin_user.username)
    page.fill("[name=password]", "password")
    page.click("[type=submit]")
    expect(page.locator("#restored")).to_be_visible()
    expect(page.locator("#id_groups_to option")).to_have_text("Editors")
    page.click("[name=_save]")

    expect(page.locator(".messagelist .success")).to_be_visible()
    alice.refresh_from_db()
    assert (alice.first_name, alice.is_staff, alice.is_active) == ("Alicia", True, False)
    assert alice.groups.get() == group
