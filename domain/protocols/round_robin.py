"""Debaters speak one at a time, round after round, with or without a moderator."""

from collections.abc import Iterator, Sequence

from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

MODERATOR, SCRIBE = "moderator", "scribe"

_DEBATE = (
    "If you have not spoken yet, state your position. If you have, answer the others and look "
    "for what you can agree on."
)
_SUMMARY = (
    "Sum up the whole debate: each debater's position, where they agree, where they still differ, "
    "and what follows."
)


def round_robin(debaters: Sequence[str], *, moderated: bool) -> Protocol[str]:
    """With no moderator, a scribe who takes no other part writes the final summary."""
    neutral = Seat[str](name=MODERATOR if moderated else SCRIBE, brief="You take no side.")
    summary = Phase[str](
        name="closing" if moderated else "summary",
        seats=(neutral.name,),
        form=Form.SYNTHESIS,
        stage="closing",
        quorum="none",
        task=_SUMMARY,
    )
    turns = [Phase[str](name="debate", seats=(d,), quorum="any", task=_DEBATE) for d in debaters]
    return Protocol[str](
        name="round-robin",
        rounds=3,
        charter="You take part in a debate held in rounds. Argue in good faith, be concrete and "
        "brief, invent no facts, and answer in the language of the question.",
        seats=(*(Seat[str](name=name) for name in debaters), neutral),
        phases=(*(_moderated(turns) if moderated else turns), summary),
    )


def _moderated(turns: list[Phase[str]]) -> Iterator[Phase[str]]:
    def moderating(name: str, task: str) -> Phase[str]:
        return Phase[str](name=name, seats=(MODERATOR,), quorum="none", task=task)

    opening = moderating("opening", "Open the debate: frame the question and what is at stake.")
    yield opening.model_copy(update={"stage": "opening"})
    for turn in turns[:-1]:
        yield turn
        yield moderating("interim", "Note the last point made, and put a question to the next.")
    yield turns[-1]
    yield moderating("round_summary", "Sum up this round, and name what is still open.")
