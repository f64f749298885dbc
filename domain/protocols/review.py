"""Five reviewers list findings blind. Code checks each quotation, and all vote on what is left."""

from moothall.domain.protocols.definition import Form, Phase, Protocol, Seat

_FOCUS = {
    "correctness": "whether it does or says what it is meant to: logic, facts and edge cases",
    "security": "harm that someone could do through it, and what it gives away",
    "reliability": "what happens when something fails, comes twice, or grows",
    "evidence": "what is untested or unsupported",
    "clarity": "what will mislead the next reader, or be hard to change",
}
_REVIEWERS = tuple(_FOCUS)

REVIEW = Protocol[str](
    name="review",
    verdict="review",
    anonymous=True,
    charter="You are one of several reviewers of the material under Context. Report only problems "
    "that you can point to in it. In a diff, judge the change, and not the code that it leaves as "
    "it was. Write in the language of the question.",
    seats=tuple(
        Seat[str](name=name, brief=f"Look hardest at {focus}. Report a blocker of any kind.")
        for name, focus in _FOCUS.items()
    ),
    phases=(
        Phase[str](
            name="findings",
            seats=_REVIEWERS,
            form=Form.FINDINGS,
            stage="opening",
            sees=(),
            quorum="majority",
            task="Read all of the material, and list what is wrong with it, the worst first. A "
            "finding is dropped unless its quote is in the material, word for word. For something "
            "that is missing, quote the place where it belongs. If nothing is wrong, the list is "
            "empty.",
        ),
        Phase[str](
            name="verdicts",
            seats=_REVIEWERS,
            form=Form.VERDICTS,
            stage="closing",
            sees=(),
            quorum="majority",
            task="Check each finding against the material yourself. Confirm it if any problem that "
            "it names is real, and otherwise reject it. A blocker means that the material must "
            "not go ahead like this, so reject one that is too slight for that. A finding stands "
            "if more than half of the reviewers confirm it, and one blocker that stands stops the "
            "material.",
        ),
    ),
)
