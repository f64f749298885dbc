"""Neutral seats answer blind. Only if they differ do they critique, revise and rank."""

from collections.abc import Sequence

from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

CHARTER = (
    "You are one of several members who work on the same question apart, so that the person who "
    "asked gets the best answer. Use the facts you are given and what you know; say when a fact is "
    "missing, and invent none. Being right matters more than agreeing. Write in the language of "
    "the question."
)
CRITIQUE_PHASE = Phase[str](
    name="critique",
    form=Form.CRITIQUE,
    quorum="majority",
    task="Check each other member's work, redoing any calculation or step that it rests on. Say "
    "exactly what is wrong or missing in it. Do not invent a fault where there is none.",
)
REVISION_PHASE = Phase[str](
    name="revision",
    form=Form.ANSWER,
    quorum="majority",
    task="Reply to the critiques of your own answer, then give your final answer. Mend what was "
    "shown to be wrong, and take what is better in the others. Keep your conclusion unless you "
    "were given a reason to change it: that others hold another is no reason.",
)
RANKING_PHASE = Phase[str](
    name="ranking",
    form=Form.RANKING,
    stage="closing",
    quorum="majority",
    task="Work out the key result yourself, then rank all the answers above, even if none is "
    "right. Judge first whether each is correct, then how fully it serves the person who asked. "
    "Length, confidence and the order in which they are shown count for nothing.",
)


def answer(members: Sequence[str]) -> Protocol[str]:
    blind = Phase[str](
        name="answer",
        form=Form.ANSWER,
        stage="opening",
        sees=(),
        quorum="majority",
        task="Answer the question as well as you can, as if yours were the only answer.",
    )
    phases = (blind, CRITIQUE_PHASE, REVISION_PHASE, RANKING_PHASE)
    return Protocol[str](
        name="answer",
        verdict="answer",
        anonymous=True,
        charter=CHARTER,
        seats=tuple(Seat[str](name=name) for name in members),
        phases=tuple(phase.model_copy(update={"seats": tuple(members)}) for phase in phases),
    )
