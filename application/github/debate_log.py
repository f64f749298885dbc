"""Reading and writing one debate's log in short transactions, between requests to GitHub."""

from collections.abc import Callable
from typing import TypeVar

from moothall.application import unit_of_work
from moothall.application.messages.caller import Caller
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.views import DebateView
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import load, reader
from moothall.application.read_models.queries import Queries
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.events import Event
from moothall.domain.texts import Reader

T = TypeVar("T")


class DebateLog:
    def __init__(self, store: Store, debate_id: str, caller: Caller) -> None:
        self._store = store
        self._actor = caller.actor
        with store.reading() as snapshot:
            self.stream = load(snapshot, debate_id).stream

    def view(self) -> DebateView:
        return Queries(self._store).debate(GetDebate(id=self.stream))

    def read(self, ask: Callable[[Debate, Reader], T]) -> T:
        with self._store.reading() as snapshot:
            return ask(load(snapshot, self.stream), reader(snapshot, self.stream))

    def change(self, decide: Callable[[Draft], T]) -> T:
        with self._store.writing() as tx:
            draft = unit_of_work.begin(tx, self.stream, load(tx, self.stream), self._actor)
            decided = decide(draft)
            unit_of_work.save(tx, draft, self.stream)
        return decided

    def record(self, event: Event) -> None:
        self.change(lambda draft: draft.record(event))
