"""The store as the members of some workspaces read it."""

from collections.abc import Iterator
from contextlib import contextmanager

from moothall.application.ports.rows import Within
from moothall.application.ports.store import Snapshot, Store


class NarrowedStore:
    """A query writes only to bring a projection up to date, which must cover every workspace."""

    def __init__(self, store: Store, within: Within) -> None:
        self._store, self._within = store, within
        self.writing, self.scrub = store.writing, store.scrub
        self.index_of, self.close = store.index_of, store.close

    @contextmanager
    def reading(self) -> Iterator[Snapshot]:
        with self._store.reading() as snapshot:
            snapshot.within = self._within
            yield snapshot
