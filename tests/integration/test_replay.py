"""Honest debates replay, at every point a fork can start; resealed forgeries do not."""

import asyncio
from dataclasses import replace

import pytest

from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.diff import DiffDebates
from moothall.application.messages.past_states import GetDebateAt, GetPrompt
from moothall.application.read_models.diff import compare
from moothall.domain import events
from moothall.domain.choices import Outcome, Vote
from moothall.domain.errors import Forbidden, InvalidInput, Refused
from moothall.domain.events.fields import Origin
from moothall.domain.events.github import CommentRedacted
from moothall.domain.replay.report import replay
from support.desk import ACTOR, bytes_in
from support.forging import changed, first, record_of, resealed
from support.model_server import error, sensible
from support.state_files import save, thread


def fork(desk, at, new_id="f", key=None, actor=ACTOR, **fields):
    command = ForkDebate(**{"id": "d", **fields}, at=at, new_id=new_id)
    return desk.show(desk.execute(command, desk.application.client(Caller(actor, key))).run.id)


def test_forgeries_with_valid_hashes_fail_at_the_forged_event(desk):
    desk.ask()
    history, bodies = record_of(desk)
    assert replay(history, bodies).ballots == 10
    turn, end = first(history, events.TurnRecorded), history[-1]
    ballot = first(history, events.BallotCast, opening=False)
    opening = first(history, events.BallotCast, opening=True)
    given = {name: getattr(ballot.event, name) for name in events.Contribution.model_fields}
    hushed = events.AttemptFailed(**given, fault="unreadable", message=given["raw"], final=False)
    stale = turn.event.call.model_copy(update={"run": 0})
    reworded = end.event.record.model_copy(update={"summary": (turn.event.speech,)})
    for target, change, problem in [
        (history[1], changed(seats=("skeptic",)), "floor was not due"),
        (turn, changed(seat="chair"), "did not have the floor"),
        (turn, changed(origin=Origin.SUBMITTED, call=None), "which a model held"),
        (turn, changed(origin=Origin.IMPORTED), "its origin"),
        (turn, changed(call=stale), "not the current one"),
        (turn, changed(speech=history[0].event.brief.topic), "the speech is not"),
        (opening, changed(choice=Vote.OPPOSE), "does not follow"),
        (ballot, changed(choice=Vote.OPPOSE), "does not follow"),
        (ballot, changed(choice=Vote.OPPOSE, unreadable=True), "no rejection"),
        (ballot, lambda _: hushed, "set aside"),
        (ballot, lambda _: end.event, "not due to conclude"),
        (ballot, lambda _: events.RunPaused(cause="no_quorum"), "quorum"),
        (end, changed(outcome=Outcome.STOP), "outcome is stop"),
        (end, changed(record=reworded), "wording"),
    ]:
        found = replay(resealed(history, target.seq, change), bodies).problem
        assert (found.seq, problem in found.problem) == (target.seq, True), found
    dropped = replay(resealed(history, opening.seq, lambda _: None), bodies)
    assert "no ballot was recorded" in dropped.problem.problem
    assert not replay([], {}).ok
    assert not replay([history[0], replace(history[2], seq=3)], bodies).ok


def test_ballots_whose_words_are_gone_are_named(desk):
    desk.ask(models=["offline"])
    history, bodies = record_of(desk)
    ballot = first(history, events.BallotCast, opening=False)
    raw = ballot.event.raw.commitment
    del bodies[raw]
    assert "missing" in replay(history, bodies).problem.problem
    assert [(u.seq, u.why) for u in replay(history, bodies, {raw}).unread] == [
        (ballot.seq, "withheld")
    ]
    desk.redact(event=ballot.seq)
    assert [(u.seq, u.why) for u in desk.replay().unread] == [(ballot.seq, "erased")]


def test_a_fork_at_any_event_is_a_sound_debate(desk, server):
    def script(request):
        if request.seat == "Wall" and request.body["model"] == "m":
            return error(401)
        return None

    server.script = script
    end = desk.ask(protocol="dialectic", fallback="offline", rounds=1).version
    for at in range(1, end):
        assert fork(desk, at, f"f{at}", models=["offline"]).decision
        assert desk.replay(f"f{at}").problem is None
    with pytest.raises(Refused, match="ended at"):
        fork(desk, end)
    assert desk.verify().ok


def test_a_fork_has_its_own_texts_and_keeps_erased_ones_erased(desk, server):
    desk.ask()
    history, bodies = record_of(desk)
    desk.redact(turn=0)
    server.script = lambda request: sensible(request, "oppose")
    at = desk.show().transcript[4].seq
    forked = fork(desk, at, key="k")
    assert fork(desk, at, key="k") == forked
    assert (forked.forked.origin_seq, forked.forked.origin_hash) == (at + 1, history[at].hash)
    assert [turn.origin for turn in forked.transcript[4:6]] == ["forked", "runner"]
    assert forked.transcript[0].content == "[erased]"
    assert not bodies.keys() & desk.log("f").texts.keys()
    assert desk.verify().ok
    assert desk.replay("f").problem is None

    found = compare(desk.services.queries, DiffDebates(a="d", b="f"))
    assert (found.a.outcome, found.b.outcome, found.parting.phase) == ("go", "stop", "ballot")
    desk.redact(id="f", turn=1)
    assert len(desk.show("f").redactions[-1].erased) > 1
    assert not desk.show().transcript[1].erased


