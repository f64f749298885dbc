"""Hindsight and the track record, and what reports say of blind votes and of who spent what."""

import pytest

from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Ask, CloseDebate, DeleteDebate, RecordHindsight
from moothall.application.messages.reports import CountBlindVotes, ReportUsageBy
from moothall.domain.errors import Refused
from moothall.domain.events.fields import Actor
from support.desk import bytes_in
from support.evaluations import all_right, numbered, run, seats
from support.model_server import sensible
from support.scripts import answering


def council(desk, server, name, *opposed):
    server.script = lambda r: sensible(r, "oppose" if r.seat in opposed else "support")
    desk.ask(id=name, seats={"skeptic": "openai:doubter"})


def judge(desk, name, verdict, **fields):
    desk.do(RecordHindsight, id=name, verdict=verdict, **fields)


def record(desk, **period):
    lines = desk.report("track-record", **period)
    return {(e.by, e.name): (e.right, e.of, e.dissented_rightly, e.dissented) for e in lines}


def test_the_track_record_is_by_model_seat_protocol_and_agreement(desk, server):
    council(desk, server, "sure")
    council(desk, server, "doubted", "skeptic")
    council(desk, server, "close", "skeptic", "cost_roi")
    council(desk, server, "never-judged", "skeptic")
    desk.open(id="by-hand")
    desk.say("A", id="by-hand")
    desk.do(CloseDebate, id="by-hand", synthesis="Done.")
    desk.force_close(id="close")
    for name in ("sure", "doubted", "close", "by-hand"):
        judge(desk, name, "right")
    judge(desk, "close", "wrong")

    expected = {
        ("all", "decisions"): (3, 4, 2, 3),
        ("protocol", "council"): (2, 3, 2, 3),
        ("protocol", "mediated"): (1, 1, 0, 0),
        ("agreement", "100%"): (1, 1, 0, 0),
        ("agreement", "80%"): (1, 1, 0, 1),
        ("agreement", "60%"): (0, 1, 2, 2),
        ("dissenters", "decisions with dissent"): (1, 2, 2, 3),
        ("model", "openai:doubter"): (2, 3, 1, 2),
        ("model", "openai:m"): (9, 12, 1, 1),
        ("seat", "cost_roi"): (3, 3, 1, 1),
        ("seat", "execution_planner"): (2, 3, 0, 0),
        ("seat", "risk_analyst"): (2, 3, 0, 0),
        ("seat", "skeptic"): (2, 3, 1, 2),
        ("seat", "strategist"): (2, 3, 0, 0),
    }
    assert list(record(desk).items()) == list(expected.items())
    desk.rebuild()
    assert (record(desk), record(desk, until="2001-01-01")) == (expected, {})
    desk.do(DeleteDebate, id="close", reason="private")
    assert record(desk)["all", "decisions"] == (3, 3, 0, 1)


def test_a_note_can_be_erased_and_the_verdict_stays(desk, home):
    desk.ask(models=["offline"])
    judge(desk, "d", "wrong", note="Zanzibar lost every job.")
    assert desk.show().hindsight.note == "Zanzibar lost every job."
    desk.redact(section="hindsight")
    assert (desk.show().hindsight.verdict, desk.show().hindsight.note) == ("wrong", "[erased]")
    assert b"Zanzibar" not in bytes_in(home)
    assert {tuple(line.marks) for line in desk.report("track-record")} == {("offline",)}


def test_only_a_real_decision_is_judged(desk, server):
    desk.open(id="open")
    server.script = seats(all_right)
    run(desk, numbered(1))
    for name, cause in (("open", "no decision to judge; it is active"), ("sums.1", "answer key")):
        with pytest.raises(Refused, match=cause):
            judge(desk, name, "right")


def test_it_is_counted_how_often_debating_changed_the_blind_vote(desk, server):
    def members(*answers):
        return dict(zip(("member-1", "member-2", "member-3"), map(str, answers), strict=True))

    for n, (first, last) in enumerate(
        [("777", "777"), ("778", "777"), ("778", "888"), ("789", "777")]
    ):
        server.script = answering(members(*first), members(*last))
        desk.ask("How many?", id=f"answer-{n}", protocol="answer")
    server.script = lambda r: sensible(r, "oppose" if r.form == "ballot" else "support")
    desk.ask(id="persuaded")
    split = {"skeptic": "oppose", "cost_roi": "oppose", "strategist": "conditional"}
    server.script = lambda r: sensible(
        r, split.get(r.seat) if r.form == "ballot" and r.seat in split else "support"
    )
    desk.ask(id="split")
    server.script = lambda request: None
    desk.ask(id="no-blind-round", protocol="dialectic")
    desk.ask(id="rules", models=["offline"])
    counted = dict(desk.query(CountBlindVotes))
    assert counted == {"debates": 6, "kept": 2, "changed": 3, "settled": 1, "unsettled": 0}

    votes = {
        "strategist": "Redis",
        "skeptic": "Redis",
        "cost_roi": "Kafka",
        "risk_analyst": "Kafka",
    }
    server.script = lambda r: sensible(
        r, "Redis" if r.form == "proposal" else votes.get(r.seat, "none of these")
    )
    desk.ask("Which queue?", id="stuck", options=["Redis", "Kafka"])
    assert desk.query(CountBlindVotes).unsettled == 1

    server.script = lambda r: sensible(r, split.get(r.seat, "support"))
    desk.ask(id="nobody-moved")
    assert desk.query(CountBlindVotes).kept == 3


def test_usage_is_grouped_by_debate_tag_and_caller(desk, server):
    desk.ask(id="one", tags=["Billing", "infra"], models=["openai:a", "openai:b"])
    other = desk.application.client(Caller(Actor(kind="client", name="ci", via="test")))
    ask = {"topic": "How many?", "protocol": "answer", "models": ("openai:a",)}
    desk.execute(Ask(id="two", tags=("billing",), **ask), other)
    desk.execute(Ask(id="three", **ask), other)

    def grouped(by):
        return [
            (e.group, e.model, e.calls, e.input_tokens) for e in desk.query(ReportUsageBy, by=by)
        ]

    assert grouped("debate") == [
        ("one", None, 16, 176),
        ("two", "openai:a", 3, 33),
        ("three", "openai:a", 3, 33),
    ]
    assert grouped("tag") == [
        ("billing", None, 19, 209),
        ("infra", None, 16, 176),
        (None, "openai:a", 3, 33),
    ]
    assert grouped("caller") == [("ci", "openai:a", 6, 66), ("tester", None, 16, 176)]
    desk.redact(id="two", section="tags")
    assert grouped("tag")[0] == ("[erased]", "openai:a", 3, 33)
