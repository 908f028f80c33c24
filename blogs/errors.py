from django.utils.translation import gettext_lazy as _

from thumbs.errors import ThumbsError


class NotTheAuthor(ThumbsError):
    code = "permission_denied"
    status = 403
    message = _("Only the author, or staff with the permission, may do this.")
