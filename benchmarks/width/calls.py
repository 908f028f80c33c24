"""The calls to time, by name. "Top" is the item, user or group that has the most."""

import random
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from io import StringIO
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx
from django.contrib.auth.models import AnonymousUser
from django.core.management import call_command
from django.template import Context, Template
from django.test import Client
from django.utils import timezone
from rest_framework import serializers

from benchmarks.callers import strangers
from benchmarks.stack import Stack
from benchmarks.width import webhook
from benchmarks.width.data import GROUPS, Data, new_page
from blogs.models import Blog, Comment
from thumbs import selectors, services
from thumbs.api.mixins import ReactionsMixin
from thumbs.models import Board
from thumbs.ops import jobs, moderation
from thumbs.values.rankings import PERIODS
from thumbs.values.times import day_of
from users import service_keys, tokens
from users.models import User

ANYONE = AnonymousUser()
BUTTONS = Template(
    "{% load thumbs %}{% thumb_script %}{% thumb_states blogs as blogs %}"
    "{% for blog in blogs %}{% thumb_button blog %}{% thumb_views blog %}{% endfor %}"
)


class After(NamedTuple):
    """A call that is given what its preparation made. Only the call is timed."""

    prepare: Callable[[], Any]
    call: Callable[[Any], object]


Table = dict[str, Callable[[], object] | After]


class BlogSerializer(ReactionsMixin, serializers.ModelSerializer):
    thumb_type = "blog"

    class Meta:
        model = Blog
        fields = ["id", "title", "thumb_count", "liked", "reaction", "reaction_counts"]


