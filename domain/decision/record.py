"""A decision's wording: the chair's if it passed the checks, else assembled from the turns."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from moothall.domain.choices import (
    Option,
    Outcome,
    Vote,
)
from moothall.domain.debate.anonymous_labels import labels_of
from moothall.domain.debate.draft import Draft
from moothall.domain.events import TurnRecorded
from moothall.domain.events.fields import Dissent, Record
from moothall.domain.parsing.model_reply import split_thinking
from moothall.domain.parsing.record_fields import (
    AT_LEAST,
    SIZES,
    Size,
    failed_check,
    flaw_in,
    normalise,
)
from moothall.domain.parsing.reply_schemas import Fields, read_fields
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import TextRef, distinct, shorten
from moothall.domain.voting.tally import Tally

_ASSEMBLED = SIZES | {
    "summary": Size(2, 260),
    "rationale": Size(3, 280),
    "tradeoffs": Size(5, 240),
    "risks": Size(5, 240),
    "actions": Size(6, 240),
}
_DISSENT = Size(2, 240)
_POSITION_CHARS = 400

# Placeholder text for fields that the seats' replies did not fill.
_FILLERS = {
    "summary": ("No seat gave a recommendation that could be quoted.",),
    "rationale": ("No seat gave a reason that could be quoted.",),
    "tradeoffs": ("The seats named few tradeoffs, so this list may be incomplete.",),
    "risks": (
        "The seats named few risks, so this list may be incomplete.",
        "A risk that nobody named has no plan behind it.",
    ),
    "actions": ("Read the transcript before acting on this.", "Name an owner and a review date."),
}
_CRITERIA = {
    Outcome.GO: "Go ahead, and stop to reconsider if one of the top risks comes true.",
    Outcome.ITERATE: "Go ahead only once the conditions and objections raised have been met.",
    Outcome.STOP: "Do not go ahead; ask again only if the reasons against have changed.",
    None: "Nothing won a majority; narrow the choice or add facts, then ask again.",
}


class Piece(NamedTuple):
    words: str
    source: TextRef | None = None


def minority_report(quoter: "Quoter", tally: Tally) -> tuple[Dissent, ...]:
    """The dissenters' reasons and conditions. In a stalemate, every ballot is quoted."""
    undecided = tally.outcome is None and tally.agreeing is None
    return tuple(
        Dissent(
            seat=ballot.seat,
            reasons=quoter.keep(quoter.choose(quoter.quote(ballot.reasons), _DISSENT)),
            conditions=quoter.keep(quoter.choose(quoter.quote(ballot.conditions), _DISSENT)),
        )
        for ballot in (tally.ballots if undecided else tally.dissenters)
    )


def last_positions(quoter: "Quoter") -> Record:
    """Each speaker's last position, used when nobody wrote a summary."""
    debate = quoter.draft.debate
    spoken = (turn.event for turn in debate.turns)
    last = {t.seat: t.speech for t in spoken if debate.phase_of(t.step).quorum != "none"}
    pieces = [
        Piece(f"{seat}: {quoter.fit(piece.words, _POSITION_CHARS)}", speech)
        for seat, speech in last.items()
        for piece in quoter.quote([speech])
    ]
    note = Piece("No summary was written; these are the speakers' last words.")
    return Record(worded_by="code", summary=quoter.keep([note, *pieces]))


def write_record(quoter: "Quoter", tally: Tally) -> Record:
    chair = quoter.draft.debate.last_turn(Form.RECORD)
    worded = quoter.normalise(quoter.fields(chair)) if chair else {}
    if chair and not quoter.failed_check(worded):
        pieces = {
            name: [Piece(quoter.named(item), chair.speech) for item in items]
            for name, items in worded.items()
        }
        return Record(worded_by="chair", **{name: quoter.keep(p) for name, p in pieces.items()})

    pieces = _assemble(quoter, tally)
    if chair and worded["summary"]:  # a person in the chair may give a summary and no more
        pieces["summary"] = [Piece(worded["summary"][0], chair.speech)]
    return Record(worded_by="code", **{name: quoter.keep(p) for name, p in pieces.items()})


