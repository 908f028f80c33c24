"""What can go wrong, each with the stable code and the HTTP status that the API gives it."""

from operator import mod
from typing import TYPE_CHECKING, ClassVar

from django.utils.functional import lazy
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

_filled = lazy(mod, str)  # Not at once: the language is that of whoever gets the error.


class ThumbsError(Exception):
    code: str
    status: int
    message: "StrOrPromise"
    retry_after: int | None = None
    members: ClassVar[dict[str, object]] = {}  # What else its problem document says.

    def __init__(self, message: "StrOrPromise | None" = None) -> None:
        super().__init__()
        if message is not None:
            self.message = message

    def __str__(self) -> str:
        return str(self.message)


class NotFound(ThumbsError):
    status = 404


class UnknownType(NotFound):
    code = "unknown_type"
    message = _("There is no such type.")


class NoViews(NotFound):
    code = "views_not_counted"
    message = _("This type does not count views.")


class ItemNotFound(NotFound):
    code = "item_not_found"
    message = _("There is no such item.")


class InvalidId(NotFound):
    code = "invalid_id"
    message = _("An id is 1 to 200 printable characters, with no space at either end.")


class UserNotFound(NotFound):
    code = "user_not_found"
    message = _("There is no such user.")


class GuestsNotAllowed(ThumbsError):
    code = "guests_not_allowed"
    status = 403
    message = _("A guest may not do this. Sign in first.")


class NoGuestTypes(GuestsNotAllowed):
    status = 404
    message = _("No type allows guests.")


class NeedsGuestToken(ThumbsError):
    """A visitor's like on a type that allows guests."""

    code = "not_authenticated"
    status = 401
    message = _("Sign in, or get a guest token first.")
    members: ClassVar[dict[str, object]] = {"guests": True}


class DeadGuestToken(ThumbsError):
    code = "authentication_failed"
    status = 401
    message = _("The guest token is unknown, expired or merged into an account.")


class UnknownReaction(ThumbsError):
    code = "unknown_reaction"
    status = 400
    message = _("This type has no reactions, only likes.")

    def __init__(self, names: tuple[str, ...]) -> None:
        listed = _filled(_("The reactions of this type are: %s."), ", ".join(names))
        super().__init__(listed if names else None)


class UnknownGuest(ThumbsError):
    code = "unknown_guest"
    status = 400
    message = DeadGuestToken.message


class InvalidMerge(ThumbsError):
    code = "invalid_merge"
    status = 400
    message = _("A user cannot be merged into themselves.")


class InvalidAmong(ThumbsError):
    code = "invalid_among"
    status = 400
    message = _("Give at most 100 users, each as a local id or as ext: and then the host's id.")


class Refused(ThumbsError):
    """The item takes no like from this user. It still takes an unlike."""


class ItemClosed(Refused):
    code = "item_closed"
    status = 409
    message = _("This item is closed to likes.")


class OwnItem(Refused):
    code = "own_item"
    status = 403
    message = _("You cannot like your own item.")


class InvalidDetails(ThumbsError):
    code = "invalid_details"
    status = 400


class RateLimited(ThumbsError):
    code = "rate_limited"
    status = 429
    message = _("Too many requests. Try again in a moment.")

    def __init__(self, retry_after: int) -> None:
        super().__init__()
        self.retry_after = retry_after


class TooManyStreams(ThumbsError):
    code = "too_many_streams"
    status = 429
    message = _("This address has too many streams open.")
    retry_after = 30


class RequestTimeout(ThumbsError):
    code = "request_timeout"
    status = 408
    message = _("The request's body did not arrive in time.")


class LengthRequired(ThumbsError):
    code = "length_required"
    status = 411
    message = _("This server cannot read a chunked body. Send Content-Length.")


class Unavailable(ThumbsError):
    """The request cannot be served now, and sending it again is harmless."""

    code = "unavailable"
    status = 503
    message = _("The service is unavailable. Try again in a moment.")
    retry_after = 1


class RedisUnavailable(Unavailable):
    code = "redis_unavailable"
    message = _("Redis is unavailable. Try again in a moment.")


class RedisReadOnly(RedisUnavailable):
    """The server is a replica."""


class RedisIsCluster(RedisUnavailable):
    """The URL is that of a single server, and leads to a node of a cluster."""

    def __init__(self, right_url: str) -> None:
        super().__init__()
        self.right_url = right_url


class UnsafeStore(Unavailable):
    code = "unsafe_store"

    def __init__(self, risks: list[str]) -> None:
        super().__init__(
            _filled(
                _(
                    "No likes are taken, as the stores are set up so that they can lose %s. "
                    "Change that, or set THUMBS_ACCEPT_LOSS to true."
                ),
                "; ".join(risks),
            )
        )


class DatabaseUnavailable(Unavailable):
    code = "database_unavailable"
    message = _("The database is unavailable. Try again in a moment.")


class OutcomeUnknown(Unavailable):
    code = "outcome_unknown"
    message = _("Too few replicas confirmed the change, so it may not last. Send it again.")


class Overloaded(Unavailable):
    code = "overloaded"
    message = _("Too much work of this kind is waiting. Try again in a moment.")


class StreamsFull(Unavailable):
    code = "streams_full"
    message = _("This server has no room for another stream.")
    retry_after = 30


class Rebuilding(Unavailable):
    code = "rebuilding"
    message = _("The cache is being rebuilt. Try again in a moment.")


class MergeUnfinished(Unavailable):
    code = "merge_unfinished"
    message = _("The user's likes are still being merged. Try again in a moment.")


class BacklogFull(Unavailable):
    code = "backlog_full"
    message = _("Too many changes are waiting to be stored. Try again in a moment.")
    retry_after = 10


class WrongShardCount(Unavailable):
    code = "wrong_shard_count"

    def __init__(self, *, stored: int, configured: int) -> None:
        super().__init__(
            _filled(
                _(
                    "THUMBS_SHARDS is %(configured)d, but the data is laid out for %(stored)d. "
                    "Set it back, or run reshard_thumbs."
                ),
                {"configured": configured, "stored": stored},
            )
        )


class ForeignRedis(Unavailable):
    code = "foreign_redis"

    def __init__(self, *, owner: str, own: str) -> None:
        self.owner, self.own = owner, own
        super().__init__(
            _filled(
                _(
                    "This Redis belongs to the database %(owner)s, and this database is %(own)s. "
                    "Give it a Redis database of its own. If the other is out of use, run "
                    "`rebuild_thumbs --adopt`."
                ),
                {"owner": owner, "own": own},
            )
        )


class RedisInTests(ForeignRedis):
    """Likes in Redis outlive a test's rollback, and the Redis may be a developer's own."""

    def __init__(self, *, owner: str, own: str) -> None:
        self.owner, self.own = owner, own
        text = _(
            "The test database %(own)s may not use this Redis, which belongs to %(owner)s. "
            "Set THUMBS_CACHE = None in the settings of your tests."
        )
        Unavailable.__init__(self, text % {"owner": owner, "own": own})


class NoRedis(RedisUnavailable):
    message = _("This needs Redis, and thumbs runs in direct mode.")


class RedisInUse(Unavailable):
    code = "redis_in_use"
    message = _(
        "This database is in use with Redis, where likes may wait, but this process has no "
        "Redis for thumbs. Put that setting back. To go on without Redis, run "
        "`switch_thumbs_to_direct`."
    )
