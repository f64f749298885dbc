"""What a caller can ask of the registry of agents, and its answers. No answer holds a token."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from moothall.application.messages.fields import Count, Name, Text, WorkspaceName
from moothall.application.messages.requests import Command, Query
from moothall.application.messages.views import DebateSummary
from moothall.domain.errors import NotFound
from moothall.domain.events.fields import Fault
from moothall.domain.values import Value

MAX_TOKEN_CHARS = 8192


def _fit_for_a_header(secret: SecretStr) -> SecretStr:
    token = secret.get_secret_value().strip()
    if not (0 < len(token) <= MAX_TOKEN_CHARS and token.isascii() and token.isprintable()):
        raise ValueError(f"must be 1 to {MAX_TOKEN_CHARS:,} printable ASCII characters on one line")
    return SecretStr(token)


Token = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]
AsGiven = Annotated[bool, Field(description="Keep the URL's spelling. Calls go to the same place.")]


class Connection(Command["AgentReceipt"]):
    store_wide = False

    url: Text | None = Field(None, description="By default, where the provider is configured.")
    timeout: float | None = Field(None, gt=0, le=86_400, description="Seconds for a turn.")
    # A SecretStr is dumped as asterisks, which keeps it out of the idempotency fingerprint.
    token: Token | None = None


class AddAgent(Connection):
    name: Name
    model: Name = Field(description="PROVIDER:MODEL, or `offline`.")
    url_as_given: AsGiven = False
    workspace: WorkspaceName | None = Field(
        None, description="The only one that may seat it. By default all, or the caller's only one."
    )


class AgentCommand(Command["AgentReceipt"]):
    store_wide = False

    name: Name
    expected_version: Count | None = Field(
        None, description="Refuse the command unless the agent has exactly this many events."
    )


class EditAgent(AgentCommand, Connection):
    """A field left out keeps its value, but a token does not follow the URL to another origin."""

    new_name: Name | None = None
    model: Name | None = None
    url_as_given: AsGiven = False
    clear_url: bool = False
    clear_timeout: bool = False
    clear_token: bool = False
    workspace: WorkspaceName | None = Field(None, description="Move it there; `all` shares it.")

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        for field in Connection.model_fields:
            if getattr(self, field) and getattr(self, f"clear_{field}"):
                raise ValueError(f"cannot both set and clear the {field}")
        if not self.model_dump(exclude_defaults=True, exclude=set(AgentCommand.model_fields)):
            raise ValueError("names nothing to change")
        return self


class DuplicateAgent(AgentCommand):
    """Register another agent with the same model, URL, timeout and token."""

    new_name: Name | None = Field(None, description="By default, a free one ending in ` - Copy`.")


class RemoveAgent(AgentCommand):
    pass


class AdoptAgent(Command[bool]):
    """Register another program's agent, under a UUID that stands for it and a free name.

    The answer is False if that was done before, whatever has become of the agent since.
    """

    stream: str
    agent: AddAgent
    gone: bool = False
    """It is removed at once, so that it only names a speaker in past debates."""


class ForgetTokens(Command["AgentList"]):
    """Delete every token that the key file no longer opens, so that each can be given again."""


class ListAgents(Query["AgentList"]):
    pass


class FindSeatsHeld(Query["SeatsHeld"]):
    """The unfinished debates that seat an agent. An unknown agent holds no seat."""

    name: Name


class PingAgent(Command["Ping"]):
    store_wide = False

    name: Name = Field(description="An agent's name, or PROVIDER:MODEL.")


class AgentView(Value):
    name: str
    stream: str
    model: str
    url: str | None
    timeout: float | None
    has_token: bool
    version: int
    created_at: str
    updated_at: str
    workspace: str | None = Field(None, description="Null if every workspace may seat it.")


class AgentReceipt(AgentView):
    removed: bool
    token_dropped: bool = Field(description="The origin changed, so the saved token was deleted.")


class AgentList(Value):
    agents: list[AgentView]


class SeatsInDebate(Value):
    debate: DebateSummary
    seats: list[str]


class SeatsHeld(Value):
    debates: list[SeatsInDebate]
    """The newest."""
    more: int


class Ping(Value):
    ok: bool
    agent: str | None
    model: str
    latency_ms: int
    fault: Fault | None
    cause: str | None


class EmptySeats(NotFound):
    """A debate cannot be resumed, since agents that hold its seats have been removed."""

    def __init__(
        self,
        agents: Mapping[str, str],
        advice: str = "Resume with another agent or a model for each, in `seats`.",
    ) -> None:
        self.agents = agents
        """By seat, the removed agent's name."""
        names = [f"'{name}'" for name in dict.fromkeys(agents.values())]
        who = f"agents {_joined(names)} have" if names[1:] else f"agent {names[0]} has"
        seats = f"{'seats' if len(agents) > 1 else 'seat'} {_joined(list(agents))}"
        super().__init__(f"The {who} been removed, which leaves the {seats} empty. {advice}")

    def advising(self, advice: str) -> Self:
        """The same refusal, with a transport's own way of choosing a holder."""
        return type(self)(self.agents, advice)


def _joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))
