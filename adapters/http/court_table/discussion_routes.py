"""`/api/discussions`."""

import asyncio
from contextlib import aclosing, suppress
from typing import Annotated

from fastapi import Header, Path, Request
from sse_starlette import EventSourceResponse
from starlette.responses import Response

from moothall.adapters.formats.court_table.vocabulary import seats_for, shown_name
from moothall.adapters.http.court_table.mapping import discussion_of, log_of
from moothall.adapters.http.court_table.routing import Id, Integer, resource
from moothall.adapters.http.court_table.schemas import (
    MAX_TIMEOUT,
    Discussion,
    DiscussionForm,
    DiscussionWithLogs,
    Done,
)
from moothall.adapters.http.routing import TheClient, TheSender, needs
from moothall.adapters.sse import STREAMS, Frames, event_stream, frame
from moothall.application.app import Client
from moothall.application.messages import commands, court_table
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate, ListDebates
from moothall.application.messages.streams import WatchDebate
from moothall.domain.errors import Conflict, InvalidInput, NotFound, Refused
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import MODERATOR

_RETRY_PATIENCE = 2 * MAX_TIMEOUT  # the present speaker's turn, and then the one retried

router = resource("discussions")


@router.get("", **needs(ListDebates))
def list_discussions(
    client: TheClient, limit: int | None = None, before: int | None = None
) -> list[Discussion]:
    """A page is in the order of ids, so send its last one as `before` for the next."""
    query = parse(court_table.ListDiscussions, limit=limit, before=before)
    discussions = list(map(discussion_of, client.query(query)))
    if limit or before:
        return discussions[::-1]
    return sorted(discussions, key=lambda each: (each.created_at, each.id), reverse=True)


@router.post("", status_code=201, **needs(commands.OpenDebate))
async def create_discussion(form: DiscussionForm, client: TheSender) -> Discussion:
    """Answers at once; the debate goes on in the background."""
    opening = await asyncio.to_thread(_opening, client, form)
    receipt, _ = await client.execute(opening)
    found = await asyncio.to_thread(
        client.query, court_table.GetDiscussionAt(id=receipt.id, version=receipt.version)
    )
    return discussion_of(found)


@router.get("/{id}", **needs(GetDebate))
def get_discussion(number: Id, client: TheClient) -> DiscussionWithLogs:
    found, turns = client.query(court_table.GetDiscussionLog(number=number))
    logs = [log_of(found, turn) for turn in turns]
    return DiscussionWithLogs(discussion=discussion_of(found), logs=logs)


@router.post("/{id}/stop", **needs(commands.ForceClose))
async def stop_discussion(number: Id, client: TheSender) -> Done:
    stream, reason = await _stream_of(client, number), "The discussion was stopped."
    stop = commands.ForceClose(id=stream, reason=reason, only_if=(Status.ACTIVE,))
    try:
        await client.execute(stop)
    except Refused:
        raise Refused("The discussion is not running.") from None
    return Done(status="stopped")


@router.delete("/{id}", status_code=204, **needs(commands.DeleteDebate))
async def delete_discussion(number: Id, client: TheSender) -> None:
    stream = await _stream_of(client, number)
    command = commands.DeleteDebate(id=stream, reason="The discussion was deleted.")
    await client.execute(command)


@router.post("/{id}/retry/{agentId}", **needs(commands.RetryTurn))
async def retry_agent(
    number: Id, agent: Annotated[Integer, Path(alias="agentId")], client: TheSender
) -> Done:
    """Ask the agent, as it is set up now, for its latest failed turn. Answers after the call."""
    command = await asyncio.to_thread(
        client.query, court_table.PlanRetry(discussion=number, agent=agent)
    )
    try:
        receipt, run = await client.execute(command)
    except Refused as refusal:
        raise Conflict(str(refusal)) from None
    if run.start_error:
        raise Conflict(str(run.start_error))
    with suppress(TimeoutError):
        async with asyncio.timeout(_RETRY_PATIENCE):
            await client.query(court_table.AwaitRetry(retry=command, requested_at=receipt.version))
    return Done(status="retry initiated")


@router.get("/{id}/stream", response_class=Response, responses=STREAMS, **needs(WatchDebate))
def stream_discussion(
    number: Id,
    request: Request,
    client: TheClient,
    last_event_id: Annotated[int, Header(description="The id of the last log received.")] = 0,
) -> EventSourceResponse:
    """`status`, each `log` under its id, and `discussion` once it is no longer running."""
    found = client.query(court_table.GetDiscussion(number=number))
    feed = client.query(court_table.WatchDiscussion(number=number, after=last_event_id))
    return event_stream(request, _frames(found, feed))


async def _frames(found: court_table.NumberedDebate, feed: court_table.DiscussionFeed) -> Frames:
    yield frame("status", {"message": "Streaming started"})
    async with aclosing(feed):
        async for news in feed:
            if isinstance(news, court_table.NumberedDebate):
                yield frame("discussion", discussion_of(news))
            else:
                log = log_of(found, news)
                agent = {"name": log.agent_name, "initial": log.agent_name[0].upper()}
                yield frame("log", {"log": log, "agent": agent}, log.id)


async def _stream_of(client: Client, number: int) -> str:
    return (await asyncio.to_thread(client.query, court_table.GetDiscussion(number=number))).stream


def _opening(client: Client, form: DiscussionForm) -> commands.Ask:
    debaters = [_referred_to(client, "agent_ids", number) for number in form.agent_ids]
    members = seats_for([shown_name(agent.name) for agent in debaters])
    seats = dict(zip(members, debaters, strict=True))
    if form.moderator_id is not None:
        seats[MODERATOR] = _referred_to(client, "moderator_id", form.moderator_id)
    confined = {agent.workspace for agent in seats.values() if agent.workspace}
    if len(confined) > 1:
        raise InvalidInput("The agents of one discussion cannot be from different workspaces.")
    return parse(
        commands.Ask,
        workspace=next(iter(confined), None),
        topic=form.topic,
        language=form.language,
        protocol="round-robin",
        roles={"members": members},
        seats={seat: agent.stream for seat, agent in seats.items()},
        rounds=form.max_rounds,
        max_chars=form.max_char_limit,
        settings={"attempts": 1},  # one attempt: a failure is logged, and the caller may retry
    )


def _referred_to(client: Client, field: str, number: int) -> court_table.NumberedAgent:
    try:
        return client.query(court_table.GetNumberedAgent(number=number))
    except NotFound as error:
        raise InvalidInput(f"`{field}` is not valid. {error}") from None
