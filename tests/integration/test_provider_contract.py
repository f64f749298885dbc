"""What every provider over HTTP must do, through its real SDK, streamed and not."""

import json
import os
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest

from moothall.application.ports.providers import Access, ProviderFailure
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import CallSettings, Usage
from support.calls import call, cancel, prompt, registry, with_provider
from support.desk import Desk
from support.model_server import HANG, Endless, ModelServer, Response
from support.socks_proxy import SocksProxy
from support.wires import Said

KEY = "key-of-the-environment"
# The variables for URL and key, the path that is called, and the header that carries the key.
SERVICES = {
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY", "/v1/chat/completions", "authorization"),
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "/v1/messages", "x-api-key"),
    "gemini": (
        *("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"),
        *("/v1/models/m:generateContent", "x-goog-api-key"),
    ),
    "ollama": ("OLLAMA_HOST", "OLLAMA_API_KEY", "/api/chat", "authorization"),
    "openrouter": (
        *("OPENROUTER_BASE_URL", "OPENROUTER_API_KEY"),
        *("/api/v1/chat/completions", "authorization"),
    ),
    "compatible": (
        *("MOOTHALL_COMPATIBLE_URL", "MOOTHALL_COMPATIBLE_API_KEY"),
        *("/v1/chat/completions", "authorization"),
    ),
}

streamed = pytest.mark.parametrize("heard", [[]], ids=["streamed"], indirect=True)


@dataclass
class Line:
    """One provider, connected to the scripted server."""

    kind: str
    server: ModelServer
    heard: list | None

    @property
    def model(self):
        return f"{self.kind}:m"

    @property
    def on_text(self):
        return None if self.heard is None else self.heard.append

    def reply(self, answer="Hello there.", asked=None, **options):
        self.server.script = answer if callable(answer) else lambda request: answer
        return call(self.model, asked, self.on_text, **options)

    def failure(self, answer, **options):
        with pytest.raises(ProviderFailure) as raised:
            self.reply(answer, **options)
        assert len(self.server.requests) == 1
        assert self.server.origin in str(raised.value)
        return raised.value


def refusing(status, message, headers=None, **fields):
    return lambda request: Response(request.wire.error(message, **fields), status, headers or {})


@pytest.fixture(params=SERVICES)
def kind(request, monkeypatch, server):
    monkeypatch.setenv(SERVICES[request.param][0], server.origin)
    monkeypatch.setenv(SERVICES[request.param][1], KEY)
    return request.param


@pytest.fixture(params=[None, []], ids=["whole", "streamed"])
def heard(request):
    return None if request.param is None else []


@pytest.fixture
def line(kind, server, heard):
    return Line(kind, server, heard)


def test_a_reply_has_its_text_reasoning_and_usage_apart(line):
    reply = line.reply(Said("Café, 成本 and more.", reasoning="Let me see."))
    assert (reply.text, reply.reasoning) == ("Café, 成本 and more.", "Let me see.")
    cached = 1 if line.server.requests[0].path.endswith("/messages") else None
    assert reply.usage == Usage(input_tokens=11, output_tokens=7, cached_tokens=cached)
    assert not reply.truncated
    [request] = line.server.requests
    assert (request.system, request.user, request.format) == ("Your seat: wind.", "Speak.", None)
    assert request.headers[SERVICES[line.kind][3]].removeprefix("Bearer ") == KEY
    assert "temperature" not in json.dumps(request.body)
    assert request.streamed == (line.heard is not None)
    if request.streamed:
        assert line.heard == ["Café,", " 成本 a", "nd mo", "re."]


def test_the_limit_and_a_chosen_temperature_are_sent(line):
    line.reply(asked=prompt("a\ud800b"), max_output_tokens=54321, temperature=0.0)
    [request] = line.server.requests
    assert ": 54321" in json.dumps(request.body)
    assert '"temperature": 0' in json.dumps(request.body)
    assert request.user == "a\ufffdb"