def _assemble(quoter: "Quoter", tally: Tally) -> dict[str, list[Piece]]:
    """Take one item from each seat in turn, those who carried the vote first."""
    carried = [b for b in tally.ballots if b not in tally.dissenters] or list(tally.ballots)
    winners = [ballot.seat for ballot in carried]
    everyone = [*winners, *(seat for seat in tally.voters if seat not in winners)]
    # A proposal that its author went on to abandon must not speak for the decision.
    turned = {seat for seat, _, _ in tally.changes}
    steady = [seat for seat in winners if seat not in turned]
    reasons = _in_turn(quoter.quote(ballot.reasons) for ballot in carried)
    conditions = _in_turn(
        quoter.quote(ballot.conditions) for ballot in carried if ballot.choice is Vote.CONDITIONAL
    )
    motion = quoter.draft.debate.last_turn(Form.MOTION)
    carried_it = tally.outcome in (Outcome.GO, Outcome.ANSWERED)
    adopted = quoter.quote([motion.speech]) if motion and carried_it else []
    sources = {
        "summary": adopted or quoter.draw("recommendation", steady) or reasons,
        "rationale": quoter.draw("rationale", steady) + reasons,
        "tradeoffs": quoter.draw("critiques", everyone),
        "risks": quoter.draw("risks", everyone) + quoter.draw("open_questions", everyone),
        "actions": conditions + quoter.draw("actions", steady if _against(tally) else everyone),
        "why": reasons + quoter.draw("recommendation", steady),
    }
    chosen = {name: quoter.choose(found, _ASSEMBLED[name]) for name, found in sources.items()}
    quoter.fill(chosen, tally)
    return chosen


def _against(tally: Tally) -> bool:
    """Whether the other seats' plans are for a course that was not taken."""
    return tally.outcome is Outcome.STOP or isinstance(tally.outcome, Option)


def _agreement(tally: Tally) -> str:
    seats = len(tally.voters)
    if tally.outcome is None:
        return f"No option was chosen by more than half of the {seats} seats."
    agreed = len(tally.ballots) - len(tally.dissenters)
    return (
        f"Of {seats} seats, {agreed} voted for this outcome, {len(tally.dissenters)} otherwise "
        f"and {len(tally.absent)} not at all."
    )


def _in_turn(lists: Iterable[list[Piece]]) -> list[Piece]:
    return [piece for row in zip_longest(*lists) for piece in row if piece]


class Quoter:
    """Copies words out of replies, remembering where each came from."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._seats = {label: seat for seat, label in labels_of(draft.debate).items()}
        self._fields: dict[int, Fields] = {}

    normalise = staticmethod(normalise)
    failed_check = staticmethod(failed_check)
    flaw_in = staticmethod(flaw_in)

    def fit(self, words: str, chars: int) -> str:
        return shorten(words, chars)

    def fill(self, chosen: dict[str, list[Piece]], tally: Tally) -> None:
        """Add stock sentences, so that no list of an assembled record is short."""
        outcome = Outcome.GO if isinstance(tally.outcome, Option) else tally.outcome
        chosen["stop_go_criteria"] = [Piece(_CRITERIA[outcome])]
        chosen["tradeoffs"].append(Piece(_agreement(tally)))
        chosen["why"] = chosen["why"] or [Piece(_agreement(tally))]
        for name, fillers in _FILLERS.items():
            chosen[name] += map(Piece, fillers[: max(0, AT_LEAST[name] - len(chosen[name]))])

    def read_fields(self, form: Form, said: str) -> Fields | None:
        return read_fields(form, said)

    def fields(self, turn: TurnRecorded) -> Fields:
        if turn.index not in self._fields:
            source, form = turn.raw or turn.speech, self.draft.debate.phase_of(turn.step).form
            said = split_thinking(self.draft.read([source]).get(source.commitment, ""))[1]
            main = {Form.CRITIQUE: "critiques", Form.RECORD: "summary"}.get(form, "recommendation")
            self._fields[turn.index] = self.read_fields(form, said) or {main: [said]}
        return self._fields[turn.index]

    def draw(self, name: str, seats: list[str]) -> list[Piece]:
        latest_first = [turn.event for turn in reversed(self.draft.debate.turns)]
        return _in_turn(
            [
                Piece(item, turn.speech)
                for turn in latest_first
                if turn.seat == seat
                for item in self.fields(turn).get(name, ())
            ]
            for seat in seats
        )

    def quote(self, refs: Sequence[TextRef]) -> list[Piece]:
        bodies = self.draft.read(refs)
        return [Piece(bodies[ref.commitment], ref) for ref in refs if ref.commitment in bodies]

    def named(self, words: str) -> str:
        """Replace anonymous labels with seat names, which are what readers of the record know."""
        return re.sub(r"\bMember [A-Z]{1,2}\b", lambda m: self._seats.get(m[0], m[0]), words)

    def choose(self, pieces: list[Piece], size: Size) -> list[Piece]:
        short = (p._replace(words=self.fit(self.named(p.words), size.chars)) for p in pieces)
        sound = (p for p in short if not (self.flaw_in(p.words) or self._echoes(p.words)))
        return distinct(sound, lambda piece: piece.words)[: size.items]

    def _echoes(self, words: str) -> bool:
        """Whether the words only repeat the question, as small models do to fill a field."""
        topic = self.quote([self.draft.debate.opened.brief.topic])
        return words.endswith("?") and any(words.endswith(t.words.strip()) for t in topic)

    def keep(self, pieces: list[Piece]) -> tuple[TextRef, ...]:
        return tuple(self.draft.keep(*piece) for piece in pieces)
