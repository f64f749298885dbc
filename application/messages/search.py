"""The search query and its hits."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pydantic import Field, SkipValidation

from moothall.application.messages.fields import Name, OnlyIn, Topic
from moothall.application.messages.requests import Query
from moothall.application.timestamps import Since, Until
from moothall.domain.lifecycle import Status
from moothall.domain.values import Value


class OutsideDecision(NamedTuple):
    """Nothing in it is verified."""

    file: str
    id: str
    stream: str
    """Empty unless it was exported from a log."""
    status: Status
    decided_at: str
    offline: bool
    texts: Mapping[str, Sequence[str]]
    """By the field of search that they belong to."""


MAX_HITS = 1000


class Search(Query["Hits"]):
    query: Topic
    limit: int = Field(10, ge=1, le=MAX_HITS)
    snippets: bool = Field(True, description="Without them, a search takes less time.")
    min_score: float = Field(0, description="The least score to keep; the best hit scores 1.")
    status: Status | None = None
    protocol: Name | None = None
    since: Since | None = Field(
        None, description="Concluded on or after this date or time; UTC unless it says otherwise."
    )
    until: Until | None = Field(None, description="Concluded on or before this date or time.")
    workspace: OnlyIn = None


class Hit(Value):
    id: str
    topic: str
    status: Status
    protocol: str | None = Field(description="Null for a decision that is not in the log.")
    outcome: str | None
    on_motion: bool = Field(description="The outcome is of a seat's words, not of the question.")
    split: bool = Field(description="The outcome is `iterate` for want of any majority.")
    offline: bool
    superseded_by: str | None = Field(description="The stream of the debate that replaced it.")
    decided_at: str
    synthesis: str
    snippet: str
    matched: list[str] = Field(description="The fields that hold a term, heaviest first.")
    score: float = Field(description="Relative to the best hit, which scores 1.")
    file: str | None = Field(description="Its decision file, where files were searched.")


class Hits(Value):
    hits: list[Hit]


class SearchWithFiles(Search):
    """The log's decisions and those given, on one scale."""

    files: SkipValidation[Sequence[OutsideDecision]]


class Similar(Hit):
    same: bool = Field(description="It is the very question, and not just a related one.")


class FindSimilar(Query[list[Similar]]):
    """Decisions on much the same topic."""

    topic: Topic
    options: tuple[str, ...] = ()
    context: tuple[str, ...] = Field((), description="The texts of the question's documents.")
    workspace: OnlyIn = None
