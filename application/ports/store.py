"""What the application needs of its store."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from moothall.application.ports.court_table import Discussions, Numbers
from moothall.application.ports.erasure import Ledger
from moothall.application.ports.log import NotificationLog, ProjectionTracking
from moothall.application.ports.reports import ReportRows
from moothall.application.ports.rows import (
    AgentRow,
    DecisionRow,
    EventRow,
    HeadRow,
    ReadModels,
    RequestRow,
    StateRow,
    Within,
)
from moothall.application.ports.search import (
    Listing,
    SearchField,
    SearchIndex,
    SearchRow,
    WordIndex,
)
from moothall.application.ports.sessions import SessionRows
from moothall.application.ports.signing import Tree
from moothall.application.ports.webhooks import DeliveryRows
from moothall.domain.agent import Agent
from moothall.domain.debate.state import Debate
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.texts import Bodies, Text

T = TypeVar("T")


@dataclass(frozen=True)
class StoredStream:
    """Every row of one stream exactly as the database has it, so no value can be trusted."""

    stream: str
    head: HeadRow | None
    events: Sequence[EventRow]
    texts: Sequence[Text]
    blanked: Sequence[str]
    """The commitments of the rows that hold no salt and no words any more."""
    read_models: ReadModels
    requests: Sequence[RequestRow]
    search: SearchRow | None
    agent: AgentRow | None
    sealed_token: bytes | None


class Snapshot(Protocol):
    """One consistent view of the store."""

    within: Within
    """Set it, and no debate of another workspace is found, listed, searched or reported.

    What takes a stream, and the log itself, stay as they are.
    """

    @property
    def sessions(self) -> SessionRows: ...

    @property
    def log(self) -> NotificationLog: ...

    @property
    def tracking(self) -> ProjectionTracking: ...

    @property
    def search(self) -> SearchIndex: ...

    @property
    def tree(self) -> Tree: ...

    @property
    def ledger(self) -> Ledger: ...

    @property
    def numbers(self) -> Numbers: ...

    @property
    def discussions(self) -> Discussions: ...

    def report(self, name: str) -> ReportRows: ...

    def deliveries(self, webhook: str) -> DeliveryRows: ...

    def altered_deliveries(self) -> list[tuple[str, int]]:
        """The webhook and position of each that fails its own check."""

    def find(self, debate_id: str) -> str | None:
        """The stream with this readable id, or this UUID."""

    def load(self, debate_id: str) -> Debate | None:
        """Raises Damaged unless the events form one chain that ends at the stream's head."""

    def texts(self, stream: str, commitments: Collection[str]) -> Bodies: ...

    def read_models(self, stream: str) -> ReadModels: ...

    def state(self, stream: str) -> StateRow | None: ...

    def forks(self, stream: str) -> list[str]:
        """The debates that were forked from this one itself, oldest first."""

    def follow_ups(self, stream: str) -> list[str]:
        """The debates that were shown this one's decision, and their forks, oldest first."""

    def evaluations(self) -> list[tuple[str, str, int]]:
        """Each one's UUID, when it began and how many debates it has, the newest first."""

    def debates_in(self, evaluation: str) -> list[str]:
        """Oldest first, deleted ones included."""

    def decision(self, stream: str) -> DecisionRow | None: ...

    def states(
        self, *, status: str | None, before: tuple[str, str] | None, limit: int
    ) -> list[StateRow]:
        """The listed debates, newest first, from just after this `opened_at` and stream."""

    def active_states(self, *, by_model: bool, limit: int | None) -> list[StateRow]:
        """The newest active debates in which a model is due to speak, or in which none is."""

    def waiting_for(self, owner: str, limit: int) -> tuple[list[StateRow], int]:
        """The newest in which a seat of this owner's is due, and how many there are."""

    def to_sign_off(self, signer: str, within: Within, limit: int) -> tuple[list[StateRow], int]:
        """The newest that lack an approval which this signer could add, and how many there are."""

    def held(self) -> list[str]:
        """The debates under a legal hold, oldest first."""

    def ended_by(self, workspace: str, time: str) -> list[str]:
        """Its debates that had ended by then and have yet to expire, oldest first."""

    def concluded_states(self, limit: int) -> list[StateRow]:
        """The debates decided or in stalemate, the latest conclusion first."""

    def count_states(self) -> Mapping[tuple[str, bool], int]:
        """How many have each status, by whether a model is due to speak."""

    def head(self, stream: str) -> HeadRow | None: ...

    def event(self, stream: str, seq: int) -> Envelope[Event]:
        """Raises Damaged if it is not there."""

    def history(self, stream: str) -> Sequence[Envelope[Event]]:
        """All its events, never cached; empty if there is none. Raises Damaged, as `load` does."""

    def folded(self, stream: str, fold: Callable[[Sequence[Envelope[Event]]], T]) -> T:
        """The fold of a stream's history, kept until its head changes. Treat it as read-only."""

    def find_agent(self, name_key: str) -> str | None:
        """The agent, unless removed, with this key or this UUID."""

    def load_agent(self, stream: str) -> Agent | None:
        """Load an agent, even a removed one. Raises Damaged, as `load` does."""

    def agents(self) -> list[AgentRow]:
        """The agents that were not removed, by name."""

    def sealed_token(self, stream: str) -> bytes | None: ...

    def streams(self) -> Iterator[str]:
        """Every stream that any table mentions, in the order in which they last changed."""

    def streams_holding(self, body: str) -> list[str]:
        """The streams with a text equal to this one. Reads every text."""

    def stored(self, stream: str) -> StoredStream: ...

    def flaw_in_pages(self) -> str | None:
        """What the database's own check of its tables and indexes finds."""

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

    def delete_rows(self, stream: str) -> None:
        """Delete a stream's rows from the read models of debates and agents."""

    def replace_rows(self, rows: ReadModels) -> None:
        """Put these rows in place of all that the debate has."""

    def index(self, row: SearchRow) -> None:
        """Add or replace a debate's row. Words that it no longer has leave the index whole."""

    def append_event(self, event: Envelope[Event], texts: Sequence[Text] = ()) -> None:
        """Store an event that has no read model."""

    def append_to_agent(
        self, event: Envelope[Event], texts: Sequence[Text], sealed_token: bytes | None
    ) -> None:
        """Store an agent's event and its texts, and replace its token's ciphertext."""

    def project_agent(self, row: AgentRow) -> None: ...

    def clear_index(self) -> bool:
        """Delete a batch of the search index. True if there may be more."""

    def request(self, key: str) -> RequestRow | None: ...

    def requests(self, stream: str) -> Sequence[RequestRow]: ...

    def remember(self, request: RequestRow) -> None:
        """Add the row, or replace the one with its key."""


class Store(Protocol):
    def reading(self) -> AbstractContextManager[Snapshot]: ...

    def writing(self) -> AbstractContextManager[Transaction]: ...

    def scrub(self, *, wait: bool = True, names: bool = False) -> bool:
        """Clear erased text out of the database's files. False if a reader is in the way.

        `names` also writes the index of readable ids anew.
        """

    def index_of(self, rows: Iterable[tuple[Listing, Mapping[str, SearchField]]]) -> WordIndex:
        """An index of just these, which matches words as the store's does and is never stored."""

    def close(self) -> None: ...
