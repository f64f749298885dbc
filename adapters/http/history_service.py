"""The methods of `moothall.v1.DebateService` that replay, look back, fork and compare."""

from moothall.adapters.http.debate_service import once_ended
from moothall.adapters.http.routing import TheCaller, TheHall, service
from moothall.application.messages.audit import Replay
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.diff import Comparison, DiffDebates
from moothall.application.messages.past_states import GetDebateAt, GetPrompt, PromptView
from moothall.application.messages.views import DebateView
from moothall.application.read_models import diff
from moothall.domain.replay.report import Report

router = service("DebateService")


@router.post("/Replay")
def replay(query: Replay, hall: TheHall) -> Report:
    """A broken rule is an answer, not an error: see `ok` and `problem`."""
    return hall.replayer.replay(query)


@router.post("/GetDebateAt")
def get_debate_at(query: GetDebateAt, hall: TheHall) -> DebateView:
    return hall.past_states.debate_at(query)


@router.post("/GetPrompt")
def get_prompt(query: GetPrompt, hall: TheHall) -> PromptView:
    return hall.past_states.prompt(query)


@router.post("/ForkDebate")
async def fork_debate(command: ForkDebate, hall: TheHall, caller: TheCaller) -> DebateView:
    """Answers with the fork, once any run of it has ended or paused."""
    return await once_ended(hall, await hall.forker.start(command, caller))


@router.post("/DiffDebates")
def diff_debates(query: DiffDebates, hall: TheHall) -> Comparison:
    return diff.compare(hall.queries, query)
