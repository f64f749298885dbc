"""What a debate has spent on models, and whether a budget is used up."""

from collections.abc import Iterable

from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Limits, Model, Price, Usage
from moothall.domain.values import OFFLINE

_BYTES_PER_TOKEN = 3  # English runs nearer four; erring low keeps a prompt inside its window


def estimate_tokens(*texts: str) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts) // _BYTES_PER_TOKEN + 1


def is_known(usage: Usage | None) -> bool:
    return usage is not None and None not in (usage.input_tokens, usage.output_tokens)


def cost_of(usage: Usage | None, model: str | None, prices: Iterable[Price]) -> float | None:
    """None if the usage or the model's price is unknown."""
    if model == OFFLINE:
        return 0
    price = next((price for price in prices if price.model == model), None)
    if not (price and usage) or usage.input_tokens is None or usage.output_tokens is None:
        return None
    return (usage.input_tokens * price.input + usage.output_tokens * price.output) / 1_000_000


def require_prices(limits: Limits, models: Iterable[Model], prices: Iterable[Price]) -> None:
    priced = {OFFLINE, *(price.model for price in prices)}
    for model in models:
        if limits.cost is not None and model.name not in priced:
            raise InvalidInput(f"A limit on cost needs a price for {model.name}.")
