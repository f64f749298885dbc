"""Importing a Court Table database: its agents, and then its discussions one by one."""

import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from moothall.adapters.formats.court_table import vocabulary
from moothall.adapters.formats.court_table.database import (
    AgentRow,
    Database,
    DiscussionRow,
    Row,
    opened,
)
from moothall.adapters.formats.court_table.to_debate import (
    SOURCE,
    absent_name,
    to_past,
    usable_name,
)
from moothall.application.messages.agents import AddAgent, AdoptAgent
from moothall.application.messages.court_table import GetDiscussionAt, GetNumber, GetNumberedAgent
from moothall.application.messages.fields import parse
from moothall.application.messages.imports import ImportDebate, Result
from moothall.domain.errors import Damaged, InvalidInput, NotFound, Refused
from moothall.domain.values import MAX_NAME_CHARS, Value

if TYPE_CHECKING:
    from moothall.application.app import Client

_PROBLEMS = {
    "changed": "It differs from what was imported as {id}, and that debate is kept.",
    "id_taken": "A different debate has the id {id}.",
}
_SHORTEST_TOKEN = 8  # a shorter one is a placeholder, and may well be an ordinary word


class RowReport(Value):
    old_id: int | None
    result: Result | Literal["failed"]
    id: int | None = None
    """Under `/api`."""
    name: str | None = None
    """An agent's name or a debate's id, as every other interface takes it."""
    problem: str | None = None
    notes: tuple[str, ...] = ()


class DatabaseReport(Value):
    agents: list[RowReport]
    discussions: list[RowReport]

    @property
    def ok(self) -> bool:
        return not any(row.problem for row in (*self.agents, *self.discussions))


async def import_database(client: "Client", path: Path) -> DatabaseReport:
    """A bad file is refused whole. A bad row is reported, and does not stop the rest."""
    with opened(path) as database:
        run = _Import(client, database)
        agents = [await run.agent(row) for row in database.agents()]
        return DatabaseReport(
            agents=agents, discussions=[await run.discussion(row) for row in database.discussions()]
        )


class _Import:
    def __init__(self, client: "Client", database: Database) -> None:
        self._client, self._database = client, database
        self._streams: dict[int, str] = {}
        self._names: dict[int, str] = {}
        self._tokens: set[str] = set()

    async def agent(self, row: Row) -> RowReport:
        token = str(row["api_token"] or "").strip()
        if len(token) >= _SHORTEST_TOKEN:  # also of a row that is then left out
            self._tokens.add(token)
        try:
            agent = parse(AgentRow, **row)
            name = self._names[agent.id] = usable_name(agent.name)[:MAX_NAME_CHARS]
            command = parse(
                AddAgent,
                name=vocabulary.registered_name(name)[:MAX_NAME_CHARS],
                model=vocabulary.model_of(
                    agent.provider_type, agent.provider_url, agent.model_name
                ),
                url=agent.provider_url,
                url_as_given=True,
                token=agent.api_token.strip() or None,
                timeout=agent.timeout_seconds if agent.timeout_seconds > 0 else vocabulary.TIMEOUT,
            )
            stream = _stream_of("agent", agent.id, row.get("created_at"))
            fresh = await self._client.execute(AdoptAgent(stream=stream, agent=command))
        except (InvalidInput, Refused) as error:
            return _failed(row, error)
        self._streams[agent.id] = stream
        number = self._client.query(GetNumber(stream=stream))
        try:
            registered = self._client.query(GetNumberedAgent(number=number)).name
        except NotFound:  # removed since it was imported
            return RowReport(old_id=agent.id, result="unchanged")
        taken = fresh and registered != command.name
        return RowReport(
            old_id=agent.id,
            result="imported" if fresh else "unchanged",
            id=number,
            name=registered,
            notes=[f"The name {command.name} was taken."] if taken else [],
        )

    async def discussion(self, row: Row) -> RowReport:
        try:
            discussion = parse(DiscussionRow, **row)
            logs = self._database.logs(discussion.id)
            for log in (log for log in logs if log.status != "success"):
                for token in self._tokens:  # a provider's error may quote the key it refused
                    log.content = log.content.replace(token, "[token]")
            past, seated = to_past(discussion, logs, self._names)
            agents = {seat: await self._stream(agent, past.id) for seat, agent in seated.items()}
            command = ImportDebate(past=past, agents=agents)
            receipt = await self._client.execute(command)
        except (InvalidInput, Refused, Damaged) as error:
            return _failed(row, error)
        problem = _PROBLEMS.get(receipt.result)
        here = None if problem else self._client.query(GetDiscussionAt(id=receipt.id))
        return RowReport(
            old_id=discussion.id,
            result=receipt.result,
            id=here.number if here and not here.deleted else None,
            name=receipt.id,
            problem=problem and problem.format(id=receipt.id),
            notes=receipt.notes,
        )

    async def _stream(self, agent: int, first_seen_in: str) -> str:
        """The agent's stream. One that was deleted or skipped gets a placeholder for its turns."""
        if agent not in self._streams:
            name = vocabulary.registered_name(self._names.get(agent, absent_name(agent)))
            stream = self._streams[agent] = _stream_of("absent", agent, first_seen_in)
            command = AddAgent(name=name[:MAX_NAME_CHARS], model="unknown")
            await self._client.execute(AdoptAgent(stream=stream, agent=command, gone=True))
        return self._streams[agent]


def _stream_of(*identity: object) -> str:
    """The same row always gets the same UUID, so that a repeat finds it."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, (SOURCE, *identity)))))


def _failed(row: Row, error: Exception) -> RowReport:
    old_id = row["id"] if isinstance(row["id"], int) else None
    return RowReport(old_id=old_id, result="failed", problem=str(error))
