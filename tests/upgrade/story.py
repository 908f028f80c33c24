"""What an installation has been through. make_data.py runs this on a release's own code.

It prints the credentials that it made. The webhook refuses every call. Only the three imports of
internals, which stop the work halfway, follow the release: these are those of 0.1.0.
"""

import json
from unittest.mock import patch

import django

django.setup()

# ruff: noqa: E402
from django.core.management import call_command
from django.db import connection
from django.test import Client, override_settings

from thumbs.events import delivery
from thumbs.live import keys, slices
from thumbs.sync import deletions, loop
from users import service_keys
from users.models import User

PASSWORD = "a long passphrase"
IMPORTED_MS = 1_600_000_000_123
tokens = {}


def call(who, method, path, body=None):
    """Call the API as a local account, as a host's user, or with "" as the service."""
    if who in tokens:
        headers = {"Authorization": f"Bearer {tokens[who]}"}
    elif who is not None:
        headers = {"Authorization": f"Bearer {key}"} | ({"Thumbs-User": who} if who else {})
    else:
        headers = {}
    answer = Client(SERVER_NAME="localhost").generic(
        method, f"/api/v1{path}", json.dumps(body or {}), "application/json", headers=headers
    )
    assert answer.status_code < 300, answer.content
    return answer.json() if answer.content else None


def token_of(name):
    return call(None, "POST", "/tokens", {"username": name, "password": PASSWORD})["token"]


def press(method, **items_by_user):
    for who, items in items_by_user.items():
        for item in items.split():
            assert call(who, method, f"/thumbs/{item}")["changed"]


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


# Accounts and credentials.
for name in ("alice", "bob", "carol"):
    call(None, "POST", "/users", {"username": name, "password": PASSWORD})
    tokens[name] = token_of(name)
tokens["unused"], tokens["revoked"] = token_of("bob"), token_of("bob")
call("revoked", "DELETE", "/tokens/current")
key, _ = service_keys.create("shop")
revoked_key, row = service_keys.create("old shop")
service_keys.revoke(row)
browser = Client(SERVER_NAME="localhost")
with override_settings(SESSION_COOKIE_AGE=36500 * 86400):
    browser.force_login(User.objects.get(username="alice"))
for title in ("One", "绿茶", "Three", "Four"):
    call("alice", "POST", "/blogs", {"title": title, "content": "Some text"})
call("bob", "POST", "/blogs/1/comments", {"content": "A comment"})

# Stored likes. Their events become dead letters, as does a like that MySQL rejects.
press("PUT", alice="blog/1 blog/2 blog/4", bob="blog/1 blog/4", carol="blog/3")
press("PUT", u1="video/intro video/old video/rejected", U1="video/intro")
sql(
    "CREATE TRIGGER reject BEFORE INSERT ON thumbs_thumb FOR EACH ROW"
    " IF NEW.item_id = 'rejected' THEN SIGNAL SQLSTATE '45000'; END IF"
)
with patch.object(delivery, "BACKOFF", ()):
    call_command("sync_thumbs", verbosity=0)
sql("DROP TRIGGER reject")
press("PUT", erased="video/outro")
with override_settings(THUMBS_WEBHOOK_URL=""):
    call_command("compensate_thumbs", verbosity=0)
    call_command("sync_thumbs", verbosity=0)

# Stored likes whose events wait for another try.
press("PUT", alice="bookmark/1", bob="comment/1", u1="video/outro")
with patch.object(delivery, "BACKOFF", (0, 1)):
    call_command("sync_thumbs", verbosity=0)

# A sealed slice in each shard, of which the sync stored one record before it died.
press("PUT", alice="blog/3 comment/1", bob="blog/2 blog/3 bookmark/2")
press("PUT", U1="video/outro video/007", u2="video/intro video/7")
press("DELETE", bob="blog/1")
with patch.object(loop, "CHUNK", 1):
    for shard in keys.shards():
        loop.Loop(shard).turn()

# The open slices, which undo some of that. They also hold an import and a deletion's first step.
press("PUT", bob="blog/1", carol="blog/2", u2="video/outro", erased="video/7")
press("DELETE", alice="blog/2 comment/1", u1="video/intro")
bob = str(User.objects.get(username="bob").pk)
slices.queue(keys.shard_of("bookmark:3"), [("bookmark:3", bob, IMPORTED_MS)])
call("alice", "DELETE", "/blogs/4")
for shard in keys.shards():
    deletions.begin_step(shard)
call("", "DELETE", "/items/video/old")
call("carol", "DELETE", "/users/me")
call("", "DELETE", "/external-users/erased")

session = browser.cookies["sessionid"].value
others = {"key": key, "revoked_key": revoked_key, "session": session, "password": PASSWORD}
print(json.dumps(tokens | others, indent=2))
