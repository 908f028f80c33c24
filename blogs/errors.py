from django.utils.translation import gettext_lazy as _

from thumbs.errors import ThumbsError


class SignedOut(ThumbsError):
    code = "signed_out"
    status = 403
    message = _("Nothing was saved. Sign in, and send it again.")

    def __init__(self, sign_in_url: str) -> None:
        super().__init__()
        self.sign_in_url = sign_in_url


class NotTheAuthor(ThumbsError):
    code = "permission_denied"
    status = 403
    message = _("Only the author, or staff with the permission, may do this.")
