"""What a caller can ask about workspaces, and the answers."""

from typing import Literal, Self

from pydantic import Field, model_validator

from moothall.application.messages.fields import Name, WorkspaceName
from moothall.application.messages.requests import Command, Query
from moothall.application.timestamps import Duration
from moothall.domain.scopes import Scope
from moothall.domain.values import MAX_SEATS, Value


class CreateWorkspace(Command["WorkspaceView"]):
    name: WorkspaceName = Field(description="It is in the events for good.")


class ListWorkspaces(Query["WorkspaceList"]):
    """Those in which the caller has a scope."""


class AccessChange(Command["WorkspaceView"]):
    store_wide = False

    workspace: WorkspaceName = Field(description="`all` is the whole store.")
    person: Name | None = Field(
        None, description="The name, e-mail or id of one who has signed in."
    )
    group: Name | None = Field(None, description="Exactly as the sign-in provider names it.")
    key: Name | None = Field(None, description="An API key's name.")

    @model_validator(mode="after")
    def _one_member(self) -> Self:
        if sum(named is not None for named in (self.person, self.group, self.key)) != 1:
            raise ValueError("must name exactly one of a person, a group and a key")
        return self


class GrantAccess(AccessChange):
    """It replaces the scope that this member had there."""

    scope: Scope = Scope.WRITE


class RevokeAccess(AccessChange):
    """A person keeps whatever their groups were granted."""


class SetPolicy(Command["WorkspaceView"]):
    """A field left out keeps its value."""

    store_wide = False

    workspace: WorkspaceName
    approvals: int | None = Field(
        None,
        ge=0,
        le=MAX_SEATS,
        strict=True,
        description="How many people besides the asker must approve a debate opened from now.",
    )
    erase_after: Duration | None = Field(
        None, description="How long after any debate's end its texts are erased: `90d`, `never`."
    )

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.approvals is None and self.erase_after is None:
            raise ValueError("names nothing to change")
        return self


class Grant(Value):
    kind: Literal["key", "person", "group"]
    name: str
    id: str = Field(description="By which to revoke it: a person's opaque id, or else the name.")
    scope: Scope


class WorkspaceView(Value):
    name: str
    scope: Scope | None = Field(description="The caller's own.")
    approvals: int
    erase_after: str = Field(description="Such as `90d`, or `never`.")
    members: list[Grant] | None = Field(description="Null unless the caller is its admin.")


class WorkspaceList(Value):
    workspaces: list[WorkspaceView]
    store_wide: list[Grant] | None = Field(
        description="Null unless the caller is the store's admin."
    )
