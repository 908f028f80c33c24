"""The tables."""

from thumbs.models.base import ItemRow
from thumbs.models.events import Alert, EventBatch
from thumbs.models.items import ItemDetail, StaleRule
from thumbs.models.likes import ReactionCount, Thumb, ThumbCount, Unlike
from thumbs.models.logs import Compensation, DeadLetter, Rebuild, SliceLog
from thumbs.models.people import Guest, Merge
from thumbs.models.rankings import Board, DailyCount, DayTotal, RankingLock, UnrankedChange
from thumbs.models.sync import Deletion, Latch, Removal, SharedSetting, StaleMirror, SyncCursor
from thumbs.models.views import ViewCount, ViewCursor, ViewerBucket

__all__ = [
    "Alert",
    "Board",
    "Compensation",
    "DailyCount",
    "DayTotal",
    "DeadLetter",
    "Deletion",
    "EventBatch",
    "Guest",
    "ItemDetail",
    "ItemRow",
    "Latch",
    "Merge",
    "RankingLock",
    "ReactionCount",
    "Rebuild",
    "Removal",
    "SharedSetting",
    "SliceLog",
    "StaleMirror",
    "StaleRule",
    "SyncCursor",
    "Thumb",
    "ThumbCount",
    "Unlike",
    "UnrankedChange",
    "ViewCount",
    "ViewCursor",
    "ViewerBucket",
]
