"""What the application needs from the outside: a store, model providers and run locks."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from moothall.domain.chain import Envelope
from moothall.domain.debate import Debate
from moothall.domain.events import Event
from moothall.domain.prompts import Prompt
from moothall.domain.replies import Reply
from moothall.domain.terms import CallSettings, Fault
from moothall.domain.texts import Bodies, Text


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


class Snapshot(Protocol):
    """One consistent view of the store."""

    def find(self, debate_id: str) -> str | None:
        """The stream with this readable id, or this UUID."""

    def load(self, debate_id: str) -> Debate | None:
        """Raises Damaged unless the events form one chain that ends at the stream's head."""

    def texts(self, stream: str, commitments: Collection[str]) -> Bodies: ...

    def read_models(self, stream: str) -> ReadModels: ...

    def states(
        self, *, status: str | None, before: tuple[str, str] | None, limit: int
    ) -> list[StateRow]:
        """Newest first, from just after the one with this `opened_at` and stream."""

    def streams(self) -> Iterator[str]:
        """Every stream that any table mentions."""

    def streams_holding(self, body: str) -> list[str]:
        """The streams with a text equal to this one. Reads every text."""

    def stored(self, stream: str) -> StoredStream: ...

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

    def clear_read_models(self) -> None: ...

    def request(self, key: str) -> RequestRow | None: ...

    def requests(self, stream: str) -> Sequence[RequestRow]: ...

    def remember(self, request: RequestRow) -> None:
        """Add the row, or replace the one with its key."""


class Store(Protocol):
    def reading(self) -> AbstractContextManager[Snapshot]: ...

    def writing(self) -> AbstractContextManager[Transaction]: ...

    def scrub(self) -> bool:
        """Clear erased text out of the database's files. False if a reader is in the way."""

    def close(self) -> None: ...


class RunLocks(Protocol):
    def hold(self, stream: str) -> AbstractContextManager[object]:
        """Be the debate's one runner, or raise Conflict. A dead holder's lock is free at once."""


class ProviderFailure(Exception):
    """A call that gave no reply. The message is fit to store: it holds no secret."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        *,
        retry: bool = False,
        wait: float | None = None,
        window: int | None = None,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry = retry
        self.wait = wait
        """Seconds that the provider asked us to wait."""
        self.window = window
        """With TOO_LONG: the model's window in tokens, if the provider stated it."""


@dataclass(frozen=True)
class Access:
    """A registered agent's own endpoint and token, which replace the configured ones."""

    url: str | None = None
    token: str | None = field(default=None, repr=False)


class Provider(Protocol):
    """One model. It never retries a failure, and cancelling a call closes its connection."""

    @property
    def endpoint(self) -> str:
        """Calls to one endpoint share a cap on concurrency."""

    @property
    def window(self) -> int | None:
        """The tokens that prompt and reply must fit in, if a longer prompt is cut unannounced."""

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        """With `on_text`, the reply is streamed to it as well. Raises ProviderFailure."""

    async def aclose(self) -> None: ...


class Providers(Protocol):
    @property
    def default_model(self) -> str: ...

    def resolve(self, model: str, access: Access | None = None) -> str:
        """The name under which to record a model. Raises InvalidInput if it cannot be called."""

    def base_url(self, model: str, url: str | None = None) -> str | None:
        """`url` tidied, or else where the model is reached by default. None if not over HTTP."""

    def provider(self, model: str, access: Access | None = None) -> Provider: ...

    async def aclose(self) -> None: ...
