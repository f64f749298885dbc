import socket

import pytest

from moothall.adapters.providers.failures import retry_after
from moothall.domain.errors import InvalidInput
from support.desk import Desk, bytes_in
from support.model_server import Response, completion, error


def first_failure(desk, server, answer):
    server.script = lambda request: answer
    debate = desk.ask(protocol="dialectic", settings={"attempts": 2})
    assert (debate.status, debate.transcript) == ("paused", [])
    return debate.failures[0]


def test_the_request_has_a_strict_schema_a_key_and_no_temperature(desk, server):
    debate = desk.ask()
    request = server.asked("ballot")[0]
    schema = request.body["response_format"]["json_schema"]
    assert schema["strict"]
    assert schema["schema"]["properties"]["vote"]["enum"] == ["support", "conditional", "oppose"]
    assert request.headers["authorization"] == f"Bearer {server.key}"
    assert "temperature" not in request.body
    assert debate.transcript[0].usage.model_dump(exclude_none=True) == {
        "input_tokens": 11,
        "output_tokens": 7,
    }


@pytest.mark.parametrize(
    ("answer", "kind", "calls", "cause"),
    [
        (error(401, "wrong key"), "auth", 1, "401: wrong key"),
        (error(404, "no model m"), "bad_request", 1, "404: no model m"),
        (error(429, "spent", code="insufficient_quota"), "quota", 1, "spent"),
        (error(429, "slow", {"Retry-After": "0"}), "rate_limited", 2, "slow"),
        (error(529, "overloaded"), "server_error", 2, "overloaded"),
        (Response({"error": {"message": "upstream"}}), "malformed", 2, "upstream"),
        (Response({"choices": []}), "malformed", 2, "no reply"),
        (Response([1]), "malformed", 2, "no reply"),
        (Response("<html>Sign in</html>"), "malformed", 1, "not JSON"),
        (completion(None), "empty", 2, "empty"),
        (completion("<think>unending"), "empty", 2, "empty"),
        (completion("", finish="length"), "cut_off", 2, "max_output_tokens"),
        (completion("Half", finish="aborted"), "malformed", 2, "aborted"),
        (completion(None, refusal="I will not"), "refused", 1, "I will not"),
        (completion("x", finish="content_filter"), "refused", 1, "filter"),
    ],
)
def test_each_failure_has_its_cause_and_is_never_a_turn(desk, server, answer, kind, calls, cause):
    failure = first_failure(desk, server, answer)
    assert (failure.kind, len(server.asked())) == (kind, calls)
    assert cause in failure.cause


def test_a_key_that_the_server_echoes_is_never_stored(desk, server):
    assert "[key]" in first_failure(desk, server, error(401, f"bad key {server.key}")).cause
    server.script = lambda request: (
        f"Your key is {server.key}" if request.form == "speech" else None
    )
    desk.resume()
    assert server.key.encode() not in bytes_in(desk.home)


def test_a_refused_connection_names_the_url(home):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        with Desk(home, openai_base_url=url) as desk:
            failure = desk.ask(protocol="dialectic", settings={"attempts": 1}).failures[0]
    assert failure.kind == "unreachable"
    assert url in failure.cause


def test_unknown_usage_is_not_zero_and_surrogates_are_cleaned(desk, server):
    server.script = lambda r: completion("a\ud800b", usage=None) if r.form == "speech" else None
    turn = desk.ask(protocol="dialectic").transcript[0]
    assert (turn.content, turn.usage.output_tokens) == ("a\ufffdb", None)


def test_a_rejected_format_steps_down_and_is_remembered(home, server):
    unsupported = error(400, "response_format is not supported")
    server.script = lambda request: unsupported if "response_format" in request.body else None
    with Desk(home, concurrency=1) as desk:
        assert desk.ask().failures == []
    formats = [r.body.get("response_format", {}).get("type") for r in server.asked()]
    assert formats == ["json_schema", "json_object", *[None] * 16]


def test_a_rejected_limit_field_is_swapped_once(desk, server):
    unsupported = error(400, "Unsupported parameter", param="max_tokens")
    server.script = lambda request: unsupported if "max_tokens" in request.body else None
    assert desk.ask(protocol="dialectic").status == "decided"
    assert ["max_tokens" in request.body for request in server.asked()] == [True, *[False] * 5]


@pytest.mark.parametrize(
    ("typed", "path"),
    [
        ("", "/v1"),
        ("/", "/v1"),
        ("/v1/", "/v1"),
        ("/v1/chat/completions", "/v1"),
        ("/gateway/openai", "/gateway/openai"),
    ],
)
def test_a_base_url_works_however_it_was_pasted(home, server, typed, path):
    with Desk(home, openai_base_url=server.origin + typed) as desk:
        desk.ask(protocol="dialectic")
    assert {request.path for request in server.asked()} == {f"{path}/chat/completions"}


@pytest.mark.parametrize("url", ["localhost:1", "http://", "http://u:hunter2@127.0.0.1:1/v1"])
def test_an_unusable_url_is_refused_without_being_quoted(home, url):
    with Desk(home, openai_base_url=url) as desk, pytest.raises(InvalidInput) as refusal:
        desk.ask()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after": "9"}, 9),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_the_wait_is_read_from_the_headers(headers, seconds):
    assert retry_after(headers) == seconds
