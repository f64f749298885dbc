"""Moothall inside your own program: open a store, ask, read, verify."""

import asyncio
import threading
from contextlib import aclosing
from pathlib import Path
from typing import Self

from moothall.adapters.bootstrap import open_application
from moothall.adapters.context.paths import read_context
from moothall.adapters.settings import load_settings
from moothall.application.messages.audit import Verification, Verify
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Ask, ResumeDebate
from moothall.application.messages.estimate import Estimate, EstimateDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate, ListDebates
from moothall.application.messages.search import Hits, Search
from moothall.application.messages.views import DebateList, DebateView
from moothall.domain.errors import MoothallError
from moothall.domain.events.fields import Actor
from moothall.domain.texts import clean

__all__ = ["DebateView", "Moothall", "MoothallError", "read_context"]


class Moothall:
    """Keyword arguments are the fields of the command API's method of the same purpose."""

    def __init__(
        self, home: str | Path | None = None, *, actor: str = "python", **settings: object
    ):
        """`actor` goes on the record for good. Settings left out are found as for the command."""
        caller = Caller(Actor(kind="client", name=clean(actor), via="python"))
        self._application = open_application(load_settings(home=home, **settings))
        self._client = self._application.client(caller)
        self._alone = threading.Lock()  # its runs and connections belong to one loop at a time

    def ask(self, topic: str, **fields: object) -> DebateView:
        """Returns when the debate has ended, has paused, or is waiting for a person."""
        return self._run_alone(parse(Ask, topic=topic, **fields))

    async def ask_async(self, topic: str, **fields: object) -> DebateView:
        """As `ask`, on the running loop. Cancelling it pauses the debate. Use `async with`."""
        return await self._run(parse(Ask, topic=topic, **fields))

    def estimate(self, topic: str, **fields: object) -> Estimate:
        """What `ask` would take with these arguments. It calls no model."""
        return self._client.query(EstimateDebate(ask=parse(Ask, topic=topic, **fields)))

    def resume(self, debate_id: str, **fields: object) -> DebateView:
        return self._run_alone(parse(ResumeDebate, id=debate_id, **fields))

    async def resume_async(self, debate_id: str, **fields: object) -> DebateView:
        return await self._run(parse(ResumeDebate, id=debate_id, **fields))

    def debate(self, debate_id: str) -> DebateView:
        return self._client.query(parse(GetDebate, id=debate_id))

    def debates(self, **fields: object) -> DebateList:
        return self._client.query(parse(ListDebates, **fields))

    def search(self, query: str, **fields: object) -> Hits:
        return self._client.query(parse(Search, query=query, **fields))

    def verify(self, debate_id: str | None = None) -> Verification:
        return self._client.query(parse(Verify, id=debate_id))

    def close(self) -> None:
        self._application.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._application.aclose()
        self.close()

    def _run_alone(self, command: Ask | ResumeDebate) -> DebateView:
        async def on_its_own_loop() -> DebateView:
            async with aclosing(self._application):
                return await self._run(command)

        with self._alone:
            return asyncio.run(on_its_own_loop())

    async def _run(self, command: Ask | ResumeDebate) -> DebateView:
        _, run = await self._client.execute(command)
        try:
            await run.finished()
        except asyncio.CancelledError:
            run.interrupt()
            raise
        return await asyncio.to_thread(self.debate, run.id)
