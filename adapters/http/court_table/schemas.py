"""The bodies that Court Table's clients send and expect."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StrictInt, model_validator
from pydantic.json_schema import SkipJsonSchema

from moothall.adapters.formats.court_table import vocabulary
from moothall.application.messages.agents import Token
from moothall.application.messages.fields import Line, Name, Text, Topic
from moothall.domain.values import MAX_SEATS

MAX_TIMEOUT = 300


def _or_default(default: int) -> BeforeValidator:
    return BeforeValidator(lambda value: default if type(value) is int and value <= 0 else value)


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


class _Form(BaseModel):
    """Unknown fields are ignored, and one that is null or empty is as good as left out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        given = {name: value for name, value in body.items() if value not in (None, "")}
        return given | {"clear_token": body.get("api_token") == ""}


class AgentForm(_Form):
    name: Name
    provider_type: str = Field("", description="If empty, the URL decides.")
    provider_url: Text = Field("", description="Required, unless the agent is to stay without.")
    api_token: Token | None = Field(None, description="Never returned. An empty one deletes it.")
    model_name: Name
    timeout_seconds: Annotated[float, BeforeValidator(_no_boolean)] = Field(
        vocabulary.TIMEOUT, description=f"1 to {MAX_TIMEOUT}, as a number or a numeric string."
    )
    clear_token: SkipJsonSchema[bool] = False


class DiscussionForm(_Form):
    topic: Topic
    agent_ids: list[StrictInt] = Field(min_length=1, max_length=MAX_SEATS - 1)
    moderator_id: StrictInt | None = None
    max_rounds: Annotated[StrictInt, Field(le=10), _or_default(vocabulary.ROUNDS)] = Field(
        vocabulary.ROUNDS, description="Zero or less takes the default."
    )
    language: Line = vocabulary.LANGUAGE
    max_char_limit: Annotated[StrictInt, Field(ge=100, le=5000), _or_default(vocabulary.CHARS)] = (
        Field(vocabulary.CHARS, description="Zero or less takes the default.")
    )


class Agent(BaseModel):
    id: int
    name: str
    provider_type: str
    provider_url: str
    has_token: bool
    model_name: str
    timeout_seconds: int
    created_at: str
    updated_at: str


class Discussion(BaseModel):
    id: int
    topic: str
    final_summary: str
    status: Literal["running", "completed", "failed"]
    stopped: bool = Field(description="It was force-closed.")
    error: str | None = Field(description="Why it is `failed`.")
    agent_ids: list[int]
    moderator_id: int | None
    max_rounds: int
    language: str
    max_char_limit: int
    debate_id: str = Field(description="What the command API and the CLI know it by.")
    created_at: str
    updated_at: str


class DiscussionLog(BaseModel):
    id: int
    discussion_id: int
    agent_id: int
    agent_name: str = Field(description="As it was when the agent took its seat.")
    content: str
    status: Literal["success", "timeout", "error"]
    response_time: int
    is_moderator: bool
    created_at: str


class DiscussionWithLogs(BaseModel):
    discussion: Discussion
    logs: list[DiscussionLog]


class Done(BaseModel):
    status: Literal["ok", "stopped", "retry initiated"]
