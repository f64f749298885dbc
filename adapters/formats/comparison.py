"""Two debates side by side, in plain text."""

from collections.abc import Iterator

from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.phrases import DOT
from moothall.application.messages.diff import Comparison, Side
from moothall.domain.debate.seats import HUMAN


def side_by_side(found: Comparison) -> list[tuple[str, str, str]]:
    """What is compared, and each debate's value for it. A row that neither fills is left out."""
    seats = list(found.a.models | found.b.models)
    pairs = zip(_rows(found.a, seats), _rows(found.b, seats), strict=True)
    return [(name, one, other) for (name, one), (_, other) in pairs if one or other]


def _rows(side: Side, seats: list[str]) -> Iterator[tuple[str, str]]:
    yield from (("topic", side.topic), ("protocol", side.protocol), ("status", side.status))
    yield "outcome", outcome_label(side) or ""
    yield "tally", DOT.join(f"{votes} {choice}" for choice, votes in side.tally.items())
    for seat in seats:
        holder = side.models.get(seat, "") or (HUMAN if seat in side.models else "")
        yield seat, DOT.join(filter(None, (side.votes.get(seat), holder)))
    yield "summary", side.summary or ""


def parting_line(found: Comparison) -> str:
    if (at := found.parting) is None:
        return "Every turn and ballot is the same in both."
    sides = ((found.a.id, at.a_seq), (found.b.id, at.b_seq))
    where = ", ".join(f"event {seq} of {name}" if seq else f"not in {name}" for name, seq in sides)
    return (
        f"They part at {at.seat}'s {at.phase} in round {at.round} ({where}); "
        f"turns and ballots alike: {found.shared}."
    )
