"""Which events a webhook is told of, and in what words."""

import asyncio

import pytest

from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.application.messages import commands
from moothall.application.webhooks import follower
from support import evaluations, state_files
from support.desk import database
from support.model_server import error
from support.organisation import workspaces
from support.webhooks import Hook

WAITING, ERASED = ("waiting", "active"), ("erased", "active")


def test_a_conclusion_is_told_with_no_text_and_no_readable_id(desk):
    desk.ask(id="earlier")
    hook = Hook(desk)
    debate = desk.ask()
    (concluded,) = desk.events("debate.concluded")
    position = desk.services.queries.log_length()
    data = {"stream": debate.stream, "position": position, "status": "decided", "outcome": "go"}
    assert hook.payloads() == [
        {"type": "debate.concluded", "timestamp": concluded.at, "data": data}
    ]


def test_an_option_is_told_by_its_index(desk):
    hook = Hook(desk)
    debate = desk.ask("Which queue?", options=["Redis", "Kafka"], models=["offline"])
    (payload,) = hook.payloads()
    assert ["Redis", "Kafka"][payload["data"]["outcome"]] == debate.decision.outcome


def test_a_late_notice_tells_the_status_of_its_own_time(desk):
    hook = Hook(desk)
    desk.ask()
    desk.do(commands.SignOff, verdict="approved")
    desk.force_close()
    desk.force_close()
    desk.do(commands.DeleteDebate, reason="A mistake.")
    assert hook.told() == [
        ("concluded", "decided"),
        ("signed_off", "decided"),
        ("concluded", "force_closed"),
        ("erased", "force_closed"),
    ]
    assert [each["data"]["outcome"] for each in hook.payloads()] == ["go", "go", None, None]


def test_a_pause_is_told(desk, server):
    hook, server.script = Hook(desk), lambda request: error(401)
    desk.ask(protocol="speed")
    assert hook.told() == [("paused", "paused")]


def test_an_open_floor_is_one_wait_until_a_speaker_is_picked(desk):
    hook = Hook(desk)
    desk.open("mediated")
    desk.say("Wind")
    assert hook.told() == [WAITING]
    desk.do(commands.PickSpeaker, seat="Door")
    desk.say("Door")
    assert hook.told() == [WAITING] * 3


def test_each_turn_in_a_fixed_order_is_waited_for_once(desk):
    hook = Hook(desk)
    desk.open("fixed")
    assert hook.told() == [WAITING]
    desk.say("Wind")
    desk.redact(turn=0)
    assert hook.told() == [WAITING, WAITING, ERASED]


def test_a_run_waits_only_when_a_persons_seat_is_due(desk):
    hook = Hook(desk)
    desk.ask(protocol="speed", seats={"Wall": "human"})
    assert hook.told() == [WAITING]
    desk.resume()
    assert hook.told() == [WAITING]


def test_a_fork_tells_nothing_that_it_copied(desk):
    desk.open("fixed")
    desk.say("Wind")
    at = desk.redact(turn=0).version
    hook = Hook(desk)
    desk.execute(commands.ForkDebate(id="d", at=at, new_id="fork"))
    assert hook.told() == [WAITING]


def test_a_fork_that_gives_the_due_seat_to_a_model_waits_for_nobody(desk):
    at = desk.ask(protocol="speed", seats={"Wall": "human"}).version
    hook = Hook(desk)
    desk.execute(commands.ForkDebate(id="d", at=at, new_id="fork", seats={"Wall": "openai:m"}))
    assert hook.told() == [("concluded", "decided")]


def test_imports_and_evaluations_are_no_news(desk, server, tmp_path):
    hook, server.script = Hook(desk), evaluations.seats(evaluations.all_right)
    state_files.save(tmp_path / "old", state_files.thread(status="synthesis", synthesis="Lend."))
    asyncio.run(import_folder(desk.client, tmp_path / "old"))
    evaluations.run(desk, evaluations.numbered(1))
    assert hook.told() == []
    desk.redact(turn=0)
    assert hook.told() == [("erased", "decided")]


def test_a_webhook_hears_only_of_its_workspace_and_its_types(desk):
    workspaces(desk, "legal")
    usual, legal = Hook(desk), Hook(desk, workspace="legal")
    endings = Hook(desk, workspace="all", types=["debate.concluded"])
    desk.open(workspace="legal")
    desk.force_close()
    assert usual.told() == []
    assert legal.told() == [WAITING, ("concluded", "force_closed")]
    assert endings.told() == [("concluded", "force_closed")]
    assert legal.deliveries()[1].id != endings.deliveries()[0].id


def test_a_readable_id_cannot_stand_in_for_another_debates_uuid(desk):
    stream = desk.open().stream
    hook = Hook(desk, types=["debate.concluded"])
    desk.force_close()
    with database(desk.home) as connection:
        other = desk.open(id="other").stream
        connection.execute("UPDATE names SET name = ? WHERE stream = ?", [stream, other])
        assert [each["data"]["stream"] for each in hook.payloads()] == [stream]
        connection.execute("UPDATE names SET name = 'other' WHERE stream = ?", [other])


@pytest.mark.tampers
def test_a_damaged_debate_holds_up_no_other(desk):
    hook = Hook(desk)
    damaged, sound = desk.open().stream, desk.open(id="sound").stream
    with database(desk.home) as connection:
        connection.execute("UPDATE heads SET head = 'x' WHERE stream = ?", [damaged])
    assert [each["data"]["stream"] for each in hook.payloads()] == [sound]


def test_events_wait_in_the_log_while_too_many_deliveries_are_pending(desk, monkeypatch):
    hook = Hook(desk)
    desk.open()
    with monkeypatch.context() as patch:
        patch.setattr(follower, "MAX_PENDING", 1)
        hook.follow()
        desk.force_close()
        assert hook.told() == [WAITING]
    assert hook.told() == [WAITING, ("concluded", "force_closed")]


def test_events_that_give_no_notice_cost_no_write(desk):
    hook = Hook(desk, types=["debate.erased"])
    desk.ask()
    with database(desk.home) as connection:
        before = connection.execute("PRAGMA data_version").fetchall()
        hook.follow()
        assert connection.execute("PRAGMA data_version").fetchall() == before
