"""Consultations and committees. By hand they stay open until closed; models end them by rule."""

from collections.abc import Sequence

from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.council import CHARTER, MOTION_PHASE, RECORD_PHASE
from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

_QUESTIONS = {
    "go_nogo": "Say whether this is ready to go ahead, and what stands in the way if it is not.",
    "vote": "Say which way you lean, and why.",
    "review": "Give your answer and your reasons. Of any plan that is given, say what is sound, "
    "what must change and what is missing.",
}


def consult(questioner: str, advisor: str, *, by_hand: bool) -> Protocol[str]:
    if not by_hand:  # the topic is the question
        task = (
            "Answer the question as its advisor: your advice first, then the reasons and caveats."
        )
        return Protocol[str](
            name="consult",
            seats=(Seat[str](name=advisor),),
            phases=(Phase[str](name="answer", seats=(advisor,), form=Form.SYNTHESIS, task=task),),
        )
    return Protocol[str](
        name="consult",
        by_hand=True,
        seats=(Seat[str](name=questioner), Seat[str](name=advisor)),
        phases=(
            Phase[str](name="question", seats=(questioner,), stage="opening"),
            Phase[str](name="answer", seats=(advisor,), stage="opening"),
            Phase[str](name="discussion"),
        ),
    )


def committee(chair: str, members: Sequence[str], kind: str, *, by_hand: bool) -> Protocol[str]:
    """The kind names the phase and words the task. By hand, a `vote` also takes write-ins."""
    if kind not in _QUESTIONS:
        raise InvalidInput(f"A committee's decision type is one of {', '.join(_QUESTIONS)}.")
    seats = (Seat[str](name=chair), *(Seat[str](name=name, votes=by_hand) for name in members))
    if by_hand:
        brief = Phase[str](name="brief", seats=(chair,), stage="opening")
        floor = Phase[str](name=kind, form=Form.POSITION)
        return Protocol[str](
            name="committee",
            by_hand=True,
            verdict="majority",
            write_ins=kind == "vote" or None,
            seats=seats,
            phases=(brief, floor),
        )
    everyone, vote = tuple(members), "Cast your vote, having read the other members."
    # A go or no-go committee approves whatever is put to it. The others answer an open question.
    motion = [] if kind == "go_nogo" else [MOTION_PHASE.model_copy(update={"seats": (chair,)})]
    return Protocol[str](
        name="committee",
        verdict="majority",
        charter=CHARTER,
        seats=(*seats[1:], seats[0]),
        phases=(
            Phase[str](name=kind, seats=everyone, quorum="majority", task=_QUESTIONS[kind]),
            *motion,
            Phase[str](
                name="ballot", seats=everyone, form=Form.BALLOT, quorum="majority", task=vote
            ),
            RECORD_PHASE.model_copy(update={"seats": (chair,)}),
        ),
    )
