"""What the application needs of its store, and of the vault, run locks and queue beside it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from moothall.application.audit.notary_ports import Tree
from moothall.application.erasure.ports import Ledger
from moothall.application.numbering.ports import Numbers
from moothall.domain.agents.agent import Agent
from moothall.domain.chain import Envelope
from moothall.domain.debate import Debate
from moothall.domain.events import Event
from moothall.domain.texts import Bodies, Text

if TYPE_CHECKING:
    from moothall.application.reports.ports import ReportRows


DELETED = "deleted"
"""In a state row, in place of the status of a debate that no listing shows."""


class StateRow(NamedTuple):
    stream: str
    name: str | None
    """The readable id, as a key for look-up; None once it is erased."""
    status: str
    opened_at: str
    doc: str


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


class SearchField(NamedTuple):
    words: str
    """One line for each text."""
    sources: str
    """Each line's commitment, with spaces between."""


class SearchRow(NamedTuple):
    stream: str
    seq: int
    """Of the conclusion."""
    status: str
    protocol: str
    decided_at: str
    synthesis: str
    """Its commitments, with spaces between."""
    fields: Mapping[str, SearchField]


class SearchFilter(NamedTuple):
    status: str | None = None
    protocol: str | None = None
    since: str | None = None
    until: str | None = None
    without: str | None = None
    """A stream to leave out."""


class Listing(NamedTuple):
    """A decision's key, and what a search filters by."""

    key: int
    status: str
    protocol: str | None
    decided_at: str | None


class Found(NamedTuple):
    state: StateRow
    decided_at: str
    synthesis: Sequence[str]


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


@dataclass(frozen=True)
class StoredStream:
    """Every row of one stream exactly as the database has it, so no value can be trusted."""

    stream: str
    head: HeadRow | None
    events: Sequence[EventRow]
    texts: Sequence[Text]
    read_models: ReadModels
    requests: Sequence[RequestRow]
    search: SearchRow | None
    agent: AgentRow | None
    sealed_token: bytes | None


class Ranks(Protocol):
    """What ranking needs to know of some decisions, each under a key."""

    def size(self) -> int: ...

    def count(self, field: str, term: str) -> int:
        """How many hold the term in this field."""

    def strengths(
        self, field: str, term: str, only: SearchFilter, among: Collection[int] | None
    ) -> Iterable[tuple[int, float]]:
        """Each match's key, and BM25's factor for frequency and length, between 0 and 1."""


class WordIndex(Ranks, Protocol):
    def locate(self, key: int, field: str, term: str) -> tuple[str, str]:
        """The source of the first text that matches, and the stored word that does."""


class SearchIndex(WordIndex, Protocol):
    """The concluded debates, each under a key that is higher for a later conclusion."""

    def version(self) -> int:
        """Changes whenever the log does."""

    def listings(self, ids: Collection[str]) -> Mapping[str, Listing | None]:
        """For each id or UUID that is a debate's: its listing, or None if it never concluded."""

    def found(self, key: int) -> Found: ...

    def is_sound(self) -> bool:
        """Whether the index holds just what the stored rows say."""


