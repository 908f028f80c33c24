"""The SQL of the default database."""

from django.db import connection

from thumbs.db.vendors.base import Dialect
from thumbs.db.vendors.mysql import MySQL
from thumbs.db.vendors.postgresql import PostgreSQL
from thumbs.db.vendors.sqlite import SQLite

DIALECTS: dict[str, type[Dialect]] = {"mysql": MySQL, "postgresql": PostgreSQL, "sqlite": SQLite}

sql = DIALECTS.get(connection.vendor, MySQL)()  # A system check refuses any other database.
