"""Removing API keys from a provider's output, and reasoning from its live text."""

import re
from collections.abc import Callable, Iterable

from moothall.domain.texts import clean

_SHORTEST_SECRET = 6  # a stand-in key such as "x" is no secret, and hiding it would mangle text
_THINK_TAGS = ("<think>", "<thinking>")


class Secrets:
    def __init__(self, keys: Iterable[str | None]) -> None:
        self._keys = [key for key in keys if key and len(key) >= _SHORTEST_SECRET]

    def hide(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return text

    def safe_length(self, text: str) -> int:
        """How much of the text comes before an ending that may be the start of a key."""
        starts = (
            start
            for key in self._keys
            for start in range(max(len(text) - len(key), 0), len(text))
            if key.startswith(text[start:])
        )
        return min(starts, default=len(text))


class LiveSpeech:
    """Passes text on as it arrives. A tag or a key may be split anywhere between two chunks."""

    def __init__(self, on_text: Callable[[str], None], secrets: Secrets) -> None:
        self._on_text = on_text
        self._secrets = secrets
        self._held = ""
        self._closing_tag: str | None = None
        self._speaking = False

    def add(self, text: str) -> None:
        self._held += text
        self._speaking = self._speaking or self._past_thinking()
        if self._speaking:
            self._held = self._secrets.hide(self._held)
            self._release(self._secrets.safe_length(self._held))

    def end(self) -> None:
        if not self._closing_tag:
            self._release(len(self._held))

    def _past_thinking(self) -> bool:
        if not self._closing_tag:
            self._held = self._held.lstrip()
            start = self._held.lower()
            opened = next((tag for tag in _THINK_TAGS if start.startswith(tag)), None)
            if not opened:
                return not any(tag.startswith(start) for tag in _THINK_TAGS)
            self._closing_tag = f"</{opened[1:]}"
        closed = re.search(rf"({self._closing_tag})\s*", self._held, re.IGNORECASE)
        if not closed:
            self._held = self._held[-len(self._closing_tag) :]
        elif closed.end() < len(self._held):
            self._held, self._closing_tag = self._held[closed.end() :], None
        else:
            self._held = closed[1]
        return not self._closing_tag

    def _release(self, length: int) -> None:
        text, self._held = self._held[:length], self._held[length:]
        if text:
            self._on_text(clean(text))
