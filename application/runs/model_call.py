"""Asking one seat for one step: a deadline, the one retry loop, and a record of every attempt."""

import asyncio
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from moothall.application.debates.handlers import Commands
from moothall.application.logging import log
from moothall.application.ports.providers import Provider, ProviderFailure
from moothall.application.ports.store import Store
from moothall.application.read_models.loading import load, reader
from moothall.application.runs.work_queues import WorkQueues
from moothall.domain.debate.budgets import estimate_tokens, is_known
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Superseded
from moothall.domain.events.fields import (
    AbandonedCall,
    Actor,
    Call,
    CallSettings,
    Fault,
    Model,
    Step,
    Usage,
)
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.prompts.context_window import reply_room
from moothall.domain.prompts.prompt import Prompt
from moothall.domain.rule_sets.registry import rules_of
from moothall.domain.rules import model_replies

FIRST_BACKOFF_SECONDS, LONGEST_BACKOFF_SECONDS = 0.5, 16.0
_SHRINK = 0.6  # of a prompt that was refused as too long, when the provider names no window


@dataclass(frozen=True)
class ModelCall:
    store: Store
    commands: Commands
    actor: Actor
    stream: str
    run: int
    step: Step
    seat: str
    model: Model
    provider: Provider
    settings: CallSettings
    more_room: bool
    """The seat's last reply was cut off, and is being asked for again."""
    windows: dict[Model, int]
    """Learned from refusals and shared by the run's calls, so that each is paid for once."""
    listen: Callable[[], Callable[[str], None] | None]
    """Called before each attempt, for where to stream it, if anywhere."""
    on_change: Callable[[Debate], None]
    on_abandon: Callable[[AbandonedCall], None]
    queues: WorkQueues

    @property
    def _timeout(self) -> float:
        return self.model.timeout or self.settings.timeout

    async def make(self) -> None:
        """Ends with a reply or a final failure on record, or raises Superseded."""
        deadline = asyncio.get_running_loop().time() + self._timeout
        for number in count(1):
            wait = await self._attempt(number, deadline)
            if wait is None:
                return
            await asyncio.sleep(wait)

    async def _attempt(self, number: int, deadline: float) -> float | None:
        """The seconds to wait before another attempt, or None if there is to be none."""
        window = (
            self.windows.get(self.model) or self.settings.context_window or self.provider.window
        )
        room = window and window - reply_room(window, self.settings.max_output_tokens)
        on_text = self.listen()
        prompt = await self.queues.prompting.do(partial(self._prompt, room))
        settings = self._within(window, prompt) if window else self.settings
        started = time.perf_counter()
        try:
            # An SDK's own timeout bounds each read, which a trickling reply outlives.
            async with asyncio.timeout_at(deadline):
                reply = await self.provider.complete(prompt, settings, on_text)
        except asyncio.CancelledError:
            self._abandon()
            raise
        except TimeoutError:
            late = f"No reply came within the timeout of {self._timeout:g} s."
            failure = ProviderFailure(Fault.TIMEOUT, late)
        except ProviderFailure as error:
            failure = error
        else:
            attempt = self._named(prompt, started, reply)
            attempt = replace(attempt, output_limit=settings.max_output_tokens)
            await self._record(
                partial(model_replies.record_reply, attempt=attempt, reply=reply), reply.usage
            )
            return None

        if failure.fault is Fault.TOO_LONG:
            self._narrow(failure, prompt, room)
        wait = self._backoff(failure, number, deadline)
        asked = f" It asked for a wait of {failure.wait:g} s." if failure.wait else ""
        log.info("attempt_failed", debate=self.stream, seat=self.seat, fault=failure.fault)
        await self._record(
            partial(
                model_replies.record_failure,
                attempt=self._named(prompt, started),
                fault=failure.fault,
                message=f"{failure}{asked}",
                final=wait is None,
            )
        )
        return wait

    def _within(self, window: int, prompt: Prompt) -> CallSettings:
        """A first try asks for half the window at most, since a prompt's size is only estimated."""
        limit = self.settings.max_output_tokens
        spare = min(window - prompt.tokens, window if self.more_room else window // 2)
        output = max(reply_room(window, limit), min(limit, spare))
        return self.settings.model_copy(update={"max_output_tokens": output})

    def _narrow(self, failure: ProviderFailure, prompt: Prompt, room: int | None) -> None:
        """Take the stated window, unless the prompt was already fitted to that and still failed."""
        output, stated = self.settings.max_output_tokens, failure.window
        if stated and (room is None or stated - reply_room(stated, output) < room):
            self.windows[self.model] = stated
        else:
            shorter = max(1, int(prompt.tokens * _SHRINK))
            self.windows[self.model] = shorter + min(shorter, output)

    def _backoff(self, failure: ProviderFailure, number: int, deadline: float) -> float | None:
        too_long = failure.fault is Fault.TOO_LONG
        spent = number >= self.settings.attempts
        outlasting = failure.overloaded and self.settings.outlasts_overload
        if not (failure.retry or too_long) or (spent and not outlasting):
            return None
        left = deadline - asyncio.get_running_loop().time()
        wait = 0 if too_long else failure.wait
        if wait is None or spent:  # a provider that always says "at once" is not asked in a spin
            wait = max(wait or 0, _doubling_wait(number))
        return wait if wait < left else None

    def _prompt(self, room: int | None) -> Prompt:
        """Rendered afresh for each attempt, so text erased meanwhile is never sent."""
        with self.store.reading() as snapshot:
            debate = load(snapshot, self.stream)
            model_replies.require_due(debate, self.run, self.step, self.seat, self.model.name)
            read = reader(snapshot, self.stream)
            return rules_of(debate).prompt(debate, self.step, self.seat, read, room)

    def _named(
        self, prompt: Prompt, started: float, reply: Reply | None = None
    ) -> model_replies.Attempt:
        estimate = None
        if reply and not is_known(reply.usage):
            written = estimate_tokens(reply.text, reply.reasoning)
            estimate = Usage(input_tokens=prompt.tokens, output_tokens=written)
        latency_ms = round((time.perf_counter() - started) * 1000)
        call = Call(run=self.run, shown=prompt.shown, latency_ms=latency_ms, estimate=estimate)
        return model_replies.Attempt(
            self.step, self.seat, self.model.name, call, prompt.texts, prompt.digest
        )

    async def _record(self, decide: Callable[[Draft], None], usage: Usage | None = None) -> None:
        change = partial(self.commands.change, self.stream, self.actor, decide)
        try:
            self.on_change(await self.queues.recording.do(change))
        except Superseded:
            self._abandon(usage)
            raise

    def _abandon(self, usage: Usage | None = None) -> None:
        step, seat, model = self.step, self.seat, self.model.name
        self.on_abandon(AbandonedCall(step=step, seat=seat, model=model, usage=usage))


def _doubling_wait(number: int) -> float:
    """Spread a little, so that seats that failed together do not come back together."""
    doubled = FIRST_BACKOFF_SECONDS * (1 << min(number - 1, 16))
    return min(doubled, LONGEST_BACKOFF_SECONDS) * random.uniform(0.75, 1.25)
