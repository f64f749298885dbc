"""The two kinds of request, each with the type of its answer and who may send it."""

from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import ConfigDict

from moothall.domain.scopes import Scope
from moothall.domain.values import Value

Answer = TypeVar("Answer")


class Request(Value):
    """Built at import, since FastAPI cannot take a deferred model."""

    model_config = ConfigDict(defer_build=False)

    needs: ClassVar[Scope] = Scope.ADMIN
    local_only: ClassVar[str | None] = None
    """Why it is refused over HTTP, if it is."""

    def __class_getitem__(cls, _: Any) -> type[Self]:
        """No field has the answer's type, so only the type checker needs it."""
        return cls


class Command(Request, Generic[Answer]):
    """It changes something, or calls out."""


class Query(Request, Generic[Answer]):
    needs = Scope.READ
