"""Who debates when a request names no model, and that offline never stands in unannounced."""

from pathlib import Path

import pytest

from moothall.adapters.current_models import CURRENT_MODELS
from moothall.adapters.embedded import Moothall
from moothall.application.messages.agents import AddAgent
from support.desk import QUESTION, Desk

WARNING = "no model is configured"


def holders(home, **fields):
    with Desk(home) as desk:
        return [seat.model for seat in desk.ask(models=(), **fields).seats]


@pytest.fixture
def anthropic(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.origin)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "the-other-key")


def test_the_only_key_that_is_set_decides(anthropic, server, monkeypatch, moothall):
    monkeypatch.delenv("OPENAI_API_KEY")
    assert WARNING not in moothall("ask", QUESTION).stderr
    called = {(request.path, request.body["model"]) for request in server.requests}
    assert called == {("/v1/messages", CURRENT_MODELS["anthropic"][0])}


def test_several_keys_do_not_send_a_question_to_several_vendors(anthropic, home):
    assert set(holders(home)) == {f"openai:{CURRENT_MODELS['openai'][0]}"}


def test_the_models_setting_is_dealt_round_the_seats(anthropic, home):
    Path("moothall.toml").write_text('models = ["anthropic:a", "openai:b"]')
    assert holders(home) == ["anthropic:a", "openai:b"] * 3


def test_the_setting_may_name_agents_and_more_models_than_there_are_seats(desk, monkeypatch):
    desk.execute(AddAgent(name="my agent", model="openai:a"))
    monkeypatch.setenv("MOOTHALL_MODELS", "my agent," + ",".join(f"openai:{n}" for n in range(8)))
    dealt = holders(desk.home, protocol="dialectic", seats={"wall": "default"})
    assert dealt[:3] == ["openai:a", "openai:a", "openai:0"]


@pytest.mark.parametrize("flags", [(), ("--json",), ("--model", "default")])
def test_falling_back_to_offline_warns_on_standard_error(moothall, flags):
    asked = moothall("ask", QUESTION, *flags)
    assert WARNING in asked.stderr
    assert WARNING not in asked.stdout


def test_choosing_offline_needs_no_warning(moothall):
    assert WARNING not in moothall("ask", QUESTION, "--model", "offline").stderr
    assert WARNING not in moothall("ask", QUESTION, MOOTHALL_MODELS="offline").stderr


def test_python_and_mcp_mark_an_answer_that_fell_back(home, mcp):
    with Moothall(home) as hall:
        assert hall.ask(QUESTION).offline
    answer = mcp("run_debate", topic=QUESTION)
    assert answer["offline"]
    assert "keyword rules" in answer["notice"]


def test_a_key_that_dotenv_would_skip_stops_the_question(moothall):
    Path(".env").write_text('ANTHROPIC_API_KEY="hunter2\n')
    refused = moothall("ask", QUESTION, expect=2)
    assert "line 1: ANTHROPIC_API_KEY" in refused.stderr
    assert (refused.stdout, "hunter2" in refused.stderr) == ("", False)


def test_another_programs_line_in_dotenv_is_passed_over_in_silence(moothall):
    Path(".env").write_text("source other.sh\n")
    assert moothall("list").stderr == ""
