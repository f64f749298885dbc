"""Requests to verify, replay and rebuild, and their answers."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from moothall.application.messages.fields import DebateId, Query, Request
from moothall.domain.values import Value

StreamKind = Literal["debate", "agent", "keys"]


CHECKED = (
    "every event's hash, link and columns",
    "each debate's length and head",
    "every text against its commitment",
    "the read models against a fresh fold",
)


NOT_CHECKED = (
    "that nobody with write access replaced a whole debate, or cut off its end, hashes and all",
    "that the triggers which refuse changes to the log are still in place",
    "that a reply was right, or came from the vendor named",
)


Progress = Callable[[int, int], None]
"""Told the events checked so far, and how many there are."""


class Verify(Query):
    id: DebateId | None = Field(None, description="Leave out to verify every debate.")


class Rebuild(Request):
    pass


class Problem(Value):
    id: str | None
    seq: int | None = Field(description="The debate's first bad event, if the damage is to one.")
    problem: str
    kind: StreamKind = "debate"

    def __str__(self) -> str:
        subject = f"{self.kind} {self.id}" if self.id else "the log"
        return f"{subject}{f', event {self.seq}' if self.seq else ''}: {self.problem}"


class Verification(Value):
    ok: bool
    debates: int
    agents: int
    events: int
    texts: int
    erased: int
    problems: list[Problem]
    checked: tuple[str, ...] = CHECKED
    not_checked: tuple[str, ...] = NOT_CHECKED


class Rebuilt(Value):
    debates: int
    events: int


class Replay(Query):
    id: DebateId
