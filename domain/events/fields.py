"""The values that events are made of."""

from enum import StrEnum
from typing import Literal

from moothall.domain.choices import Outcome
from moothall.domain.texts import TextRef
from moothall.domain.values import MAX_TURNS, Value


class Actor(Value):
    """Who caused an event, and through which transport."""

    kind: Literal["person", "client", "runner"]
    name: str
    via: str


class Document(Value):
    name: TextRef | None = None
    body: TextRef


Kind = Literal["product", "engineering", "hiring", "growth", "general"]

QuestionType = Literal["yes_no", "open"]


class Copied(Value):
    part: Literal["question", "answer", "condition", "decision"]
    text: TextRef
    of: str
    """The commitment of the original in the earlier debate, with which this copy is erased."""


class Earlier(Value):
    """The debate that this one follows, and what the seats are shown of it."""

    stream: str
    supersedes: bool
    outcome: Outcome | None = None
    withdrawn: bool
    copies: tuple[Copied, ...]


class Brief(Value):
    """What the debate is about."""

    topic: TextRef
    title: TextRef
    goals: tuple[TextRef, ...] = ()
    constraints: tuple[TextRef, ...] = ()
    kind: Kind
    language: TextRef | None = None
    question: Literal["yes_no", "options", "open"]
    unsettled: bool | None = None
    """`question` is only a guess from its wording, and the seats' first replies overrule it."""
    options: tuple[TextRef, ...] = ()
    context: tuple[Document, ...] = ()
    tags: tuple[TextRef, ...] = ()
    anchors: tuple[TextRef, ...] = ()
    """Phrases by which the decision should be found above all."""
    follows: Earlier | None = None


class Limits(Value):
    turns: int = MAX_TURNS
    rounds: int | None = None
    tokens: int | None = None
    cost: float | None = None
    seconds: float | None = None
    """Time in which a run was going; waiting for a person is free."""
    chars: int | None = None
    """The length of one turn."""


class Price(Value):
    """A model's price for a million tokens."""

    model: str
    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    """None for either: those tokens cost what other input does."""
    currency: str | None = None


Effort = Literal["low", "medium", "high"]


class CallSettings(Value):
    """How each model is called."""

    timeout: float = 300
    """Seconds for one seat's turn, with all its attempts."""
    attempts: int = 3
    outlasts_overload: bool | None = None
    """An overloaded provider is tried until the timeout, however many attempts that takes."""
    max_output_tokens: int = 4096
    temperature: float | None = None
    context_window: int | None = None
    """The tokens that prompt and reply must fit in."""
    effort: Effort | None = None
    """How hard a reasoning model is asked to think. None leaves it to the provider."""


USUAL_SETTINGS = CallSettings(outlasts_overload=True, max_output_tokens=16_000)
"""What a new debate starts from. A reasoning model's thinking counts against the output limit."""


class SeatPrompting(Value):
    seat: str
    brief: TextRef | None = None
    """Replaces the protocol's own."""
    model: str | None = None
    arguments: tuple[TextRef, ...] = ()
    """For the program of `model`, and for no other that later takes the seat."""


class Prompting(Value):
    """What models are given beyond the protocol. Unlike that, it can change between runs."""

    primer: TextRef | None = None
    """Opens every prompt."""
    style: TextRef | None = None
    """How to write a speech. Structured replies keep their format."""
    recent_turns: int | None = None
    show_usage: bool = False
    seats: tuple[SeatPrompting, ...] = ()


class Model(Value):
    name: str
    agent: str | None = None
    """The stream of the registered agent whose endpoint and token reach it."""
    timeout: float | None = None
    """Replaces the debate's own."""


def provider_of(model: str) -> str:
    return model.partition(":")[0]


class Holder(Value):
    seat: str
    model: Model | None = None
    """None: a person or an outside agent holds the seat."""


class Step(Value):
    """One pass through one phase. `position` indexes the protocol's phases, whose names repeat."""

    phase: str
    position: int
    round: int


class Usage(Value):
    """A count that the provider did not give is None, never zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    total_tokens: int | None = None
    """Only as a submitter claimed it; never derived."""
    cached_tokens: int | None = None
    """Those of `input_tokens` that the provider read from its cache."""
    cache_write_tokens: int | None = None


class Cut(Value):
    of: str
    """The commitment of a text of which only the start was shown."""
    keep: int


class Shown(Value):
    """What went into a prompt, so that it can be rendered again without being stored."""

    as_of: int
    """The debate's version when the prompt was rendered."""
    spans: tuple[tuple[int, int], ...] = ()
    """It held each turn, counted ballot and interjection from the one `seq` to the other."""
    left_out: int = 0
    """How many of the oldest replies it did without."""
    cuts: tuple[Cut, ...] = ()


class Call(Value):
    run: int
    shown: Shown
    latency_ms: int
    estimate: Usage | None = None
    """What budgets count when the provider reported no usage. Never shown as usage."""
    prompt: TextRef | None = None
    """The digest of the rendered prompt, kept as a text so that it is salted and can be erased."""


class AbandonedCall(Value):
    step: Step
    seat: str
    model: str
    usage: Usage | None = None
    """Known only if the reply came, too late to be recorded."""


Severity = Literal["blocker", "major", "minor"]


class Finding(Value):
    """What one seat found in a review, and where code found its quotation."""

    severity: Severity
    problem: TextRef
    quote: TextRef
    file: TextRef
    line: int | None = None
    """Like `file`, as code corrected it, or as the seat gave it if the quotation is not there."""
    last_line: int | None = None
    within: tuple[int, int] | None = None
    """The index of the context document, and of the file in it if it is a diff."""
    number: int | None = None
    """From 1, and shared by duplicates. None if it is set aside: its quotation is not there."""


class Cognition(StrEnum):
    PATHOS = "PATHOS"
    ETHOS = "ETHOS"
    LOGOS = "LOGOS"


class Origin(StrEnum):
    RUNNER = "runner"
    SUBMITTED = "submitted"
    IMPORTED = "imported"
    FORKED = "forked"


class Fault(StrEnum):
    """Why an attempt gave nothing usable."""

    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    RATE_LIMITED = "rate_limited"
    QUOTA = "quota"
    AUTH = "auth"
    BAD_REQUEST = "bad_request"
    TOO_LONG = "too_long"
    SERVER_ERROR = "server_error"
    MALFORMED = "malformed"
    REFUSED = "refused"
    EMPTY = "empty"
    CUT_OFF = "cut_off"
    UNREADABLE = "unreadable"
    LOW_QUALITY = "low_quality"


class PauseCause(StrEnum):
    NO_QUORUM = "no_quorum"
    INTERRUPTED = "interrupted"
    ERROR = "error"


Limit = Literal["turns", "rounds", "tokens", "cost", "seconds"]


class Dissent(Value):
    seat: str
    reasons: tuple[TextRef, ...] = ()
    conditions: tuple[TextRef, ...] = ()


class Record(Value):
    """The wording of a decision. Each piece is its own text, erased with the reply it came from."""

    worded_by: Literal["chair", "code"]
    summary: tuple[TextRef, ...]
    rationale: tuple[TextRef, ...] = ()
    tradeoffs: tuple[TextRef, ...] = ()
    risks: tuple[TextRef, ...] = ()
    actions: tuple[TextRef, ...] = ()
    why: tuple[TextRef, ...] = ()
    stop_go_criteria: tuple[TextRef, ...] = ()
    full_answer: tuple[TextRef, ...] | None = None
    alternatives: tuple[TextRef, ...] | None = None
    open_questions: tuple[TextRef, ...] | None = None
