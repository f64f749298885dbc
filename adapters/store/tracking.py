"""Where each projection stands in the log, on the caller's own connection."""

from eventsourcing.persistence import Tracking
from sqlalchemy import Connection, bindparam, select

from moothall.adapters.store.statements import Prepared, insert_into
from moothall.adapters.store.tables import tracking
from moothall.application.ports.log import ProjectionTracking
from moothall.domain.events.envelope import digest

_named = tracking.c.name == bindparam("name")
_SELECT = Prepared(select(tracking).where(_named))
_DELETE = Prepared(tracking.delete().where(_named))
_INSERT = insert_into(tracking)


class SqlTracking(ProjectionTracking):
    """These rows do not follow from the log, so each carries its own check against damage."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def insert_tracking(self, tracking: Tracking) -> None:
        name = tracking.application_name
        self._put(name, self.version(name), tracking.notification_id)

    def max_tracking_id(self, application_name: str) -> int | None:
        return self._get(application_name)[1]

    def version(self, name: str) -> int:
        return self._get(name)[0]

    def restart(self, name: str, version: int) -> None:
        self._put(name, version, 0)

    def forget(self, name: str) -> None:
        _DELETE.run(self._connection, name=name)

    def is_sound(self) -> bool:
        rows = self._connection.execute(select(tracking)).all()
        return all(checksum == _checksum(*fields) for *fields, checksum in rows)

    def forget_unsound(self) -> None:
        for *fields, checksum in self._connection.execute(select(tracking)).all():
            if checksum != _checksum(*fields):
                _DELETE.run(self._connection, name=fields[0])

    def _get(self, name: str) -> tuple[int, int | None]:
        for _, version, position, checksum in _SELECT.run(self._connection, name=name).fetchall():
            if checksum == _checksum(name, version, position):
                return version, position
        return 0, None

    def _put(self, name: str, version: int, position: int) -> None:
        checksum = _checksum(name, version, position)
        _DELETE.run(self._connection, name=name)
        _INSERT.run(
            self._connection, name=name, version=version, position=position, checksum=checksum
        )


def _checksum(*fields: object) -> str:
    return digest("\n".join(map(str, fields)).encode())
