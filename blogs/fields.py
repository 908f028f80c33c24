from thumbs.db.fields import CollatedField


class TitleField(CollatedField):
    """A search of it ignores case in any script, and tells emoji apart."""

    collations = {"mysql": "utf8mb4_unicode_520_ci", "postgresql": "und-x-icu"}
