"""The agent aggregate: a name for a model, its endpoint and its timeout."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from moothall.domain.debate.seats import HUMAN
from moothall.domain.errors import Damaged, InvalidInput
from moothall.domain.events import Event
from moothall.domain.events.agent import (
    AgentChanged,
    AgentDescribed,
    AgentRegistered,
    AgentRemoved,
    Profile,
)
from moothall.domain.events.envelope import Envelope
from moothall.domain.values import OFFLINE

RESERVED = (OFFLINE, HUMAN)
SEPARATORS = ":,="
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Agent:
    history: tuple[Envelope[Event], ...]
    profile: Profile
    removed: bool

    @property
    def stream(self) -> str:
        return self.history[0].stream

    @property
    def version(self) -> int:
        return len(self.history)

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def model(self) -> str:
        return self.profile.model

    @property
    def timeout(self) -> float | None:
        return self.profile.timeout


def fold_agent(history: Sequence[Envelope[Event]]) -> Agent:
    events = [envelope.event for envelope in history]
    removed = bool(events) and isinstance(events[-1], AgentRemoved)
    match events[:-1] if removed else events:
        case [AgentRegistered(), *changes] if all(isinstance(c, AgentChanged) for c in changes):
            latest = next(event for event in reversed(events) if isinstance(event, AgentDescribed))
            return Agent(tuple(history), latest.profile, removed)
    raise Damaged("An agent's events are out of order; run `moothall verify`.")


def name_key(name: str) -> str:
    """Two names with one key are the same name."""
    return unicodedata.normalize("NFKC", name).casefold()


def require_usable(name: str) -> None:
    """An agent's name stands wherever a model's does, so it must not read as anything else."""
    if name_key(name) in RESERVED:
        raise InvalidInput(f"'{name}' already has a meaning; give the agent another name.")
    if any(separator in name_key(name) for separator in SEPARATORS):
        raise InvalidInput("An agent's name may not hold ':', ',' or '='.").about("name")


def origin_of(url: str | None) -> str | None:
    """Scheme, host and port (RFC 6454): all that decides who receives a token."""
    if url is None:
        return None
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or _DEFAULT_PORTS.get(parts.scheme)}"


def same_origin(one: str | None, other: str | None) -> bool:
    """Whether a token meant for one may be sent to the other. Never, if either cannot be read."""
    try:
        return origin_of(one) == origin_of(other)
    except ValueError:
        return False
