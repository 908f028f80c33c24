from rest_framework.request import Request

from thumbs.access.gate import Gate
from thumbs.api.base import ApiView


class UnlimitedView(ApiView):
    """A view whose writes do not count against THUMBS_USER_RATE or THUMBS_IP_RATE."""

    def make_gate(self, request: Request, method: str) -> Gate:
        return Gate(super().make_gate(request, method).ticket)
