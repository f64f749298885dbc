"""The agents' read model, and the view of one of its rows."""

from typing import Any

from pydantic_core import from_json, to_json

from moothall.application.ports.rows import AgentRow
from moothall.application.ports.store import Snapshot
from moothall.domain.agent import Agent, name_key
from moothall.domain.errors import Damaged


def agent_row(agent: Agent) -> AgentRow:
    doc = {
        **agent.profile.model_dump(include={"name", "model", "timeout"}),
        "url": agent.profile.url and agent.profile.url.commitment,
        "has_token": agent.profile.sealed is not None and not agent.removed,
        "version": agent.version,
        "created_at": agent.history[0].at,
        "updated_at": agent.history[-1].at,
    }
    return AgentRow(
        agent.stream, None if agent.removed else name_key(agent.name), to_json(doc).decode()
    )


def agent_fields(snapshot: Snapshot, row: AgentRow) -> dict[str, Any]:
    doc: dict[str, Any] = from_json(row.doc)
    if commitment := doc["url"]:
        doc["url"] = snapshot.texts(row.stream, [commitment]).get(commitment)
        if doc["url"] is None:
            raise Damaged(f"The URL of the agent '{doc['name']}' is gone; run `moothall verify`.")
    return doc | {"stream": row.stream}
