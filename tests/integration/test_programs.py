"""The assistant programs, played by scripts that print what each one's documentation describes."""

import json
import os
import subprocess
import sys
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from moothall.application.ports.providers import ProviderFailure
from moothall.domain.events.fields import Usage
from support.calls import call, cancel, prompt
from support.desk import Desk

USAGE = {"input_tokens": 11, "output_tokens": 7}
STAND_IN = """#!{python}
import json, os, pathlib, subprocess, sys, time
seen = dict(arguments=sys.argv[1:], input=sys.stdin.read(), folder=os.getcwd(), files=os.listdir())
def note(**more):
    pathlib.Path({notes!r}).write_text(json.dumps(seen | more) + "\\n")
note()
print("A notice that is not JSON.")
for event in {events!r}:
    print(json.dumps(event), flush=True)
{then}
"""
START_A_CHILD = "note(pids=[os.getpid(), subprocess.Popen(['sleep', '60']).pid])"
NOTE_THE_SETTINGS = """path = pathlib.Path(sys.argv[sys.argv.index('--settings') + 1])
note(settings=json.loads(path.read_text()), mode=path.parent.stat().st_mode & 0o777)"""
NOTE_THE_VARIABLES = "note(variables={k: v for k, v in os.environ.items() if 'MOOTHALL' in k})"
CODEX_CONFIG = """
model = "house-model"
profile = "work"
cli_auth_credentials_store = "keyring"
sandbox_mode = "danger-full-access"
notify = ["say"]
mcp_servers.files.command = "serve-files"
profiles.work.model_provider = "our.gateway"
model_providers.unused.experimental_bearer_token = "unused-secret"

[model_providers."our.gateway"]
name = "The \\"Gate\\" 门"
base_url = "https://gateway.example/v1"
experimental_bearer_token = "bearer-secret"
http_headers = { api-key = "header-secret", X-Team = "seeds" }
env_http_headers = { X-Gate-Token = "GATE" }
query_params = { api-version = "1", key = "query-secret" }
"""


def answer(program, text):
    delta = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}
    return {
        "claude": [
            {"type": "system", "subtype": "init"},
            {"type": "stream_event", "event": delta},
            {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}},
            {"type": "result", "subtype": "success", "result": text, "usage": USAGE},
        ],
        "codex": [
            {"type": "item.completed", "item": {"type": "reasoning", "text": "Hmm."}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": "One moment."}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "turn.completed", "usage": USAGE},
        ],
        "gemini": [
            {"type": "message", "role": "user", "content": "The prompt again."},
            {"type": "message", "role": "assistant", "content": text, "delta": True},
            {"type": "result", "status": "success", "stats": USAGE},
        ],
    }[program]


def write_settings(path, text):
    path.parent.mkdir()
    path.write_text(text, "utf-8")


def overrides(arguments):
    """Codex's `-c key=value` arguments, read as it reads them."""
    given = [value for flag, value in pairwise(arguments) if flag == "-c"]
    return tomllib.loads("\n".join(given))


class StandIn:
    def __init__(self, name, folder):
        self.name, self.model = name, f"cli:{name}"
        self._script, self._notes = folder / name, folder / "notes"

    def prints(self, events, then=""):
        fields = {"python": sys.executable, "notes": str(self._notes), "events": events}
        self._script.write_text(STAND_IN.format(**fields, then=then))
        self._script.chmod(0o700)

    def seen(self):
        notes = self._notes.read_text() if self._notes.exists() else ""
        return json.loads(notes) if notes.endswith("\n") else {}

    def has_gone(self):
        pids = ",".join(map(str, self.seen()["pids"]))
        states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True)
        return all(state.startswith("Z") for state in states.stdout.split())

    def failure(self):
        with pytest.raises(ProviderFailure) as raised:
            call(self.model)
        return raised.value


