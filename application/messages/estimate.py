"""What asking would take, worked out with no model called and nothing stored."""

from pydantic import Field

from moothall.application.messages.commands import Ask
from moothall.application.messages.requests import Query
from moothall.application.messages.views import Costs
from moothall.domain.values import Value


class ModelEstimate(Value):
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None = Field(description="Null if the model's price is unknown.")
    currency: str | None


class Estimate(Costs):
    """If every phase is needed, no call is made twice and no cache is hit."""

    calls: int
    fewest_calls: int = Field(description="If the seats agree at the first chance.")
    input_tokens: int
    output_tokens: int
    tokens_a_reply: int = Field(description="The length that each reply is assumed to have.")
    models: list[ModelEstimate]


class EstimateDebate(Query[Estimate]):
    needs = Ask.needs

    ask: Ask
