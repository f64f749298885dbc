"""The words for how a debate came out. "Go" and "stop" never stand for a seat's own words."""

from typing import NamedTuple, Protocol

from moothall.adapters.formats.phrases import DOT, model_of
from moothall.application.messages.views import DebateView, Decision, ReviewFinding

_OF_A_MOTION = {"go": "answered", "stop": "no answer adopted"}


class Listed(Protocol):
    """A debate as a list, a search or a report has it."""

    @property
    def outcome(self) -> str | None: ...

    @property
    def on_motion(self) -> bool: ...

    @property
    def split(self) -> bool: ...


def outcome_label(debate: Listed) -> str | None:
    """Under rules 1, a motion that was carried is stored as `go` even if it says not to act."""
    return "no majority" if debate.split else _named(debate.outcome, debate.on_motion)


def _named(outcome: str | None, on_motion: bool) -> str | None:
    return _OF_A_MOTION.get(outcome, outcome) if outcome and on_motion else outcome


def headline(decision: Decision) -> str:
    """A word or two, or an option's name. `decision.answer`, if there is one, goes with it."""
    if not decision.tally:
        return "synthesis"
    if decision.on_motion and decision.outcome is None:
        return _OF_A_MOTION["stop"]
    if decision.answers and not decision.majority:
        return "tie"
    if decision.majority:
        return _named(decision.outcome, decision.on_motion) or ""
    return "no majority" if len(decision.votes) + len(decision.absent) > 1 else "no clear verdict"


def tally_line(decision: Decision) -> str:
    """Where the absent may be why nothing was decided, they come first and by name."""
    counts = _counts(decision)
    if not decision.majority:
        absent = [f"absent: {', '.join(decision.absent)}"] if decision.absent else []
        return DOT.join([*absent, *counts])
    counts += [f"{len(decision.absent)} absent"] if decision.absent else []
    agree = "" if decision.confidence is None else f"  ({decision.confidence:.0%} of seats agree)"
    return DOT.join(counts) + agree


def _counts(decision: Decision) -> list[str]:
    tally = decision.tally.items()
    match decision.method:
        case "findings":
            return [f"{n} {standing}" for standing, n in tally if n] or ["no findings"]
        case "short_answers":
            return [f"{n} for {answer}" for answer, n in tally if n] or ["no short answers"]
        case "schulze":
            places = ", ".join(f"{answer.place}. {answer.seat}" for answer in decision.answers)
            return [f"ranked by Schulze's method: {places}"]
    return [f"{n} {choice}" for choice, n in tally]


def motion_not_adopted(debate: DebateView, decision: Decision) -> str | None:
    """The words that the vote was on, unless a view shows them as the answer or the summary."""
    shown = (debate.topic, decision.answer, decision.summary)
    return None if decision.motion in shown else decision.motion


def summary_after_answer(decision: Decision) -> str:
    if decision.answers and not decision.worded_by:  # it is only the whole answer's start
        return ""
    return "" if decision.summary in (decision.answer, *decision.conditions) else decision.summary


def whole_answer(decision: Decision) -> str:
    """The answer in full, unless a view shows those very words already."""
    shown = (decision.answer, decision.motion, summary_after_answer(decision))
    written = decision.answers or decision.worded_by == "chair"
    return (
        decision.synthesis
        if written and decision.synthesis not in (*shown, *decision.conditions)
        else ""
    )


def whole_answer_heading(decision: Decision) -> str:
    return "The tied answers" if decision.answers and not decision.majority else "The whole answer"


class Ranked(NamedTuple):
    place: int
    seat: str
    notes: str
    """Its short answer and its model."""
    words: str
    """The answer in full, unless a view shows it already."""


def ranked(debate: DebateView, decision: Decision) -> list[Ranked]:
    """The answers to an open question, the best first."""
    turns, shown = {turn.index: turn for turn in debate.transcript}, whole_answer(decision)
    found = []
    for answer in decision.answers:
        turn = turns.get(answer.turn)
        notes = DOT.join(filter(None, (answer.short, model_of(turn) if turn else None)))
        words = turn.content if turn else ""
        repeated = answer.place == 1 and (words in shown or words == answer.short)
        found.append(Ranked(answer.place, answer.seat, notes, "" if repeated else words))
    return found


def further_lists(decision: Decision) -> list[tuple[str, list[str]]]:
    lists = ("Alternatives", decision.alternatives), ("Open questions", decision.open_questions)
    return [(heading, items) for heading, items in lists if items]


def finding_groups(decision: Decision) -> list[tuple[str, list[ReviewFinding]]]:
    groups = {
        "Findings": decision.findings,
        "Disputed findings": decision.disputed_findings,
        "Rejected findings": decision.rejected_findings,
        "Set aside: the quotation is not in the context": decision.set_aside_findings,
    }
    return [(heading, findings) for heading, findings in groups.items() if findings]


def finding_line(finding: ReviewFinding) -> str:
    """All but its problem and its quotation."""
    place = f"{finding.file}:{finding.line}" if finding.file and finding.line else finding.file
    if finding.number is None:
        return DOT.join(filter(None, (finding.severity, place, f"from {finding.raised_by[0]}")))
    votes = f"{len(finding.confirmed_by)} confirm, {len(finding.rejected_by)} reject"
    return DOT.join([f"No. {finding.number}", finding.severity, place, votes])


def dissent_heading(decision: Decision) -> str:
    """Where nothing won, nobody is a minority."""
    everyone = len(decision.minority_report) == len(decision.votes) > 1
    return "Positions" if everyone and not decision.majority else "Minority report"


def finding_words(finding: ReviewFinding) -> str:
    """Findings on one line are merged, though they may not say the same."""
    return "\n\n".join([finding.problem, *(f"Also: {each}" for each in finding.other_wordings)])
