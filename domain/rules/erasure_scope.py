"""Where a debate's texts are, in words, and the copies that no redaction can reach."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from moothall.domain.debate.state import Debate
from moothall.domain.events import (
    AnswerKeySet,
    BallotCast,
    ContextInterjected,
    Contribution,
    DebateOpened,
    TurnRecorded,
)
from moothall.domain.events.github import PullRequestOpened, RatificationStarted, SyncStarted
from moothall.domain.texts import TextRef
from moothall.domain.values import OFFLINE

_MOST_NAMED = 4
_OF_THE_OPENING = {
    **dict.fromkeys(("topic", "title", "goals", "constraints"), "the question"),
    "context": "a context document",
    "protocol": "the templates",
    "follows": "a copy from the earlier debate",
}
_OF_AN_EVENT = {
    "answer_key.set": "the answer key",
    "hindsight.recorded": "a note in hindsight",
    "decision.signed_off": "a sign-off's note",
    "hold.placed": "the reason for a hold",
    "hold.released": "the reason for releasing a hold",
    "context.interjected": "an interjection",
    "debate.concluded": "the decision's wording",
    "debate.force_closed": "the reason for stopping",
    "texts.redacted": "an earlier redaction's reason",
    "settings.changed": "the templates",
}


class Place(NamedTuple):
    seq: int
    event: str
    kind: str
    commitment: str


def places_of(debate: Debate, commitments: Collection[str]) -> Iterator[Place]:
    """Where each of these texts first appears. A prompt's digest is nobody's words."""
    unseen = set(commitments)
    for envelope in debate.history:
        for path, commitment in _fields(envelope.event, ()):
            if commitment in unseen and path[0] != "call":
                unseen.remove(commitment)
                yield Place(envelope.seq, envelope.event.type, ".".join(path), commitment)


def erased_parts(debate: Debate, commitments: Collection[str]) -> list[tuple[int, str]]:
    """Each event that these texts were first in, and what a reader would call them."""
    places = places_of(debate, commitments)
    return list(dict.fromkeys((place.seq, _called(debate, place)) for place in places))


def erased_in_words(parts: Sequence[str]) -> str:
    """Such as "erased turn 4 (cost_roi)"."""
    more = [f"and {len(parts) - _MOST_NAMED:,} more"] if len(parts) > _MOST_NAMED else []
    return "erased " + (", ".join([*parts[:_MOST_NAMED], *more]) or "nothing that was left")


def _called(debate: Debate, place: Place) -> str:
    match event := debate.history[place.seq - 1].event:
        case TurnRecorded():
            return f"turn {event.index} ({event.seat})"
        case BallotCast():
            return f"a ballot ({event.seat})"
        case Contribution():
            return f"a failed attempt ({event.seat})"
        case DebateOpened():
            field = place.kind.removeprefix("brief.").partition(".")[0]
            return _OF_THE_OPENING.get(field, f"the {field}")
        case AnswerKeySet() if place.kind != "key":
            return "the evaluation's name"
    return _OF_AN_EVENT.get(place.event, f"the texts of event {place.seq}")


def _fields(value: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, TextRef):
        yield path, value.commitment
    elif isinstance(value, BaseModel):
        for name, field in vars(value).items():
            yield from _fields(field, (*path, name))
    elif isinstance(value, tuple):
        for item in value:
            yield from _fields(item, path)


def out_of_reach(debate: Debate) -> list[str]:
    """One sentence for each kind of copy that the log says may exist. None holds a text."""
    copies, models = [], set()
    for envelope in debate.history:
        match event := envelope.event:
            case Contribution() if event.call and event.model and event.model != OFFLINE:
                models.add(event.model)
            case SyncStarted():
                copies.append(
                    f"The comments on GitHub {event.target_type} {event.target_id}, until the "
                    "next `moothall github sync`, and their edit history even then."
                )
            case ContextInterjected() if event.comment_id:
                copies.append(f"The GitHub comment {event.comment_id}, which was taken in.")
            case RatificationStarted():
                copies.append(f"The GitHub branch and commit of ADR {event.adr_number}.")
            case PullRequestOpened():
                copies.append(f"GitHub pull request {event.number}.")
    if debate.imported:
        copies.append(f"The original that was imported from {debate.imported.event.source}.")
    if models:
        copies.append(f"What the providers of {', '.join(sorted(models))} were sent, and wrote.")
    copies.append("Bundles, backups, and exports that were printed, served, moved or copied.")
    return list(dict.fromkeys(copies))
