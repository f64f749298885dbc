"""What can happen to a registered agent. Its stored form: docs/reference/format.md."""

from moothall.domain.events.debate import Event
from moothall.domain.texts import TextRef
from moothall.domain.values import Value


class Profile(Value):
    name: str
    model: str
    url: TextRef | None = None
    timeout: float | None = None
    sealed: str | None = None
    """The hash of the token's ciphertext, which tells nothing about the token."""
    workspace: str | None = None
    """None: every workspace may seat it."""


class AgentDescribed(Event):
    has_floats = True

    profile: Profile


class AgentRegistered(AgentDescribed):
    type = "agent.registered"


class AgentChanged(AgentDescribed):
    type = "agent.changed"


class AgentRemoved(Event):
    type = "agent.removed"


AGENT_EVENT_TYPES: dict[str, type[Event]] = {
    event.type: event for event in (AgentRegistered, AgentChanged, AgentRemoved)
}
