"""The two kinds of request, each with the type of its answer and who may send it."""

from typing import Any, ClassVar, Generic, Self, TypeVar

from moothall.domain.scopes import Scope
from moothall.domain.values import Value

Answer = TypeVar("Answer")


class Request(Value):
    """A command or query."""

    needs: ClassVar[Scope] = Scope.ADMIN
    local_only: ClassVar[str | None] = None
    """Why it is refused over HTTP, if it is."""
    store_wide: ClassVar[bool] = True
    """The scope is needed in the whole store, and no workspace's will do."""
    whole_record: ClassVar[bool] = False
    """Its answer cannot leave out blind replies, so a seat's owner must give their own first."""
    if_unknown: ClassVar[str] = ""
    """What to add when the debate is not found."""

    def debates_named(self) -> list[str]:
        """The existing debates that it is about. The caller must have its scope in each."""
        return list(filter(None, [getattr(self, "id", None)]))

    def workspace_named(self) -> str | None:
        """The one workspace that it is about. A query reads no other."""
        return getattr(self, "workspace", None)

    def __class_getitem__(cls, _: Any) -> type[Self]:
        """No field has the answer's type, so only the type checker needs it."""
        return cls


class Command(Request, Generic[Answer]):
    """A request that changes something, or calls an outside service."""


class Query(Request, Generic[Answer]):
    """A member's query is answered from a view of the store that has only their workspaces."""

    needs, store_wide = Scope.READ, False


class StoreQuery(Query[Answer]):
    store_wide = True
