"""`moothall.v1.DebateService`: each method is one command or query."""

import asyncio

from moothall.adapters.formats.export import Export, ExportDebate, export
from moothall.adapters.http.routing import TheCaller, TheHall, service
from moothall.application.messages import commands, views
from moothall.application.messages.audit import Rebuild, Rebuilt, Verification, Verify
from moothall.application.messages.erasure import Matches, RedactMatching
from moothall.application.messages.queries import (
    GetDebate,
    GetLog,
    ListDebates,
    ListProtocols,
    ReadMessage,
)
from moothall.application.messages.run import Run
from moothall.application.messages.search import Hits, Search
from moothall.application.read_models import queries
from moothall.application.services import Services
from moothall.domain.parsing.question import Intake

router = service("DebateService")


async def once_ended(hall: Services, run: Run) -> views.DebateView:
    await run.finished()
    return await asyncio.to_thread(hall.queries.debate, GetDebate(id=run.id))


@router.post("/Ask")
async def ask(command: commands.Ask, hall: TheHall, caller: TheCaller) -> views.DebateView:
    """Open a debate among models, and answer when its run has ended or paused."""
    return await once_ended(hall, await hall.runner.start(command, caller))


@router.post("/ResumeDebate")
async def resume_debate(
    command: commands.ResumeDebate, hall: TheHall, caller: TheCaller
) -> views.DebateView:
    """Run an unfinished debate on, and answer when the run has ended or paused."""
    return await once_ended(hall, await hall.runner.start(command, caller))


@router.post("/OpenDebate")
async def open_debate(
    command: commands.OpenDebate, hall: TheHall, caller: TheCaller
) -> views.Receipt:
    """Open a debate and answer at once. If it seats models, they run in the background."""
    return (await hall.runner.execute(command, caller))[0]


@router.post("/SubmitTurn")
async def submit_turn(
    command: commands.SubmitTurn, hall: TheHall, caller: TheCaller
) -> views.Receipt:
    """Any models that follow the seat run in the background."""
    return (await hall.runner.execute(command, caller))[0]


@router.post("/RetryTurn")
async def retry_turn(
    command: commands.RetryTurn, hall: TheHall, caller: TheCaller
) -> views.Receipt:
    return (await hall.runner.execute(command, caller))[0]


@router.post("/Interject")
def interject(command: commands.Interject, hall: TheHall, caller: TheCaller) -> views.Receipt:
    return hall.commands.execute(command, caller)


@router.post("/PickSpeaker")
def pick_speaker(command: commands.PickSpeaker, hall: TheHall, caller: TheCaller) -> views.Receipt:
    return hall.commands.execute(command, caller)


@router.post("/CloseDebate")
def close_debate(command: commands.CloseDebate, hall: TheHall, caller: TheCaller) -> views.Receipt:
    return hall.commands.execute(command, caller)


@router.post("/ForceClose")
def force_close(command: commands.ForceClose, hall: TheHall, caller: TheCaller) -> views.Receipt:
    return hall.commands.execute(command, caller)


@router.post("/Redact")
def redact(command: commands.Redact, hall: TheHall, caller: TheCaller) -> views.Receipt:
    return hall.commands.execute(command, caller)


@router.post("/DeleteDebate")
def delete_debate(
    command: commands.DeleteDebate, hall: TheHall, caller: TheCaller
) -> views.Receipt:
    return hall.commands.execute(command, caller)


@router.post("/RedactMatching")
def redact_matching(command: RedactMatching, hall: TheHall, caller: TheCaller) -> Matches:
    """List every text that holds some words and, with `erase`, erase them."""
    return hall.matcher.execute(command, caller)


@router.post("/ListDebates")
def list_debates(hall: TheHall, query: ListDebates | None = None) -> views.DebateList:
    return hall.queries.debates(query or ListDebates())


@router.post("/GetDebate")
def get_debate(query: GetDebate, hall: TheHall) -> views.DebateView:
    return hall.queries.debate(query)


@router.post("/GetLog")
def get_log(query: GetLog, hall: TheHall) -> views.Log:
    return hall.queries.log(query)


@router.post("/ExportDebate")
def export_debate(request: ExportDebate, hall: TheHall) -> Export:
    return export(hall, request)


@router.post("/ListProtocols")
def list_protocols(query: ListProtocols | None = None) -> views.ProtocolList:
    return queries.protocols(query or ListProtocols())


@router.post("/ReadMessage")
def read_message(query: ReadMessage) -> Intake:
    """The title, goals, constraints and kind that opening would draw from this topic."""
    return queries.intake(query)


@router.post("/Search")
def search(query: Search, hall: TheHall) -> Hits:
    """Find concluded debates, best match first."""
    return hall.search.find(query)


@router.post("/Verify")
def verify(hall: TheHall, query: Verify | None = None) -> Verification:
    """Damage is an answer, not an error: see `ok` and `problems`."""
    return hall.auditor.verify(query or Verify())


@router.post("/Rebuild")
def rebuild(hall: TheHall, command: Rebuild | None = None) -> Rebuilt:
    return hall.auditor.rebuild(command or Rebuild())
