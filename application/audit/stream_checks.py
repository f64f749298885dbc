"""Checking one stream's rows by "Verifying" in docs/reference/format.md. No value is trusted."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from moothall.application.idempotency import with_checksum
from moothall.application.messages.audit import StreamKind
from moothall.application.ports.rows import (
    AgentRow,
    DecisionRow,
    EntryRow,
    EventRow,
    ReadModels,
    StateRow,
)
from moothall.application.ports.search import SearchRow
from moothall.application.ports.store import StoredStream
from moothall.application.read_models import documents
from moothall.application.read_models.agents import agent_row
from moothall.application.read_models.debate_rows import debate_rows
from moothall.application.read_models.search_entry import search_row
from moothall.domain.agent import fold_agent
from moothall.domain.api_keys import KEYS_STREAM, fold_keys
from moothall.domain.debate.state import fold
from moothall.domain.errors import Damaged, NewerVersion
from moothall.domain.events import DebateOpened, Event, TextsRedacted
from moothall.domain.events.agent import AGENT_EVENT_TYPES, AgentDescribed
from moothall.domain.events.envelope import Envelope, digest, is_chain, unseal
from moothall.domain.events.person import PersonErased
from moothall.domain.events.webhook import WebhookRemoved
from moothall.domain.people import PEOPLE_STREAM, fold_people
from moothall.domain.texts import Text, commitments_in
from moothall.domain.webhooks.registry import WEBHOOKS_STREAM, fold_webhooks
from moothall.domain.workspaces import WORKSPACES_STREAM, fold_workspaces

Row = TypeVar("Row", StateRow, EntryRow, DecisionRow, AgentRow)

_Erasure = TextsRedacted | PersonErased | WebhookRemoved
_FIXED_STREAMS: dict[str, tuple[StreamKind, Callable[[list[Envelope[Event]]], object]]] = {
    KEYS_STREAM: ("keys", fold_keys),
    WORKSPACES_STREAM: ("workspaces", fold_workspaces),
    PEOPLE_STREAM: ("people", fold_people),
    WEBHOOKS_STREAM: ("webhooks", fold_webhooks),
}
"""The kind and the fold of each. They have no read model."""


class Flaw(NamedTuple):
    seq: int | None
    """The first bad event; None if the damage belongs to no event."""
    problem: str


class Derived(NamedTuple):
    """What follows from one stream's record."""

    read_models: ReadModels = ReadModels(None, [], None)
    search: SearchRow | None = None
    agent: AgentRow | None = None
    sealed: str | None = None
    """The hash of the agent's encrypted token."""


@dataclass(frozen=True)
class Inspection:
    name: str | None
    flaw: Flaw | None
    events: list[Envelope[Event]]
    """Up to the first bad one."""

    @property
    def erased(self) -> int:
        return 0 if self.flaw else len(_erased_by(self.events))


def kind_of(stored: StoredStream) -> StreamKind:
    if stored.stream in _FIXED_STREAMS:
        return _FIXED_STREAMS[stored.stream][0]
    return "agent" if any(row.type in AGENT_EVENT_TYPES for row in stored.events[:1]) else "debate"


def inspect_record(stored: StoredStream) -> Inspection:
    """Check the events, head and texts. Raises NewerVersion if an intact event cannot be read."""
    envelopes, flaw = _follow_chain(stored)
    texts = {text.commitment: text for text in stored.texts}
    flaw = _check_texts(envelopes, texts, whole=flaw is None) or flaw
    if not flaw and stored.blanked and not _erased_by(envelopes).issuperset(stored.blanked):
        flaw = Flaw(None, "a blanked text belongs to no redaction")
    return Inspection(_name(envelopes, texts), flaw, envelopes)


def require_one_chain(stored: StoredStream) -> None:
    if flaw := _follow_chain(stored)[1]:
        raise Damaged(f"The record is damaged at event {flaw.seq}: {flaw.problem}.")


def inspect_stream(stored: StoredStream) -> Inspection:
    """Check the record, and then all that should follow from it."""
    found = inspect_record(stored)
    if found.flaw:
        return found
    try:
        derived = _derive(stored, found)
    except Damaged:
        return replace(
            found, flaw=Flaw(None, "the events are well linked but make no sense together")
        )
    return replace(found, flaw=_compare(stored, derived))


def _derive(stored: StoredStream, found: Inspection) -> Derived:
    if stored.stream in _FIXED_STREAMS:
        _FIXED_STREAMS[stored.stream][1](found.events)
        return Derived()
    if kind_of(stored) == "agent":
        agent = fold_agent(found.events)
        return Derived(
            agent=agent_row(agent), sealed=None if agent.removed else agent.profile.sealed
        )
    debate = fold(None, found.events)
    assert debate is not None
    search = search_row(debate, lambda _: {text.commitment: text.body for text in stored.texts})
    return Derived(debate_rows(debate, found.events, found.name), search)


