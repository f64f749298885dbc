"""Which events a prompt held, kept as spans: a list for each turn would grow with its square."""

from collections.abc import Collection
from itertools import groupby

from moothall.domain.debate.state import Debate
from moothall.domain.events import BallotCast, ContextInterjected, Event, TurnRecorded
from moothall.domain.events.fields import Shown


def spans_of(debate: Debate, seqs: Collection[int]) -> tuple[tuple[int, int], ...]:
    tellable = (envelope.seq for envelope in debate.history if _tellable(envelope.event))
    runs = [list(run) for held, run in groupby(tellable, set(seqs).__contains__) if held]
    return tuple((run[0], run[-1]) for run in runs)


def events_shown(debate: Debate, shown: Shown) -> list[int]:
    spanned = (e for first, last in shown.spans for e in debate.history[first - 1 : last])
    return [envelope.seq for envelope in spanned if _tellable(envelope.event)]


def _tellable(event: Event) -> bool:
    if isinstance(event, BallotCast):
        return not event.opening
    return isinstance(event, TurnRecorded | ContextInterjected)
