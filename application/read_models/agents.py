"""The agents' read model, and the view of one of its rows."""

from moothall.application.messages.agents import AgentView
from moothall.application.ports.rows import AgentRow
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.documents import AgentState
from moothall.domain.agent import Agent, name_key
from moothall.domain.errors import Damaged


def agent_row(agent: Agent) -> AgentRow:
    profile = agent.profile
    state = AgentState(
        name=profile.name,
        model=profile.model,
        timeout=profile.timeout,
        url=profile.url.commitment if profile.url else None,
        has_token=profile.sealed is not None and not agent.removed,
        version=agent.version,
        created_at=agent.history[0].at,
        workspace=profile.workspace,
        updated_at=agent.history[-1].at,
    )
    return AgentRow(agent.stream, None if agent.removed else name_key(agent.name), state.dump())


def agent_view(snapshot: Snapshot, row: AgentRow) -> AgentView:
    state, url = AgentState.read(row.doc), None
    if state.url and not (url := snapshot.texts(row.stream, [state.url]).get(state.url)):
        raise Damaged(f"The URL of the agent '{state.name}' is gone; run `moothall verify`.")
    return AgentView(**dict(state) | {"url": url, "stream": row.stream})
