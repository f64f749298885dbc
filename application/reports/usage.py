"""Calls, tokens, cost, latency and failures by model. Unknown is never added in as zero."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Self, TypeVar

from moothall.application.messages.reports import UsageLine
from moothall.application.ports.reports import Fact
from moothall.application.reports.marks import speaker_marks
from moothall.application.reports.projection import Load, SummedReport, Sums
from moothall.domain import events
from moothall.domain.debate.budgets import cost_of, currency_of, is_known
from moothall.domain.debate.state import Debate
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import AbandonedCall, Origin, Usage

N = TypeVar("N", int, float)


class UsageSums(Sums):
    model: str | None = None
    origin: Origin
    calls: int
    faults: dict[str, int]
    input_tokens: int | None = None
    output_tokens: int | None = None
    claimed_total_tokens: int | None = None
    calls_without_usage: int
    cached_tokens: int | None = None
    cost: float | None = None
    currency: str | None = None
    calls_without_cost: int
    timed_calls: int = 0
    latency_ms: int = 0
    max_latency_ms: int = 0

    def plus(self, other: Self) -> Self:
        return type(self)(
            model=self.model,
            origin=self.origin,
            calls=self.calls + other.calls,
            faults=dict(sorted((Counter(self.faults) + Counter(other.faults)).items())),
            input_tokens=_add(self.input_tokens, other.input_tokens),
            output_tokens=_add(self.output_tokens, other.output_tokens),
            claimed_total_tokens=_add(self.claimed_total_tokens, other.claimed_total_tokens),
            calls_without_usage=self.calls_without_usage + other.calls_without_usage,
            cached_tokens=_add(self.cached_tokens, other.cached_tokens),
            cost=_add(self.cost, other.cost),
            currency=self.currency,
            calls_without_cost=self.calls_without_cost + other.calls_without_cost,
            timed_calls=self.timed_calls + other.timed_calls,
            latency_ms=self.latency_ms + other.latency_ms,
            max_latency_ms=max(self.max_latency_ms, other.max_latency_ms),
        )

    @property
    def kind(self) -> str:
        """Only sums of one kind are added up, so two currencies never are."""
        return f"{self.origin} {self.model or ''}" + (f"\n{self.currency}" if self.currency else "")


class _Usage(SummedReport[UsageSums]):
    name, description = "report_usage", "report on usage"
    topics = (
        events.TurnRecorded.type,
        events.BallotCast.type,
        events.AttemptFailed.type,
        events.CallsAbandoned.type,
    )
    batch = 100
    sums = UsageSums

    def facts_of(
        self, position: int, envelope: Envelope[events.Event], load: Load
    ) -> Iterator[Fact]:
        """What a fork copied is counted in the debate that it was copied from."""
        event = envelope.event
        if isinstance(event, events.CallsAbandoned):
            for model in dict.fromkeys(call.model for call in event.calls):
                own = (call for call in event.calls if call.model == model)
                sums = reduce(UsageSums.plus, (_abandoned(load(envelope.stream), c) for c in own))
                yield _fact(position, envelope, sums)
        if not isinstance(event, events.Contribution) or event.origin is Origin.FORKED:
            return
        if (event.model or event.usage) and not _repeats_a_turn(
            load(envelope.stream), envelope.seq
        ):
            yield _fact(position, envelope, _one_call(load(envelope.stream), event))


USAGE = _Usage()


def _fact(position: int, envelope: Envelope[events.Event], sums: UsageSums) -> Fact:
    return Fact(position, sums.kind, envelope.at, envelope.stream, envelope.seq, sums.dump())


def usage_lines(totals: Iterable[UsageSums]) -> list[UsageLine]:
    """What the runner measured comes first, and then the claims."""
    in_order = sorted(totals, key=lambda s: (s.origin is not Origin.RUNNER, s.model or "", s.kind))
    return [
        UsageLine(
            **sums.model_dump(exclude={"cost", "timed_calls", "latency_ms", "max_latency_ms"}),
            # Nobody submits the calls that failed.
            failures=sum(sums.faults.values()) if sums.origin is Origin.RUNNER else None,
            cost=None if sums.cost is None else round(sums.cost, 10),
            mean_latency_ms=round(sums.latency_ms / sums.timed_calls) if sums.timed_calls else None,
            max_latency_ms=sums.max_latency_ms if sums.timed_calls else None,
            marks=speaker_marks(sums.model, sums.origin),
        )
        for sums in in_order
    ]


def _one_call(debate: Debate, event: events.Contribution) -> UsageSums:
    usage, latency_ms = event.usage or Usage(), event.call.latency_ms if event.call else 0
    cost = cost_of(event.usage, event.model, debate.prices) if event.call else None
    return UsageSums(
        model=event.model,
        origin=event.origin,
        calls=1,
        faults={event.fault: 1} if isinstance(event, events.AttemptFailed) else {},
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        claimed_total_tokens=usage.total_tokens,
        cached_tokens=usage.cached_tokens,
        currency=currency_of(event.model, debate.prices) if event.call else None,
        calls_without_usage=not is_known(usage),
        cost=cost,
        calls_without_cost=cost is None,
        timed_calls=event.call is not None,
        latency_ms=latency_ms,
        max_latency_ms=latency_ms,
    )


def _abandoned(debate: Debate, call: AbandonedCall) -> UsageSums:
    usage, cost = call.usage or Usage(), cost_of(call.usage, call.model, debate.prices)
    return UsageSums(
        model=call.model,
        origin=Origin.RUNNER,
        calls=1,
        faults={},
        cached_tokens=usage.cached_tokens,
        currency=currency_of(call.model, debate.prices),
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        calls_without_usage=not is_known(usage),
        cost=cost,
        calls_without_cost=cost is None,
    )


def _repeats_a_turn(debate: Debate, seq: int) -> bool:
    """A ballot read out of the turn just before it is the same reply, not another."""
    match [envelope.event for envelope in debate.history[seq - 2 : seq]]:
        case [events.TurnRecorded() as turn, events.BallotCast() as ballot]:
            return (turn.step, turn.seat) == (ballot.step, ballot.seat)
    return False


def _add(one: N | None, other: N | None) -> N | None:
    return other if one is None else one + (other or 0)
