"""A prompt, as a provider is given it."""

import hashlib
from dataclasses import dataclass
from typing import Any

from moothall.domain.debate.budgets import estimate_tokens
from moothall.domain.events.fields import Shown
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import clean


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    schema: dict[str, Any] | None
    shown: Shown
    texts: frozenset[str]
    """The commitments of every text that went in."""
    cue: "Cue"
    arguments: tuple[str, ...] = ()
    """For the command line, if a program holds the seat."""
    shared: int = 0
    """How many characters at the start of `user` are the same for every seat and phase."""

    @property
    def digest(self) -> str:
        """Neither text can hold a NUL, so one marks where the first ends."""
        return hashlib.sha256(f"{clean(self.system)}\0{clean(self.user)}".encode()).hexdigest()

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.system, self.user)


@dataclass(frozen=True)
class Cue:
    """The same request in pieces, for a provider that follows rules instead of reading."""

    seat: str
    form: Form
    topic: str
    options: tuple[str, ...]
    context: tuple[str, ...]
    heard: tuple[str, ...]
    motion: str
    round: int
    phase: str = ""
