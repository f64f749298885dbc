"""The debates that are waiting for a worker, as Procrastinate's jobs in the store's database."""

from procrastinate import App, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.schema import SchemaManager

from moothall.adapters.store.postgres.connecting import Driver, driver_of
from moothall.adapters.store.postgres.schema import SchemaStep
from moothall.adapters.store.transaction import SqlSnapshot
from moothall.application.ports.store import Snapshot
from moothall.domain.errors import Unavailable

TASK = "run_debate"
SCHEMA = SchemaStep("procrastinate_jobs", lambda driver: driver.execute(SchemaManager.get_schema()))

_SIZE = "SELECT count(DISTINCT lock) FROM procrastinate_jobs WHERE status IN ('todo', 'doing')"


class JobQueue:
    def __init__(self) -> None:
        self._app = App(connector=SyncPsycopgConnector())  # never opened: it borrows connections

    def add(self, tx: Snapshot, stream: str) -> None:
        # With the lock, a debate's second job waits its turn without taking up a worker's place.
        job = self._app.configure_task(TASK, lock=stream, connection=_driver(tx))
        try:
            job.defer(stream=stream)
        except ConnectorException as error:
            raise Unavailable("The queue cannot be used, and nothing was changed.") from error

    def size(self, snapshot: Snapshot) -> int:
        ((count,),) = _driver(snapshot).execute(_SIZE)
        return int(count)


def _driver(snapshot: Snapshot) -> Driver:
    assert isinstance(snapshot, SqlSnapshot)
    return driver_of(snapshot.connection)