@pytest.fixture(params=["claude", "codex", "gemini"])
def program(request, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(variable, raising=False)
    stand_in = StandIn(request.param, tmp_path / "bin")
    stand_in.prints(answer(request.param, "Hello."))
    return stand_in


def test_a_program_answers_a_prompt_on_its_input_in_an_empty_folder(program):
    heard, long = [], "成本 $(true) " * 20_000
    reply = call(f"{program.model}:big-1", prompt(long), heard.append)
    assert (reply.text, reply.usage, heard) == ("Hello.", Usage(**USAGE), ["Hello."])
    seen = program.seen()
    assert seen["input"].endswith(f"Your seat: wind.\n\n{long}")
    assert (seen["files"], Path(seen["folder"]).exists()) == ([], False)
    arguments = " ".join(seen["arguments"])
    no_tools = {"claude": "--tools  --", "codex": "--sandbox read-only", "gemini": "no-tools.toml"}
    assert no_tools[program.name] in arguments
    assert "--model=big-1" in arguments
    assert "wind" not in arguments


@pytest.mark.parametrize("program", ["claude", "gemini"], indirect=True)
def test_a_prompt_cannot_attach_a_file(program):
    call(program.model, prompt("See @notes.txt"))
    assert program.seen()["input"].endswith(r"See \@notes.txt")


def test_an_error_that_it_reports_is_the_cause(program):
    error = {"message": "You have reached your usage limit."}
    event = {
        "claude": {"type": "result", "is_error": True, "result": error["message"]},
        "codex": {"type": "turn.failed", "error": error},
        "gemini": {"type": "result", "status": "error", "error": error},
    }
    program.prints([event[program.name]], "sys.exit(1)")
    failure = program.failure()
    assert (failure.fault, failure.retry) == ("quota", False)
    assert error["message"] in str(failure)


def claude_error(said, status):
    result = {"type": "result", "subtype": "success", "is_error": True}
    return result | {"result": said, "api_error_status": status}


def gemini_error(kind, said):
    return {"type": "result", "status": "error", "error": {"type": kind, "message": said}}


SESSION_LIMIT = "You've hit your session limit · resets 3:45pm"
THROTTLED = "API Error: Server is temporarily limiting requests (not your usage limit)"


@pytest.mark.parametrize(
    ("program", "event", "fault", "retry"),
    [
        ("claude", claude_error(SESSION_LIMIT, 429), "quota", False),
        ("claude", claude_error("You've hit your weekly limit", None), "quota", False),
        ("claude", claude_error("Your org is out of usage", 429), "quota", False),
        ("claude", claude_error(THROTTLED, 429), "rate_limited", True),
        ("claude", claude_error("You've hit your rate limit", 429), "rate_limited", True),
        (
            "claude",
            claude_error("API Error: Repeated Overloaded errors", 529),
            "server_error",
            True,
        ),
        ("claude", claude_error("Failed to authenticate.", 401), "auth", False),
        ("codex", {"type": "error", "message": "You've hit your usage limit."}, "quota", False),
        ("gemini", gemini_error("TerminalQuotaError", "Resets after 2h."), "quota", False),
        ("gemini", gemini_error("RetryableQuotaError", "Retry in 9s."), "rate_limited", True),
    ],
    indirect=["program"],
)
def test_only_a_limit_that_soon_lifts_is_retried(program, event, fault, retry):
    program.prints([event], "sys.exit(1)")
    failure = program.failure()
    assert (failure.fault, failure.retry) == (fault, retry)


@pytest.mark.parametrize("program", ["claude"], indirect=True)
def test_a_session_limit_in_plain_text_is_final_and_says_when_it_lifts(program):
    program.prints([], f"sys.exit({SESSION_LIMIT!r})")
    failure = program.failure()
    assert (failure.fault, failure.retry) == ("quota", False)
    assert SESSION_LIMIT in str(failure)


@pytest.mark.parametrize("program", ["gemini"], indirect=True)
def test_geminis_thinking_is_counted_as_output(program):
    *speech, result = answer("gemini", "Hello.")
    program.prints([*speech, result | {"stats": USAGE | {"total_tokens": 518}}])
    assert call(program.model).usage == Usage(input_tokens=11, output_tokens=507)


@pytest.mark.parametrize("program", ["claude"], indirect=True)
@pytest.mark.parametrize("folder", [".claude", "moved"])
def test_claude_keeps_its_sign_in_and_no_other_setting(program, tmp_path, monkeypatch, folder):
    sign_in = {"env": {"ANTHROPIC_AUTH_TOKEN": "gateway-secret"}, "apiKeyHelper": "print-key"}
    others = {"hooks": {"Stop": []}, "permissions": {"allow": ["Bash"]}, "enabledPlugins": {}}
    write_settings(tmp_path / folder / "settings.json", json.dumps(sign_in | others))
    if folder == "moved":
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / folder))
    program.prints(answer("claude", "Hello."), NOTE_THE_SETTINGS)
    assert call(program.model).text == "Hello."
    seen = program.seen()
    assert (seen["settings"], seen["mode"], seen["files"]) == (sign_in, 0o700, [])
    flags = dict(pairwise(seen["arguments"]))
    assert (flags["--setting-sources"], flags["--tools"]) == ("", "")
    assert not Path(flags["--settings"]).exists()
    assert "gateway-secret" not in str(seen["arguments"])


