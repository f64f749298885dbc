"""The words for how a debate came out. "Go" and "stop" never stand for a seat's own words."""

from typing import Protocol

from moothall.adapters.formats.phrases import DOT
from moothall.application.messages.views import DebateView, Decision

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
    if decision.majority:
        return _named(decision.outcome, decision.on_motion) or ""
    return "no majority" if len(decision.votes) + len(decision.absent) > 1 else "no clear verdict"


def tally_line(decision: Decision) -> str:
    """Where the absent may be why nothing was decided, they come first and by name."""
    counts = [f"{votes} {choice}" for choice, votes in decision.tally.items()]
    if not decision.majority:
        absent = [f"absent: {', '.join(decision.absent)}"] if decision.absent else []
        return DOT.join([*absent, *counts])
    counts += [f"{len(decision.absent)} absent"] if decision.absent else []
    return DOT.join(counts) + f"  ({decision.confidence or 0:.0%} of seats agree)"


def motion_not_adopted(debate: DebateView, decision: Decision) -> str | None:
    """The words that the vote was on, unless a view shows them as the answer or the summary."""
    shown = (debate.topic, decision.answer, decision.summary)
    return None if decision.motion in shown else decision.motion


def summary_after_answer(decision: Decision) -> str:
    return "" if decision.summary in (decision.answer, *decision.conditions) else decision.summary


def dissent_heading(decision: Decision) -> str:
    """Where nothing won, nobody is a minority."""
    everyone = len(decision.minority_report) == len(decision.votes) > 1
    return "Positions" if everyone and not decision.majority else "Minority report"
