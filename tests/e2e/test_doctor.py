import json
from pathlib import Path

import pytest

from moothall.adapters.current_models import CURRENT_MODELS
from support.model_server import error

USUAL = f"openai:{CURRENT_MODELS['openai'][0]}"


def test_with_nothing_set_it_says_what_to_set(moothall, home):
    said = moothall("doctor", "--ping", expect=3).stdout
    for line in (
        f"SQLite in {home}",
        "Keys: none",
        "Default models: offline",
        "Set OPENAI_API_KEY",
    ):
        assert line in said
    assert "answered" not in said


def test_it_says_where_each_key_is_set_and_shows_none_and_calls_nothing(moothall, server):
    Path(".env").write_text("OPENAI_API_KEY=hunter2\nANTHROPIC_API_KEY=hunter2")
    Path("moothall.toml").write_text(
        f'github_token = "hunter2"\nanthropic_base_url = "{server.origin}/hunter2"'
    )
    printed = moothall("doctor", "--json").stdout
    found = json.loads(printed)
    assert found["keys"] == {
        "OPENAI_API_KEY": "the environment",
        "ANTHROPIC_API_KEY": ".env",
        "GITHUB_TOKEN": "moothall.toml",
    }
    assert [Path(name).name for name in found["settings_files"]] == [".env", "moothall.toml"]
    assert found["servers"] == {"openai": server.origin, "anthropic": server.origin}
    assert (found["default_models"], found["problems"], server.requests) == ([USUAL], [], [])
    printed += moothall("doctor").stdout
    assert "hunter2" not in printed
    assert server.key not in printed


def test_a_ping_tries_each_key_once_and_says_what_to_mend(moothall, server):
    server.script = lambda r: error(401, "hunter2 is wrong") if "messages" in r.path else "ready"
    other = {"ANTHROPIC_BASE_URL": server.origin, "ANTHROPIC_API_KEY": "hunter2"}
    said = moothall("doctor", "--ping", expect=3, **other).stdout
    assert f"{USUAL} answered in" in said
    assert "401: [key] is wrong. Check its key." in " ".join(said.split())
    assert len(server.requests) == 2


def test_an_agent_among_the_default_models_is_pinged(moothall, server):
    server.script = lambda request: "ready"
    moothall("agents", "add", "mine", "--model", "openai:m")
    pings = moothall.json("doctor", "--ping", MOOTHALL_MODELS="mine")["pings"]
    assert [(ping["model"], ping["ok"]) for ping in pings] == [("openai:m", True), (USUAL, True)]


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("MOOTHALL_MODELS", "llama3", "is not a model; write"),
        ("MOOTHALL_TIMEOUT", "soon", "`timeout`"),
        ("OPENAI_BASE_URL", "me:hunter2@{address}", "must be http://HOST"),
        ("ALL_PROXY", "socks4://me:hunter2@{address}", "socks5://"),
        ("MOOTHALL_HOME", "a-file", "a-file"),
    ],
)
def test_a_fault_in_the_set_up_is_told_once(moothall, server, variable, value, advice):
    Path("a-file").touch()
    value = value.format(address=server.origin.removeprefix("http://"))
    found = moothall.json("doctor", expect=3, **{variable: value})
    [problem] = found["problems"]
    assert advice in problem
    assert "hunter2" not in json.dumps(found)
