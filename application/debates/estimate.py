"""Estimating debates: each is opened as a draft that is never saved."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from moothall.application.debates.open import Opener
from moothall.application.messages.caller import Caller
from moothall.application.messages.estimate import Estimate, EstimateDebate, ModelEstimate
from moothall.application.ports.store import Store
from moothall.application.read_models.spending import costs
from moothall.domain.debate.budgets import cost_of, currency_of
from moothall.domain.debate.draft import Draft
from moothall.domain.events.fields import Price, Usage
from moothall.domain.rules.estimate import TOKENS_A_REPLY, forecast


def estimate(store: Store, opener: Opener, query: EstimateDebate, caller: Caller) -> Estimate:
    command = opener.with_files_read(query.ask)
    with store.reading() as snapshot:
        return estimate_all([opener.open(snapshot, command, caller)[0]])


def estimate_all(drafts: Iterable[Draft]) -> Estimate:
    """Of debates that have the same models and prices."""
    calls: dict[str, list[Usage]] = defaultdict(list)
    prices: Sequence[Price] = ()
    fewest, reply = 0, TOKENS_A_REPLY
    for draft in drafts:
        expected, prices = forecast(draft.debate, draft.read), draft.debate.opened.prices
        fewest, reply = fewest + expected.fewest_calls, expected.tokens_a_reply
        for model, usage in expected.calls:
            calls[model].append(usage)
    models = [_of_model(model, own, prices) for model, own in calls.items()]
    return Estimate(
        calls=sum(each.calls for each in models),
        fewest_calls=fewest,
        input_tokens=sum(each.input_tokens for each in models),
        output_tokens=sum(each.output_tokens for each in models),
        tokens_a_reply=reply,
        models=models,
        **costs([(each.cost, each.currency) for each in models]),
    )


def _of_model(model: str, calls: Sequence[Usage], prices: Sequence[Price]) -> ModelEstimate:
    tokens = {
        "input_tokens": sum(call.input_tokens or 0 for call in calls),
        "output_tokens": sum(call.output_tokens or 0 for call in calls),
    }
    return ModelEstimate(
        model=model,
        calls=len(calls),
        cost=cost_of(Usage(**tokens), model, prices),
        currency=currency_of(model, prices),
        **tokens,
    )
