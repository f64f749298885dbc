"""Open questions: the `answer` protocol, and the council on the same path."""

import secrets
import tomllib
from collections import Counter
from itertools import count

import pytest

from moothall.adapters.formats.markdown import to_adr
from moothall.adapters.formats.protocol_file import to_toml
from moothall.application.catalogue import protocols
from moothall.application.messages.commands import ForkDebate, SubmitTurn
from moothall.application.messages.queries import ListProtocols
from moothall.domain import events
from moothall.domain.choices import Answer
from moothall.domain.errors import InvalidInput
from moothall.domain.replay.report import replay
from support.desk import MEMBERS, bytes_in
from support.forging import changed, first, record_of, resealed
from support.model_server import error, sensible
from support.scripts import answering

ONE, TWO, THREE = SEATS = ("member-1", "member-2", "member-3")
APART = dict(zip(SEATS, ("7", "8", "9"), strict=True))


def ask(desk, **fields):
    return desk.ask("What is 17 * 23?", protocol="answer", **fields)


def test_three_that_agree_cost_three_calls(desk, server):
    server.script = answering({ONE: "1,000", TWO: "$1000.00", THREE: "**1000**"})
    decision = ask(desk).decision
    assert len(server.requests) == 3
    assert (decision.outcome, decision.confidence) == ("answered", 1)
    assert decision.answer in ("1,000", "$1000.00", "1000")
    assert decision.synthesis == f"Working by <{decision.answers[0].seat}>."
    assert not any("Working by" in request.user for request in server.requests)


def test_a_closing_line_serves_where_no_schema_is_obeyed(desk, server):
    server.script = lambda request: "17 * 20 is 340, and 51 more.\n\nAnswer: 391"
    assert (ask(desk).decision.answer, len(server.requests)) == ("391", 3)


def test_each_model_has_one_seat(desk):
    debate = ask(desk, models=["openai:a", "openai:b"])
    assert [seat.model for seat in debate.seats] == ["openai:a", "openai:b"]


def test_an_absent_seat_never_agrees(desk, server):
    server.script = lambda request: error(401) if request.seat == THREE else None
    decision = ask(desk).decision
    assert server.asked("critique")
    assert (decision.answer, decision.absent, decision.confidence) == ("42", [THREE], 0.67)


def test_a_majority_after_revising_wins_with_no_ranking(desk, server):
    server.script = answering(APART, APART | {ONE: "8.0"})
    decision = ask(desk).decision
    assert (decision.answer, decision.method, len(server.requests)) == ("8", "short_answers", 9)
    assert [(c.seat, c.opening, c.final) for c in decision.changed_votes] == [(ONE, "7", "8")]
    assert [(d.seat, d.vote) for d in decision.minority_report] == [(THREE, "9")]
    assert all("Flaw seen by" in request.user for request in server.asked("answer")[3:])


def test_failing_that_each_ranks_the_others_unnamed(desk, server):
    server.script = answering(
        APART, ranks={ONE: [TWO, THREE], TWO: [ONE, THREE], THREE: [TWO, ONE]}
    )
    decision = ask(desk).decision
    assert (decision.answer, decision.synthesis) == ("8", f"Working by <{TWO}>.")
    assert [(a.seat, a.place) for a in decision.answers] == [(TWO, 1), (ONE, 2), (THREE, 3)]
    assert decision.method == "schulze"
    for request in server.asked("ranking"):
        assert f"<{request.seat}>" not in request.user
        assert "Member " not in request.user
        assert request.letters == ["A", "B"]


def test_a_tie_is_a_stalemate_that_shows_each_answer_in_full(desk, server):
    server.script = answering(
        APART, ranks={ONE: [TWO, THREE], TWO: [THREE, ONE], THREE: [ONE, TWO]}
    )
    debate = ask(desk)
    assert (debate.status, debate.decision.outcome, debate.decision.answer) == (
        "stalemate",
        None,
        None,
    )
    for seat in SEATS:
        assert f"Working by <{seat}>." in debate.decision.synthesis
        assert f"Working by <{seat}>." in to_adr(debate)


def test_two_that_differ_are_not_ranked(desk, server):
    server.script = answering(APART)
    assert ask(desk, models=["openai:a", "openai:b"]).status == "stalemate"
    assert not server.asked("ranking")


