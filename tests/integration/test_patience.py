"""Calls that a real provider needs more room or more time for."""

import pytest

from moothall.application.runs import model_call
from support.model_server import completion, error

CUT_OFF = completion("", finish="length", reasoning_content="Let me think")


def limits(server):
    return [request.body["max_tokens"] for request in server.asked() if request.seat == "Wind"]


def test_reasoning_that_uses_up_the_limit_is_given_twice_the_room_once(desk, server):
    server.script = lambda request: CUT_OFF if len(server.requests) == 1 else None
    debate = desk.ask(protocol="dialectic")
    assert (debate.status, debate.failures) == ("decided", [])
    assert limits(server) == [16_000, 32_000, 16_000]


def test_a_second_empty_cut_is_final_and_names_the_setting(desk, server):
    server.script = lambda request: CUT_OFF
    debate = desk.ask(protocol="speed", settings={"max_output_tokens": 100})
    assert (debate.status, limits(server)) == ("paused", [100, 200])
    assert "200 tokens; raise max_output_tokens" in debate.failures[0].cause


@pytest.fixture
def waits(monkeypatch):
    """The back-off's real waits, each slept for a thousandth of its length."""
    real, waits = model_call._doubling_wait, []

    def scaled(number):
        waits.append(real(number))
        return waits[-1] / 1000

    monkeypatch.setattr(model_call, "_doubling_wait", scaled)
    return waits


@pytest.mark.parametrize("status", [503, 529])
def test_an_overload_of_half_a_minute_is_survived(desk, server, waits, status):
    server.script = lambda request: error(status) if sum(waits) < 30 else None
    debate = desk.ask(protocol="speed")
    assert (debate.status, debate.failures) == ("decided", [])
    assert 6 <= len(waits) <= 7
    assert max(waits) <= 20


def test_an_endless_overload_ends_within_the_timeout(desk, server):
    server.script = lambda request: error(503, headers={"Retry-After": "0"})
    debate = desk.ask(protocol="speed", settings={"timeout": 1.4})
    assert debate.status == "paused"
    assert len(server.requests) <= 3


def test_other_faults_keep_to_three_attempts(desk, server, waits):
    server.script = lambda request: error(500)
    assert (desk.ask(protocol="speed").status, len(server.requests)) == ("paused", 3)


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: 16000. This model supports at most 8192 completion tokens.",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens",
        "`max_tokens` must be less than or equal to `8192`",
        "It has a maxOutputTokens value of 16000 but the supported range is from 1 (inclusive) "
        "to 8193 (exclusive).",
    ],
)
def test_a_model_with_a_lower_ceiling_is_asked_within_it_from_then_on(desk, server, complaint):
    server.script = lambda r: error(400, complaint) if r.body["max_tokens"] > 8192 else None
    debate = desk.ask(protocol="speed")
    assert (debate.status, debate.failures) == ("decided", [])
    assert [request.body["max_tokens"] for request in server.requests] == [16_000, *[8192] * 3]


def test_in_a_window_the_prompt_keeps_its_room_and_a_second_try_gets_the_rest(desk, server):
    window = {"protocol": "speed", "settings": {"context_window": 16_384}}
    server.script = lambda request: CUT_OFF if len(server.requests) == 1 else None
    desk.ask(**window)
    first, second = limits(server)
    assert (first, 15_000 < second < 16_384) == (8192, True)
    desk.ask(id="long", context=["word " * 6000 + "The end."], **window)
    assert "The end." in server.asked()[-1].user
