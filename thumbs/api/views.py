"""Like, unlike and states."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _
from rest_framework import exceptions
from rest_framework.request import Request

from thumbs.access.callers import Caller, prove
from thumbs.access.credentials import Claim
from thumbs.api.base import ApiView
from thumbs.api.choices import reaction_of
from thumbs.api.codec import body_of, json_response
from thumbs.api.openapi import OpenApiParameter, extend_schema
from thumbs.api.query import MAX_IDS, ids_of
from thumbs.api.serializers import (
    ChangeSerializer,
    ChoiceSerializer,
    OutcomeSerializer,
    StateSerializer,
    StatesSerializer,
)
from thumbs.cache.operations import Operation
from thumbs.cache.reading import Read, begin_read
from thumbs.cache.trips import perform
from thumbs.cache.writing import Write, begin_write
from thumbs.errors import InvalidId, NeedsGuestToken
from thumbs.registry import allows_guests, get_type
from thumbs.values.people import Person


class OperationView(ApiView):
    """Its handlers give an operation, which proves the caller and counts the limits on its trip.

    So a server can take the operations of many requests through Redis at once: it calls `handle`,
    performs them, and sends each view's `show`.
    """

    proves_claims = True  # An authentication class may leave its Claim unproven.
    limits_writes = False

    def respond(self, request: HttpRequest, arguments: dict[str, Any]) -> HttpResponseBase:
        try:
            operation = self.handle(request, arguments)
        except Exception:
            self.prove()  # A bad credential is 401, whatever else there was to say.
            raise
        if not isinstance(operation, Operation):  # OPTIONS
            self.prove()
            return operation
        perform([operation])
        return json_response(self.show(operation))

    @staticmethod
    def show(operation: Operation) -> object:
        return vars(operation.answer())

    def perform_authentication(self, request: Request) -> None:
        """Do what `request.user` would, less its costly laziness."""
        self.claim = None
        for authenticator in request.authenticators or ():
            if found := authenticator.authenticate(request):
                request.user, request.auth = found  # type: ignore[assignment]
                self.claim = found[1] if isinstance(found[1], Claim) else None
                return
        request.user, request.auth = AnonymousUser(), None

    def prove(self) -> None:
        if self.claim:
            prove(self.claim, writes=False)

    def read(self, type_name: str, ids: list[str]) -> Read:
        user = self.request.user
        return begin_read(user, Caller(self.claim or Person.of(user)), get_type(type_name), ids)

    def write(
        self, type_name: str, item_id: object, *, liked: bool, reaction: str | None = None
    ) -> Write:
        user, claim = self.request.user, self.claim
        if not (claim.names_user if claim else user.is_authenticated):
            if not claim and allows_guests(type_name):
                raise NeedsGuestToken
            self.permission_denied(self.request, _("Only a user can like an item."))
        item_type = get_type(type_name)
        vouched = item_type.guests or getattr(self.request.auth, "from_host", False)
        if item_type.external and not vouched:
            raise exceptions.PermissionDenied(
                _("Only the host's service keys and JWTs may like an external item.")
            )
        caller = Caller(claim or Person.of(user), writes=True, limited=True, address=self.address())
        return begin_write(user, caller, item_type, item_id, liked, reaction)


class ThumbView(OperationView):
    @extend_schema(operation_id="state", responses=StateSerializer)
    def get(self, request: Request, type: str, id: str) -> Read:
        """Get an item's count, and whether the caller likes it."""
        return self.read(type, [id])

    @extend_schema(
        operation_id="like",
        parameters=[OpenApiParameter("reaction", description="In place of the body, and faster.")],
        request=ChoiceSerializer,
        responses=OutcomeSerializer,
    )
    def put(self, request: Request, type: str, id: str) -> Write:
        """Like an item, or set the caller's one reaction to it. A repeat changes nothing."""
        body = body_of(self.http_request)
        liked, named = body.get("liked"), body.get("id")
        if liked is not None and liked is not True:
            raise exceptions.ValidationError({"liked": _("Send DELETE to take a like back.")})
        if named is not None and len({*map(get_type(type).canonical, (id, named))}) > 1:
            raise exceptions.ValidationError({"id": _("The path names another.")})
        return self.write(type, id, liked=True, reaction=reaction_of(self.http_request, body, type))

    @extend_schema(operation_id="unlike", responses={200: OutcomeSerializer})
    def delete(self, request: Request, type: str, id: str) -> Write:
        """Take a like back. A repeat changes nothing."""
        return self.write(type, id, liked=False)

    @staticmethod
    def show(operation: Operation) -> object:
        return vars(operation.only() if isinstance(operation, Read) else operation.answer())


class StatesView(OperationView):
    @extend_schema(
        operation_id="states",
        parameters=[
            OpenApiParameter("ids", required=True, description=f"Up to {MAX_IDS}, with commas.")
        ],
        responses=StatesSerializer,
    )
    def get(self, request: Request, type: str) -> Read:
        """Get the states of several items in the order asked. Unknown items are left out."""
        get_type(type)
        try:
            return self.read(type, ids_of(request))
        except InvalidId as error:
            raise exceptions.ValidationError({"ids": str(error)}) from None

    @extend_schema(operation_id="set_state", request=ChangeSerializer, responses=OutcomeSerializer)
    def put(self, request: Request, type: str) -> Write:
        """Like or unlike an item. A browser on another origin pays one preflight for all items."""
        body = body_of(self.http_request)
        item_id, reaction = body.get("id"), reaction_of(self.http_request, body, type)
        liked = body.get("liked", None if reaction is None else True)
        if item_id.__class__ not in {str, int} or not isinstance(liked, bool):
            raise exceptions.ValidationError(_("Give an item's id, and liked as true or false."))
        return self.write(type, item_id, liked=liked, reaction=reaction if liked else None)

    @staticmethod
    def show(operation: Operation) -> object:
        answer = operation.answer()
        return {"results": list(map(vars, answer))} if isinstance(operation, Read) else vars(answer)
