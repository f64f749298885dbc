"""The methods of `moothall.v1.DebateService` that replay, look back, fork and compare."""

from moothall.adapters.http.debate_service import once_ended
from moothall.adapters.http.routing import TheClient, TheSender, service
from moothall.application.messages.audit import Replay
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.diff import Comparison, DiffDebates
from moothall.application.messages.past_states import GetDebateAt, GetPrompt, PromptView
from moothall.application.messages.views import DebateView
from moothall.domain.replay.report import Report

router = service("DebateService")


@router.post("/Replay")
def replay(query: Replay, client: TheClient) -> Report:
    """A broken rule is an answer, not an error: see `ok` and `problem`."""
    return client.query(query)


@router.post("/GetDebateAt")
def get_debate_at(query: GetDebateAt, client: TheClient) -> DebateView:
    return client.query(query)


@router.post("/GetPrompt")
def get_prompt(query: GetPrompt, client: TheClient) -> PromptView:
    return client.query(query)


@router.post("/ForkDebate")
async def fork_debate(command: ForkDebate, client: TheSender) -> DebateView:
    """Answers with the fork, once any run of it has ended or paused."""
    return await once_ended(client, command)


@router.post("/DiffDebates")
def diff_debates(query: DiffDebates, client: TheClient) -> Comparison:
    return client.query(query)
