"""Checking one stream's rows, following "Verifying" in docs/format.md. No value is trusted."""

from dataclasses import dataclass
from typing import NamedTuple

from moothall.application.idempotency import with_checksum
from moothall.application.messages.audit import StreamKind
from moothall.application.ports.rows import AgentRow, EventRow, ReadModels
from moothall.application.ports.search import SearchRow
from moothall.application.ports.store import StoredStream
from moothall.application.read_models.agents import agent_row
from moothall.application.read_models.projection import project
from moothall.application.read_models.search_entry import search_row
from moothall.domain.agent import fold_agent
from moothall.domain.api_keys import KEYS_STREAM, fold_keys
from moothall.domain.debate.state import Debate, fold
from moothall.domain.errors import Damaged
from moothall.domain.events import Event, TextsRedacted
from moothall.domain.events.agent import AGENT_EVENT_TYPES, AgentDescribed
from moothall.domain.events.envelope import Envelope, commitments_of, digest, unseal
from moothall.domain.texts import Text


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
    flaw: Flaw | None = None
    """Damage to the record itself: events, head or texts."""
    derived: Derived | None = None
    """None if the record is damaged."""
    erased: int = 0


def kind_of(stored: StoredStream) -> StreamKind:
    if stored.stream == KEYS_STREAM:
        return "keys"
    return "agent" if any(row.type in AGENT_EVENT_TYPES for row in stored.events[:1]) else "debate"


def inspect_record(stored: StoredStream) -> Inspection:
    envelopes, flaw = _follow_chain(stored)
    texts = {text.commitment: text for text in stored.texts}
    name = _name(envelopes, texts)
    if flaw := _check_texts(envelopes, texts, whole=flaw is None) or flaw:
        return Inspection(name, flaw)
    try:
        if kind_of(stored) == "keys":
            fold_keys(envelopes)
            return Inspection(name, None, Derived())
        if kind_of(stored) == "agent":
            agent = fold_agent(envelopes)
            sealed = None if agent.removed else agent.profile.sealed
            return Inspection(name, None, Derived(agent=agent_row(agent), sealed=sealed))
        debate = fold(None, envelopes)
        assert debate is not None
        search = search_row(debate, lambda _: {c: text.body for c, text in texts.items()})
        derived = Derived(project(debate, envelopes, name), search)
        return Inspection(name, None, derived, len(debate.erased))
    except (Damaged, LookupError):
        return Inspection(name, Flaw(None, "the events are well linked but make no sense together"))


def compare_derived(stored: StoredStream, derived: Derived) -> Flaw | None:
    """Damage outside the record: to a read model, a token or an idempotency row."""
    expected = derived.read_models
    found, advice = stored.read_models, "does not follow from the log; run `moothall rebuild`"
    if list(found.entries) != expected.entries:
        differing = set(expected.entries).difference(found.entries)
        return Flaw(min((row.seq for row in differing), default=None), f"the transcript {advice}")
    if found.state != expected.state:
        return Flaw(None, f"the stored state {advice}")
    if found.decision != expected.decision:
        return Flaw(None, f"the stored decision {advice}")
    if stored.search != derived.search:
        return Flaw(None, f"the search entry {advice}")
    if stored.agent != derived.agent:
        return Flaw(None, f"the stored agent {advice}")
    token = stored.sealed_token
    if (digest(token) if isinstance(token, bytes) else token) != derived.sealed:
        return Flaw(None, "the encrypted token is not the one on record")
    if any(request != with_checksum(request) for request in stored.requests):
        return Flaw(None, "an idempotency row was altered")
    return None


def _follow_chain(stored: StoredStream) -> tuple[list[Envelope[Event]], Flaw | None]:
    """The events up to the first bad one, and what is wrong with that."""
    good: list[Envelope[Event]] = []
    position = 0
    for seq, row in enumerate(stored.events, 1):
        checked = _check_event(row, seq, good[-1].hash if good else None, position)
        if isinstance(checked, str):
            return good, Flaw(seq, checked)
        good.append(checked)
        position = row.position
    return good, _check_head(stored, good, position)


def _check_event(row: EventRow, seq: int, prev: str | None, after: int) -> Envelope[Event] | str:
    if row.seq != seq:
        return "the event is missing or out of place"
    altered = "the event's bytes do not match its hash"
    if not isinstance(row.stored, bytes):
        return altered
    try:
        envelope = unseal(row.stored)
    except Damaged:
        unknown = "the event is not in a format that this version knows"
        return unknown if digest(row.stored) == row.hash else altered
    if envelope.hash != row.hash:
        return altered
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
    erased = {c for e in envelopes if type(e.event) is TextsRedacted for c in e.event.erased}
    named = set()
    for envelope in envelopes:
        for commitment in commitments_of(envelope):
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


def _name(envelopes: list[Envelope[Event]], texts: dict[str, Text]) -> str | None:
    of_agent = envelopes if envelopes and envelopes[0].event.type in AGENT_EVENT_TYPES else []
    if names := [e.event.profile.name for e in of_agent if isinstance(e.event, AgentDescribed)]:
        return names[-1]
    try:
        text = texts.get(Debate.begin(envelopes[0]).opened.id.commitment)
    except (IndexError, Damaged):
        return None
    return text.body if text and text.is_intact() else None
