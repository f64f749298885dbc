"""Asking one seat for one step: a deadline, the one retry loop, and a record of every attempt."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from moothall.application.handlers import Commands
from moothall.application.log import log
from moothall.application.ports import Provider, ProviderFailure, Store
from moothall.application.queries import load
from moothall.domain import prompts, running
from moothall.domain.draft import Draft
from moothall.domain.errors import Superseded
from moothall.domain.terms import Actor, Call, CallSettings, Fault, Step

FIRST_BACKOFF_SECONDS = 0.5


@dataclass(frozen=True)
class SeatCall:
    store: Store
    commands: Commands
    actor: Actor
    stream: str
    run: int
    step: Step
    seat: str
    model: str
    provider: Provider
    settings: CallSettings

    async def make(self) -> None:
        """Ends with a reply or a final failure on record, unless the debate has moved on."""
        deadline = asyncio.get_running_loop().time() + self.settings.timeout
        with suppress(Superseded):
            for number in range(1, self.settings.attempts + 1):
                wait = await self._attempt(number, deadline)
                if wait is None:
                    return
                await asyncio.sleep(wait)

    async def _attempt(self, number: int, deadline: float) -> float | None:
        """The seconds to wait before another attempt, or None if there is to be none."""
        prompt = await asyncio.to_thread(self._prompt)
        started = time.perf_counter()
        try:
            # An SDK's own timeout bounds each read, which a trickling reply outlives.
            async with asyncio.timeout_at(deadline):
                reply = await self.provider.complete(prompt, self.settings)
        except TimeoutError:
            late = f"No reply came within the timeout of {self.settings.timeout:g} s."
            failure = ProviderFailure(Fault.TIMEOUT, late)
        except ProviderFailure as error:
            failure = error
        else:
            attempt = self._named(prompt, started)
            await self._record(partial(running.record_reply, attempt=attempt, reply=reply))
            return None

        wait = self._backoff(failure, number, deadline)
        log.info("attempt_failed", debate=self.stream, seat=self.seat, fault=failure.fault)
        await self._record(
            partial(
                running.record_failure,
                attempt=self._named(prompt, started),
                fault=failure.fault,
                message=str(failure),
                final=wait is None,
            )
        )
        return wait

    def _backoff(self, failure: ProviderFailure, number: int, deadline: float) -> float | None:
        if not failure.retry or number == self.settings.attempts:
            return None
        wait = failure.wait
        if wait is None:
            wait = FIRST_BACKOFF_SECONDS * 2 ** (number - 1) * random.uniform(0.75, 1.25)
        return wait if asyncio.get_running_loop().time() + wait < deadline else None

    def _prompt(self) -> prompts.Prompt:
        """Rendered afresh for each attempt, so text erased meanwhile is never sent."""
        with self.store.reading() as snapshot:
            debate = load(snapshot, self.stream)
            running.require_due(debate, self.run, self.step, self.seat)
            return prompts.render(
                debate,
                self.step,
                self.seat,
                lambda refs: snapshot.texts(self.stream, {ref.commitment for ref in refs}),
            )

    def _named(self, prompt: prompts.Prompt, started: float) -> running.Attempt:
        latency_ms = round((time.perf_counter() - started) * 1000)
        call = Call(run=self.run, shown=prompt.shown, latency_ms=latency_ms)
        return running.Attempt(self.step, self.seat, self.model, call, prompt.texts)

    async def _record(self, decide: Callable[[Draft], None]) -> None:
        await asyncio.to_thread(self.commands.change, self.stream, self.actor, decide)
