"""Finding every text that holds some words, in any debate, and erasing them all at once."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from moothall.application import unit_of_work
from moothall.application.commands import Caller
from moothall.application.erasure import ledger
from moothall.application.erasure.sweeper import Sweeper, Swept
from moothall.application.inputs import DebateId, Request, Text
from moothall.application.log import log
from moothall.application.ports import Snapshot, Store
from moothall.application.queries import id_of, load
from moothall.domain import moderation
from moothall.domain.access.scopes import Scope
from moothall.domain.debate import Debate
from moothall.domain.erasure import Phrase, out_of_reach, places_of
from moothall.domain.values import Value


class RedactMatching(Request):
    """The words are never stored or logged, so this takes no idempotency key; a repeat is safe."""

    needs = Scope.MODERATE

    text: Text = Field(repr=False)
    id: DebateId | None = Field(None, description="Look in this debate alone.")
    erase: bool = Field(False, strict=True, description="Otherwise nothing is changed.")
    reason: Text | None = None

    @model_validator(mode="after")
    def _has_a_fit_reason(self) -> Self:
        if self.erase and self.reason is None:
            raise ValueError("must give a reason in order to erase")
        if self.reason and Phrase(self.text).is_in(self.reason):
            raise ValueError("has a reason that holds the text, and would put it back on record")
        return self


class Match(Value):
    id: str
    stream: str
    seq: int = Field(description="The first event that points at the text.")
    event: str
    kind: str = Field(description="The field of that event, such as `speech` or `brief.topic`.")
    commitment: str


class Matches(Value):
    matches: list[Match]
    erased: list[str] = Field(description="The matches, and all that was derived from them.")
    swept: Swept | None = Field(description="Null unless it was asked to erase.")
    out_of_reach: list[str]


class Matcher:
    def __init__(self, store: Store, sweeper: Sweeper) -> None:
        self._store = store
        self._sweeper = sweeper

    def execute(self, command: RedactMatching, caller: Caller) -> Matches:
        caller.require(type(command))
        if not command.erase:
            with self._store.reading() as snapshot:
                return _report(snapshot, list(_search(snapshot, command)), [])
        assert command.reason is not None
        with self._store.writing() as tx:  # the search too, so that no new quotation slips by
            found, erased = list(_search(tx, command)), list[str]()
            for debate, commitments in found:
                draft = unit_of_work.begin(tx, debate.stream, debate, caller.actor)
                targets = moderation.texts_committed_as(debate, commitments)
                moderation.redact(draft, targets, command.reason)
                ledger.owe(tx, draft)
                unit_of_work.save(tx, draft, debate.stream)
                erased += sorted(draft.debate.erased - debate.erased)
            report = _report(tx, found, erased)
        for debate, _ in found:
            log.info("command", command=type(command).__name__, debate=debate.stream)
        return report.model_copy(update={"swept": self._sweeper.sweep_for(caller)})


def _search(snapshot: Snapshot, command: RedactMatching) -> Iterator[tuple[Debate, set[str]]]:
    only = load(snapshot, command.id).stream if command.id else None
    phrase, holding = Phrase(command.text), defaultdict(set)
    for stream, commitment, body in snapshot.ledger.every_text(only):
        if phrase.is_in(body):
            holding[stream].add(commitment)
    for stream, commitments in holding.items():
        yield load(snapshot, stream), commitments


def _report(snapshot: Snapshot, found: list[tuple[Debate, set[str]]], erased: list[str]) -> Matches:
    matches, beyond = [], []
    for debate, commitments in found:
        known_as = id_of(snapshot, debate)
        matches += [
            Match(id=known_as, stream=debate.stream, **place._asdict())
            for place in places_of(debate, commitments)
        ]
        beyond += out_of_reach(debate)
    return Matches(
        matches=matches, erased=erased, swept=None, out_of_reach=list(dict.fromkeys(beyond))
    )
