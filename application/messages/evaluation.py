"""Running an evaluation on questions with known answers, and reading what it found."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from moothall.application.messages import commands
from moothall.application.messages.estimate import Estimate
from moothall.application.messages.fields import Count, DebateId, Line, LongText, Topic
from moothall.application.messages.requests import Command, Query
from moothall.domain.evaluation.advice import Advice
from moothall.domain.evaluation.figures import AgreementLevel, Changes, Figures, PairedTest
from moothall.domain.evaluation.scoring import DEBATE, VOTE, Mark
from moothall.domain.scopes import Scope
from moothall.domain.values import Value

MAX_QUESTIONS = 20_000
MAX_REPEATS = 100

Stop = Literal["interrupted", "tokens", "cost", "seconds", "no_replies"]


class KnownQuestion(Value):
    line: int
    """Where it stands in its file."""
    question: Topic
    answer: Line
    options: commands.Lines = ()
    context: LongText | None = None


class SetUp(Value):
    """The fields of an `Ask` that every question shares."""

    protocol: commands.ProtocolChoice = "answer"
    rounds: commands.Bound | None = None
    quick: bool = False
    models: commands.Models = ()
    seats: commands.Seats = Field(default_factory=dict)
    settings: commands.CallOptions = commands.CallOptions()
    prices: commands.PriceList = Field(default_factory=dict)


class Assignment(Value):
    file: str
    """The name of the file that the questions came from."""
    questions: Annotated[tuple[KnownQuestion, ...], Field(min_length=1, max_length=MAX_QUESTIONS)]
    set_up: SetUp = SetUp()
    name: Annotated[DebateId, Field(max_length=100)] | None = None
    limit: Annotated[Count, Field(ge=1)] | None = None
    repeat: int = Field(1, ge=1, le=MAX_REPEATS)
    max_tokens: Annotated[Count, Field(ge=1)] | None = None
    max_cost: Annotated[commands.Amount, Field(gt=0)] | None = None
    max_seconds: Annotated[commands.Amount, Field(gt=0)] | None = None


class EvaluationRun(Value):
    evaluation: str
    name: str
    asked: int
    """The debates that were opened or resumed."""
    left: int
    """Of those that the assignment calls for, the ones that have not ended."""
    taken_out: int
    """The debates on record whose questions are no longer in the file."""
    skipped_lines: list[int]
    """Rows that were not asked, since they stand where erased questions did."""
    stopped: Stop | None
    last_failure: str | None


class Evaluate(Command[EvaluationRun]):
    """Ask whichever of these questions the evaluation has yet to finish."""

    needs = Scope.WRITE
    local_only = "An evaluation runs for as long as its caller waits"

    assignment: Assignment
    progress: Callable[[int, int], None] = lambda done, total: None
    interrupted: Callable[[], bool] = lambda: False
    """Once it is true, no more calls are made."""


class EstimateEvaluation(Query[Estimate]):
    needs, local_only = Evaluate.needs, Evaluate.local_only

    assignment: Assignment


class EvaluationSummary(Value):
    id: str
    name: str = Field(description="Its `id`, if the name is erased.")
    began_at: str
    protocol: str
    seats: dict[str, str | None]
    offline: bool


class ListedEvaluation(EvaluationSummary):
    debates: int


class EvaluationList(Value):
    evaluations: list[ListedEvaluation]


class ScoredDebate(Value):
    question: int
    repeat: int
    id: str
    topic: str = Field(description="Its first 200 characters.")
    key: str
    answer: str | None = Field(description="The debate's.")
    marks: dict[str, Mark] = Field(description="By model, and for `vote` and `debate`.")


class EvaluationReport(EvaluationSummary):
    questions: int
    erased: int = Field(description="Debates left out, since a question, key or answer is erased.")
    advice: Advice
    models: dict[str, Figures]
    vote: Figures
    debate: Figures
    comparisons: list[PairedTest]
    changes: Changes = Field(description="From the blind vote's answer to the debate's.")
    seat_changes: Changes = Field(description="From a seat's blind answer to its last.")
    vote_agreement: list[AgreementLevel]
    debate_agreement: list[AgreementLevel]
    debates: list[ScoredDebate]

    @property
    def set_ups(self) -> dict[str, Figures]:
        return {**self.models, VOTE: self.vote, DEBATE: self.debate}


class ComparedSetUp(Value):
    set_up: str
    first: Figures
    second: Figures
    comparison: PairedTest


class EvaluationComparison(Value):
    first: EvaluationSummary
    second: EvaluationSummary
    questions: int = Field(description="Those in both, with the same words and key.")
    set_ups: list[ComparedSetUp]


class ListEvaluations(Query[EvaluationList]):
    """Newest first."""


class GetEvaluation(Query[EvaluationReport]):
    name: DebateId = Field(description="Or its id.")


class CompareEvaluations(Query[EvaluationComparison]):
    first: DebateId
    second: DebateId
