"""Switching a database from Redis to direct mode. The way back is the sync's own healing."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.conf import settings
from django.test import override_settings
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from thumbs.conf import conf
from thumbs.db import latches, shared_settings
from thumbs.db.locks import writing
from thumbs.errors import ThumbsError
from thumbs.models import Deletion, Removal, SyncCursor
from thumbs.sync import reshard
from thumbs.sync.loop import LEFT_REDIS, Progress
from thumbs.values.times import to_stamp


class RedisNotNamed(ThumbsError):
    code = "redis_not_named"
    status = 409
    message = _(
        "Likes may wait in Redis. Run this with the Redis setting in place, or name the server "
        "with --from-url. If it is gone for good, --redis-is-lost gives up what waits there."
    )


def leave_redis(
    *, cache: Mapping[str, Any] | None = None, lost: bool = False, progress: Progress | None = None
) -> None:
    """Store all that waits in Redis, unless it is `lost`, and let direct writes in.

    `cache` is the django-redis cache, if the settings no longer have it.
    """
    cursors = list(SyncCursor.objects.all())
    let_in = partial(_let_in, max((each.latest_seal for each in cursors), default=0))
    if lost or not latches.redis_in_use():
        with writing():
            SyncCursor.objects.all().delete()
            let_in()
        return
    if conf().direct and not cache:
        raise RedisNotNamed
    old_settings = partial(
        override_settings,
        THUMBS_CACHE="thumbs",
        THUMBS_SHARDS=cursors[0].shard_count,
        CACHES={**settings.CACHES, "thumbs": cache or settings.CACHES[conf().cache]},
    )
    reshard.retire(old_settings, let_in, progress)


def _let_in(latest_seal: int) -> None:
    latches.set_mode(direct=True)
    shared_settings.overrule(LEFT_REDIS, str(max(latest_seal, to_stamp(timezone.now()))))
    Deletion.objects.update(shard=0)
    Removal.objects.update(position=None, swept=False)  # Their unlikes may have been lost.
