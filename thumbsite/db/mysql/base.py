from typing import Any

from django.db.backends.mysql import base
from MySQLdb import OperationalError
from MySQLdb.constants.CR import SSL_CONNECTION_ERROR

from thumbs.db.vendors.mysql import MySQL
from thumbsite.db.mysql import tls
from thumbsite.db.recovery import Recovering, first_row


class DatabaseWrapper(Recovering, base.DatabaseWrapper):
    READ_ONLY = MySQL.READ_ONLY

    def get_connection_params(self) -> dict[str, Any]:
        params = super().get_connection_params()
        params.pop("statement_timeout", None)
        if seconds := params.get("read_timeout"):
            params.setdefault("write_timeout", seconds)
        return params

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        # Unless it checks the certificate, MariaDB's library falls back to plain text.
        wanted = conn_params.get("ssl_mode") in tls.ENCRYPTED
        if wanted and not first_row(connection, "SHOW STATUS LIKE 'Ssl_cipher'")[1]:
            connection.close()
            raise OperationalError(SSL_CONNECTION_ERROR, "The server does not offer TLS.")
        return connection

    def init_connection_state(self) -> None:
        super().init_connection_state()
        if seconds := self.settings_dict["OPTIONS"].get("statement_timeout"):
            if self.mysql_is_mariadb:
                limits = {"max_statement_time": seconds}
            else:  # Its limit is for SELECT alone. What keeps a request's write is a lock.
                waits = ("innodb_lock_wait_timeout", "lock_wait_timeout")
                limits = dict.fromkeys(waits, max(int(seconds), 1))
                limits["max_execution_time"] = int(seconds * 1000)
            with self.cursor() as cursor:
                cursor.execute(f"SET {', '.join(f'{n} = %s' for n in limits)}", [*limits.values()])

    def prepare_database(self) -> None:
        """Before `migrate`, see that new tables can hold any text. MariaDB defaults to latin1."""
        with self.cursor() as cursor:
            cursor.execute("SELECT @@character_set_database")
            if cursor.fetchone() != ("utf8mb4",):
                cursor.execute("ALTER DATABASE CHARACTER SET utf8mb4")
