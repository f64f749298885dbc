"""The application's asynchronous work, on a thread and event loop of its own.

A run imports its SDK and reads the store on the loop that drives it, so that is not the screen's.
"""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import aclosing, contextmanager, suppress
from pathlib import Path

from anyio.from_thread import BlockingPortal, start_blocking_portal

from moothall.adapters.exports.tracked_files import save_export
from moothall.adapters.files import make_folder
from moothall.adapters.formats.export import ExportDebate, Format
from moothall.adapters.tui.live import LiveRun
from moothall.application.app import Client
from moothall.application.messages.commands import Ask, RecordHindsight, ResumeDebate, SignOff
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.streams import AskedSeat, WatchChanges, WatchSeats
from moothall.domain.errors import MoothallError, Refused
from moothall.domain.lifecycle import UNFINISHED, Status

_THROTTLE_SECONDS = 0.25
"""The shortest time between two change notices to the screen, however busy the store is."""

OnSeats = Callable[[tuple[AskedSeat, ...]], object]


class BackgroundLoop:
    def __init__(self, client: Client, artifacts: Path | None, portal: BlockingPortal) -> None:
        self.client = client
        self._artifacts = artifacts
        self._portal = portal
        self._following: list[Future[None]] = []
        self._watching: Future[None] | None = None
        self._latest: tuple[LiveRun, Future[Path | None]] | None = None
        self.paused_on_leaving: str | None = None

    def follow(self, on_change: Callable[[], object]) -> None:
        """Call this, on another thread, whenever any process has recorded something."""
        self._following.append(self._portal.start_task_soon(self._follow, on_change))

    def watch(self, stream: str | None, on_seats: OnSeats) -> None:
        """Call this, on another thread, with the seats being asked. It ends any earlier watch."""
        if self._watching:
            self._watching.cancel()
        self._watching = (
            self._portal.start_task_soon(self._watch, stream, on_seats) if stream else None
        )

    async def execute(self, command: SignOff | RecordHindsight) -> None:
        await asyncio.wrap_future(self._portal.start_task_soon(self.client.execute, command))

    async def run(self, command: Ask | ResumeDebate, live: LiveRun) -> Path | None:
        """The artifact, if one was saved. Cancelling the wait leaves the run going."""
        ending = self._portal.start_task_soon(self._run, command, live)
        self._latest = live, ending
        return await asyncio.shield(asyncio.wrap_future(ending))

    def leave(self) -> None:
        for following in filter(None, (*self._following, self._watching)):
            following.cancel()
        if self._latest and not self._latest[1].done():
            live, ending = self._latest
            live.stop()
            wait([ending])
            if live.id and self._status(live.id) is Status.PAUSED:
                self.paused_on_leaving = live.id
        self._portal.call(self.client.application.aclose)

    async def _follow(self, on_change: Callable[[], object]) -> None:
        async with aclosing(self.client.query(WatchChanges())) as changes:
            async for _ in changes:
                on_change()
                await asyncio.sleep(_THROTTLE_SECONDS)

    async def _watch(self, stream: str, on_seats: OnSeats) -> None:
        """It outlasts a store that fails for a while, which the screen's own reads report."""
        while True:
            with suppress(MoothallError):
                feed = await asyncio.to_thread(self.client.query, WatchSeats(id=stream))
                async with aclosing(feed):
                    async for seats in feed:
                        on_seats(seats)
            on_seats(())
            await asyncio.sleep(1)

    async def _run(self, command: Ask | ResumeDebate, live: LiveRun) -> Path | None:
        _, run = await self.client.execute(command, live)
        live.attach(run)
        await run.finished()
        return await asyncio.to_thread(self._save, run.stream)

    def _save(self, debate_id: str) -> Path | None:
        if self._artifacts is None or self._status(debate_id) in UNFINISHED:
            return None
        request = ExportDebate(id=debate_id, format=Format.ARTIFACT)
        try:
            make_folder(self._artifacts)
            return save_export(self.client, request, self._artifacts, inside=True)
        except MoothallError as error:
            raise Refused(f"The debate is on record, but has no artifact. {error}") from None

    def _status(self, debate_id: str) -> Status:
        return self.client.query(GetDebate(id=debate_id)).status


@contextmanager
def open_background_loop(client: Client, artifacts: Path | None) -> Iterator[BackgroundLoop]:
    """However the block ends, a debate that is running is paused."""
    with start_blocking_portal() as portal:
        background = BackgroundLoop(client, artifacts, portal)
        try:
            yield background
        finally:
            background.leave()
