"""Use the generated Python client, and print the operations that were called."""

import json
import os
import sys

from generated import AuthenticatedClient, Client
from generated import models as m
from generated.api.blogs import (
    blogs_comments_create,
    blogs_comments_list,
    blogs_create,
    blogs_destroy,
    blogs_list,
    blogs_partial_update,
    blogs_retrieve,
)
from generated.api.comments import comments_destroy, comments_partial_update, comments_retrieve
from generated.api.external_users import erase_user, merge_user
from generated.api.guests import create_guest
from generated.api.items import delete_item, get_item, put_item
from generated.api.rankings import ranking
from generated.api.streams import mixed_stream, stream
from generated.api.thumbs import batch, like, likers, set_state, state, states, unlike
from generated.api.tokens import log_in, log_out
from generated.api.users import (
    change_password,
    delete_account,
    history,
    merge_guest,
    own_history,
    profile,
    register,
    update_profile,
)
from generated.api.views import view

PAGE, PASSWORD = "/docs/你好, world?", "a long pass phrase"
called = []


def caller(token=None):
    options = {"base_url": os.environ["BASE"], "raise_on_unexpected_status": True}
    client = AuthenticatedClient(token=token, **options) if token else Client(**options)

    def call(operation, *path, refused=None, **arguments):
        called.append(operation.__name__.rpartition(".")[2])
        answer = operation.sync_detailed(*path, client=client, **arguments).parsed
        assert (answer.code if isinstance(answer, m.Problem) else None) == refused, answer
        assert not getattr(answer, "additional_properties", None), answer
        return answer

    return call


def signed_in(password):
    return caller(visitor(log_in, body=m.LoginRequest(username="carol", password=password)).token)


visitor, host = caller(), caller(os.environ["KEY"])

assert host(like, "video", PAGE, thumbs_user="u1").changed
assert host(state, "video", PAGE, thumbs_user="u1").liked
assert host(set_state, "video", body=m.ChangeRequest(id="a", liked=True), thumbs_user="u1").liked
found = host(states, "video", ids=["a", "b"], id=[PAGE], thumbs_user="u1").results
assert [(each.id, each.liked) for each in found] == [("a", True), ("b", False), (PAGE, True)]
assert host(likers, "video", PAGE).results[0].user.external_id == "u1"
page = host(own_history, limit=1, thumbs_user="u1")
assert page.next_.startswith(os.environ["BASE"])
assert host(own_history, thumbs_user="u1").next_ is None
assert not host(unlike, "video", "a", thumbs_user="u1").liked
loved = host(like, "post", "1", body=m.ChoiceRequest(reaction="love"), thumbs_user="u1")
assert (loved.reaction, loved.counts["love"], loved.score) == ("love", 1, 1)
assert len(host(likers, "post", "1", reaction="love", among=["ext:u1", "ext:u9"]).results) == 1
assert host(likers, "post", "1", among=["ext:u9"]).results == []
assert visitor(state, "post", "1").reaction is None
changes = [m.OperationRequest(user="u2", type_=each, id="a", liked=True) for each in ("video", "x")]
results = host(batch, body=m.BatchRequest(operations=changes)).results
assert [type(each) for each in results] == [m.Outcome, m.Failure]
for period in m.RankingPeriod:
    assert host(ranking, "video", period=period, group="news").results == []
assert host(view, "video", PAGE, body=m.VisitorRequest(visitor="v1")).views == 1
guest = visitor(create_guest).token
assert caller(guest)(like, "video", "b").count == 1
host(merge_user, "u3", body=m.MergeRequest(from_="u2"))
assert host(state, "video", "a", thumbs_user="u3").liked
host(merge_guest, body=m.GuestMergeRequest(guest=guest), thumbs_user="u3")
assert host(state, "video", "b", thumbs_user="u3").liked
# This client reads an answer to its end, so only a stream's refusals are of use to it.
visitor(stream, "nothing", ids=["a"], refused="unknown_type")
visitor(mixed_stream, item=["nothing:a"], refused="unknown_type")
assert visitor(states, "video", refused="invalid").errors[0].field == "ids"
details = m.ItemDetailsRequest(owner="u3", group=None, open_=False)
assert host(put_item, "video", PAGE, body=details).owner == "u3"
assert host(get_item, "video", PAGE).group is None
host(like, "video", PAGE, thumbs_user="u4", refused="item_closed")
host(delete_item, "video", PAGE)
host(erase_user, "u1")

me = visitor(register, body=m.RegistrationRequest(username="carol", password=PASSWORD))
carol = signed_in(PASSWORD)
carol(update_profile, body=m.PatchedProfileChangeRequest(first_name="Carol"))
assert carol(profile).first_name == "Carol"
blog = carol(blogs_create, body=m.BlogRequest(title="Title", content="Text"))
carol(blogs_partial_update, blog.id, body=m.PatchedBlogRequest(title="New"))
carol(like, "blog", blog.id)
assert carol(history, me.id).results[0].id == blog.id
assert visitor(blogs_retrieve, blog.id).thumb_count == 1
assert visitor(blogs_list, ordering=m.BlogsListOrdering.MOST_LIKED).results[0].title == "New"
comment = carol(blogs_comments_create, blog.id, body=m.CommentRequest(content="First"))
carol(comments_partial_update, comment.id, body=m.PatchedCommentRequest(content="Second"))
assert visitor(comments_retrieve, comment.id).content == "Second"
carol(comments_destroy, comment.id)
assert visitor(blogs_comments_list, blog.id).results == []
carol(blogs_destroy, blog.id)
carol(log_out)
change = m.PasswordChangeRequest(current_password=PASSWORD, new_password=PASSWORD * 2)
signed_in(PASSWORD)(change_password, body=change)
signed_in(PASSWORD * 2)(delete_account)

json.dump(called, sys.stdout)