def _compare(stored: StoredStream, derived: Derived) -> Flaw | None:
    """Damage outside the record: to a read model, a token or an idempotency row."""
    expected = derived.read_models
    found, advice = stored.read_models, "does not follow from the log; run `moothall rebuild`"
    for entry, due in zip_longest(found.entries, expected.entries):
        if due is None or not _same(entry, due, documents.ENTRIES[due.kind]):
            return Flaw(due.seq if due else None, f"the transcript {advice}")
    if not _same(found.state, expected.state, documents.State):
        return Flaw(None, f"the stored state {advice}")
    if not _same(found.decision, expected.decision, documents.Decision):
        return Flaw(None, f"the stored decision {advice}")
    if stored.search != derived.search:
        return Flaw(None, f"the search entry {advice}")
    if not _same(stored.agent, derived.agent, documents.AgentState):
        return Flaw(None, f"the stored agent {advice}")
    token = stored.sealed_token
    if (digest(token) if isinstance(token, bytes) else token) != derived.sealed:
        return Flaw(None, "the encrypted token is not the one on record")
    if any(request != with_checksum(request) for request in stored.requests):
        return Flaw(None, "an idempotency row was altered")
    return None


def _same(stored: Row | None, due: Row | None, kind: type[documents.Document]) -> bool:
    if stored == due or stored is None or due is None:
        return stored == due
    return stored._replace(doc=due.doc) == due and kind.same(stored.doc, due.doc)


def _follow_chain(stored: StoredStream) -> tuple[list[Envelope[Event]], Flaw | None]:
    """The events up to the first bad one, and what is wrong with that."""
    good: list[Envelope[Event]] = []
    position = 0
    for seq, row in enumerate(stored.events, 1):
        try:
            checked = _check_event(row, seq, good[-1].hash if good else None, position)
        except NewerVersion:
            if _is_one_chain(stored):
                raise
            checked = "the event is not well formed, and its stream's hashes do not link"
        if isinstance(checked, str):
            return good, Flaw(seq, checked)
        good.append(checked)
        position = row.position
    return good, _check_head(stored, good, position)


def _is_one_chain(stored: StoredStream) -> bool:
    rows, head = stored.events, stored.head
    hashed = all(isinstance(r.stored, bytes) and digest(r.stored) == r.hash for r in rows)
    return hashed and is_chain([row.stored for row in rows], head and head.head)


def _check_event(row: EventRow, seq: int, prev: str | None, after: int) -> Envelope[Event] | str:
    if row.seq != seq:
        return "the event is missing or out of place"
    if not isinstance(row.stored, bytes) or digest(row.stored) != row.hash:
        return "the event's bytes do not match its hash"
    try:
        envelope = unseal(row.stored)
    except Damaged:
        return "the event is not well formed"
    if (envelope.stream, envelope.seq, envelope.event.type) != (row.stream, row.seq, row.type):
        return "the event's row disagrees with its envelope"
    if envelope.prev != prev:
        return "the event does not link to the one before it"
    if row.position <= after:
        return "the event is out of order in the log"
    return envelope


def _check_head(stored: StoredStream, good: list[Envelope[Event]], position: int) -> Flaw | None:
    head = stored.head
    if not good:
        return Flaw(1, "the event is missing")
    if head is None:
        return Flaw(len(good), "the debate's head is missing, so its last event is unprotected")
    if isinstance(head.length, int) and head.length > len(good):
        return Flaw(len(good) + 1, f"the event is missing: the head counts {head.length}")
    if head != (len(good), good[-1].hash, position):
        return Flaw(len(good), "the last event does not match the debate's head")
    return None


def _check_texts(
    envelopes: list[Envelope[Event]], texts: dict[str, Text], *, whole: bool
) -> Flaw | None:
    """With only part of the chain, an unseen redaction may explain a missing text."""
    erased, named = _erased_by(envelopes), set()
    for envelope in envelopes:
        for commitment in commitments_in(envelope.event):
            if commitment in named:
                continue
            named.add(commitment)
            text = texts.get(commitment)
            if text is None:
                if whole and commitment not in erased:
                    return Flaw(envelope.seq, "a text is missing, and no redaction erased it")
            elif commitment in erased:
                return Flaw(envelope.seq, "a text is present although a redaction erased it")
            elif not text.is_intact():
                return Flaw(envelope.seq, "a text does not match its commitment")
    if whole and texts.keys() - named:
        return Flaw(None, "a stored text belongs to no event")
    return None


def _erased_by(envelopes: list[Envelope[Event]]) -> set[str]:
    erasures = (e.event for e in envelopes if isinstance(e.event, _Erasure))
    return {commitment for erasure in erasures for commitment in erasure.erased}


def _name(envelopes: list[Envelope[Event]], texts: dict[str, Text]) -> str | None:
    of_agent = envelopes if envelopes and envelopes[0].event.type in AGENT_EVENT_TYPES else []
    if names := [e.event.profile.name for e in of_agent if isinstance(e.event, AgentDescribed)]:
        return names[-1]
    opened = envelopes[0].event if envelopes else None
    text = texts.get(opened.id.commitment) if isinstance(opened, DebateOpened) else None
    return text.body if text and text.is_intact() else None
