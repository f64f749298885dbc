"""How often debating changed what a vote on the blind first answers would have given."""

from collections import Counter
from collections.abc import Iterator

from moothall.application.messages.reports import BlindVotes
from moothall.application.ports.reports import Fact
from moothall.application.ports.store import Snapshot
from moothall.application.reports.projection import Load, Report
from moothall.application.timestamps import Span
from moothall.domain.events import DebateConcluded, Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.lifecycle import Status
from moothall.domain.rule_sets.registry import count
from moothall.domain.voting.blind_vote import effect_of_debating


class _BlindVotes(Report):
    name, description = "report_blind_votes", "report on blind votes"
    topics = (DebateConcluded.type,)
    batch = 10

    def facts_of(self, position: int, envelope: Envelope[Event], load: Load) -> Iterator[Fact]:
        event, debate = envelope.event, load(envelope.stream)
        counted = isinstance(event, DebateConcluded) and event.status is not Status.EXHAUSTED
        if not counted or debate.answer_key or debate.offline or debate.protocol.verdict == "none":
            return
        if effect := effect_of_debating(count(debate), debate.opened.brief.topic):
            yield Fact(position, effect, envelope.at, envelope.stream, envelope.seq, "")


BLIND_VOTES = _BlindVotes()


def blind_votes(snapshot: Snapshot, span: Span) -> BlindVotes:
    effects = Counter[str]()
    for (_, effect), debates in snapshot.report(BLIND_VOTES.name).count_by_day(span).items():
        effects[effect] += debates
    return BlindVotes(debates=effects.total(), **effects)
