"""What a tool is: its arguments as a model, its docstring as the description, and one call."""

import asyncio
from abc import abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import from_json

from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Command
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.views import DebateView, Receipt
from moothall.application.services import Services
from moothall.domain.scopes import Scope
from moothall.domain.values import MAX_TEXT_CHARS

Result = dict[str, Any]

_STRUCTURED = {"members", "context_files", "raci_config", "options", "models", "seats", "tags"}
_SCOPES = {"reads": Scope.READ, "adds": Scope.WRITE, "destroys": Scope.MODERATE}


@dataclass(frozen=True)
class Session:
    hall: Services
    caller: Caller
    progress: Callable[[float, str], Awaitable[None]]

    def execute(self, kind: type[Command], **fields: object) -> Receipt:
        return self.hall.commands.execute(parse(kind, **fields), self.caller)

    def debate(self, thread_id: str) -> DebateView:
        return self.hall.queries.debate(parse(GetDebate, id=thread_id))


class _Untitled(GenerateJsonSchema):
    """Titles repeat the names, and the client pays for them in tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Tool(BaseModel):
    model_config = ConfigDict(extra="ignore", defer_build=True)

    name: ClassVar[str]
    effect: ClassVar[Literal["reads", "adds", "destroys"]] = "adds"
    reaches_out: ClassVar[bool] = False
    """It calls a model or GitHub."""
    wrapped: ClassVar[bool] = False
    """Its structured result is `{"result": ...}`, since it may be plain text."""

    @classmethod
    def admit(cls, caller: Caller) -> None:
        """Before its arguments are read. Each command that it sends is checked again."""
        caller.require_scope(_SCOPES[cls.effect])

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        schema = cls.model_json_schema(schema_generator=_Untitled)
        return {key: value for key, value in schema.items() if key not in ("title", "description")}

    @classmethod
    def from_arguments(cls, arguments: dict[str, Any]) -> Self:
        """Some clients send a list, an object or null, as a string of JSON."""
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
        return await asyncio.to_thread(self.run, session)

    @abstractmethod
    def run(self, session: Session) -> Result | str: ...