def test_a_cut_reply_is_marked_and_unknown_usage_is_not_zero(line):
    reply = line.reply(Said("Half", finish="length", usage=None))
    assert (reply.text, reply.truncated, reply.usage) == ("Half", True, Usage())


def test_null_content_is_a_failed_attempt_and_never_a_turn(kind, server, desk):
    server.script = lambda request: Said(None)
    debate = desk.ask(models=[f"{kind}:m"], protocol="dialectic")
    assert (debate.status, debate.transcript, debate.failures[0].kind) == ("paused", [], "empty")


@pytest.mark.filterwarnings("ignore:.*is not a valid FinishReason")
@pytest.mark.parametrize(
    ("answer", "fault", "retry", "cause"),
    [
        (refusing(401, f"bad key {KEY}"), "auth", False, "401: bad key [key]"),
        (refusing(404, "no model m"), "bad_request", False, "404: no model m"),
        (refusing(429, "insufficient_quota"), "quota", False, "429"),
        (refusing(529, "overloaded"), "server_error", True, "529: overloaded"),
        (refusing(400, "prompt is too long"), "too_long", False, "too long"),
        (refusing(200, "upstream fell over"), "malformed", True, "upstream fell over"),
        (Response("<html>Sign in</html>"), "malformed", False, "not JSON"),
        (Response("<html>Bad gateway</html>", 502), "server_error", True, "Bad gateway"),
        (Response({}, 307, {"Location": "/elsewhere"}), "bad_request", False, "/elsewhere"),
        (Response({}), "malformed", True, "no reply"),
        (Response([1]), "malformed", True, "no reply"),
        (Said("Half", finish="CONTINUATION"), "malformed", True, "continuation"),
    ],
)
def test_a_failure_has_its_cause_and_takes_one_request(line, answer, fault, retry, cause):
    failure = line.failure(answer)
    assert (failure.fault, failure.retry) == (fault, retry)
    assert cause in str(failure)


def test_a_rate_limit_gives_its_wait(line):
    failure = line.failure(refusing(429, "slow down", {"Retry-After": "7"}))
    assert (failure.fault, failure.retry, failure.wait) == ("rate_limited", True, 7)


@pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini"], indirect=True)
def test_a_blocked_reply_is_a_refusal(line):
    failure = line.failure(Said("Well", finish="blocked"))
    assert (failure.fault, failure.retry) == ("refused", False)


@streamed
@pytest.mark.parametrize(
    ("breaks", "cause"),
    [("ends", "ended before"), ("drops", "ended before"), ("errs", "it broke midway")],
)
def test_a_broken_stream_is_a_failure(line, breaks, cause):
    failure = line.failure(Said("Half a thought", breaks=breaks))
    assert failure.retry
    assert cause in str(failure)


@streamed
def test_plain_json_will_do_for_a_stream(line):
    reply = line.reply(lambda request: Response(request.wire.whole(Said("All at once."))))
    assert line.heard == [reply.text] == ["All at once."]


@streamed
def test_live_text_holds_no_think_block_and_no_key(line):
    reply = line.reply(f"<think>Privately.</think>\n\nIt is {KEY}, I think")
    assert "".join(line.heard) == "It is [key], I think"
    assert KEY not in reply.text


def test_a_rejected_format_steps_down_and_is_remembered(line):
    unsupported = refusing(400, "this format is not supported")
    line.server.script = lambda request: unsupported(request) if request.format else "{}"

    async def twice(provider):
        for _ in range(2):
            await provider.complete(prompt(ballot=True), CallSettings(), line.on_text)

    with_provider(line.model, twice)
    steps = ["json_schema"] if line.kind == "anthropic" else ["json_schema", "json_object"]
    assert [request.format for request in line.server.requests] == [*steps, None, None]


