"""Hosted models' prices, from the list that the genai-prices package carries."""

from decimal import Decimal

import genai_prices
from genai_prices.types import TieredPrices

from moothall.adapters.providers.names import ModelName
from moothall.domain.events.fields import Price

_PROVIDERS = {
    "openai": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
    "openrouter": "openrouter",
}
_RATES = ("input", "output", "cache_read", "cache_write")


def list_price(name: ModelName, prompt_tokens: int) -> Price | None:
    if name.is_program or name.kind not in _PROVIDERS:
        return None
    try:
        usage, provider = genai_prices.Usage(input_tokens=1), _PROVIDERS[name.kind]
        listed = genai_prices.calc_price(usage, name.model, provider_id=provider).model_price
    except LookupError:
        return None
    rates = {rate: _at(getattr(listed, f"{rate}_mtok", None), prompt_tokens) for rate in _RATES}
    if None in (rates["input"], rates["output"]):
        return None
    return Price(model=str(name), currency="USD", **rates)


def _at(rate: Decimal | TieredPrices | None, prompt_tokens: int) -> float | None:
    if isinstance(rate, TieredPrices):
        reached = (tier.price for tier in rate.tiers if prompt_tokens > tier.start)
        rate = max([rate.base, *reached])
    return None if rate is None else float(rate)
