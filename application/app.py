"""The one way in. Every transport sends its commands and queries through a `Client`."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from inspect import iscoroutinefunction
from typing import NamedTuple, Self, TypeVar, cast

from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import DebateChange, ResumeDebate
from moothall.application.messages.requests import Answer, Command, Query
from moothall.application.messages.run import Watcher
from moothall.application.messages.sessions import Credential, Identity, NewSession, Session
from moothall.application.projections.catch_up import catch_up, is_up_to_date, keep_up
from moothall.application.read_models.projections import SEARCH
from moothall.application.reports.reporter import REPORTS
from moothall.application.routing import command_handlers, query_handlers
from moothall.application.services import IN_PLACE, Services
from moothall.application.streams.while_allowed import while_allowed
from moothall.domain.errors import Refused
from moothall.domain.events import AttemptFailed, Contribution, Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Fault, Usage, provider_of

T = TypeVar("T")


class Load(NamedTuple):
    events: int
    running: int
    """The debates that this process is driving."""
    backlog: int
    """The debates that count against the queue's limit."""


class CallFigures(NamedTuple):
    provider: str
    fault: Fault | None
    latency_ms: int
    usage: Usage | None


class Stamping(NamedTuple):
    """Where a server or worker has the log timestamped, and how often."""

    url: str
    seconds: float


class Application:
    """One open store. Its own methods are about the process, and tell nothing of any debate."""

    def __init__(
        self,
        services: Services,
        *,
        read_only: bool = False,
        stamping: Stamping | None = None,
        retention_seconds: float = 0,
    ) -> None:
        self._services = services
        self._read_only, self._stamping = read_only, stamping
        self._commands = command_handlers(services)
        self._queries = query_handlers(services)
        self._queries_within = lru_cache(256)(lambda some: query_handlers(services.within(some)))
        self._retention_seconds = retention_seconds

    def client(self, caller: Caller) -> "Client":
        return Client(self, caller)

    def authenticate(self, key: Credential) -> Caller:
        """The remote caller with this key or session. Until a key is made, anyone is an admin."""
        return self._services.sessions.authenticate(key)

    def requires_key(self) -> bool:
        return self._services.api_keys.is_locked()

    def sign_in(self, proof: str | Identity) -> NewSession:
        """With an API key, or as the person whom the sign-in provider has vouched for."""
        return self._services.sessions.begin(proof, read_only=self._read_only)

    def sign_out(self, session: Session) -> None:
        self._services.sessions.end(session)

    def while_authenticated(
        self, key: Credential, items: AsyncGenerator[T, None], admitted: Caller | None = None
    ) -> AsyncGenerator[T, None]:
        """The same items, until the credential ends or gives less than it did to `admitted`."""
        identify, in_session = partial(self.authenticate, key), isinstance(key, Session)
        return while_allowed(
            items, self._services.poller, identify, admitted, in_session=in_session
        )

    def finish_pending_work(self) -> None:
        """Rebuild what an earlier version wrote, and clean up after erasures that were cut off."""
        store = self._services.store
        if not is_up_to_date(store, *IN_PLACE):  # an upgrade, after which "Asked before" must work
            catch_up(store, *IN_PLACE, SEARCH)
        if not self._read_only:
            self._services.cleanup.catch_up()

    async def recover(self) -> None:
        """Take up the runs that were left unfinished, and from now on any that the store fails."""
        self._services.runs.serving = True
        await self._services.runner.recover()

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """A server's life. It delivers webhooks, and keeps the reports near the log's end."""
        await self.recover()
        chores = [asyncio.create_task(keep_up(self._services.store, REPORTS))]
        if not self._read_only:
            chores.append(asyncio.create_task(self._services.courier.keep_delivering()))
        if self._retention_seconds and not self._read_only:
            expiring = self._services.retention.keep_running(self._retention_seconds)
            chores.append(asyncio.create_task(expiring))
        with self.timestamping():
            yield
        for chore in chores:
            chore.cancel()
        await asyncio.wait(chores)  # a webhook's lock is given up before the store closes
        await self.aclose()

    @contextmanager
    def timestamping(self) -> Iterator[None]:
        """On the running loop, and only if an authority is configured."""
        stamp = self._services.timestamps.keep_stamping
        task = asyncio.create_task(stamp(*self._stamping)) if self._stamping else None
        try:
            yield
        finally:
            if task:
                task.cancel()

    async def run_job(self, stream: str) -> bool:
        """A worker's job. False if it was drained first, and the job is still to be done."""
        return await self._services.runs.run_job(stream)

    def interrupt(self) -> None:
        self._services.runs.interrupt()

    def drain(self, seconds: float) -> None:
        self._services.runs.drain(seconds)
        self._services.poller.stop()
        log.info("draining", runs=self._services.runs.running)

    async def aclose(self) -> None:
        """End the runs on this event loop. The store stays open."""
        await self._services.runs.aclose()

    def check_store(self) -> None:
        """Raises unless the store can be read."""
        self._services.queries.log_length()

    async def load(self) -> Load:
        events = await asyncio.to_thread(self._services.queries.log_length)
        return Load(events, self._services.runs.running, await self._services.dispatch.backlog())

    def on_model_call(self, listener: Callable[[CallFigures], None]) -> None:
        """Have the listener told the figures of each call, once it is on record."""

        def tell(written: Sequence[Envelope[Event]]) -> None:
            event = written[0].event if written else None  # only the first can hold the call
            if isinstance(event, Contribution) and event.call and event.model:
                fault = event.fault if isinstance(event, AttemptFailed) else None
                provider = provider_of(event.model)
                listener(CallFigures(provider, fault, event.call.latency_ms, event.usage))

        self._services.commands.on_report.append(tell)

    def close(self) -> None:
        self._services.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@dataclass(frozen=True)
class Client:
    """The application as one caller has it. Who may do what is decided here, once."""

    application: Application
    caller: Caller

    async def execute(self, command: Command[Answer], watcher: Watcher | None = None) -> Answer:
        """`watcher` follows any run that the command starts."""
        self.caller.require(type(command))
        if self.application._read_only:
            raise Refused("The store is read-only, so nothing in it can be changed.")
        # Any other change to a debate is checked inside its transaction, where a repeat is known.
        if isinstance(command, ResumeDebate) or not isinstance(command, DebateChange):
            await asyncio.to_thread(self.application._services.reach.require, command, self.caller)
        if isinstance(command, DebateChange):
            runner = self.application._services.runner
            return cast(Answer, await runner.execute(command, self.caller, watcher or Watcher()))
        handler = self.application._commands[type(command)]
        if iscoroutinefunction(handler):
            return cast(Answer, await handler(command, self.caller))
        return cast(Answer, await asyncio.to_thread(handler, command, self.caller))

    def query(self, query: Query[Answer]) -> Answer:
        """It reads the store, so on an event loop call it in a thread."""
        self.caller.require(type(query))
        application, within = self.application, self.caller.within_named(query)
        application._services.reach.require(query, self.caller)
        handlers = application._queries if within is None else application._queries_within(within)
        return cast(Answer, handlers[type(query)](query, self.caller))

    def with_key(self, idempotency_key: str | None) -> "Client":
        return replace(self, caller=replace(self.caller, idempotency_key=idempotency_key))
