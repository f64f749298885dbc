"""What some calls took. A part that is unknown makes its sum unknown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from moothall.domain.debate.budgets import cost_of, currency_of, sum_if_known
from moothall.domain.events import AttemptFailed, Contribution
from moothall.domain.events.fields import Price, Step, Usage


class Expense(NamedTuple):
    calls: int
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    currency: str | None
    milliseconds: int


def expense_of(contributions: Iterable[Contribution], prices: Sequence[Price]) -> Expense:
    """The time is that of the slowest seat in each step, since seats are asked at once."""
    calls, waits = [], Counter[tuple[Step, str]]()
    for each in contributions:
        if each.call:
            calls.append(_one_call(each, prices))
            waits[each.step, each.seat] += each.call.latency_ms
    slowest = {step: wait for (step, _), wait in sorted(waits.items(), key=lambda pair: pair[1])}
    return total(calls)._replace(milliseconds=sum(slowest.values()))


def total(expenses: Sequence[Expense]) -> Expense:
    currencies = {each.currency for each in expenses if each.cost}
    cost = sum_if_known([each.cost for each in expenses]) if len(currencies) <= 1 else None
    return Expense(
        calls=sum(each.calls for each in expenses),
        input_tokens=sum_if_known([each.input_tokens for each in expenses]),
        output_tokens=sum_if_known([each.output_tokens for each in expenses]),
        cost=cost,
        currency=next(iter(currencies), None) if cost else None,
        milliseconds=sum(each.milliseconds for each in expenses),
    )


def _one_call(event: Contribution, prices: Sequence[Price]) -> Expense:
    if isinstance(event, AttemptFailed) and not (event.raw or event.usage):  # nothing came back
        return Expense(1, 0, 0, 0, None, 0)
    usage, cost = event.usage or Usage(), cost_of(event.usage, event.model, prices)
    currency = currency_of(event.model, prices)
    return Expense(1, usage.input_tokens, usage.output_tokens, cost, currency, 0)
