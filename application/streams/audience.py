"""Who may be sent an event of the log."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from moothall.application.messages.api_keys import ListApiKeys
from moothall.application.messages.caller import Caller
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.blind_replies import hidden_in
from moothall.domain.api_keys import KEYS_STREAM
from moothall.domain.events.agent import AGENT_EVENT_TYPES
from moothall.domain.people import PEOPLE_STREAM
from moothall.domain.scopes import Scope
from moothall.domain.values import WHOLE_STORE
from moothall.domain.webhooks.registry import WEBHOOKS_STREAM
from moothall.domain.workspaces import WORKSPACES_STREAM

ACCESS_STREAMS = (KEYS_STREAM, WORKSPACES_STREAM, PEOPLE_STREAM)


@dataclass(frozen=True)
class Audience:
    """Of one stream."""

    workspace: str | None
    """None: the members of any workspace."""
    admins_only: bool = False
    hidden: Mapping[str, frozenset[int]] = field(default_factory=dict)

    def includes(self, caller: Caller, seq: int) -> bool:
        if self.admins_only:
            return caller.may(ListApiKeys)
        blind = not caller.local and seq in self.hidden.get(caller.actor.name, ())
        return caller.has(Scope.READ, self.workspace) and not blind


def audience_of(snapshot: Snapshot, stream: str) -> Audience:
    if stream in (*ACCESS_STREAMS, WEBHOOKS_STREAM):
        return Audience(WHOLE_STORE, admins_only=True)
    if row := snapshot.state(stream):
        return Audience(row.workspace, hidden=hidden_in(snapshot, stream))
    if snapshot.event(stream, 1).event.type in AGENT_EVENT_TYPES:
        agent = snapshot.load_agent(stream)
        return Audience(agent.profile.workspace if agent else WHOLE_STORE)
    return Audience(WHOLE_STORE)  # a debate that has lost its row is in no member's workspace
