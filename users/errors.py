"""What can go wrong with accounts and credentials, each with its stable code and HTTP status."""

from django.utils.translation import gettext_lazy as _

from thumbs.errors import ThumbsError


class WrongCredentials(ThumbsError):
    code = "wrong_credentials"
    status = 401
    message = _("The username or password is wrong.")


class RegistrationClosed(ThumbsError):
    code = "registration_closed"
    status = 403
    message = _("Registration is closed.")


class AccountInLog(ThumbsError):
    code = "account_in_log"
    status = 403
    message = _(
        "The admin's log holds your actions, so you cannot delete this account. Ask a superuser."
    )


class ServiceKeyRequired(ThumbsError):
    code = "service_key_required"
    status = 403
    message = _("Only a service key may send Thumbs-User.")


class UserDeactivated(ThumbsError):
    code = "user_deactivated"
    status = 403
    message = _("This user is deactivated.")


class InvalidUserId(ThumbsError):
    code = "invalid_user_id"
    status = 400
    message = _("A user's id is 1 to 64 letters, digits or the signs . _ ~ - @ + | :")


class NotExternal(ThumbsError):
    code = "not_external"
    status = 400
    message = _("Items of this type live here, not in the host's system. Change the item itself.")
