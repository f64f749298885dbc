"""The council: five roles propose blind, critique and vote blind; a chair writes the record."""

from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

_ROLES = {
    "strategist": "Judge by what will still matter in a few years, and by how well the choice fits "
    "where these people are heading.",
    "skeptic": "Test the premises. Ask what is being taken for granted and what evidence would "
    "show it to be false.",
    "risk_analyst": "Look for the ways this could go wrong, how bad each would be, and what would "
    "contain the harm.",
    "execution_planner": "Work out what must happen first, what it depends on, and how long it "
    "would really take.",
    "cost_roi": "Weigh everything that would be spent, upkeep included, against what comes back "
    "and when.",
}
_MEMBERS = tuple(_ROLES)

CHARTER = (
    "You sit on a council that must reach a reasoned decision. Be concrete and brief. Use "
    "the facts you are given, say when one is missing, and invent none. Disagree when you have "
    "cause to. Answer in the language of the question."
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
    task="The votes have been counted and the result stands. Word the record of that "
    "result for someone who was not here, from what the members said.",
)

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
        Phase[str](
            name="proposal",
            seats=_MEMBERS,
            form=Form.PROPOSAL,
            sees=(),
            quorum="majority",
            task="Give your own answer to the question, from the standpoint of your seat.",
        ),
        Phase[str](
            name="critique",
            seats=_MEMBERS,
            form=Form.CRITIQUE,
            sees=("proposal",),
            quorum="majority",
            task="Find the weak points in the other proposals, and defend yours where it holds.",
        ),
        MOTION_PHASE.model_copy(update={"sees": ("proposal", "critique")}),
        Phase[str](
            name="ballot",
            seats=_MEMBERS,
            form=Form.BALLOT,
            sees=("proposal", "critique"),
            quorum="majority",
            task="Cast your final vote. Change your mind if the arguments warrant it, but not "
            "for the sake of agreeing.",
        ),
        RECORD_PHASE,
    ),
)
