"""The command that erases by search, and what erasing reports."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Literal, Self

from pydantic import Field, model_validator

from moothall.application.messages.fields import DebateId, OnlyIn, Text
from moothall.application.messages.requests import Command, Query
from moothall.application.messages.views import FileOutcome
from moothall.domain.scopes import Scope
from moothall.domain.search.phrase import Phrase
from moothall.domain.values import Value


class Swept(Value):
    scrub: Literal["done", "pending"]
    files: list[FileOutcome]


class RedactMatching(Command["Matches"]):
    """The words are never stored or logged, so this takes no idempotency key; a repeat is safe."""

    needs, store_wide = Scope.MODERATE, False

    text: Text = Field(repr=False)
    id: DebateId | None = Field(None, description="Look in this debate alone.")
    erase: bool = Field(False, strict=True, description="Otherwise nothing is changed.")
    reason: Text | None = None
    workspace: OnlyIn = None

    @model_validator(mode="after")
    def _has_a_fit_reason(self) -> Self:
        if self.erase and self.reason is None:
            raise ValueError("must give a reason in order to erase")
        if self.reason and Phrase(self.text).is_in(self.reason):
            raise ValueError("has a reason that holds the text, and would put it back on record")
        return self


class Match(Value):
    id: str
    stream: str
    seq: int = Field(description="The first event that points at the text.")
    event: str
    kind: str = Field(description="The field of that event, such as `speech` or `brief.topic`.")
    commitment: str


class HeldBack(Value):
    """A debate in which a legal hold stops an erasure."""

    id: str
    stream: str
    by: str = Field(description="The id of the debate on hold: this one, or a follow-up of it.")

    def __str__(self) -> str:
        if self.by == self.id:
            return f"{self.id}, which is under a legal hold."
        return f"{self.id}, whose text was copied by {self.by}, which is under a legal hold."


class Matches(Value):
    matches: list[Match]
    erased: list[str] = Field(description="The matches, and all that was derived from them.")
    swept: Swept | None = Field(description="Null unless it was asked to erase.")
    out_of_reach: list[str]
    held: list[HeldBack] = Field(default_factory=list, description="Where matches must stay.")


DECISIONS = "decisions"
"""`place` is a folder that a decision file was written to."""


Track = Callable[[str, str, str], None]
"""Takes a kind, a place and a digest. Call it before writing, so that no crash hides a file."""


class FinishErasures(Command[Swept]):
    """Do whatever earlier erasures left pending."""

    needs = Scope.MODERATE


class TrackExport(Query[AbstractContextManager[Track]]):
    """Read the debate and write its file inside the block, and no redaction can miss the file."""

    local_only = "An export to a file writes on this machine"

    id: DebateId
