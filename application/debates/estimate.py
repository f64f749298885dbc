"""Estimating a debate: it is opened as a draft that is never saved."""

from collections.abc import Sequence

from moothall.application.debates.open import Opener
from moothall.application.messages.caller import Caller
from moothall.application.messages.estimate import Estimate, EstimateDebate, ModelEstimate
from moothall.application.ports.store import Store
from moothall.application.read_models.spending import costs
from moothall.domain.debate.budgets import cost_of, currency_of
from moothall.domain.events.fields import Price, Usage
from moothall.domain.rules.estimate import forecast


def estimate(store: Store, opener: Opener, query: EstimateDebate, caller: Caller) -> Estimate:
    command = opener.with_files_read(query.ask)
    with store.reading() as snapshot:
        draft, _ = opener.open(snapshot, command, caller)
        expected = forecast(draft.debate, draft.read)
    models = [
        _of_model(model, [u for m, u in expected.calls if m == model], draft.debate.opened.prices)
        for model in dict.fromkeys(model for model, _ in expected.calls)
    ]
    return Estimate(
        calls=len(expected.calls),
        fewest_calls=expected.fewest_calls,
        input_tokens=sum(each.input_tokens for each in models),
        output_tokens=sum(each.output_tokens for each in models),
        tokens_a_reply=expected.tokens_a_reply,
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
