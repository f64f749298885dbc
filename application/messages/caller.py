"""Who sends a command or query."""

from dataclasses import dataclass

from moothall.application.messages.requests import Request
from moothall.domain.errors import Forbidden
from moothall.domain.events.fields import Actor
from moothall.domain.scopes import Scope

REMOTE = "http"
"""The `via` of every caller who is not on this machine, whichever API they use."""


@dataclass(frozen=True)
class Caller:
    actor: Actor
    idempotency_key: str | None = None
    """Sending the same command with the same key again does nothing more."""
    scope: Scope = Scope.ADMIN

    @property
    def local(self) -> bool:
        return self.actor.via != REMOTE

    def may(self, kind: type[Request]) -> bool:
        return self.scope.covers(kind.needs) and (self.local or not kind.local_only)

    def require(self, kind: type[Request]) -> None:
        """Raises Forbidden unless this caller may send such a request."""
        if not self.scope.covers(kind.needs):
            raise Forbidden(f"This needs the scope {kind.needs}, and the key has {self.scope}.")
        if kind.local_only:
            self.require_local(kind.local_only)

    def require_local(self, because: str) -> None:
        if not self.local:
            raise Forbidden(f"{because}, so it cannot be used over HTTP.")
