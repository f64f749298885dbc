"""What a report is asked for, and its rows. Null always means unknown or not applicable."""

from collections import Counter
from collections.abc import Generator
from enum import StrEnum
from typing import Literal, Self, TypeVar

from pydantic import Field, model_validator

from moothall.application.messages.fields import OnlyIn
from moothall.application.messages.requests import Answer, Query, Request
from moothall.application.timestamps import Since, Span, Until
from moothall.domain.evaluation.figures import Accuracy
from moothall.domain.events.fields import Origin
from moothall.domain.lifecycle import Status
from moothall.domain.rules.sign_off import SignOffState
from moothall.domain.scopes import Scope
from moothall.domain.values import DEFAULT_WORKSPACE, Value

Mark = Literal["offline", "imported", "forked", "withdrawn", "superseded", "deleted"]
InterventionKind = Literal["redaction", "force_close", "interjection", "fallback"]


class Grouping(StrEnum):
    DEBATE = "debate"
    TAG = "tag"
    CALLER = "caller"


class Period(Request):
    needs, store_wide = Scope.READ, False

    since: Since | None = Field(None, description="From this date or time; UTC unless it says.")
    until: Until | None = Field(None, description="Up to and including this date or time.")
    workspace: OnlyIn = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("must not have `since` later than `until`")
        return self

    @property
    def span(self) -> Span:
        return self.since, self.until


class PageOfPeriod(Period):
    limit: int = Field(1000, ge=1, le=10_000)
    page_token: str | None = Field(None, pattern=r"^[0-9]{1,12}$")


class PageOfGroups(PageOfPeriod):
    by: Grouping


class DecisionLine(Value):
    decided_at: str
    id: str
    topic: str
    protocol: str
    status: Status
    outcome: str | None
    confidence: float | None = Field(description="The share of seats that voted for the outcome.")
    ballots: int | None
    dissenters: list[str]
    absent: list[str]
    summary: str
    marks: list[Mark]
    on_motion: bool = Field(description="The outcome is of a seat's words, not of the question.")
    split: bool = Field(description="The outcome is `iterate` for want of any majority.")
    forked_from: str | None
    workspace: str = DEFAULT_WORKSPACE
    sign_off: SignOffState | None = Field(None, description="Null if none was given or required.")
    approved_by: list[str] = Field(default_factory=list)
    rejected_by: list[str] = Field(default_factory=list)


class InterventionLine(Value):
    at: str
    id: str
    seq: int
    kind: InterventionKind
    actor: str
    actor_kind: str
    via: str
    reason: str = Field(description="For an interjection, its words.")
    detail: str
    marks: list[Mark]


class UsageLine(Value):
    model: str | None
    origin: Origin = Field(description="Unless this is `runner`, the whole row is a claim.")
    calls: int
    failures: int | None
    faults: dict[str, int]
    input_tokens: int | None = Field(description="The sum over the calls that reported it.")
    output_tokens: int | None
    claimed_total_tokens: int | None
    calls_without_usage: int
    cost: float | None = Field(description="The sum over the calls whose cost is known.")
    calls_without_cost: int
    mean_latency_ms: int | None
    max_latency_ms: int | None
    marks: list[Mark]
    currency: str | None = Field(description="A model that was priced in two has a row for each.")
    cached_tokens: int | None


class GroupedUsageLine(UsageLine):
    """`model` is null where the row adds up several."""

    group: str | None = Field(description="Null for the debates that have no tag.")


class TrackRecordLine(Accuracy):
    """`of` counts decisions or, for a model or a seat, its ballots in them."""

    by: Literal["all", "model", "seat", "protocol", "agreement", "dissenters"]
    name: str
    dissented: int = Field(description="Dissenting ballots.")
    dissented_rightly: int = Field(description="Those of them against a decision that was wrong.")
    marks: list[Mark]


class BlindVotes(Value):
    """What debating did to the result of a plurality vote on the blind first answers."""

    debates: int = 0
    kept: int = 0
    changed: int = Field(0, description="Another choice won.")
    settled: int = Field(0, description="The blind vote was a tie, and a choice won.")
    unsettled: int = Field(0, description="A choice led the blind vote, and none won.")


class AgreementLine(Value):
    seat: str
    model: str | None
    origin: Origin = Field(description="Unless this is `runner`, `model` is a claim.")
    ballots: int
    agreed: int
    dissented: int
    undecided: int = Field(description="Ballots in debates that reached no outcome.")
    dissent_rate: float | None = Field(description="Of the ballots that agreed or dissented.")
    revoted: int = Field(description="Ballots that followed one by the same seat and model.")
    changed: int = Field(description="Those of them that differ from its first.")
    withdrawn: int = Field(description="Ballots in debates that were later force-closed.")
    marks: list[Mark]


class DecisionReport(Value):
    rows: list[DecisionLine]
    next_page_token: str | None


class InterventionReport(Value):
    rows: list[InterventionLine]
    next_page_token: str | None


class UsageReport(Value):
    rows: list[UsageLine]


class AgreementReport(Value):
    rows: list[AgreementLine]
    blind_vote: BlindVotes = BlindVotes()


class GroupedUsageReport(Value):
    rows: list[GroupedUsageLine]
    next_page_token: str | None


class TrackRecordReport(Value):
    rows: list[TrackRecordLine]


Line = TypeVar("Line")
Lines = Generator[Line, None, None]
"""Holds a snapshot until it is used up or closed."""


class ReportQuery(Query[Answer]):
    period: Period = Period()

    def workspace_named(self) -> str | None:
        return self.period.workspace


class ReportLines(ReportQuery[Lines[Line]]):
    skip: int = 0


class ReportDecisions(ReportLines[DecisionLine]):
    """Oldest first."""


class ReportInterventions(ReportLines[InterventionLine]):
    """Oldest first."""


class ReportUsage(ReportLines[UsageLine]):
    pass


class ReportAgreement(ReportLines[AgreementLine]):
    pass


class ReportUsageBy(ReportLines[GroupedUsageLine]):
    by: Grouping


class ReportTrackRecord(ReportLines[TrackRecordLine]):
    pass


class CountBlindVotes(ReportQuery[BlindVotes]):
    pass


class CountDecisions(ReportQuery[Counter[tuple[str, str]]]):
    """By day and ending: an outcome, `option`, `stalemate`, `synthesis` or `withdrawn`."""


class CountInterventions(ReportQuery[Counter[tuple[str, str]]]):
    """By day and kind."""
