"""Who sends a command or query."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from moothall.application.messages.requests import Request
from moothall.domain.errors import Forbidden
from moothall.domain.events.fields import Actor
from moothall.domain.scopes import Scope, widest
from moothall.domain.values import WHOLE_STORE

REMOTE = "http"
"""The `via` of every caller who is not on this machine, whichever API they use."""


@dataclass(frozen=True)
class Caller:
    actor: Actor
    idempotency_key: str | None = None
    """Sending the same command with the same key again does nothing more."""
    scope: Scope | None = Scope.ADMIN
    """In the whole store, and so in every workspace."""
    workspaces: Mapping[str, Scope] = field(default_factory=dict, hash=False)
    full_name: str | None = None
    """Of a person who signed in, whose actor is an opaque id."""

    @property
    def local(self) -> bool:
        return self.actor.via != REMOTE

    @property
    def shown_as(self) -> str:
        return self.full_name or self.actor.name

    def scope_in(self, workspace: str | None) -> Scope | None:
        """With None, the widest that they have anywhere."""
        if workspace is None:
            return widest(self.scope, *self.workspaces.values())
        return widest(self.scope, self.workspaces.get(workspace))

    def has(self, scope: Scope, workspace: str | None) -> bool:
        return _covers(self.scope_in(workspace), scope)

    def within(self, scope: Scope = Scope.READ) -> frozenset[str] | None:
        """The workspaces in which they have this scope. None if that is the whole store."""
        if _covers(self.scope, scope):
            return None
        return frozenset(name for name, own in self.workspaces.items() if own.covers(scope))

    def within_named(self, request: Request) -> frozenset[str] | None:
        """The workspaces that a request covers. The door checks that they may use one it names."""
        named = request.workspace_named()
        return frozenset([named]) if named and named != WHOLE_STORE else self.within(request.needs)

    def has_all_of(self, other: "Caller") -> bool:
        everywhere = other.scope is None or _covers(self.scope, other.scope)
        return everywhere and all(self.has(own, name) for name, own in other.workspaces.items())

    def may(self, kind: type[Request], workspace: str | None = None) -> bool:
        """Without a workspace: whether they may in any."""
        scope = self.scope if kind.store_wide else self.scope_in(workspace)
        return _covers(scope, kind.needs) and (self.local or not kind.local_only)

    def require(self, kind: type[Request], workspace: str | None = None) -> None:
        """Raises Forbidden unless this caller may send such a request."""
        if kind.store_wide and self.workspaces:
            self.require_store_wide(kind.needs, "This")
        if not self.has(kind.needs, workspace):
            place = f" in the workspace '{workspace}'" if workspace and self.workspaces else ""
            holder = "you have" if self.full_name else "the key has"
            own = self.scope_in(workspace) or "none"
            raise Forbidden(f"This needs the scope {kind.needs}{place}, and {holder} {own}.")
        if kind.local_only:
            self.require_local(kind.local_only)

    def require_store_wide(self, scope: Scope, what: str) -> None:
        if not _covers(self.scope, scope):
            raise Forbidden(
                f"{what} needs the scope {scope} in the whole store, not in a workspace."
            )

    def require_local(self, because: str) -> None:
        if not self.local:
            raise Forbidden(f"{because}, so it cannot be used over HTTP.")


def _covers(own: Scope | None, needed: Scope) -> bool:
    return own is not None and own.covers(needed)
