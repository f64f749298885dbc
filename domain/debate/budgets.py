"""What a debate has spent on models, and whether a budget is used up."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from moothall.domain.errors import InvalidInput
from moothall.domain.events import Contribution
from moothall.domain.events.fields import Limits, Model, Price, Usage
from moothall.domain.values import OFFLINE

N = TypeVar("N", int, float)

_BYTES_PER_TOKEN = 3  # English runs nearer four; erring low keeps a prompt inside its window


def estimate_tokens(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts) // _BYTES_PER_TOKEN + 1


def is_known(usage: Usage | None) -> bool:
    return usage is not None and None not in (usage.input_tokens, usage.output_tokens)


def sum_if_known(amounts: Sequence[N | None]) -> N | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if len(known) == len(amounts) else None


def price_of(model: str | None, prices: Iterable[Price]) -> Price | None:
    return next((price for price in prices if price.model == model), None)


def currency_of(model: str | None, prices: Iterable[Price]) -> str | None:
    return price.currency if (price := price_of(model, prices)) else None


def cost_of(usage: Usage | None, model: str | None, prices: Iterable[Price]) -> float | None:
    """In the price's currency. None if the usage or the model's price is unknown."""
    if model == OFFLINE:
        return 0
    price = price_of(model, prices)
    if not (price and usage) or usage.input_tokens is None or usage.output_tokens is None:
        return None
    cost, unread = usage.output_tokens * price.output, usage.input_tokens
    for tokens, rate in (
        (usage.cached_tokens, price.cache_read),
        (usage.cache_write_tokens, price.cache_write),
    ):
        if tokens and rate is not None and tokens <= unread:
            cost, unread = cost + tokens * rate, unread - tokens
    return (unread * price.input + cost) / 1_000_000


def charge_for(event: Contribution, prices: Iterable[Price]) -> tuple[int, float]:
    """The tokens and cost that a budget counts for one call."""
    if not (usage := event.call and (event.call.estimate or event.usage)):
        return 0, 0
    tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
    return tokens, cost_of(usage, event.model, prices) or 0


def require_prices(limits: Limits, models: Iterable[Model], prices: Sequence[Price]) -> None:
    if limits.cost is None:
        return
    paid = [model.name for model in models if model.name != OFFLINE]
    for name in paid:
        if price_of(name, prices) is None:
            raise InvalidInput(f"A limit on cost needs a price for {name}.").about("max_cost")
    if len(currencies := {currency_of(name, prices) or "one not named" for name in paid}) > 1:
        named = " and ".join(sorted(currencies))
        raise InvalidInput(
            f"A limit on cost needs prices in one currency, not {named}; "
            "give each model's price, or name the currency of yours."
        ).about("max_cost")
