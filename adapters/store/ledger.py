"""The ledger of exported files and unfinished erasures, and the scans that erasure needs."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, select

from moothall.adapters.store.backend import Backend
from moothall.adapters.store.statements import states_within
from moothall.adapters.store.tables import events, ledger, names, states, texts
from moothall.application.ports.erasure import OWED, Note
from moothall.application.ports.rows import Within

_BLANK = Note("", "", "")


class SqlLedger:
    def __init__(self, connection: Connection, backend: Backend, workspaces: Within) -> None:
        self._workspaces = workspaces
        self._connection = connection
        self._backend = backend

    def notes(self, stream: str | None = None) -> list[Note]:
        query = select(ledger).where(ledger.c.stream == stream) if stream else select(ledger)
        return [note for note in map(Note._make, self._connection.execute(query)) if note != _BLANK]

    def owed(self) -> list[Note]:
        query = select(ledger).where(ledger.c.kind.in_(OWED))
        return list(map(Note._make, self._connection.execute(query)))

    def add(self, note: Note) -> None:
        self.remove([note])
        self._connection.execute(ledger.insert(), note._asdict())

    def remove(self, notes: Collection[Note]) -> None:
        for note in notes:
            same = (column == getattr(note, column.name) for column in ledger.c[:-1])
            self._connection.execute(ledger.update().where(*same).values(_BLANK._asdict()))

    def nameless(self) -> list[str]:
        query = select(states.c.stream).except_(select(names.c.stream))
        return list(self._connection.scalars(query))

    def every_text(self, stream: str | None, since: int) -> Iterator[tuple[str, str, str]]:
        debates = select(states.c.stream).where(*states_within(self._workspaces))
        if stream:
            debates = debates.where(states.c.stream == stream)
        if since:
            debates = debates.where(
                states.c.stream.in_(select(events.c.originator_id).where(events.c.id > since))
            )
        query = select(texts.c.stream, texts.c.commitment, texts.c.body)
        query = query.where(texts.c.stream.in_(debates)).order_by(*texts.primary_key)
        return self._backend.scan(self._connection, query)
