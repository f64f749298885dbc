"""The methods of `moothall.v1.DebateService` that replay, look back, fork and compare."""

from moothall.adapters.http.debate_service import once_ended
from moothall.adapters.http.routing import TheCaller, TheHall, service
from moothall.application.audit import comparing, history, replaying
from moothall.application.forking import ForkDebate
from moothall.application.views import DebateView
from moothall.domain.replay import Report

router = service("DebateService")


@router.post("/Replay")
def replay(query: replaying.Replay, hall: TheHall) -> Report:
    """A broken rule is an answer, not an error: see `ok` and `problem`."""
    return hall.replayer.replay(query)


@router.post("/GetDebateAt")
def get_debate_at(query: history.GetDebateAt, hall: TheHall) -> DebateView:
    return hall.history.debate_at(query)


@router.post("/GetPrompt")
def get_prompt(query: history.GetPrompt, hall: TheHall) -> history.PromptView:
    return hall.history.prompt(query)


@router.post("/ForkDebate")
async def fork_debate(command: ForkDebate, hall: TheHall, caller: TheCaller) -> DebateView:
    """Answers with the fork, once any run of it has ended or paused."""
    return await once_ended(hall, await hall.forker.start(command, caller))


@router.post("/DiffDebates")
def diff_debates(query: comparing.DiffDebates, hall: TheHall) -> comparing.Comparison:
    return comparing.compare(hall.queries, query)
