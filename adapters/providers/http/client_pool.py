"""Spreading many simultaneous calls to one model over several clients.

An SDK's connection pool goes through all its connections for every request, which took a seventh
of a server's time with 500 calls in flight.
"""

from collections.abc import Callable

from moothall.application.ports.providers import Provider
from moothall.domain.events.fields import CallSettings
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.prompts.prompt import Prompt

_CALLS_A_LANE = 32


class ClientPool:
    def __init__(self, connect: Callable[[], Provider]) -> None:
        self._connect = connect
        first = connect()
        self._in_flight = {first: 0}
        self.endpoint, self.window = first.endpoint, first.window

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        free = (lane for lane, calls in self._in_flight.items() if calls < _CALLS_A_LANE)
        lane = next(free, None) or self._connect()
        self._in_flight[lane] = self._in_flight.get(lane, 0) + 1
        try:
            return await lane.complete(prompt, settings, on_text)
        finally:
            self._in_flight[lane] -= 1

    async def aclose(self) -> None:
        for lane in self._in_flight:
            await lane.aclose()
