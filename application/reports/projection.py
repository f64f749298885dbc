"""What the reports share: a fact for each event that counts, and totals by day."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from datetime import time
from functools import cache, partial, reduce
from itertools import chain
from typing import Generic, Self, TypeVar

from eventsourcing.persistence import Notification

from moothall.application.ports.reports import DayTotal, Fact
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.projections.projection import Projection, skipping_damage
from moothall.application.read_models.documents import Document
from moothall.application.read_models.loading import load_stream
from moothall.application.timestamps import Span, moment
from moothall.domain.debate.state import Debate
from moothall.domain.errors import NewerVersion
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope, unseal

Load = Callable[[str], Debate]
"""The debate as it is now, which may be later than the event in hand."""


class Report(Projection):
    @abstractmethod
    def facts_of(self, position: int, envelope: Envelope[Event], load: Load) -> Iterable[Fact]: ...

    def apply(self, tx: Transaction, notifications: Sequence[Notification]) -> None:
        rows, facts = tx.report(self.name), self._facts(tx, notifications)
        days = {day_of(fact.at) for fact in facts}
        before = [total for day in days for total in rows.totals((day, day))]
        rows.add(facts, list(set(self.add_up(before, facts)).difference(before)))

    def add_up(self, totals: Sequence[DayTotal], facts: Sequence[Fact]) -> list[DayTotal]:
        """A report that lists its facts keeps no totals."""
        return []

    def clear(self, tx: Transaction) -> bool:
        return tx.report(self.name).clear()

    def is_sound(self, snapshot: Snapshot, position: int) -> bool:
        rows, size = snapshot.report(self.name), 0
        totals: list[DayTotal] = []
        for batch in self.batches(snapshot, position):
            facts = self._facts(snapshot, batch)
            if set(facts) != set(rows.facts_between(batch[0].id, batch[-1].id)):
                return False
            totals, size = self.add_up(totals, facts), size + len(facts)
        return size == rows.size() and set(totals) == set(rows.totals((None, None)))

    def _facts(self, snapshot: Snapshot, notifications: Sequence[Notification]) -> list[Fact]:
        load, facts = cache(partial(load_stream, snapshot)), list[Fact]()
        for each in notifications:
            with skipping_damage(self, stream := str(each.originator_id)):
                try:
                    envelope = unseal(each.state)
                except NewerVersion:
                    load(stream)  # raises Damaged instead, if the event was edited
                    raise
                facts += self.facts_of(each.id, envelope, load)
        return facts


class Sums(Document):
    """A fact's figures, or those of many facts of one kind."""

    @abstractmethod
    def plus(self, other: Self) -> Self: ...


S = TypeVar("S", bound=Sums)


class SummedReport(Report, Generic[S]):
    sums: type[S]

    def add_up(self, totals: Sequence[DayTotal], facts: Sequence[Fact]) -> list[DayTotal]:
        """One fact at a time, so that the sums of floats do not depend on the size of a batch."""
        docs = {(total.day, total.kind): total.doc for total in totals}
        for fact in facts:
            before = docs.get(key := (day_of(fact.at), fact.kind))
            docs[key] = self._sum([before, fact.doc]).dump() if before else fact.doc
        return [DayTotal(*key, doc) for key, doc in docs.items()]

    def totals(self, snapshot: Snapshot, span: Span) -> list[S]:
        """One for each kind. Single facts are read only for the part of a day at either end.

        The daily totals are of the whole store, so some workspaces' are added up from their facts.
        """
        rows, parts = snapshot.report(self.name), _partial_days(span)
        first, last = (end and day_of(end) for end in span)
        whole = [total for total in rows.totals((first, last)) if total.day not in parts]
        if snapshot.within is not None:
            whole, parts = [], {"": span}
        docs: dict[str, list[str]] = {}
        for kind, doc in chain(
            ((total.kind, total.doc) for total in whole),
            ((fact.kind, fact.doc) for part in parts.values() for fact in rows.facts(part)),
        ):
            docs.setdefault(kind, []).append(doc)
        return [self._sum(of_kind) for of_kind in docs.values()]

    def _sum(self, docs: Iterable[str]) -> S:
        return reduce(self.sums.plus, map(self.sums.read, docs))


def day_of(at: str) -> str:
    return at[:10]


def _partial_days(span: Span) -> dict[str, Span]:
    """The days that a span covers only in part, each with that part."""
    (since, until), parts = span, dict[str, Span]()
    for day in sorted(day_of(end) for end in span if end):
        start, end = moment(day), moment(day, time.max)
        if (part := (max(start, since or start), min(end, until or end))) != (start, end):
            parts[day] = part
    return parts
