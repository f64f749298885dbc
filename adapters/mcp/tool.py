"""What a tool is: its arguments as a model, its docstring as the description, and one call."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from anyio import from_thread, to_thread
from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import from_json

from moothall.application.app import Client
from moothall.application.messages.commands import DebateChange
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.requests import Answer, Command, Request
from moothall.application.messages.views import DebateView, Receipt
from moothall.domain.errors import InvalidInput
from moothall.domain.texts import clean, shorten
from moothall.domain.values import MAX_TEXT_CHARS

Result = dict[str, Any]

_STRUCTURED = {"members", "context_files", "raci_config", "options", "models", "seats", "tags"}


@dataclass(frozen=True)
class Session:
    client: Client
    progress: Callable[[float, str], Awaitable[None]]
    wait_seconds: float | None = None
    """How long a call that names no wait of its own waits for a run. None is until it ends."""

    def send(self, command: Command[Answer]) -> Answer:
        """Execute a command from a `BlockingTool`'s thread, and wait for its answer."""
        return from_thread.run(self.client.execute, command)

    def execute(self, kind: type[DebateChange], **fields: object) -> Receipt:
        return self.send(parse(kind, **fields)).receipt

    def debate(self, thread_id: str) -> DebateView:
        return self.client.query(parse(GetDebate, id=thread_id))


class _Untitled(GenerateJsonSchema):
    """Leaves titles out of schemas: they repeat the names, and cost the client tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Tool(BaseModel):
    model_config = ConfigDict(extra="ignore", defer_build=True)

    name: ClassVar[str]
    sends: ClassVar[type[Request]]
    """A caller who may not send this is refused before the tool's arguments are read."""
    effect: ClassVar[Literal["reads", "adds", "destroys"]] = "adds"
    reaches_out: ClassVar[bool] = False
    """It calls a model or GitHub."""
    wrapped: ClassVar[bool] = False
    """Its structured result is `{"result": ...}`, since it may be plain text."""

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        schema = cls.model_json_schema(schema_generator=_Untitled)
        return {key: value for key, value in schema.items() if key not in ("title", "description")}

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        """Some clients send a list, an object or null, as a string of JSON."""
        unknown = [name for name in arguments if name not in cls.model_fields]
        if unknown and cls.model_config.get("extra") == "forbid":
            names = shorten(clean(", ".join(f"`{name}`" for name in unknown)), 200)
            raise InvalidInput(
                f"{cls.name} does not take {names}; it takes {', '.join(cls.model_fields)}."
            )
        optional = {name for name, field in cls.model_fields.items() if field.default is None}
        given = {k: v for k, v in arguments.items() if not (v == "null" and k in optional)}
        for name in given.keys() & _STRUCTURED:
            if isinstance(given[name], str) and len(given[name]) <= MAX_TEXT_CHARS:
                with suppress(ValueError):
                    given[name] = from_json(given[name])
        return cls.model_validate(given)

    @abstractmethod
    async def call(self, session: Session) -> Result | str: ...


class BlockingTool(Tool):
    """Runs in a thread, so that a wait for the store or GitHub holds up no other call."""

    async def call(self, session: Session) -> Result | str:
        return await to_thread.run_sync(self.run, session)

    @abstractmethod
    def run(self, session: Session) -> Result | str: ...
