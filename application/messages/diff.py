"""The query that compares two debates, and its answer."""

from pydantic import Field

from moothall.application.messages.fields import DebateId
from moothall.application.messages.requests import Query
from moothall.application.messages.views import Forked
from moothall.domain.lifecycle import Status
from moothall.domain.values import Value


class DiffDebates(Query["Comparison"]):
    whole_record = True

    a: DebateId
    b: DebateId

    def debates_named(self) -> list[str]:
        return [self.a, self.b]


class Side(Value):
    id: str
    stream: str
    topic: str
    protocol: str
    status: Status
    outcome: str | None
    on_motion: bool = Field(description="The outcome is of a seat's words, not of the question.")
    split: bool = Field(description="The outcome is `iterate` for want of any majority.")
    tally: dict[str, int]
    votes: dict[str, str]
    models: dict[str, str | None] = Field(description="Who last held each seat; null: a person.")
    summary: str | None
    offline: bool
    forked: Forked | None


class Parting(Value):
    """The first turn or ballot that the two do not have alike."""

    seat: str
    phase: str
    round: int
    a_seq: int | None = Field(description="Null if that debate has no such reply.")
    b_seq: int | None
    a_reply: str | None
    b_reply: str | None


class Comparison(Value):
    a: Side
    b: Side
    differences: list[str] = Field(description="The fields of `a` and `b` that differ.")
    shared: int = Field(description="Turns and ballots that both have, word for word.")
    parting: Parting | None
