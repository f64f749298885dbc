"""Everything that can happen to the workspaces. Its stored form: docs/reference/format.md."""

from typing import Literal

from moothall.domain.events.debate import Event
from moothall.domain.scopes import Scope
from moothall.domain.values import Value


class Member(Value):
    kind: Literal["key", "person", "group"]
    id: str
    """A key's digest, a person's opaque id, or a group's name at the sign-in provider."""


class Policy(Value):
    approvals: int = 0
    """How many people, other than the asker, must approve a decision."""
    erase_after: int | None = None
    """Seconds from a debate's end until its texts are erased. None keeps them."""


class WorkspaceCreated(Event):
    type = "workspace.created"

    workspace: str


class AccessSet(Event):
    type = "workspace.access_set"

    workspace: str
    member: Member
    scope: Scope | None = None
    """None takes the member's access away."""


class PolicySet(Event):
    type = "workspace.policy_set"

    workspace: str
    policy: Policy


WORKSPACE_EVENT_TYPES: dict[str, type[Event]] = {
    event.type: event for event in (WorkspaceCreated, AccessSet, PolicySet)
}
