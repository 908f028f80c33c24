from django.contrib.auth.base_user import AbstractBaseUser
from django.db import connection, models

from thumbs.fields import ThumbCountField, ThumbScoreField

# Each database's default collation, and then those that ignore case or have another encoding.
COLLATIONS = {
    "mysql": [None, "latin1_swedish_ci", "ascii_general_ci", "utf8mb4_bin", "utf16_general_ci"],
    "postgresql": [None, "und-x-icu", "caseless"],
    "sqlite": [None, "NOCASE"],
}[connection.vendor]


class Account(AbstractBaseUser):
    name = models.CharField(max_length=20, unique=True)

    USERNAME_FIELD = "name"


class Member(Account):
    pass


def _article(number, collation):
    fields = {
        "__module__": __name__,
        "slug": models.SlugField(max_length=10, primary_key=True, db_collation=collation),
        "likes": ThumbCountField(),
        "score": ThumbScoreField(db_index=True),
    }
    return type(f"Article{number}", (models.Model,), fields)


ARTICLES = [_article(*each) for each in enumerate(COLLATIONS)]
