from blogs.models import Blog, Comment
from tests.likes import assert_settled, sync
from thumbs import services


def test_a_stale_form_leaves_the_count_alone(admin_client, blog, make_user):
    likers = [make_user() for _ in range(8)]
    path = f"/admin/blogs/blog/{blog.pk}/change/"

    def store_likes(users):
        for user in users:
            services.like(user, "blog", blog.pk)
        sync()

    store_likes(likers[:5])
    opened = admin_client.get(path).context["adminform"].form.initial
    store_likes(likers[5:])
    assert admin_client.post(path, {**opened, "title": "New", "thumb_count": 5}).status_code == 302
    assert_settled(blog, *likers)
    assert blog.title == "New"


def test_lists_can_be_searched(admin_client, alice, make_blog):
    blog = make_blog(title="Rye bread")
    make_blog(title="Tea")
    comment = Comment.objects.create(blog=blog, author=alice, content="Hi")
    for path, found in [("blog/?q=rye", blog), ("comment/?q=alice", comment)]:
        assert list(admin_client.get(f"/admin/blogs/{path}").context["cl"].result_list) == [found]


def test_a_long_list_counts_ten_pages_ahead(admin_client, alice):
    Blog.objects.bulk_create(Blog(author=alice, title=n) for n in range(1250))
    assert "1100+ blogs" in admin_client.get("/admin/blogs/blog/").text
    assert "1250 blogs" in admin_client.get("/admin/blogs/blog/?p=11").text
    assert len(admin_client.get("/admin/blogs/blog/?p=13").context["cl"].result_list) == 50
    assert admin_client.get("/admin/blogs/blog/?p=x").status_code == 200
