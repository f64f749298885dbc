"""The rows that the store keeps."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

DELETED = "deleted"
"""In a state row, in place of the status of a debate that no listing shows."""
EVALUATED = "evaluated"
"""Likewise, for a debate that only its evaluation lists or runs."""
UNLISTED = (DELETED, EVALUATED)


Within = Collection[str] | None
"""Some workspaces, by name. None is the whole store."""


def waiting_list(owners: Iterable[str]) -> str:
    """Each name has a line end on both sides, so that a list holds that of any one of them."""
    return "\n".join(["", *owners, ""])


class StateRow(NamedTuple):
    stream: str
    name: str | None
    """The readable id, as a key for look-up; None once it is erased."""
    status: str
    opened_at: str
    doc: str
    model_due: int
    """1 if a model is due to speak, else 0."""
    origin: str | None
    """The stream that it was forked from."""
    follows: str | None
    evaluation: str | None
    workspace: str
    waits_for: str | None
    """A `waiting_list`: the seats' owners who are due, or those who cannot add a due approval."""
    expires_from: str | None
    held: int
    """1 under a legal hold, else 0."""


class EntryRow(NamedTuple):
    stream: str
    seq: int
    kind: str
    doc: str


class DecisionRow(NamedTuple):
    stream: str
    doc: str


class ReadModels(NamedTuple):
    state: StateRow | None
    entries: Sequence[EntryRow]
    decision: DecisionRow | None


class AgentRow(NamedTuple):
    stream: str
    name: str | None
    """The name's key for look-up; None once the agent is removed."""
    doc: str


class RequestRow(NamedTuple):
    """A command that was carried out under an idempotency key, and the events it wrote."""

    key: str
    stream: str
    first_seq: int
    last_seq: int
    fingerprint: str
    checksum: str


class EventRow(NamedTuple):
    position: int
    stream: str
    seq: int
    type: str
    stored: bytes
    hash: str


class HeadRow(NamedTuple):
    length: int
    head: str
    position: int
