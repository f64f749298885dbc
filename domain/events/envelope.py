"""The stored form of an event: RFC 8785 bytes, each naming the SHA-256 of the one before."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import rfc8785
from pydantic import ValidationError

from moothall.domain.errors import Damaged
from moothall.domain.events.agent import AGENT_EVENT_TYPES
from moothall.domain.events.api_key import KEY_EVENT_TYPES
from moothall.domain.events.debate import EVENT_TYPES, Event
from moothall.domain.events.fields import Actor
from moothall.domain.events.github import GITHUB_EVENT_TYPES
from moothall.domain.values import Value

FORMAT_VERSION = 1

KNOWN_TYPES = EVENT_TYPES | AGENT_EVENT_TYPES | GITHUB_EVENT_TYPES | KEY_EVENT_TYPES

# With ASCII keys and no floats this writes the same bytes as rfc8785, in a tenth of the time.
_SORTED = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False
)

# Canonical JSON puts `type` and `v` last, and escapes every quote inside a string.
_ENDING = re.compile(rb'"type":"([a-z_.]+)","v":%d}\Z' % FORMAT_VERSION)
_COMMITMENT = re.compile(rb'\{"commitment":"([^"]*)"')

E_co = TypeVar("E_co", bound=Event, covariant=True)


@dataclass(frozen=True, slots=True)
class Envelope(Generic[E_co]):
    stream: str
    seq: int
    at: str
    actor: Actor
    prev: str | None
    event: E_co
    stored: bytes
    hash: str

    # The names by which the eventsourcing library knows an event's place.
    @property
    def originator_id(self) -> str:
        return self.stream

    @property
    def originator_version(self) -> int:
        return self.seq


class _Stored(Value, Generic[E_co]):
    v: int
    stream: str
    seq: int
    type: str
    at: str
    actor: Actor
    prev: str | None
    data: E_co


def digest(stored: bytes) -> str:
    return hashlib.sha256(stored).hexdigest()


def seal(
    event: Event, *, stream: str, seq: int, at: str, actor: Actor, prev: str | None
) -> Envelope[Event]:
    document: dict[str, Any] = {
        "v": FORMAT_VERSION,
        "stream": stream,
        "seq": seq,
        "type": event.type,
        "at": at,
        "actor": vars(actor),
        "prev": prev,
        "data": event.model_dump(mode="json", exclude_none=True),
    }
    stored = rfc8785.dumps(document) if event.has_floats else _SORTED.encode(document).encode()
    return Envelope(stream, seq, at, actor, prev, event, stored, digest(stored))


def commitments_of(envelope: Envelope[Event]) -> list[str]:
    """Those of `refs_in(envelope.event)`, found in a tenth of the time."""
    return [found.decode() for found in _COMMITMENT.findall(envelope.stored)]


@cache
def _shape_of(kind: type[Event]) -> type[_Stored[Event]]:
    return _Stored[kind]  # type: ignore[valid-type]


def unseal(stored: bytes) -> Envelope[Event]:
    """Read stored bytes. An older shape would be upcast here; the bytes are never rewritten."""
    ending = _ENDING.search(stored, max(0, len(stored) - 80))
    kind = KNOWN_TYPES.get(ending[1].decode()) if ending else None
    if kind is None:
        raise Damaged("An event has a format or type that this version does not know.")
    try:
        outer = _shape_of(kind).model_validate_json(stored)
    except ValidationError:
        raise Damaged("A stored event is not well formed; run `moothall verify`.") from None
    return Envelope(
        outer.stream,
        outer.seq,
        outer.at,
        outer.actor,
        outer.prev,
        outer.data,
        stored,
        digest(stored),
    )
