"""Connecting to PostgreSQL, and reporting errors without quoting a password or a row."""

import re
from typing import Any, cast

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.string import StrDumperUnknown
from pydantic import SecretStr
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from moothall.domain.errors import Damaged, InvalidInput, MoothallError, Refused, Unavailable

Driver = psycopg.Connection[Any]
ERRORS = (psycopg.Error, DBAPIError)
WAIT_SECONDS = 15
"""For a lock, or for a free connection."""

_OLDEST_SERVER = 14
# The URL may override these. With them, each side notices in about 10 s that the other has gone.
_DEFAULTS = {
    "application_name": "moothall",
    "connect_timeout": 5,
    "keepalives_idle": 4,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
_SESSION = (
    "SET tcp_keepalives_idle = 4; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3; "
    "SET tcp_user_timeout = 10000; SET idle_session_timeout = 0; "
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off'"
)
# Bad data, a broken constraint, a missing table or column, a trigger's refusal, corruption.
_DAMAGE = ("22", "23", "42P01", "42703", "42883", "P0", "XX")


class _WithoutNul(StrDumperUnknown):
    """PostgreSQL refuses NUL even in a look-up. Stored text has U+FFFD in its place."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", "\ufffd"))


class Address:
    def __init__(self, url: SecretStr) -> None:
        self.parts: dict[str, Any] = _DEFAULTS | _parse(url) | {"client_encoding": "UTF8"}

    def connect(self) -> Driver:
        """Connect in autocommit mode, since the store issues BEGIN itself."""
        driver = psycopg.connect(**self.parts, autocommit=True)
        try:
            _require_fit(driver)
            driver.execute(f"SET lock_timeout = '{WAIT_SECONDS}s'; {_SESSION}")
        except BaseException:
            driver.close()
            raise
        driver.adapters.register_dumper(str, _WithoutNul)
        return driver


def driver_of(connection: Connection) -> Driver:
    return cast(Driver, connection.connection.driver_connection)


def explain(error: psycopg.Error | DBAPIError) -> MoothallError:
    cause = error.orig if isinstance(error, DBAPIError) else error
    assert isinstance(cause, psycopg.Error)
    if (cause.sqlstate or "").startswith(_DAMAGE):  # the server's own words may quote a value
        return Damaged(f"The store's database is damaged: {type(cause).__name__}.")
    if isinstance(cause, psycopg.errors.LockNotAvailable):
        return busy()
    said = cause.diag.message_primary or str(cause).partition("\n")[0]
    said = re.sub(r' "/[^"]*"', "", said)  # remote callers read this, so no socket's path
    return _unavailable(" ".join(said.split()).rstrip("."))


def busy() -> Unavailable:
    return _unavailable(f"the database was busy for {WAIT_SECONDS} seconds")


def _unavailable(cause: str) -> Unavailable:
    return Unavailable(f"The store cannot be used, and nothing was changed: {cause}.")


def _parse(url: SecretStr) -> dict[str, Any]:
    bad = InvalidInput(
        "The database URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any "
        "of @ / ? % or a space in the password percent-encoded, and only libpq's parameters."
    )
    written = url.get_secret_value()
    if not (written.startswith(("postgres://", "postgresql://")) and written.isprintable()):
        raise bad
    try:
        parts: dict[str, Any] = conninfo_to_dict(written)
    except (psycopg.Error, UnicodeError):
        raise bad from None
    # A bare @ or / in a password spills the rest of it into these, which errors do quote.
    place = parts.get("host", "") + parts.get("dbname", "")
    ports = filter(None, parts.get("port", "").split(","))
    if "@" in place or not all(port.isdecimal() and len(port) <= 5 for port in ports):
        raise bad
    return parts


def _require_fit(driver: Driver) -> None:
    if driver.info.server_version < _OLDEST_SERVER * 10_000:
        raise Refused(f"The store needs PostgreSQL {_OLDEST_SERVER} or later.")
    if (encoding := driver.info.parameter_status("server_encoding")) != "UTF8":
        raise Refused(f"The database's encoding is {encoding}; create it with ENCODING 'UTF8'.")
