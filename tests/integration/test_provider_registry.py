import subprocess
import sys
import weakref

import pytest

from moothall.adapters.providers.failures import from_error
from moothall.adapters.providers.names import parse_name
from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import load_settings
from moothall.application.ports.providers import Access
from moothall.domain.errors import InvalidInput
from support.calls import call, prompt, registry


@pytest.mark.parametrize(
    ("typed", "recorded"),
    [
        ("Offline", "offline"),
        ("Google: Flash", "gemini:Flash"),
        ("ollama:llama3:8b", "ollama:llama3:8b"),
        ("openrouter:maker/model:free", "openrouter:maker/model:free"),
        ("claude", "cli:claude"),
        ("codex:small", "cli:codex:small"),
        ("CLI:Gemini:pro", "cli:gemini:pro"),
    ],
)
def test_a_name_has_one_spelling(typed, recorded):
    assert str(parse_name(typed)) == str(parse_name(recorded)) == recorded


@pytest.mark.parametrize(
    ("model", "missing"),
    [
        ("anthropic:m", "ANTHROPIC_API_KEY"),
        ("gemini:m", "GEMINI_API_KEY"),
        ("openrouter:m", "OPENROUTER_API_KEY"),
        ("compatible:m", "MOOTHALL_COMPATIBLE_URL"),
        ("gemini", "gemini:MODEL"),
        ("gpt-5", "openai:MODEL"),
        ("cli:sh", "cli:claude"),
        ("claude", "not on PATH"),
        ("claude:--help", "cannot be passed"),
        ("codex:a b", "cannot be passed"),
    ],
)
def test_what_is_missing_is_named(monkeypatch, tmp_path, model, missing):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InvalidInput, match=missing):
        registry().resolve(model)


@pytest.mark.parametrize(
    ("model", "typed", "tidy"),
    [
        ("offline", None, None),
        ("cli:gemini", None, None),
        ("anthropic:m", None, "https://api.anthropic.com"),
        ("ollama:m", None, "http://127.0.0.1:11434"),
        ("ollama:m", "box", "http://box:11434"),
        ("ollama:m", ":9", "http://127.0.0.1:9"),
        ("ollama:m", "[::1]/v1", "http://[::1]:11434"),
        ("openrouter:m", "https://openrouter.ai/api", "https://openrouter.ai/api/v1"),
        ("compatible:m", "http://box/chat/completions/", "http://box/chat/completions"),
    ],
)
def test_a_base_url_needs_no_key_and_stays_tidy(model, typed, tidy):
    assert registry().base_url(model, typed) == registry().base_url(model, tidy) == tidy


def test_providers_are_kept_by_model_and_access(server):
    providers = registry()
    first = providers.provider("openai:m", Access(server.url, "one"))
    assert providers.provider("openai:m", Access(server.url, "one")) is first
    assert providers.provider("openai:m", Access(server.url, "two")) is not first


def test_openais_variables_stay_away_from_other_servers(server, monkeypatch):
    monkeypatch.setenv("MOOTHALL_COMPATIBLE_URL", server.url)
    monkeypatch.setenv("OPENAI_ORG_ID", "ours")
    call("compatible:m")
    assert not {"authorization", "openai-organization"} & server.requests[0].headers.keys()


def test_resolving_imports_no_sdk():
    script = """
import sys
from moothall.adapters.providers.registry import Access, ProviderRegistry, SERVICES
from moothall.adapters.settings import load_settings
for kind in SERVICES:
    ProviderRegistry(load_settings()).resolve(f"{kind}:m", Access("http://box"))
assert not {"openai", "anthropic", "google.genai", "ollama", "httpx2"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_offline_provider_passes_its_text_on_once():
    heard = []
    assert [call("offline", prompt(ballot=True), heard.append).text] == heard


@pytest.mark.parametrize(
    ("error", "window"),
    [
        ("This model's maximum context length is 8192 tokens. You sent 9000 tokens.", 8192),
        ("prompt is too long: 210000 tokens > 200000 maximum", 200000),
        ("input length and `max_tokens` exceed context limit: 199000 + 4096 > 200000", 200000),
        ("The input token count (5000) exceeds the maximum number of tokens allowed (4096).", 4096),
        ({"type": "exceed_context_size_error", "n_prompt_tokens": 9000, "n_ctx": 8192}, 8192),
        ("the input length exceeds the context length", None),
    ],
)
def test_a_prompt_that_is_too_long_gives_the_window_if_stated(error, window):
    failure = from_error("", error, 400)
    assert (failure.fault, failure.retry, failure.window) == ("too_long", False, window)


@pytest.mark.parametrize(
    ("status", "error", "fault", "wait"),
    [
        (429, {"details": [{"quotaId": "PerMinute"}, {"retryDelay": "2.5s"}]}, "rate_limited", 2.5),
        (429, {"details": [{"quotaId": "RequestsPerDay"}, {"retryDelay": "9s"}]}, "quota", None),
        (400, {"details": [{"reason": "API_KEY_INVALID"}]}, "auth", None),
        (400, {"message": "Your credit balance is too low."}, "quota", None),
        (None, {"type": "overloaded_error"}, "server_error", None),
        (None, {"code": 402}, "quota", None),
    ],
)
def test_each_makers_own_signs_are_read(status, error, fault, wait):
    failure = from_error("", error, status)
    assert (failure.fault, failure.wait) == (fault, wait)


def test_made_up_models_do_not_pile_up_clients(server):
    registry = ProviderRegistry(load_settings())
    first = weakref.ref(registry.provider("openai:m"))
    assert registry.provider("openai:m") is first()
    for number in range(200):
        registry.provider(f"openai:m{number}")
    assert first() is None
