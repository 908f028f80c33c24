import pytest
from django.core.management import CommandError, call_command
from django.db.models import Sum

from blogs.models import Blog, Comment
from thumbs.models import Thumb
from users.models import User


def ids(model):
    return list(model.objects.order_by("pk").values_list("pk", flat=True))


def test_ids_start_at_one_even_after_rows_were_deleted(make_user):
    make_user().delete()
    call_command("seed_demo", users=30, blogs=25)
    assert ids(User) == list(range(1, 31))
    assert ids(Blog) == list(range(1, 26))
    assert not any(user.has_usable_password() for user in User.objects.all())
    assert len({blog.title for blog in Blog.objects.all()}) == 25


def test_likes_reactions_and_views_are_stored_when_it_returns(api, change_blog_type):
    change_blog_type(reactions={"like": 1, "love": 1})
    call_command("seed_demo", users=30, blogs=10)
    for model, name in [(Blog, "blog"), (Comment, "comment")]:
        mirrored = model.objects.aggregate(total=Sum("thumb_count"))["total"]
        assert mirrored == Thumb.objects.filter(item_type=name).count() > 0
    state = api().get("/thumbs/blog/1").json()
    assert state["views"] > state["count"] > state["counts"]["like"] > 0


def test_a_tokens_file_is_private_and_in_user_order(tmp_path, api):
    file = tmp_path / "tokens"
    file.write_text("old\n" * 10)
    call_command("seed_demo", "--users=3", "--blogs=2", f"--tokens-file={file}")
    assert file.stat().st_mode & 0o777 == 0o600
    clients = [api(Authorization=f"Bearer {line}") for line in file.read_text().splitlines()]
    assert [client.get("/users/me").json()["id"] for client in clients] == ["1", "2", "3"]
    assert [blog["thumb_count"] for blog in api().get("/blogs").json()["results"]] == [0, 0]


def test_a_file_that_cannot_be_written_leaves_the_database_empty(tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        call_command("seed_demo", users=3, tokens_file=tmp_path / "absent" / "tokens")
    assert ids(User) == []


def test_it_refuses_a_database_in_use(alice):
    with pytest.raises(CommandError, match="must be empty"):
        call_command("seed_demo")
    assert ids(User) == [alice.pk]


@pytest.mark.parametrize("size", ["--users=0", "--blogs=-1", "--users=many"])
def test_it_refuses_a_bad_size(size):
    with pytest.raises(CommandError, match="--users"):
        call_command("seed_demo", size)
