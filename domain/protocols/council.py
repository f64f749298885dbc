"""The council: five roles propose blind and critique, then vote or, on an open question, revise."""

from moothall.domain.protocols.answer import CRITIQUE_PHASE, RANKING_PHASE, REVISION_PHASE
from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

_ROLES = {
    "strategist": "Look hardest at what the question is really for, and at what will still matter "
    "later.",
    "skeptic": "Look hardest at the premises: what is taken for granted, and what would show it "
    "to be false.",
    "risk_analyst": "Look hardest at how an answer could be wrong or do harm, and what would "
    "contain that.",
    "execution_planner": "Look hardest at the steps: whether each follows, and what must come "
    "first.",
    "cost_roi": "Look hardest at what each course costs and gives, and whether a simpler one would "
    "do.",
}
_MEMBERS = tuple(_ROLES)

CHARTER = (
    "You sit on a council that must give the person who asked the best answer. Use the facts you "
    "are given and what you know; say when a fact is missing, and invent none. Being right matters "
    "more than agreeing. Write in the language of the question."
)
MOTION_PHASE = Phase[str](
    name="motion",
    seats=("chair",),
    form=Form.MOTION,
    task="Write the motion that the members will vote on: one sentence that commits to "
    "the best-supported course of action. Reply with that sentence alone.",
)
RECORD_PHASE = Phase[str](
    name="record",
    seats=("chair",),
    form=Form.RECORD,
    stage="closing",
    quorum="none",
    task="The votes have been counted, and the result stands whatever you think of it. Write it up "
    "for the person who asked, from what the members said. Leave a list empty where they said "
    "nothing, and state no count or confidence: code adds those.",
)

_PHASES = (
    Phase[str](
        name="proposal",
        form=Form.PROPOSAL,
        sees=(),
        quorum="majority",
        task="Work the question through, and give your own answer to all of it. Your seat says "
        "where to look hardest, not what to conclude.",
    ),
    CRITIQUE_PHASE.model_copy(update={"sees": ("proposal",)}),
    REVISION_PHASE.model_copy(update={"sees": ("proposal", "critique")}),
    Phase[str](
        name="ballot",
        form=Form.BALLOT,
        sees=("proposal", "critique"),
        quorum="majority",
        task="Reply to the critiques of your own proposal, then cast your final vote. Change it if "
        "you were given a reason to: that others vote otherwise is no reason.",
    ),
    RANKING_PHASE,
    Phase[str](
        name="run_off",
        form=Form.RUN_OFF,
        stage="closing",
        sees=("proposal", "critique", "ballot"),
        quorum="majority",
        task="No option had a majority. Vote once more, between those that led, on the reasons "
        "given: how many chose each is no reason. If none has a majority now, nothing is chosen.",
    ),
)
# A ranking's reasons name answers by letters that only its voter knows.
_SHOWN_TO_THE_CHAIR = tuple(phase.name for phase in _PHASES if phase is not RANKING_PHASE)

COUNCIL = Protocol[str](
    name="council",
    verdict="majority",
    anonymous=True,
    charter=CHARTER,
    seats=(
        *(Seat[str](name=name, brief=brief) for name, brief in _ROLES.items()),
        Seat[str](name="chair", brief="You have no vote. Report the members' views fairly."),
    ),
    phases=(
        *(phase.model_copy(update={"seats": _MEMBERS}) for phase in _PHASES),
        RECORD_PHASE.model_copy(update={"sees": _SHOWN_TO_THE_CHAIR}),
    ),
)
