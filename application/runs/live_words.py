"""What the models that this process is asking have written so far. It is held in memory only."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from moothall.application.messages.run import News
from moothall.domain.events.fields import Step

KEPT_CHARS = 50_000
"""Of each reply. JSON can only be read from its start, so it is the end that is left out."""


class CallKey(NamedTuple):
    stream: str
    step: Step
    seat: str


class Written(NamedTuple):
    after: int
    """The debate's version when the attempt began."""
    text: str = ""


class LiveWords:
    def __init__(self) -> None:
        self._written: dict[CallKey, Written] = {}
        self._followers: dict[str, set[News]] = defaultdict(set)

    def begin(self, turn: CallKey, version: int) -> None:
        self._written[turn] = Written(version)

    def add(self, turn: CallKey, text: str) -> None:
        so_far = self._written.get(turn)
        if so_far and len(so_far.text) < KEPT_CHARS:
            self._written[turn] = so_far._replace(text=(so_far.text + text)[:KEPT_CHARS])
            for flag in self._followers.get(turn.stream, ()):
                flag.set()

    def forget(self, turn: CallKey) -> None:
        self._written.pop(turn, None)

    def of(self, stream: str) -> dict[CallKey, Written]:
        return {turn: written for turn, written in self._written.items() if turn.stream == stream}

    def is_followed(self, stream: str) -> bool:
        return stream in self._followers

    @contextmanager
    def following(self, stream: str) -> Iterator[News]:
        """A flag that is set at each new word. Meanwhile the debate's replies are streamed."""
        self._followers[stream].add(flag := News())
        try:
            yield flag
        finally:
            self._followers[stream].remove(flag)
            if not self._followers[stream]:
                del self._followers[stream]
