"""Shared prefixes, providers' caches, list prices, currencies and dry runs."""

from itertools import takewhile

import pytest

from moothall.application.messages.commands import Ask
from moothall.application.messages.estimate import EstimateDebate
from moothall.application.messages.queries import ListDebates
from moothall.domain.errors import InvalidInput
from support.desk import QUESTION, Desk
from support.model_server import Response, error, sensible
from support.wires import Said

CONTEXT = "".join(f"Line {n:05} of the material, filled out to fifty.\n" for n in range(1650))
LISTED = "openai:gpt-4o"
IN_EUROS = {"openai:m": {"input": 1, "output": 2, "currency": "eur"}}


@pytest.fixture
def vendors(home, server, monkeypatch):
    for name in ("ANTHROPIC", "GOOGLE_GEMINI"):
        monkeypatch.setenv(f"{name}_BASE_URL", server.origin)
    monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
    with Desk(home) as desk:
        yield desk
        desk.replay_all()


@pytest.mark.parametrize("topic", [QUESTION, "How should we shard?", "Look into it."])
def test_a_councils_prompts_share_four_fifths_of_the_longest(desk, server, topic):
    server.script = lambda r: sensible(r) | ({"short_answer": r.seat} if r.form == "answer" else {})
    desk.ask(topic, context=[CONTEXT])
    prompts = [request.system + request.user for request in server.requests]
    assert len(prompts) >= 16
    shared = takewhile(lambda column: len(set(column)) == 1, zip(*prompts, strict=False))
    assert len(list(shared)) >= 0.8 * max(map(len, prompts)) > 64_000


@pytest.mark.parametrize("model", ["anthropic:m", "openrouter:anthropic/m"])
def test_the_shared_part_is_marked_for_the_cache_and_no_schema_precedes_it(vendors, server, model):
    assert vendors.ask(models=[model], context=[CONTEXT]).status == "decided"
    marked = [request.body["messages"][-1]["content"][0] for request in server.requests]
    assert all(part == marked[0] for part in marked)
    assert marked[0]["cache_control"] == {"type": "ephemeral"}
    assert CONTEXT.strip() in marked[0]["text"]
    assert "json_schema" not in {request.format for request in server.requests}


def test_a_short_prompt_is_not_marked_and_a_server_may_refuse_the_mark(vendors, server):
    vendors.ask(id="short", models=["anthropic:m"])
    assert not any("cache_control" in str(request.body) for request in server.requests)
    server.script = lambda r: (
        error(400, "cache_control: unknown") if "cache_c" in str(r.body) else None
    )
    debate = vendors.ask(models=["anthropic:m"], context=[CONTEXT])
    assert (debate.status, debate.failures) == ("decided", [])
    assert server.requests[-1].format == "json_schema"


@pytest.mark.parametrize(
    ("model", "key", "usage"),
    [
        (
            "openai:m",
            "usage",
            {
                "prompt_tokens": 1000,
                "completion_tokens": 10,
                "prompt_tokens_details": {"cached_tokens": 900},
            },
        ),
        (
            "anthropic:m",
            "usage",
            {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 900},
        ),
        (
            "gemini:m",
            "usageMetadata",
            {"promptTokenCount": 1000, "candidatesTokenCount": 10, "cachedContentTokenCount": 900},
        ),
    ],
)
def test_cached_tokens_are_recorded_and_cost_less(vendors, server, model, key, usage):
    server.script = lambda request: Response(request.wire.whole(Said("Words.")) | {key: usage})
    prices = {model: {"input": 10, "output": 100, "cache_read": 1, "currency": "USD"}}
    spent = vendors.ask(protocol="speed", models=[model], prices=prices).usage
    assert (spent.input_tokens, spent.cached_tokens) == (3000, 2700)
    assert spent.cost == pytest.approx(3 * (100 * 10 + 900 * 1 + 10 * 100) / 1e6)
    assert vendors.report("usage")[0].cached_tokens == 2700


def test_a_listed_price_serves_unless_the_user_gives_one(desk):
    listed = desk.ask(models=[LISTED], protocol="speed").usage
    assert (listed.cost, listed.currency) == (pytest.approx(3 * (11 * 2.5 + 7 * 10) / 1e6), "USD")
    own = desk.ask(
        id="own", models=[LISTED], protocol="speed", prices={LISTED: IN_EUROS["openai:m"]}
    )
    assert (own.usage.cost, own.usage.currency) == (pytest.approx(3 * 25 / 1e6), "EUR")
    assert [(line.currency, line.calls) for line in desk.report("usage")] == [
        ("EUR", 3),
        ("USD", 3),
    ]


def test_two_currencies_are_never_added(desk):
    mixed = {"models": [LISTED, "openai:m"], "prices": IN_EUROS}
    spent = desk.ask(**mixed).usage
    assert (spent.cost, {each.currency for each in spent.costs}) == (None, {"USD", "EUR"})
    with pytest.raises(InvalidInput, match="one currency, not EUR and USD"):
        desk.ask(id="limited", max_cost=1, **mixed)


@pytest.mark.parametrize(
    ("fields", "fewest", "most"),
    [
        ({}, 16, 16),
        ({"quick": True}, 5, 16),
        ({"options": ["A", "B"]}, 16, 21),
        ({"protocol": "answer"}, 3, 12),
        ({"protocol": "review"}, 5, 10),
    ],
)
def test_a_dry_run_calls_nobody_and_stores_nothing(desk, server, fields, fewest, most):
    ask = Ask(topic=QUESTION, models=[LISTED], context=[CONTEXT], **fields)
    estimate = desk.query(EstimateDebate, ask=ask)
    assert (estimate.fewest_calls, estimate.calls, estimate.currency) == (fewest, most, "USD")
    assert estimate.input_tokens > most * len(CONTEXT) / 5
    assert estimate.cost == pytest.approx(
        (estimate.input_tokens * 2.5 + estimate.output_tokens * 10) / 1e6
    )
    assert (server.requests, desk.query(ListDebates).debates) == ([], [])
