"""What becomes of a debate when an agent that it seats is changed or removed."""

import pytest

from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent, EditAgent, RemoveAgent
from moothall.application.messages.caller import REMOTE, Caller
from moothall.application.messages.fields import parse
from moothall.application.messages.workspaces import CreateWorkspace
from moothall.domain import errors
from moothall.domain.events.fields import Actor
from support.desk import ACTOR
from support.model_server import HANG, ModelServer, error

LISTED = "openai:gpt-4o-mini"


@pytest.fixture
def agent(desk, server):
    """Sends a command about Ada, who begins with a model that the server does not have."""

    def send(kind, **fields):
        command = parse(kind, **{"name": "Ada", **fields})
        return desk.services.agents.execute(command, Caller(ACTOR))

    server.script = lambda request: error(404) if request.body["model"] == "typo" else None
    send(AddAgent, model="openai:typo", url=server.url, token="tok-old")
    return send


def paused(desk, **fields):
    debate = desk.ask(**{"models": ["Ada"], "protocol": "dialectic", **fields})
    assert debate.status == "paused"
    return debate


def calls(server):
    return [(r.body["model"], r.headers.get("authorization")) for r in server.requests]


@pytest.mark.parametrize("mended", ["openai:m", "anthropic:m"])
def test_resume_seats_the_mended_model_and_records_it(desk, agent, mended):
    paused(desk)
    agent(EditAgent, model=mended)
    debate = desk.resume()
    assert debate.status == "decided"
    assert {turn.model for turn in debate.transcript} == {mended}
    assert [(r.seat, r.model) for r in debate.reassignments] == [
        (seat.name, mended) for seat in debate.seats
    ]
    assert [event.data["model"] for event in desk.events("attempt.failed")] == ["openai:typo"]


def test_a_model_that_is_seated_later_has_its_listed_price(desk, agent, server):
    paused(desk, max_cost=5, prices={"openai:typo": {"input": 9, "output": 9, "currency": "USD"}})
    agent(EditAgent, model=LISTED)
    debate = desk.resume()
    assert {turn.cost for turn in debate.transcript} == {(11 * 0.15 + 7 * 0.6) / 1_000_000}
    reported = sum(line.cost or 0 for line in desk.report("usage"))
    assert reported == pytest.approx(debate.transcript[0].cost * (len(server.requests) - 1))


def test_a_retry_asks_the_mended_model(desk, agent):
    seats = {"a": "Ada", "b": "openai:m", "me": "human", "scribe": "offline"}
    desk.ask(models=(), protocol="round-robin", seats=seats, rounds=1)
    agent(EditAgent, model="openai:right")
    desk.execute(commands.RetryTurn(id="d", seat="A"))
    debate = desk.run(commands.SubmitTurn(id="d", seat="me", content="Go on."))
    assert [turn.model for turn in debate.transcript if turn.seat == "a"] == ["openai:right"]


def test_resume_takes_a_mended_timeout_but_keeps_one_that_the_seat_was_given(desk, agent, server):
    server.script = lambda request: HANG
    agent(EditAgent, timeout=0.05)
    paused(desk, seats={"Door": "Ada"}, timeouts={"Door": 77})
    server.script = lambda request: None
    agent(EditAgent, timeout=60)
    assert desk.resume().status == "decided"
    changes = [event.data["holder"] for event in desk.events("seat.reassigned")]
    assert {c["seat"]: c["model"]["timeout"] for c in changes} == {"Wind": 60, "Wall": 60}


@pytest.mark.parametrize(("token", "sent"), [("tok-new", "Bearer tok-new"), (None, None)])
def test_a_change_during_a_debate_never_mixes_the_old_with_the_new(
    desk, agent, server, token, sent
):
    with ModelServer() as elsewhere:

        def move_the_agent(_):
            agent(EditAgent, model="openai:new", url=elsewhere.url, token=token)

        agent(EditAgent, model="openai:old")
        server.script = move_the_agent
        debate = desk.ask(models=["Ada"], protocol="dialectic")
    assert calls(server) == [("old", "Bearer tok-old")]
    assert set(calls(elsewhere)) == {("new", sent)}
    assert [turn.model for turn in debate.transcript] == ["openai:old", "openai:new", "openai:new"]


def test_a_changed_fallback_is_tried_once_as_it_is_now(desk, agent, server):
    def refuse(request):
        if request.body["model"] == "m":
            agent(EditAgent, model="openai:changed")
        return error(404)

    server.script = refuse
    paused(desk, models=["openai:m"], fallback="Ada")
    assert [model for model, _ in calls(server)] == ["m", "changed"]


def test_a_model_that_the_budget_cannot_price_takes_no_seat(desk, agent, server):
    def change_the_agent(_):
        agent(EditAgent, model="openai:unlisted")

    agent(EditAgent, model=LISTED)
    server.script = change_the_agent
    debate = paused(desk, max_cost=5)
    assert "needs a price for openai:unlisted" in debate.failures[0].cause
    with pytest.raises(errors.Refused, match=r"'Ada' now stands for.*needs a price"):
        desk.resume()
    assert len(server.requests) == 1


def test_a_seat_does_not_follow_its_agent_into_another_workspace(desk, agent, server):
    paused(desk)
    desk.execute(CreateWorkspace(name="legal"))
    agent(EditAgent, model="openai:confidential", workspace="legal")
    with pytest.raises(errors.Refused, match="another workspace") as refusal:
        desk.resume()
    assert "confidential" not in str(refusal.value)
    assert len(server.requests) == 1


def test_a_remote_caller_cannot_start_a_program_by_way_of_a_changed_agent(
    desk, agent, tmp_path, monkeypatch
):
    paused(desk)
    (tmp_path / "claude").write_text("#!/bin/sh\n")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    agent(EditAgent, model="cli:claude")
    remote = desk.application.client(Caller(Actor(kind="client", name="far", via=REMOTE)))
    with pytest.raises(errors.Forbidden, match="local program"):
        desk.execute(commands.ResumeDebate(id="d"), remote)
    assert desk.show().reassignments == []


def test_resume_names_every_seat_that_a_removed_agent_holds(desk, agent):
    paused(desk, seats={"Wall": "openai:m"})
    agent(RemoveAgent)
    with pytest.raises(errors.NotFound, match=r"'Ada' has been removed.*Wind and Door.*`seats`"):
        desk.resume()
    assert desk.resume(seats={"wind": "openai:m", "door": "offline"}).status == "decided"
