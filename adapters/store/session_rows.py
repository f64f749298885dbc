"""The table of sessions, on the caller's own connection."""

from sqlalchemy import ColumnElement, Connection, select

from moothall.adapters.store.tables import sessions
from moothall.application.ports.sessions import SessionRow


class SqlSessionRows:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def find(self, digest: str) -> SessionRow | None:
        rows = self._connection.execute(select(sessions).where(sessions.c.digest == digest)).all()
        return next(map(SessionRow._make, rows), None)

    def add(self, row: SessionRow) -> None:
        self._connection.execute(sessions.insert(), row._asdict())

    def end(self, digest: str) -> None:
        self._delete(sessions.c.digest == digest)

    def end_all_of(self, holder: str) -> int:
        return self._delete(sessions.c.holder == holder)

    def forget_ended(self, now: str) -> None:
        self._delete(sessions.c.ends_at <= now)

    def _delete(self, which: ColumnElement[bool]) -> int:
        return self._connection.execute(sessions.delete().where(which)).rowcount