def test_voters_who_pick_the_first_shown_favour_no_seat(desk, server, monkeypatch):
    seeds = count()
    monkeypatch.setattr(secrets, "token_hex", lambda size: f"{next(seeds):0{2 * size}x}")
    server.script = answering(dict.fromkeys(SEATS, ""))
    decisions = [ask(desk, id=f"d{n}").decision for n in range(60)]
    wins = Counter(decision.answers[0].seat for decision in decisions if decision.outcome)
    # Three in four have a winner: 15 for each seat, with a standard deviation of 3.4.
    assert all(7 <= wins[seat] <= 23 for seat in SEATS), wins


def test_the_council_takes_the_same_path(desk, server):
    server.script = answering(dict.fromkeys(MEMBERS, "391"))
    decision = desk.ask("What is 17 * 23?").decision
    assert (decision.outcome, decision.answer, len(server.requests)) == ("answered", "391", 5)


def test_a_council_that_differs_revises_and_its_chair_adds_the_record(desk, server):
    played = answering(dict.fromkeys(MEMBERS, "391") | {"skeptic": "400"})
    chair = {"alternatives": ["400, which rounds."], "open_questions": ["Why ask?"]}
    server.script = lambda r: sensible(r) | chair if r.form == "record" else played(r)
    decision = desk.ask("What is 17 * 23?").decision
    assert (decision.answer, decision.tally) == ("391", {"391": 4, "400": 1})
    assert decision.model_dump(include=set(chair)) == chair
    assert "4 of 5 seats came to it" in server.asked("record")[0].user


def test_a_person_answers_and_ranks(desk, server):
    server.script = answering(APART, ranks={ONE: [TWO, THREE], TWO: [ONE, THREE]})
    ask(desk, seats={THREE: "human"})
    for words, vote in [
        (f"Working by <{THREE}>.", "9"),
        ("They are wrong.", None),
        (f"Working by <{THREE}>.\nAnswer: 9", None),
        (None, f"{ONE} > {TWO}"),
    ]:
        desk.execute(SubmitTurn(id="d", seat=THREE, content=words, vote=vote))
    assert desk.show().decision.answer == "7"


def test_a_short_answer_is_erased_with_its_turn(desk, server, home):
    server.script = answering(APART | {ONE: "Quetzalcoatl"}, APART | {ONE: "8"})
    turn = next(turn.index for turn in ask(desk).transcript if turn.seat == ONE)
    desk.redact(turn=turn)
    assert b"Quetzalcoatl" not in bytes_in(home)
    assert desk.show().decision.answer == "8"
    assert desk.replay().unread


def test_replay_refuses_an_agreement_that_the_replies_do_not_show(desk, server):
    server.script = answering(APART)
    ask(desk)
    history, bodies = record_of(desk)
    second = first(history, events.BallotCast, choice=Answer(answer=1))
    forged = resealed(history, second.seq, changed(choice=Answer(answer=0)))
    assert replay(forged, bodies).problem.seq == second.seq


@pytest.mark.parametrize("protocol", ["answer", "council"])
def test_it_can_be_forked_at_every_event(desk, server, protocol):
    server.script = answering(dict.fromkeys([*SEATS, *MEMBERS], ""))
    origin = desk.ask("How should we shard?", protocol=protocol)
    for at in range(1, origin.version):
        assert desk.run(ForkDebate(id="d", at=at)).status in ("decided", "stalemate")


def test_a_printed_protocol_can_be_changed_but_not_so_as_to_lose_answers(desk, server):
    (built_in,) = protocols(ListProtocols(name="answer")).protocols
    written = tomllib.loads(to_toml(built_in))
    blind, *_, ranking = written["phases"]
    server.script = answering(APART | {TWO: "7"})
    assert desk.ask(protocol=written | {"phases": [blind, ranking]}).decision.answer == "7"
    lone = {"name": "again", "form": "proposal", "seats": [ONE]}
    with pytest.raises(InvalidInput, match="'again' needs every voter"):
        desk.ask(id="e", protocol=written | {"phases": [blind, lone, ranking]})


def test_the_offline_provider_always_finds_a_winner_and_says_what_it_is(desk):
    for n in range(8):
        decision = ask(desk, id=f"d{n}", models=["offline"]).decision
        assert (decision.outcome, decision.offline) == ("answered", True)
        assert decision.synthesis.startswith("Keyword rules, not a language model")
