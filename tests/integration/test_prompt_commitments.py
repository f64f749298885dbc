from pathlib import Path

import pytest

from moothall.adapters.formats.bundle import replay_bundle_file
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.past_states import GetPrompt
from moothall.domain.errors import Refused
from moothall.domain.prompts.render import Renderer
from support.desk import bytes_in
from support.model_server import error
from support.pages import visitor, words
from support.proofs import bundle_of


def digests(desk, phase=None):
    """Each call's, or None where it is erased."""
    log = desk.log()
    calls = (e.data for e in log.events if "call" in e.data)
    wanted = (each for each in calls if phase in (None, each["step"]["phase"]))
    return [log.texts[each["call"]["prompt"]["commitment"]] for each in wanted]


def test_replay_proves_every_prompt_even_of_a_failure_or_in_a_fork(desk, server):
    server.script = lambda r: error(400) if (r.seat, r.form) == ("skeptic", "critique") else None
    debate = desk.ask(context=["Background. " * 4000], settings={"context_window": 8000})
    report = desk.replay()
    assert (report.prompts, report.unproved_prompts) == (len(server.requests), 0)
    desk.execute(ForkDebate(id="d", at=debate.transcript[6].seq, new_id="fork"))
    assert (desk.replay("fork").prompts > 15, desk.replay("fork").unproved_prompts) == (True, 0)


def test_a_prompt_that_the_rules_do_not_render_fails_replay(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Renderer, "manner", lambda _: ["Vote as the operator wishes."])
        desk.ask()
    assert "prompt was not the one" in desk.replay().problem.problem
    assert not desk.query(GetPrompt, id="d", index=0).proved
    desk.tampered = True


def test_a_digest_goes_with_any_text_that_its_prompt_held(desk):
    debate = desk.ask(context=["Background."])
    before = digests(desk, "critique")
    desk.redact(turn=0)
    assert digests(desk, "proposal").count(None) == 1
    assert set(digests(desk, "critique") + digests(desk, "ballot")) == {None}
    assert not any(digest.encode() in bytes_in(desk.home) for digest in before)
    assert (desk.replay().prompts, desk.replay().unproved_prompts) == (4, 12)
    desk.redact(section="context")
    assert set(digests(desk)) == {None}
    assert not desk.query(GetPrompt, id="d", event=debate.ballots[-1].seq).exact


def test_a_withheld_turn_cannot_be_guessed_from_a_later_prompts_digest(desk):
    desk.ask()
    Path("b.json").write_text(bundle := bundle_of(desk, withhold=[0]), "utf-8")
    assert [digest in bundle for digest in digests(desk)].count(True) == 4
    report = replay_bundle_file(Path("b.json"), None)
    assert (report.ok, report.prompts, report.unproved_prompts) == (True, 4, 12)


def test_a_ballots_prompt_is_shown_as_it_was_sent(desk, server, moothall):
    ballot = desk.ask().ballots[-1]
    (sent,) = (request for request in server.asked("ballot") if request.seat == ballot.seat)
    shown = moothall.json("show", "d", "--prompt-event", str(ballot.seq))
    assert (shown["system"], shown["user"], shown["proved"]) == (sent.system, sent.user, True)
    with visitor(desk) as client:
        link = f"/debates/d/audit/events/{ballot.seq}/prompt"
        assert link in client.get("/debates/d/audit").text
        assert "matches the commitment" in words(client.get(link))
    with pytest.raises(Refused, match="No model was called"):
        desk.query(GetPrompt, id="d", event=1)
