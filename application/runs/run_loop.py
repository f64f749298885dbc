"""One run of one debate: ask whichever seats `next_step` names, at once, until none is left."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from moothall.application.agents.model_resolver import Models
from moothall.application.agents.seated import SeatedAgents
from moothall.application.debates.handlers import Commands
from moothall.application.messages.caller import Caller
from moothall.application.messages.run import News, Watcher
from moothall.application.ports.providers import Provider
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import current
from moothall.application.runs.live_words import CallKey, LiveWords
from moothall.application.runs.model_call import ModelCall
from moothall.application.runs.work_queues import WorkQueues
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.seats import Seating
from moothall.domain.debate.state import Debate
from moothall.domain.errors import MoothallError, Superseded, Unavailable
from moothall.domain.events import RunStarted
from moothall.domain.events.fields import AbandonedCall, Actor, Model, PauseCause, Step
from moothall.domain.lifecycle import Status
from moothall.domain.rules import agent_seats, runs
from moothall.domain.rules.model_replies import settings_for
from moothall.domain.rules.next_step import due_models


@dataclass
class RunLoop:
    store: Store
    commands: Commands
    models: Models
    slots: Mapping[str, asyncio.Semaphore]
    queues: WorkQueues
    actor: Actor
    watcher: Watcher
    words: LiveWords
    news: News
    """Set when a call ends, when the run is told to stop, and when the debate may have changed."""
    interrupted: Callable[[], bool]
    drain_by: Callable[[], float | None]
    debate: Debate
    """As last seen; at first, just after this run's start."""
    _calls: dict[tuple[Step, str], "asyncio.Task[None]"] = field(default_factory=dict)
    _abandoned: list[AbandonedCall] = field(default_factory=list)
    _windows: dict[Model, int] = field(default_factory=dict)

    async def to_the_end(self) -> None:
        """Returns when the debate has ended, paused, or is waiting for a person."""
        run = self.debate.run
        try:
            try:
                ending = await self._ask_until_done(run)
            finally:
                for task in self._calls.values():
                    task.cancel()
                await asyncio.gather(*self._calls.values(), return_exceptions=True)
                if self._abandoned:
                    with suppress(MoothallError):
                        self._change(partial(runs.account_for, calls=self._abandoned))
        except Unavailable:
            raise  # the debate stays active, for whoever finds the store working again
        except BaseException as error:
            cancelled = isinstance(error, asyncio.CancelledError)
            cause = PauseCause.INTERRUPTED if cancelled else PauseCause.ERROR
            with suppress(MoothallError):
                self._change(partial(runs.pause_run, run=run, cause=cause))
            raise
        if ending:
            await asyncio.to_thread(self._change, ending)

    async def _ask_until_done(self, run: int) -> Callable[[Draft], None] | None:
        """What must be recorded to end the run, if it did not end by the protocol's rules."""
        clock = time.monotonic
        deadline = clock() + _seconds_left(self.debate)
        while (self.debate.status, self.debate.run) == (Status.ACTIVE, run):
            drain_by = self.drain_by()
            due = {} if drain_by else due_models(self.debate)
            if not (due or self._calls) or (drain_by and clock() >= drain_by):
                break
            held = not self.watcher.allows_calls()
            if self.interrupted() or (held and not self._calls):
                return partial(runs.pause_run, run=run, cause=PauseCause.INTERRUPTED)
            if clock() >= deadline:
                return partial(runs.run_out_of_time, run=run)
            unasked = {key: model for key, model in due.items() if key not in self._calls}
            if unasked and not held:
                # Before any call's clock starts: the first use of a provider imports its SDK.
                providers = await asyncio.to_thread(self._providers, run, unasked)
                if providers is None:
                    self._see(await asyncio.to_thread(current, self.store, self.debate.stream))
                    continue
                for (step, seat), model in unasked.items():
                    call = self._ask(run, step, seat, model, providers[model])
                    self._calls[step, seat] = task = asyncio.create_task(call)
                    task.add_done_callback(lambda _: self.news.set())
            until = min(deadline, drain_by or math.inf)
            with suppress(TimeoutError):
                async with asyncio.timeout(None if until == math.inf else until - clock()):
                    await self.news.wait()
            await self._catch_up()
        return None

    async def _catch_up(self) -> None:
        """A call that recorded its reply has brought the debate up to date itself."""
        behind, self.news.length = self.news.length > self.debate.version, 0
        self.news.clear()
        # Forget a call only before loading, or a stale state would make it due again.
        for key in [key for key, task in self._calls.items() if task.done()]:
            try:
                self._calls.pop(key).result()
            except Superseded:
                behind = True
        if behind:
            self._see(await asyncio.to_thread(current, self.store, self.debate.stream))

    def _see(self, debate: Debate) -> None:
        for envelope in debate.history[self.debate.version :]:
            self.watcher.recorded(envelope)
        self.debate = max(self.debate, debate, key=lambda state: state.version)

    async def _ask(self, run: int, step: Step, seat: str, model: Model, provider: Provider) -> None:
        # The timeout starts once there is a slot: time in the queue is not the model's fault.
        async with self.slots[provider.endpoint]:
            if self.drain_by() or not self.watcher.allows_calls():
                return
            self.watcher.asking(step, seat, model.name)
            turn = CallKey(self.debate.stream, step, seat)
            call = ModelCall(
                store=self.store,
                commands=self.commands,
                actor=self.actor,
                stream=self.debate.stream,
                run=run,
                step=step,
                seat=seat,
                model=model,
                provider=provider,
                settings=(settings := settings_for(self.debate, step, seat)),
                more_room=settings != self.debate.settings,
                windows=self._windows,
                listen=partial(self._listen, turn),
                on_change=self._see,
                on_abandon=self._abandoned.append,
                queues=self.queues,
            )
            try:
                await call.make()
            finally:
                self.words.forget(turn)

    def _listen(self, turn: CallKey) -> Callable[[str], None] | None:
        """A reply that nobody would see arrive is not streamed."""
        self.words.begin(turn, self.debate.version)
        wanted = self.watcher.streams or self.words.is_followed(turn.stream)
        return partial(self._hear, turn) if wanted else None

    def _hear(self, turn: CallKey, text: str) -> None:
        self.words.add(turn, text)
        if self.watcher.streams:
            self.watcher.speaking(turn.seat, text)

    def _providers(
        self, run: int, due: dict[tuple[Step, str], Model]
    ) -> dict[Model, Provider] | None:
        """None if a seat's agent has changed: that is recorded, and the debate is to be reread."""
        debate = self.debate
        with self.store.reading() as snapshot:
            agents = SeatedAgents(self.models, snapshot, debate, Caller(self.actor))
            if not (changed := agents.changed(seat for _, seat in due)):
                return {model: agents.provider(model) for model in set(due.values())}
            seating = self.models.priced(snapshot, debate, Seating(named=changed))
        self._change(partial(agent_seats.follow, run=run, seen=debate.holders, seating=seating))
        return None

    def _change(self, decide: Callable[[Draft], None]) -> None:
        with suppress(Superseded):
            self.commands.change(self.debate.stream, self.actor, decide)


def _seconds_left(debate: Debate) -> float:
    """Each run counts from its start to the last thing it recorded, so waiting is free."""
    budget = debate.opened.limits.seconds
    if budget is None:
        return math.inf
    since = datetime.now(UTC)
    for envelope in debate.history:
        at = datetime.fromisoformat(envelope.at)
        if isinstance(envelope.event, RunStarted):
            since = at
        elif envelope.actor.kind == "runner":
            budget, since = budget - (at - since).total_seconds(), at
    return budget
