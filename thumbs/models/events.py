"""What is on its way to other systems and to the admins."""

from django.db import models
from django.utils import timezone


class EventBatch(models.Model):
    """The outbox: events that were committed with their changes, on their way to a destination."""

    destination = models.CharField(max_length=16)
    payload = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)
    last_behind = models.BigIntegerField(null=True)  # The queue's end when this one first failed.
    version = models.PositiveIntegerField(default=0, db_default=0)  # Goes up when it is rewritten.

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["destination", "id"], name="eventbatch_queue")]

    def __str__(self) -> str:
        return f"{self.destination} {self.pk}"


class Alert(models.Model):
    """When the admins were last mailed about a kind of problem."""

    problem = models.CharField(max_length=32, primary_key=True)
    sent_at = models.DateTimeField()  # 1970 once the pause after that mail is over.
    last_id = models.PositiveBigIntegerField(default=0)  # Of the rows that mails have told of.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.problem
