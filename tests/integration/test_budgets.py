import pytest

from moothall.domain.errors import InvalidInput
from support.model_server import HANG, PATIENCE, completion, error

PRICES = {"openai:m": {"input": 1000, "output": 2000}}  # a call of 11 and 7 tokens costs 0.025


@pytest.mark.parametrize(
    ("budget", "limit"), [({"max_tokens": 30}, "tokens"), ({"max_cost": 0.04}, "cost")]
)
def test_a_spent_budget_ends_the_run_and_is_named(desk, budget, limit):
    debate = desk.ask(protocol="round-robin", prices=PRICES, **budget)
    assert (debate.status, debate.limit_reached, debate.turn_count) == ("exhausted", limit, 2)
    assert (debate.usage.input_tokens, debate.usage.cost) == (22, pytest.approx(0.05))


def test_running_out_of_time_cancels_the_call(desk, server):
    server.script = lambda request: HANG
    debate = desk.ask(protocol="speed", max_seconds=0.5)
    assert (debate.status, debate.limit_reached) == ("exhausted", "seconds")
    assert all(request.hung_up.wait(PATIENCE) for request in server.asked())


def test_unknown_usage_is_reported_as_unknown_yet_still_spends_the_budget(desk, server):
    server.script = lambda request: completion("Some words.", usage=None)
    debate = desk.ask(protocol="speed", max_tokens=10, prices=PRICES)
    assert (debate.limit_reached, debate.turn_count) == ("tokens", 1)
    assert (debate.usage.input_tokens, debate.usage.cost) == (None, None)


def test_a_limit_on_cost_needs_a_price(desk):
    with pytest.raises(InvalidInput, match="price for openai:m"):
        desk.ask(max_cost=1)


def long_winded(request):
    return f"Start of {request.seat}. " + "More and more. " * 400


def test_a_long_debate_is_fitted_to_the_window_and_the_turn_says_how(desk, server):
    server.script = long_winded
    debate = desk.ask(protocol="round-robin", rounds=6, settings={"context_window": 2400})
    assert max(len(r.system + r.user) for r in server.asked()) <= 1200 * 3
    assert {request.body["max_tokens"] for request in server.asked()} == {1200}
    first, last = debate.transcript[0], debate.transcript[-1]
    assert (first.left_out, first.shortened) == (0, 0)
    assert last.left_out + last.shortened == 18
    assert f"({last.left_out} earlier replies are left out" in server.asked()[-1].user
    shown = desk.events("turn.recorded")[-1].data["call"]["shown"]
    assert shown["spans"] == [[debate.transcript[last.left_out].seq, debate.transcript[-2].seq]]


@pytest.mark.parametrize("stated", ["is 3000 tokens", "was exceeded"])
def test_a_window_is_learned_from_the_providers_refusal(desk, server, stated):
    refusal = error(400, f"The maximum context length {stated}.", code="context_length_exceeded")
    server.script = lambda request: refusal if len(request.user) > 9000 else long_winded(request)
    debate = desk.ask(protocol="round-robin", rounds=2)
    assert (debate.status, debate.failures, len(desk.events("attempt.failed"))) == (
        "decided",
        [],
        1,
    )


def test_the_fallback_takes_over_a_failed_seat_and_that_is_recorded(desk, server):
    server.script = lambda r: error(404) if r.body["model"] == "gone" else None
    debate = desk.ask(seats={"skeptic": "openai:gone"}, fallback="openai:spare")
    assert (debate.failures, debate.decision.absent) == ([], [])
    assert [(c.seat, c.model, c.by) for c in debate.reassignments] == [
        ("skeptic", "openai:spare", "fallback")
    ]
    assert {turn.model for turn in debate.transcript if turn.seat == "skeptic"} == {"openai:spare"}


def test_a_fallback_that_fails_too_is_tried_once(desk, server):
    server.script = lambda request: error(404)
    assert desk.ask(protocol="speed", fallback="openai:spare").status == "paused"
    assert [request.body["model"] for request in server.asked()] == ["m", "spare"]


def test_a_reply_cut_off_by_the_window_names_the_window(desk, server):
    server.script = lambda request: completion("", finish="length")
    debate = desk.ask(protocol="speed", settings={"context_window": 1024})
    first, again = (request.body["max_tokens"] for request in server.requests)
    assert first == 512 < again < 1024
    assert f"{again} tokens; raise context_window" in debate.failures[0].cause


def test_a_late_turns_event_is_no_longer_than_an_early_ones(desk):
    desk.ask(protocol="round-robin", models=["offline"] * 2, rounds=30)
    shown = [event.data["call"]["shown"] for event in desk.events("turn.recorded")]
    assert [len(each["spans"]) for each in shown] == [0] + [1] * 60
