"""The stored form of an event: RFC 8785 bytes, each naming the SHA-256 of the one before."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import rfc8785
from pydantic import ConfigDict, PositiveInt, ValidationError
from pydantic_core import from_json, to_json

from moothall.domain.errors import Damaged, NewerVersion
from moothall.domain.events.debate import Event
from moothall.domain.events.fields import Actor
from moothall.domain.events.registry import KNOWN_TYPES
from moothall.domain.values import Value

# With ASCII keys and no floats this writes the same bytes as rfc8785, in a tenth of the time.
_SORTED = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), ensure_ascii=False, check_circular=False
)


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


class _Header(Value):
    model_config = ConfigDict(extra="ignore")

    v: PositiveInt
    type: str


class _Link(Value):
    model_config = ConfigDict(extra="ignore")

    prev: str | None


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
        "v": event.shape,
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


def unseal(stored: bytes) -> Envelope[Event]:
    """Read stored bytes, upcasting an earlier shape. The bytes themselves are never rewritten.

    Raises NewerVersion for a type, shape, field or value that this version does not have. Only the
    chain tells that from an edit, so check `is_chain` before passing the error on.
    """
    try:
        header = _Header.model_validate_json(stored)
        kind = KNOWN_TYPES.get(header.type)
        if kind is None or header.v > kind.shape:
            raise NewerVersion("an event here")
        current = stored if header.v == kind.shape else _upcast(kind, header.v, stored)
        outer = _stored_form(kind).model_validate_json(current)
    except ValidationError as error:
        if _is_from_newer_version(error):
            raise NewerVersion("an event here") from None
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


def _is_from_newer_version(error: ValidationError) -> bool:
    """Whether an event failed only as one with a later version's new field or value would."""
    kinds = {each["type"] for each in error.errors()}
    return "missing" not in kinds and not kinds.isdisjoint(
        ("extra_forbidden", "enum", "literal_error")
    )


def is_chain(stream: Sequence[bytes], head: object) -> bool:
    """Whether these stored events link up and end at this hash, whatever shapes they have."""
    prev = None
    for stored in stream:
        try:
            if _Link.model_validate_json(stored).prev != prev:
                return False
        except ValidationError:
            return False
        prev = digest(stored)
    return prev == head


def _upcast(kind: type[Event], shape: int, stored: bytes) -> bytes:
    document = from_json(stored)
    for earlier in range(shape, kind.shape):
        document["data"] = kind.upcast(earlier, document["data"])
    return to_json(document)


@cache
def _stored_form(kind: type[Event]) -> type[_Stored[Event]]:
    return _Stored[kind]  # type: ignore[valid-type]
