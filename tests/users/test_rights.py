"""Staff who manage accounts can neither gain a right nor reach an account that has more."""

import pytest
from django.contrib.auth.models import Group, Permission

from tests.likes import assert_settled, sync
from thumbs import services
from users.models import User

USERS, GROUPS = "/admin/users/user/", "/admin/auth/group/"
PASSWORD = {"password1": "a new password", "password2": "a new password", "usable_password": "true"}


def permissions(*names):
    return [Permission.objects.get(codename=name).pk for name in names]


def group(name, *rights):
    made = Group.objects.create(name=name)
    made.permissions.set(permissions(*rights))
    return made


def act(client, page, action, *rows):
    form = {"action": action, "_selected_action": [row.pk for row in rows], "post": "yes"}
    return client.post(page, form, follow=True)


@pytest.fixture
def manager(client, make_user):
    user = make_user("manager", is_staff=True)
    rights = [
        f"{verb}_{name}" for verb in ("add", "change", "delete") for name in ("user", "group")
    ]
    user.groups.add(group("managers", *rights))
    client.force_login(user)
    return user


@pytest.fixture(params=["superuser", "permission", "group", "deactivated"])
def stronger(request, make_user):
    user = make_user(
        "stronger",
        password="!",
        is_superuser=request.param == "superuser",
        is_active=request.param != "deactivated",
    )
    if request.param == "group":
        user.groups.add(group("editors", "delete_blog"))
    elif request.param != "superuser":
        user.user_permissions.set(permissions("change_user", "delete_blog"))
    return user


def test_nobody_grants_a_right_that_they_lack(client, manager, alice):
    editors = group("editors", "change_user", "delete_blog")
    for user in (manager, alice):
        form = {"username": user.username, "is_active": "on", "is_staff": "on"}
        form["groups"] = [manager.groups.get().pk]
        for more, status in [
            ({"user_permissions": permissions("delete_blog")}, 200),
            ({"groups": [editors.pk]}, 200),
            ({"is_superuser": "on", "user_permissions": permissions("change_user")}, 302),
        ]:
            assert client.post(f"{USERS}{user.pk}/change/", form | more).status_code == status
        changed = User.objects.get(pk=user.pk)
        assert changed.has_perm("users.change_user")
        assert not changed.has_perm("blogs.delete_blog")


def test_a_new_account_has_no_rights(client, manager):
    client.post(f"{USERS}add/", {"username": "new", "is_superuser": "on", **PASSWORD})
    assert not User.objects.get(username="new").is_superuser


def test_groups_give_no_way_around(client, manager):
    own, editors = manager.groups.get(), group("editors", "delete_blog")
    form = {"name": "new", "permissions": permissions("delete_blog")}
    for url in (f"{GROUPS}{own.pk}/change/", f"{GROUPS}add/"):
        assert "permissions" in client.post(url, form).context["adminform"].errors
    assert client.post(f"{GROUPS}{editors.pk}/change/", {"name": "x"}).status_code == 403
    assert act(client, GROUPS, "delete_selected", editors).status_code == 403
    form["permissions"] = permissions("change_user")
    assert client.post(f"{GROUPS}add/", form).status_code == 302


def test_a_stronger_account_is_out_of_reach(client, manager, stronger):
    row = User.objects.filter(pk=stronger.pk).values()
    before = row.get()
    form = {"username": "mine", "email": "me@example.org", "post": "yes", **PASSWORD}
    for route in ("change", "password", "delete"):
        assert client.post(f"{USERS}{stronger.pk}/{route}/", form).status_code == 403
    action = "deactivate" if stronger.is_active else "activate"
    assert act(client, USERS, action, stronger).status_code == 403
    assert act(client, USERS, "delete_selected", stronger).status_code == 403
    assert row.get() == before


def test_a_stronger_account_can_be_seen_but_not_its_hash(client, manager, admin_user):
    page = client.get(f"{USERS}{admin_user.pk}/change/")
    assert page.status_code == 200
    assert admin_user.password.rpartition("$")[2] not in page.text


def test_other_accounts_can_be_managed(client, manager, alice):
    alice.user_permissions.set(permissions("change_user"))
    assert client.post(f"{USERS}{alice.pk}/password/", PASSWORD).status_code == 302
    assert "Deactivated 1 user." in act(client, USERS, "deactivate", alice).text
    assert "Successfully deleted 1 user" in act(client, USERS, "delete_selected", alice).text


def test_a_superuser_grants_anything(admin_client, stronger):
    form = {"username": "stronger", "is_superuser": "on"}
    form["user_permissions"] = permissions("view_thumb")
    assert admin_client.post(f"{USERS}{stronger.pk}/change/", form).status_code == 302
    assert User.objects.get(pk=stronger.pk).is_superuser


def test_removing_all_likes_takes_the_permission_to_delete_likes(client, manager, alice, blog):
    services.like(alice, "blog", blog.pk)
    assert "Remove all likes" not in client.get(USERS).text
    manager.groups.set([group("moderators", "view_user", "delete_thumb")])
    assert "Remove all likes" in client.get(USERS).text
    act(client, USERS, "remove_all_likes", alice)
    sync()
    assert_settled(blog)