class Snapshot(Protocol):
    """One consistent view of the store."""

    @property
    def search(self) -> SearchIndex: ...

    @property
    def reports(self) -> "ReportRows": ...

    @property
    def tree(self) -> Tree: ...

    @property
    def ledger(self) -> Ledger: ...

    @property
    def numbers(self) -> Numbers: ...

    def find(self, debate_id: str) -> str | None:
        """The stream with this readable id, or this UUID."""

    def load(self, debate_id: str) -> Debate | None:
        """Raises Damaged unless the events form one chain that ends at the stream's head."""

    def texts(self, stream: str, commitments: Collection[str]) -> Bodies: ...

    def read_models(self, stream: str) -> ReadModels: ...

    def states(
        self, *, status: str | None, before: tuple[str, str] | None, limit: int
    ) -> list[StateRow]:
        """Those not deleted, newest first, from just after this `opened_at` and stream."""

    def active_states(self, *, by_model: bool, limit: int) -> list[StateRow]:
        """The newest of those in which a model is due to speak, or in which none is."""

    def concluded_states(self, limit: int) -> list[StateRow]:
        """Those decided or in stalemate, the latest conclusion first."""

    def count_states(self) -> Mapping[tuple[str, bool], int]:
        """How many have each status, by whether a model is due to speak."""

    def head(self, stream: str) -> str | None: ...

    def history(self, stream: str) -> Sequence[Envelope[Event]]:
        """All of a short stream; empty if there is none. Raises Damaged, as `load` does."""

    def log_after(self, position: int, limit: int) -> Sequence[EventRow]:
        """In the order of their commits."""

    def find_agent(self, name_key: str) -> str | None:
        """The agent, unless removed, with this key or this UUID."""

    def load_agent(self, stream: str) -> Agent | None:
        """A removed one too. Raises Damaged, as `load` does."""

    def agents(self) -> list[AgentRow]:
        """Those not removed, by name."""

    def sealed_token(self, stream: str) -> bytes | None: ...

    def streams(self) -> Iterator[str]:
        """Every stream that any table mentions, in the order in which they last changed."""

    def streams_holding(self, body: str) -> list[str]:
        """The streams with a text equal to this one. Reads every text."""

    def stored(self, stream: str) -> StoredStream: ...

    def length(self) -> int:
        """The position of the log's last event."""

    def first_gap(self) -> int | None:
        """The first position missing from the log's numbering, which runs from 1 with no gaps."""


class Transaction(Snapshot, Protocol):
    """Holds the write lock. It commits whole when its block ends, or not at all."""

    def append(
        self, debate: Debate, events: Sequence[Envelope[Event]], texts: Sequence[Text]
    ) -> None:
        """Store the events that brought `debate` to its present state, and their texts."""

    def erase(self, stream: str, commitments: Collection[str]) -> None: ...

    def project(self, rows: ReadModels) -> None:
        """Replace the state and decision, and add the entries."""

    def index(self, row: SearchRow) -> None:
        """Add or replace a debate's row. Words that it no longer has leave the index whole."""

    def append_event(self, event: Envelope[Event]) -> None:
        """Store an event that has no texts and no read model."""

    def append_to_agent(
        self, event: Envelope[Event], texts: Sequence[Text], sealed_token: bytes | None
    ) -> None:
        """Store an agent's event and its texts, and replace its token's ciphertext."""

    def project_agent(self, row: AgentRow) -> None: ...

    def clear_read_models(self) -> None: ...

    def request(self, key: str) -> RequestRow | None: ...

    def requests(self, stream: str) -> Sequence[RequestRow]: ...

    def remember(self, request: RequestRow) -> None:
        """Add the row, or replace the one with its key."""


class Store(Protocol):
    def reading(self) -> AbstractContextManager[Snapshot]: ...

    def writing(self) -> AbstractContextManager[Transaction]: ...

    def scrub(self, *, wait: bool = True) -> bool:
        """Clear erased text out of the database's files. False if a reader is in the way."""

    def index_of(self, rows: Iterable[tuple[Listing, Mapping[str, SearchField]]]) -> WordIndex:
        """An index of just these, which matches words as the store's does and is never stored."""

    def close(self) -> None: ...


class Vault(Protocol):
    """Encrypts tokens with a key that the store does not hold."""

    def seal(self, token: str, bound_to: str) -> bytes: ...

    def unseal(self, sealed: bytes, bound_to: str) -> str:
        """Raises Refused if the key is lost, or `bound_to` is not what it was sealed with."""


class RunLocks(Protocol):
    def hold(self, stream: str) -> AbstractContextManager[object]:
        """Be the debate's one runner, or raise Conflict. A dead holder's lock is free at once."""


class Queue(Protocol):
    """The debates that workers are to run. It lives in the store's own database."""

    def add(self, tx: Transaction, stream: str) -> None:
        """The job exists if and only if `tx` commits. A second for one debate does no harm."""

    def size(self, snapshot: Snapshot) -> int:
        """The debates that have a job, waiting or under way."""