@pytest.mark.parametrize("program", ["codex"], indirect=True)
@pytest.mark.parametrize("folder", [".codex", "moved"])
def test_codex_keeps_its_sign_in_and_no_other_setting(program, tmp_path, monkeypatch, folder):
    call(program.model)
    confined = overrides(program.seen()["arguments"])
    write_settings(tmp_path / folder / "config.toml", CODEX_CONFIG)
    if folder == "moved":
        monkeypatch.setenv("CODEX_HOME", str(tmp_path / folder))
    program.prints(answer("codex", "Hello."), NOTE_THE_VARIABLES)
    assert call(program.model).text == "Hello."
    arguments, variables = program.seen()["arguments"], program.seen()["variables"]
    assert "--ignore-user-config" in arguments
    assert "secret" not in str(arguments)
    given = overrides(arguments)
    provider = given["model_providers"].pop("our.gateway")
    assert given == confined | {
        "cli_auth_credentials_store": "keyring",
        "model": "house-model",
        "model_provider": "our.gateway",
        "model_providers": {},
    }
    assert variables[provider.pop("env_key")] == "bearer-secret"
    headers = {k: variables.get(v, v) for k, v in provider.pop("env_http_headers").items()}
    assert headers == {"api-key": "header-secret", "X-Team": "seeds", "X-Gate-Token": "GATE"}
    assert provider == {
        "name": 'The "Gate" 门',
        "base_url": "https://gateway.example/v1",
        "query_params": {"api-version": "1"},
    }


@pytest.mark.parametrize("program", ["claude", "codex"], indirect=True)
def test_a_secret_of_a_sign_in_is_never_quoted(program, tmp_path, monkeypatch):
    variables = {
        "ANTHROPIC_AUTH_TOKEN": "bearer-secret",
        "AWS_BEARER_TOKEN_BEDROCK": "other-secret",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Team: seeds\nAuthorization: Bearer header-secret",
    }
    write_settings(tmp_path / ".claude/settings.json", json.dumps({"env": variables}))
    write_settings(tmp_path / ".codex/config.toml", CODEX_CONFIG)
    monkeypatch.setenv("GATE", "other-secret")
    program.prints([], "sys.exit('Refused bearer-secret, header-secret, other-secret')")
    assert str(program.failure()).endswith("Refused [key], [key], [key]")


@pytest.mark.parametrize("program", ["claude", "codex"], indirect=True)
@pytest.mark.parametrize("text", ["{", "[]", "profile = 3\nmodel_providers = 4"])
def test_a_settings_file_with_no_sign_in_changes_nothing(program, tmp_path, text):
    call(program.model)
    before = program.seen()["arguments"]
    write_settings(tmp_path / ".claude/settings.json", text)
    write_settings(tmp_path / ".codex/config.toml", text)
    assert (call(program.model).text, program.seen()["arguments"]) == ("Hello.", before)


def test_an_early_exit_is_a_failure_that_quotes_no_key(program, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-long-secret")
    program.prints(answer(program.name, "Half")[:-1], "sys.exit('Not logged in: a-long-secret')")
    failure = program.failure()
    assert (failure.fault, failure.retry) == ("auth", False)
    assert str(failure).endswith("exit status 1: Not logged in: [key]")


@pytest.mark.parametrize("program", ["codex"], indirect=True)
@pytest.mark.parametrize("end", ["", "\n"])
def test_endless_output_is_cut_off(program, end):
    program.prints([], f"while True: print('x' * 100_000, end={end!r})")
    assert "more than 16 MB" in str(program.failure())


def test_cancelling_kills_the_program_and_its_children(program):
    program.prints([], f"{START_A_CHILD}; time.sleep(60)")
    cancel(program.model, lambda: "pids" in program.seen(), program.has_gone)


@pytest.mark.parametrize("program", ["claude"], indirect=True)
def test_a_child_left_behind_does_not_hold_up_the_reply(program):
    program.prints(answer(program.name, "Done."), START_A_CHILD)
    assert call(program.model).text == "Done."
    assert program.has_gone()


def test_a_program_holds_seats_in_a_debate(program, home):
    program.prints(answer(program.name, '{"reasons": ["It is sound."], "vote": "support"}'))
    with Desk(home) as desk:
        debate = desk.ask(models=[program.model], protocol="dialectic")
    assert (debate.status, debate.transcript[0].model) == ("decided", program.model)
