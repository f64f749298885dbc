"""Whoever waits for a run is told why it could not start, and where the debate is."""

import json

import pytest

from moothall.adapters.embedded import Moothall, MoothallError
from support.access import in_process
from support.desk import QUESTION
from support.pages import visitor, words

WHY = "The run could not start: Cannot take the debate's lock"


@pytest.fixture(autouse=True)
def unusable_lock_folder(home):
    home.mkdir()
    (home / "runs").write_text("A file where the folder belongs.")


def test_the_command_names_the_cause_and_resumes_once_it_is_mended(moothall, home):
    plain = moothall("ask", QUESTION, "--id", "d", expect=3)
    as_json = moothall("ask", QUESTION, "--json", expect=3)
    assert all(WHY in " ".join(ran.stderr.split()) for ran in (plain, as_json))
    assert json.loads(as_json.stdout)["status"] == "active"
    (home / "runs").unlink()
    moothall("resume", "d")


def test_the_python_api_raises_the_cause(home):
    with Moothall(home) as hall:
        with pytest.raises(MoothallError, match=f"{WHY}.* on record as d"):
            hall.ask(QUESTION, id="d")
        assert hall.debate("d").status == "active"


def test_the_api_answers_with_the_cause(desk):
    with in_process(desk) as client:
        answer = client.post("/moothall.v1.DebateService/Ask", json={"topic": QUESTION})
    assert (answer.status_code, WHY in answer.json()["message"]) == (503, True)


def test_the_dashboard_shows_the_cause(desk):
    with visitor(desk) as client:
        assert WHY in words(client.post("/new", data={"topic": QUESTION}), 400)


def test_mcp_answers_with_the_cause(mcp):
    assert WHY in mcp.refusal("ask", question=QUESTION)