def test_cancelling_closes_the_connection(line):
    requests = line.server.requests
    line.server.script = lambda r: Said("So far", breaks="hangs") if r.streamed else HANG
    under_way = requests if line.heard is None else line.heard
    cancel(line.model, lambda: under_way, lambda: requests[0].hung_up.is_set(), line.on_text)


def test_a_refused_connection_names_the_url(line):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ProviderFailure, match=url) as raised:
            line.reply(access=Access(url))
    assert (raised.value.fault, raised.value.retry) == ("unreachable", True)


def test_a_base_url_works_however_it_was_pasted(kind, server):
    path = SERVICES[kind][2]
    base = "/api/v1" if kind == "openrouter" else "/v1"
    for typed in ("", "/", base, f"{base}/", path, f"/gateway{path}"):
        tidy = registry().base_url(f"{kind}:m", server.origin + typed)
        assert registry().base_url(f"{kind}:m", tidy) == tidy
        call(f"{kind}:m", access=Access(server.origin + typed))
    assert [request.path for request in server.requests] == [*[path] * 5, f"/gateway{path}"]


@pytest.mark.parametrize("token", [None, "the-agents-token"])
def test_an_agents_server_gets_nothing_from_the_environment(line, monkeypatch, token):
    for name in (
        *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
        *("ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT"),
    ):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"X-Gateway: {KEY}\nAuthorization: {KEY}\nUser-Agent: {KEY}")
    line.reply(access=Access(line.server.origin, token))
    [request] = line.server.requests
    assert KEY not in repr(request)
    assert request.headers.get(SERVICES[line.kind][3], "").removeprefix("Bearer ") == (token or "")


def test_a_whole_council_reaches_a_decision(kind, server, home):
    with Desk(home) as desk:
        debate = desk.ask(models=[f"{kind}:m"])
    assert (debate.status, debate.decision.outcome, debate.failures) == ("decided", "go", [])
    assert {turn.model for turn in debate.transcript} == {f"{kind}:m"}
    assert {request.format for request in server.asked("ballot")} == {"json_schema"}


@pytest.mark.parametrize("kind", ["ollama"], indirect=True)
def test_ollama_is_told_its_window(line):
    line.reply()
    line.reply(context_window=2048)
    assert [r.body["options"]["num_ctx"] for r in line.server.requests] == [16384, 2048]
    assert registry().provider(line.model).window == 16384


@pytest.mark.parametrize("kind", ["gemini"], indirect=True)
def test_gemini_keeps_a_named_version_and_reports_a_blocked_prompt(line):
    blocked = Response({"promptFeedback": {"blockReason": "SAFETY"}})
    failure = line.failure(blocked, access=Access(f"{line.server.origin}/v1beta"))
    assert (failure.fault, str(failure)[-8:]) == ("refused", "(SAFETY)")
    assert line.server.requests[0].path.startswith("/v1beta/models/m:")


@streamed
@pytest.mark.parametrize("kind", ["compatible"], indirect=True)
@pytest.mark.parametrize("field", ["stream_options", "stream"])
def test_a_server_that_rejects_streaming_or_its_options_is_asked_without(line, field):
    unknown = refusing(400, f"Unknown parameter: {field}")
    line.reply(lambda request: unknown(request) if field in request.body else "Fine.")
    assert line.heard == ["Fine."]


def effort_in(request):
    body = request.body
    thinking = body.get("generationConfig", {}).get("thinkingConfig", {})
    sent = (
        body.get("reasoning_effort")
        or body.get("output_config", {}).get("effort")
        or thinking.get("thinkingLevel", thinking.get("thinking_level"))
        or body.get("think")
    )
    return sent and sent.lower()


def in_turn(line, *efforts, asked=None):
    """Calls on one provider, which remembers what its server refuses."""

    async def use(provider):
        for effort in efforts:
            await provider.complete(asked or prompt(), CallSettings(effort=effort), line.on_text)

    with_provider(line.model, use)


