"""`/api/discussions`."""

import asyncio
from typing import Annotated

from fastapi import Header, Path, Request
from sse_starlette import EventSourceResponse
from starlette.responses import Response

from moothall.adapters.formats.court_table.vocabulary import seats_for, shown_name
from moothall.adapters.http.court_table.mapping import discussion_of, log_of
from moothall.adapters.http.court_table.routing import Id, Integer, resource
from moothall.adapters.http.court_table.schemas import (
    Discussion,
    DiscussionForm,
    DiscussionWithLogs,
    Done,
)
from moothall.adapters.http.court_table.streams import frames_of, retry_ended
from moothall.adapters.http.routing import TheCaller, TheHall, needs
from moothall.adapters.sse import STREAMS, event_stream
from moothall.application.court_table.lookups import NumberedAgent
from moothall.application.messages import commands
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate, ListDebates
from moothall.application.messages.streams import WatchDebate
from moothall.application.services import Services
from moothall.domain.errors import Conflict, InvalidInput, NotFound, Refused
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import MODERATOR

router = resource("discussions")


@router.get("", **needs(ListDebates))
def list_discussions(hall: TheHall) -> list[Discussion]:
    discussions = map(discussion_of, hall.court_table.debates())
    return sorted(discussions, key=lambda each: (each.created_at, each.id), reverse=True)


@router.post("", status_code=201, **needs(commands.OpenDebate))
async def create_discussion(form: DiscussionForm, hall: TheHall, caller: TheCaller) -> Discussion:
    """Answers at once; the debate goes on in the background."""
    receipt, _ = await hall.runner.execute(await asyncio.to_thread(_opening, hall, form), caller)
    found = await asyncio.to_thread(hall.court_table.debate_at, receipt.id, receipt.version)
    return discussion_of(found)


@router.get("/{id}", **needs(GetDebate))
def get_discussion(number: Id, hall: TheHall) -> DiscussionWithLogs:
    found = hall.court_table.debate(number)
    minutes = hall.court_table.minutes(found.debate).read_on(found.debate)
    logs = [log_of(found, minute) for minute in minutes]
    return DiscussionWithLogs(discussion=discussion_of(found), logs=logs)


@router.post("/{id}/stop", **needs(commands.ForceClose))
def stop_discussion(number: Id, hall: TheHall, caller: TheCaller) -> Done:
    stream, reason = hall.court_table.debate(number).debate.stream, "The discussion was stopped."
    stop = commands.ForceClose(id=stream, reason=reason, only_if=(Status.ACTIVE,))
    try:
        hall.commands.execute(stop, caller)
    except Refused:
        raise Refused("The discussion is not running.") from None
    return Done(status="stopped")


@router.delete("/{id}", status_code=204, **needs(commands.DeleteDebate))
def delete_discussion(number: Id, hall: TheHall, caller: TheCaller) -> None:
    stream = hall.court_table.debate(number).debate.stream
    command = commands.DeleteDebate(id=stream, reason="The discussion was deleted.")
    hall.commands.execute(command, caller)


@router.post("/{id}/retry/{agentId}", **needs(commands.RetryTurn))
async def retry_agent(
    number: Id, agent: Annotated[Integer, Path(alias="agentId")], hall: TheHall, caller: TheCaller
) -> Done:
    """Ask the agent, as it is set up now, for its latest failed turn. Answers after the call."""
    command = await asyncio.to_thread(hall.court_table.retry_of, number, agent)
    try:
        receipt, _ = await hall.runner.execute(command, caller)
    except Refused as refusal:
        raise Conflict(str(refusal)) from None
    if receipt.warnings:
        raise Conflict(" ".join(receipt.warnings))
    await retry_ended(hall, command, receipt.version)
    return Done(status="retry initiated")


@router.get("/{id}/stream", response_class=Response, responses=STREAMS, **needs(WatchDebate))
def stream_discussion(
    number: Id,
    request: Request,
    hall: TheHall,
    last_event_id: Annotated[int, Header(description="The id of the last log received.")] = 0,
) -> EventSourceResponse:
    """`status`, each `log` under its id, and `discussion` once it is no longer running."""
    found = hall.court_table.debate(number)
    minutes = hall.court_table.minutes(found.debate, last_event_id)
    return event_stream(request, frames_of(hall, found, minutes))


def _opening(hall: Services, form: DiscussionForm) -> commands.Ask:
    debaters = [_referred_to(hall, "agent_ids", number) for number in form.agent_ids]
    members = seats_for([shown_name(agent.name) for agent in debaters])
    seats = dict(zip(members, debaters, strict=True))
    if form.moderator_id is not None:
        seats[MODERATOR] = _referred_to(hall, "moderator_id", form.moderator_id)
    return parse(
        commands.Ask,
        topic=form.topic,
        language=form.language,
        protocol="round-robin",
        roles={"members": members},
        seats={seat: agent.stream for seat, agent in seats.items()},
        rounds=form.max_rounds,
        max_chars=form.max_char_limit,
        settings={"attempts": 1},  # a failure is a log, and retrying is for the caller to ask
    )


def _referred_to(hall: Services, field: str, number: int) -> NumberedAgent:
    try:
        return hall.court_table.agent(number)
    except NotFound as error:
        raise InvalidInput(f"`{field}` is not valid. {error}") from None
