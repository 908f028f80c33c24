import secrets

import pytest
from django.core.checks import run_checks


def errors():
    return [error.id for error in run_checks() if error.id.startswith("users.")]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("LOGIN_RATE", "off", []),
        ("LOGIN_RATE", "often", ["users.E001"]),
        ("TOKEN_DAYS", 0, ["users.E002"]),
        ("JWT_SECRET", "0123456789abcdef" * 2, []),
        ("JWT_SECRET", "short", ["users.E003"]),
        ("JWT_SECRET", "a" * 64, ["users.E003"]),
    ],
)
def test_bad_settings_are_refused(settings, name, value, expected):
    setattr(settings, name, value)
    assert errors() == expected


def test_the_jwt_secret_must_not_be_the_secret_key(settings):
    settings.JWT_SECRET = settings.SECRET_KEY = secrets.token_hex(32)
    assert errors() == ["users.E004"]
