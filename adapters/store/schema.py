"""Bringing a database up to the current schema."""

from pathlib import Path

from sqlalchemy import Connection, inspect

from moothall.adapters.store.tables import REVISION
from moothall.domain.errors import Damaged, NewerVersion


def is_current(connection: Connection) -> bool:
    return _revision(connection) == REVISION


def migrate(connection: Connection) -> None:
    """Runs inside the caller's transaction, so a crash leaves the old schema whole."""
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    scripts = str(Path(__file__).with_name("migrations"))
    config.set_main_option("script_location", scripts.replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError:
        stored = _revision(connection)
        if stored and stored.isdecimal() and stored > REVISION:
            raise NewerVersion("this store") from None
        raise Damaged("The store's schema has a version that no moothall wrote.") from None


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())