def test_a_fork_leaves_github_behind_and_renumbers_what_was_shown(desk):
    desk.open("dialectic", models=["offline"])
    desk.services.commands.change(
        desk.show().stream, ACTOR, lambda draft: draft.record(CommentRedacted(index=0))
    )
    fork(desk, desk.resume().transcript[2].seq)
    assert desk.events("github.comment_redacted", "f") == []
    one, other = (desk.services.past_states.prompt(GetPrompt(id=name, index=2)) for name in "df")
    assert one.user == other.user
    assert other.events == [seq - 1 for seq in one.events] != []
    assert desk.replay("f").ok


def test_a_program_is_not_forked_over_http(desk):
    desk.open("dialectic")
    holder = {"seat": "Wind", "model": {"name": "cli:x"}}
    seated = events.SeatReassigned(holder=holder, by="caller")
    desk.services.commands.change(desk.show().stream, ACTOR, lambda draft: draft.record(seated))
    with pytest.raises(Forbidden):
        fork(desk, 3, actor=ACTOR.model_copy(update={"via": "http"}))


@pytest.mark.parametrize("window", [None, 1400])
def test_a_prompt_is_rendered_again_as_it_was_sent(desk, server, window):
    answered = []

    def script(request):
        if "could not be read" not in request.user and request.seat == "Wall":
            return " "
        if request.form == "speech":
            answered.append((request.system, request.user))
            return "Long words. " * 300
        return sensible(request, "oppose")

    server.script = script
    debate = desk.ask(protocol="dialectic", settings={"context_window": window})
    prompts = [
        desk.services.past_states.prompt(GetPrompt(id="d", index=t.index))
        for t in debate.transcript
    ]
    assert [(prompt.system, prompt.user) for prompt in prompts] == answered
    assert (
        any(p.shown.cuts for p in prompts) == any(p.shown.left_out for p in prompts) == bool(window)
    )
    desk.redact(turn=0)
    after = desk.services.past_states.prompt(GetPrompt(id="d", index=1))
    assert ("[erased]" in after.user, "Long words" in after.user, after.exact) == (
        True,
        False,
        False,
    )


def test_an_earlier_state_never_shows_what_was_erased_since(desk, home):
    desk.open()
    desk.say("Wind", "zebra4711")
    then = desk.show()
    desk.say("Wall")
    for at in (then.version, then.updated_at):
        assert desk.services.past_states.debate_at(GetDebateAt(id="d", at=at)) == then
    desk.redact(turn=0)
    (turn,) = desk.services.past_states.debate_at(GetDebateAt(id="d", at=then.version)).transcript
    assert (turn.content, turn.erased) == ("[erased]", True)
    fork(desk, then.version)
    assert b"zebra4711" not in bytes_in(home)
    for at in (0, 99, "2001-01-01"):
        with pytest.raises(InvalidInput):
            desk.services.past_states.debate_at(GetDebateAt(id="d", at=at))
    with pytest.raises(Refused, match="no prompt"):
        desk.services.past_states.prompt(GetPrompt(id="d", index=1))


def test_a_paused_debate_forks_onto_other_models(desk, server):
    server.script = lambda request: error(401)
    paused = desk.ask(options=["A", "B"])
    assert paused.status == "paused"
    assert fork(desk, paused.version, models=["offline"]).decision
    assert desk.show() == paused


def test_imported_history_is_named_in_a_fork_too(desk, tmp_path):
    folder = save(tmp_path / "debates", thread(), "d.json")
    (report,) = asyncio.run(import_folder(desk.client, folder)).files
    history, _ = record_of(desk, report.id)
    assert desk.replay(report.id).imported.until == len(history)
    at = desk.show(report.id).transcript[1].seq
    fork(desk, at, id=report.id)
    desk.say("Door", id="f")
    fork(desk, desk.show("f").version, "g", id="f")
    assert desk.replay("f").imported.until == desk.replay("g").imported.until == at


def test_an_unrelated_redaction_does_not_excuse_forged_wording(desk):
    desk.ask(tags=["tidy"])
    desk.redact(section="tags")
    history, bodies = record_of(desk)
    ending = first(history, events.DebateConcluded)
    record = ending.event.record
    swapped = changed(record=record.model_copy(update={"summary": record.risks[:1]}))
    assert "wording" in replay(resealed(history, ending.seq, swapped), bodies).problem.problem
    assert "wording" not in str(replay(history, bodies).not_checked)
    desk.redact(turn=0)
    assert "wording" in str(replay(*record_of(desk)).not_checked)


def test_a_debate_with_no_topic_left_is_not_forked(desk):
    desk.ask()
    desk.redact(section="topic")
    with pytest.raises(Refused, match="erased"):
        desk.execute(ForkDebate(id="d", at=3))