def test_effort_is_sent_only_if_chosen_and_a_refused_level_is_dropped(line):
    complaint = {
        "anthropic": "This model does not support the effort parameter.",
        "gemini": "Thinking level is not supported for this model.",
        "ollama": '"m" does not support thinking',
    }.get(line.kind, "Unrecognized request argument supplied: reasoning_effort")
    refuse = refusing(400, complaint)
    line.server.script = lambda r: refuse(r) if effort_in(r) == "medium" else "{}"
    in_turn(line, None, "low", "medium", "medium", "high", asked=prompt(ballot=True))
    requests = line.server.requests
    assert list(map(effort_in, requests)) == [None, "low", "medium", None, None, "high"]
    assert {request.format for request in requests} == {"json_schema"}


@pytest.mark.parametrize("kind", ["anthropic"], indirect=True)
def test_a_server_with_no_output_config_is_sent_neither_effort_nor_format(line):
    refuse = refusing(400, "output_config: Extra inputs are not permitted")
    line.server.script = lambda r: refuse(r) if "output_config" in r.body else "{}"
    in_turn(line, "low", "low", asked=prompt(ballot=True))
    assert ["output_config" in r.body for r in line.server.requests] == [True, True, False, False]


@pytest.mark.parametrize("status", [400, 500])
def test_instructions_move_to_the_user_message_if_roles_must_alternate(line, status):
    refuse = refusing(status, "Conversation roles must alternate user/assistant/user/assistant/...")

    def has_system(request):
        return '"system' in json.dumps(request.body)

    line.server.script = lambda request: refuse(request) if has_system(request) else "Fine."
    in_turn(line, None, None)
    assert list(map(has_system, line.server.requests)) == [True, False, False]
    assert line.server.requests[-1].user == "Your seat: wind.\n\nSpeak."


def test_a_404_says_how_to_name_another_model(line):
    assert "--model PROVIDER:MODEL" in str(line.failure(refusing(404, "no model m")))


@pytest.mark.parametrize("kind", ["compatible", "anthropic", "gemini", "ollama"], indirect=True)
@pytest.mark.parametrize("form", ["document", "error", "frames", "gzip"])
def test_an_endless_body_ends_at_the_cap(line, form):
    def endless(request):
        if form in ("frames", "gzip") and request.streamed:
            frame = request.wire.frame(request.wire.opening(Said("", reasoning="x" * 500_000))[-1])
            return Endless(frame.encode(), request.wire.content_type, gzip=form == "gzip")
        status = 500 if form == "error" else 200
        return Endless(b" " * 500_000, "application/json", status, gzip=form == "gzip")

    failure = line.failure(endless)
    assert (failure.fault, failure.retry) == ("malformed", False)
    assert "more than 32 MB" in str(failure)


@pytest.fixture
def no_proxy_set(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_a_socks_proxy_in_the_environment_carries_the_call(line, monkeypatch, no_proxy_set, scheme):
    with SocksProxy(urlsplit(line.server.origin).port) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://{proxy.address}")
        assert line.reply("By way of it.").text == "By way of it."
    assert proxy.asked_for == [proxy.target]


def test_an_unusable_proxy_is_refused_without_being_quoted(kind, server, monkeypatch, no_proxy_set):
    monkeypatch.setenv("ALL_PROXY", server.origin.replace("http://", "socks4://me:hunter2@"))
    with pytest.raises(InvalidInput, match="socks5://") as refusal:
        call(f"{kind}:m")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("kind", ["gemini"], indirect=True)
def test_a_latest_alias_goes_to_v1beta_and_a_404_on_v1_points_there(line):
    line.server.script = lambda request: "Fine."
    call("gemini:gemini-flash-latest", on_text=line.on_text)
    assert line.server.requests.pop().path.startswith("/v1beta/models/gemini-flash-latest:")
    assert "with /v1beta" in str(line.failure(refusing(404, "not found for API version v1")))
