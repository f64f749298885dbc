"""`moothall.v1.DebateService`: each method is one command or query."""

import asyncio

from moothall.adapters.formats.export import Export, ExportDebate, export
from moothall.adapters.http.routing import TheClient, TheSender, service
from moothall.application.app import Client
from moothall.application.messages import commands, views
from moothall.application.messages.audit import Rebuild, Rebuilt, Verification, Verify
from moothall.application.messages.erasure import Matches, RedactMatching
from moothall.application.messages.estimate import Estimate, EstimateDebate
from moothall.application.messages.queries import (
    GetDebate,
    GetLog,
    ListDebates,
    ListProtocols,
    ReadMessage,
)
from moothall.application.messages.search import Hits, Search
from moothall.domain.parsing.question import Intake

router = service("DebateService")


async def once_ended(client: Client, command: commands.DebateChange) -> views.DebateView:
    _, run = await client.execute(command)
    await run.finished()
    return await asyncio.to_thread(client.query, GetDebate(id=run.id))


@router.post("/Ask")
async def ask(command: commands.Ask, client: TheSender) -> views.DebateView:
    """Open a debate among models, and answer when its run has ended or paused."""
    return await once_ended(client, command)


@router.post("/EstimateDebate")
def estimate_debate(query: EstimateDebate, client: TheClient) -> Estimate:
    """The calls, tokens and cost that `Ask` would take. It calls no model, and stores nothing."""
    return client.query(query)


@router.post("/ResumeDebate")
async def resume_debate(command: commands.ResumeDebate, client: TheSender) -> views.DebateView:
    """Run an unfinished debate on, and answer when the run has ended or paused."""
    return await once_ended(client, command)


@router.post("/OpenDebate")
async def open_debate(command: commands.OpenDebate, client: TheSender) -> views.Receipt:
    """Open a debate and answer at once. If it seats models, they run in the background."""
    return (await client.execute(command)).receipt


@router.post("/SubmitTurn")
async def submit_turn(command: commands.SubmitTurn, client: TheSender) -> views.Receipt:
    """Any models that follow the seat run in the background."""
    return (await client.execute(command)).receipt


@router.post("/RetryTurn")
async def retry_turn(command: commands.RetryTurn, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/Interject")
async def interject(command: commands.Interject, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/PickSpeaker")
async def pick_speaker(command: commands.PickSpeaker, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/CloseDebate")
async def close_debate(command: commands.CloseDebate, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/RecordHindsight")
async def record_hindsight(command: commands.RecordHindsight, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/GiveSeat")
async def give_seat(command: commands.GiveSeat, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/SignOff")
async def sign_off(command: commands.SignOff, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/PlaceHold")
async def place_hold(command: commands.PlaceHold, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/ReleaseHold")
async def release_hold(command: commands.ReleaseHold, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/ForceClose")
async def force_close(command: commands.ForceClose, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/Redact")
async def redact(command: commands.Redact, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/DeleteDebate")
async def delete_debate(command: commands.DeleteDebate, client: TheSender) -> views.Receipt:
    return (await client.execute(command)).receipt


@router.post("/RedactMatching")
async def redact_matching(command: RedactMatching, client: TheSender) -> Matches:
    """List every text that holds some words and, with `erase`, erase them."""
    return await client.execute(command)


@router.post("/ListDebates")
def list_debates(client: TheClient, query: ListDebates | None = None) -> views.DebateList:
    return client.query(query or ListDebates())


@router.post("/GetDebate")
def get_debate(query: GetDebate, client: TheClient) -> views.DebateView:
    return client.query(query)


@router.post("/GetLog")
def get_log(query: GetLog, client: TheClient) -> views.Log:
    return client.query(query)


@router.post("/ExportDebate")
def export_debate(request: ExportDebate, client: TheClient) -> Export:
    return export(client, request)


@router.post("/ListProtocols")
def list_protocols(client: TheClient, query: ListProtocols | None = None) -> views.ProtocolList:
    return client.query(query or ListProtocols())


@router.post("/ReadMessage")
def read_message(query: ReadMessage, client: TheClient) -> Intake:
    """The title, goals, constraints and kind that opening would draw from this topic."""
    return client.query(query)


@router.post("/Search")
def search(query: Search, client: TheClient) -> Hits:
    """Find concluded debates, best match first."""
    return client.query(query)


@router.post("/Verify")
def verify(client: TheClient, query: Verify | None = None) -> Verification:
    """Damage is an answer, not an error: see `ok` and `problems`."""
    return client.query(query or Verify())


@router.post("/Rebuild")
async def rebuild(client: TheClient, command: Rebuild | None = None) -> Rebuilt:
    return await client.execute(command or Rebuild())
