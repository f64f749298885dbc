"""Adding up calls. What is unknown is never added in as zero, nor one currency to another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from moothall.application.messages import views
from moothall.application.read_models.documents import ContributionEntry, Spent
from moothall.domain.debate.budgets import sum_if_known
from moothall.domain.events.fields import Usage


def spending(entries: Iterable[ContributionEntry], abandoned: Sequence[Spent]) -> views.Spending:
    calls: list[ContributionEntry | Spent] = [e for e in entries if e.latency_ms is not None]
    answered = len(calls)
    calls += [call for call in abandoned if call.usage or not calls]
    usages = [call.usage or Usage() for call in calls]
    return views.Spending(
        calls=answered,
        abandoned_calls=len(abandoned),
        input_tokens=sum_if_known([usage.input_tokens for usage in usages]),
        output_tokens=sum_if_known([usage.output_tokens for usage in usages]),
        cached_tokens=sum(usage.cached_tokens or 0 for usage in usages),
        **costs([(call.cost, call.currency) for call in calls]),
    )


def costs(amounts: Sequence[tuple[float | None, str | None]]) -> dict[str, Any]:
    """The fields of `views.Costs`, from each call's cost and currency."""
    sums: dict[str | None, float] = defaultdict(float)
    for amount, currency in amounts:
        if amount:  # the offline provider is free in any currency
            sums[currency] += amount
    known = len(sums) <= 1 and all(amount is not None for amount, _ in amounts)
    return {
        "cost": sum(sums.values()) if known else None,
        "currency": next(iter(sums), None) if known else None,
        "costs": [views.Money(amount=amount, currency=each) for each, amount in sums.items()],
    }
