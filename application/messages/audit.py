"""Requests to verify, replay and rebuild, and their answers."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from moothall.application.messages.fields import DebateId
from moothall.application.messages.requests import Command, Query
from moothall.domain.replay.report import Report
from moothall.domain.values import Value

StreamKind = Literal["debate", "agent", "keys", "workspaces", "people", "webhooks"]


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
"""Called with the number of events checked so far, and the total."""


class Verify(Query["Verification"]):
    id: DebateId | None = Field(None, description="Leave out to verify every debate.")


class VerifyWithProgress(Verify):
    progress: Progress | None = None


class Rebuild(Command["Rebuilt"]):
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


class Replay(Query[Report]):
    whole_record = True

    id: DebateId


class Restore(Value):
    replace: bool = False
    """Whatever the store holds now may be lost."""
    new_origin: bool = False
    """The log may start again under a new key, if the backup is older than its last checkpoint."""


class Restored(Value):
    debates: int
    events: int
    new_verifier_key: str | None
    warning: str
