"""The two kinds of request, each with the type of its answer and who may send it."""

from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import ConfigDict

from moothall.domain.scopes import Scope
from moothall.domain.values import Value

Answer = TypeVar("Answer")


class Request(Value):
    """A command or query. Its schema is built at import, since FastAPI needs that."""

    model_config = ConfigDict(defer_build=False)

    needs: ClassVar[Scope] = Scope.ADMIN
    local_only: ClassVar[str | None] = None
    """Why it is refused over HTTP, if it is."""

    def __class_getitem__(cls, _: Any) -> type[Self]:
        """No field has the answer's type, so only the type checker needs it."""
        return cls


class Command(Request, Generic[Answer]):
    """A request that changes something, or calls an outside service."""


class Query(Request, Generic[Answer]):
    needs = Scope.READ