class Calls:
    def __init__(self, stack: Stack, data: Data) -> None:
        self.stack, self.data = stack, data
        self.top = User.objects.get(pk=data.accounts[0])
        self.staff = User.objects.create_superuser(*strangers(1))
        self.today = day_of(timezone.now())

    def table(self) -> Table:
        parts = {
            "HTTP": self.http() | self.lists() | self.host(),
            "Python": self.python() | self.rankings(),
            "Page": self.pages(),
            "Admin": self.admin(),
            "Job": self.jobs(),
        }
        return {f"{part}: {name}": call for part in parts for name, call in parts[part].items()}

    def http(self) -> Table:
        anyone, top = self._client(), self._client(tokens.issue(self.top)[0])
        usual, cookie = self._client(tokens.issue(self.staff)[0]), self._browser(self.staff)
        guest = self._client(anyone.post("guests").json()["token"])
        one, love = self._one, {"reaction": "love"}
        calls: Table = {
            "like": lambda: usual.put(f"thumbs/{one('comment')}"),
            "like by the top user": lambda: top.put(f"thumbs/{one('comment')}"),
            "like with a cookie": lambda: cookie.put(f"api/v1/thumbs/{one('comment')}"),
            "like by a guest": lambda: guest.put(f"thumbs/{one('page')}"),
            "unlike by the top user": lambda: top.delete(f"thumbs/{one('blog')}"),
            "react": lambda: usual.put(f"thumbs/{one('page')}", json=love),
            "view": lambda: usual.post(f"views/{one('page')}"),
            "new guest": lambda: anyone.post("guests"),
            "state": lambda: usual.get(f"thumbs/{one('page')}"),
        }
        for name in self.data.ids:
            for size in 20, 100:
                for who, client in ("", usual), (" by the top user", top):
                    get, same = partial(client.get, f"thumbs/{name}"), self.data.some(name, size)
                    calls[f"{size} random {name} states{who}"] = After(
                        partial(self.data.some, name, size),
                        lambda ids, g=get: g(params={"id": ids}),
                    )
                calls[f"{size} warm {name} states"] = partial(
                    usual.get, f"thumbs/{name}", params={"id": same}
                )
        return calls

    def lists(self) -> Table:
        top, blog = self._client(tokens.issue(self.top)[0]), self.data.ids["blog"][0]
        likers = f"thumbs/page/{quote(self.data.ids['page'][0], safe='')}/users"
        among = "&".join(f"among=ext:{each}" for each in self.data.members[-100:])
        urls = {
            "top likers": likers,
            "top likers of a rare reaction": f"{likers}?reaction=down",
            "top likers among 100": f"{likers}?{among}",
            "top history": "users/me/thumbs",
            "top history of a type": "users/me/thumbs?type=comment&limit=100",
            "top profile": "users/me",
            "ranking": "rankings/page?period=week&limit=100",
            "blogs": "blogs",
            "most liked blogs": "blogs?ordering=most_liked",
            "search with no match": "blogs?search=absent",
            "top comments": f"blogs/{blog}/comments",
        }
        return {name: partial(top.get, url) for name, url in urls.items()}

    def host(self) -> Table:
        key = service_keys.create(*strangers(1))[0]
        host, data, one = self._client(key), self.data, self._one

        def batch() -> dict[str, object]:
            pairs = ((random.choice(data.members), *data.some("page", 1)) for _ in range(500))
            return {
                "operations": [
                    {"user": u, "type": "page", "id": i, "liked": True} for u, i in pairs
                ]
            }

        return {
            "a new user's like": lambda: host.put(
                f"thumbs/{one('page')}", headers={"Thumbs-User": strangers(1)[0]}
            ),
            "batch of 500": After(batch, lambda body: host.post("thumbs", json=body)),
            "list an item": lambda: host.put(
                f"items/page/{quote(new_page(), safe='')}", json={"owner": "a", "group": GROUPS[0]}
            ),
            "regroup an item": lambda: host.put(f"items/{one('page')}", json={"group": GROUPS[1]}),
            "item's details": lambda: host.get(f"items/{one('page')}"),
            "merge 200 likes": After(
                partial(data.fan, 200),
                lambda fan: host.post(
                    f"external-users/{data.members[0]}/merge", json={"from": fan.external_id}
                ),
            ),
            "erase a user of 200 likes": After(
                partial(data.fan, 200), lambda fan: host.delete(f"external-users/{fan.external_id}")
            ),
        }

    def python(self) -> Table:
        data, top, usual = self.data, self.top, self.staff
        blogs = list(Blog.objects.filter(pk__in=data.some("blog", 20)))
        newest, some = Comment.objects.order_by("-pk"), data.some
        counted = selectors.with_thumb_count(newest)
        return {
            "like": lambda: services.like(usual, "comment", *some("comment", 1)),
            "unlike": lambda: services.unlike(top, "comment", *some("comment", 1)),
            "react": lambda: services.like(usual, "page", *some("page", 1), reaction="down"),
            "view": lambda: services.view(usual, "page", *some("page", 1)),
            "state": lambda: selectors.state(usual, blogs[0]),
            "100 random states": lambda: selectors.states(usual, "page", some("page", 100)),
            "top likers": lambda: selectors.likers(usual, "page", data.ids["page"][0]),
            "top history": lambda: selectors.history(top),
            "hot items": selectors.hot_items,
            "liked_by, 20 rows": lambda: list(selectors.liked_by(usual, newest)[:20]),
            "liked_by the top user, 20 rows": lambda: list(selectors.liked_by(top, newest)[:20]),
            "with_thumb_count, 20 rows": lambda: list(counted[:20]),
            "with_thumb_count, order all": lambda: list(counted.order_by("-like_count")[:20]),
            "serializer mixin, 20 rows": lambda: BlogSerializer(blogs, many=True).data,
            "template tags, 20 rows": lambda: BUTTONS.render(
                Context({"blogs": blogs, "user": top})
            ),
            "delete a blog of 200 likes": After(self._liked_blog, Blog.delete),
            "delete the author of 200 liked comments": After(self._author, User.delete),
            "remove a user's 200 likes": After(
                partial(data.fan, 200), partial(moderation.begin_removal, budget=60)
            ),
        }

    def rankings(self) -> Table:
        """Redis has none of them, as after a sync."""
        redis = self.stack.redis.connect()

        def forget(*, boards: bool = False) -> None:
            redis.unlink("", *redis.scan_iter("thumb:rank*", count=100_000))
            if boards:
                Board.objects.exclude(day__gte=self.today).delete()

        def ranking(**options: Any) -> After:
            return After(
                partial(forget, boards="day" in options),
                lambda _: selectors.ranking(ANYONE, "page", **options),
            )

        calls: Table = {}
        for of, group in ("", None), (" of the top group", GROUPS[0]), (" of a group", GROUPS[9]):
            for period in PERIODS:
                calls[f"ranking, {period}{of}"] = ranking(period=period, group=group)
            for period in "week", "month":
                past = ranking(period=period, group=group, day=self.today - timedelta(2))
                calls[f"first read of a past {period}{of}"] = past
        return calls

    def pages(self) -> Table:
        browser, blog = self._browser(self.top), self.data.ids["blog"][0]
        urls = {
            "home": "",
            "most liked": "?ordering=most_liked",
            "top blog": f"blogs/{blog}",
            "top likers": f"blogs/{blog}/likers",
            "rankings": "rankings?period=month",
            "top user's likes": "likes",
            "top author": f"authors/{self.top.pk}",
        }
        return {name: partial(browser.get, url) for name, url in urls.items()}

    def admin(self) -> Table:
        browser, blog = self._browser(self.staff), self.data.ids["blog"][0]
        urls = {
            "index": "",
            "dashboard": "thumbs/dashboard/",
            "sync": "thumbs/sync/",
            "likes": "thumbs/thumb/",
            "likes of a type": "thumbs/thumb/?item_type=comment",
            "likes of the top blog": f"thumbs/thumb/?q=blog:{blog}",
            "likes of the top user": f"thumbs/thumb/?q={self.top.username}",
            "items": "thumbs/itemdetail/",
            "items of the top group": f"thumbs/itemdetail/?q={GROUPS[0]}",
            "blogs": "blogs/blog/",
            "search of blogs": "blogs/blog/?q=absent",
            "top blog": f"blogs/blog/{blog}/change/",
            "ask to delete the top blog": f"blogs/blog/{blog}/delete/",
            "comments": "blogs/comment/",
            "users": "users/user/",
            "search of users": "users/user/?q=absent",
            "top user": f"users/user/{self.top.pk}/change/",
            "ask to delete the top user": f"users/user/{self.top.pk}/delete/",
        }
        return {name: partial(browser.get, f"admin/{url}") for name, url in urls.items()}

    def jobs(self) -> Table:
        """Commands run in this process, but for the one that shows their start-up."""

        def command(name: str) -> After:
            return After(jobs.sync_all, lambda _: call_command(name, stdout=StringIO()))

        def likes() -> list[services.Change]:
            users, pages = self.data.users, self.data.ids["page"]
            return [(random.choice(users), "page", random.choice(pages), True) for _ in range(1000)]

        def file() -> str:
            rows = "".join(f"{user},page,{page}\n" for user, _, page, _ in likes())
            (path := self.stack.folder / "likes.csv").write_text(f"user,type,id\n{rows}", "utf-8")
            return str(path)

        importing = partial(call_command, "import_thumbs", liked_at="now", stdout=StringIO())
        calls: Table = {
            "sync_thumbs, idle": command("sync_thumbs"),
            "the same with its start-up": partial(self.stack.manage, "sync_thumbs"),
            "thumb_status": command("thumb_status"),
            "1,000 likes and their sync": After(
                likes, lambda changes: (services.set_many(changes), jobs.sync_all())
            ),
            "1,000 events to a webhook": webhook.deliver,
            "import 1,000": After(file, importing),
            "export all": command("export_thumbs"),
            "compensate all": command("compensate_thumbs"),
        }
        if "THUMBS_CACHE" not in self.stack.env:
            calls["rebuild all"] = command("rebuild_thumbs")
        return calls

    def _one(self, name: str) -> str:
        return f"{name}/{quote(str(random.choice(self.data.ids[name])), safe='')}"

    def _liked_blog(self) -> Blog:
        blog = Blog.objects.create(author=self.staff, title="Soon gone", content="Soon gone")
        self.data.store(("blog", blog.pk, user) for user in self.data.users[:200])
        return blog

    def _author(self) -> User:
        author, blog = User.objects.create_user(*strangers(1)), self.data.ids["blog"][-1]
        Comment.objects.bulk_create(Comment(author=author, blog_id=blog) for _ in range(200))
        self.data.store(("comment", each.pk, self.top.pk) for each in author.comments.all())
        return author

    def _client(self, token: str = "", path: str = "api/v1/") -> httpx.Client:
        return httpx.Client(
            base_url=f"{self.stack.web.url}/{path}",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            event_hooks={"response": [httpx.Response.raise_for_status]},
            timeout=60,
            trust_env=False,
            verify=False,  # There is no TLS here, and loading the authorities is slow.
        )

    def _browser(self, user: User) -> httpx.Client:
        (signed_in := Client()).force_login(user)
        browser, csrf = self._client(path=""), "0" * 32
        browser.cookies.update({"sessionid": signed_in.session.session_key, "csrftoken": csrf})
        browser.headers["X-CSRFToken"] = csrf
        return browser
