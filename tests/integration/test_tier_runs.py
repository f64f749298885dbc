"""Runs planned from a tier, against the scripted server and stand-in programs."""

import json
import os
import sys
from pathlib import Path

import pytest

from moothall.adapters.current_models import CURRENT_MODELS
from moothall.adapters.formats.debate_hall.threads import NO_VOTE, max_rounds_of
from moothall.adapters.mcp.tiers.octave_primer import STYLES
from moothall.adapters.mcp.tiers.planning import plan_resume
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ResumeDebate
from moothall.domain.errors import Forbidden
from moothall.domain.events.fields import Actor, PauseCause
from moothall.domain.rules import runs
from support.desk import ACTOR, Desk, bytes_in
from support.model_server import HANG, error, sensible
from support.tiers import SEATS, isolate, plan, tier, write, write_tiers

STAND_IN = """#!{python}
import json, sys
said = sys.stdin.buffer.read().decode()
with open({notes!r}, "a") as notes:
    print(json.dumps([sys.argv[1:], said]), file=notes)
print('{{"vote": "support"}}' if '"vote"' in said else "\\n  First line.\\n\\n42\\n")
"""
OVER_HTTP = Caller(Actor(kind="client", name="someone", via="http"))


@pytest.fixture
def desk(home, server, monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)
    monkeypatch.setenv("OPENROUTER_BASE_URL", server.url)
    with Desk(home) as desk:
        yield desk


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Puts programs that print plain text on PATH, and gives the calls that they have had."""
    notes = tmp_path / "notes"
    for name in ("claude", "codex", "gemini"):
        script = STAND_IN.format(python=sys.executable, notes=str(notes))
        Path(write(tmp_path / "bin" / name, script)).chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return lambda: [json.loads(line) for line in notes.read_text().splitlines()]


def run(desk, roles=None, **settings):
    write_tiers(standard=tier(roles=roles, **settings))
    return desk.run(plan().command)


def rejecting(request):
    return sensible(request, "oppose")


def failing(seat):
    return lambda request: error(401) if request.seat == seat else None


def test_with_no_tiers_file_the_default_model_debates_in_prose(desk, server):
    debate = desk.run(plan().command)
    assert (debate.status, debate.limits.turns, max_rounds_of(debate)) == ("decided", 12, 4)
    assert [turn.model for turn in debate.transcript] == [
        f"openai:{CURRENT_MODELS['openai'][0]}"
    ] * 3
    assert "OCTAVE" not in server.requests[0].user


def test_voters_see_the_transcript_and_the_latest_synthesis(desk, server):
    """Defect 1."""

    def script(request):
        if request.seat == "Door":
            return "Second draft." if "First draft." in request.user else "First draft."
        return rejecting(request) if "First draft." in request.user else None

    server.script = script
    debate = run(desk)
    assert (debate.status, debate.decision.synthesis) == ("decided", "Second draft.")
    first, *later = (request.user for request in server.asked("ballot"))
    assert all(words in first for words in ("Words of dniW.", "Words of llaW.", "First draft."))
    assert ["Second draft." in user for user in later] == [True, True]
    assert debate.ballots[0].reasons == ["Motive of dniW."]
    assert desk.verify().ok


@pytest.mark.parametrize("words", ["I cannot approve this.", "I do not approve."])
def test_a_refusal_is_no_approval(desk, server, words):
    """Defect 2."""
    server.script = lambda request: words if request.form == "ballot" else None
    debate = run(desk, max_refinement_loops=0)
    assert (debate.status, debate.turn_count) == ("stalemate", 3)


@pytest.mark.parametrize(
    ("settings", "ending"),
    [
        ({}, ("stalemate", 6, None)),
        ({"max_turns": 2}, ("exhausted", 2, "turns")),
        ({"max_refinement_loops": 12, "max_turns": 40}, ("stalemate", 15, None)),
        ({"max_refinement_loops": 12}, ("stalemate", 15, None)),
    ],
)
def test_the_tiers_limits_are_the_ones_that_bind(desk, server, settings, ending):
    """Defect 14."""
    server.script = rejecting
    debate = run(desk, **settings)
    assert (debate.status, debate.turn_count, debate.limit_reached) == ending


def test_the_fallback_takes_over_from_a_model_that_is_too_slow(desk, server):
    """Defect 14."""
    server.script = lambda request: HANG if request.body["model"] == "v/slow" else None
    slow = {"provider": "openrouter", "model": "v/slow", "timeout": 0.3}
    debate = run(desk, {"wall": slow}, fallback={"enabled": True, "model": "v/spare"})
    assert (debate.status, debate.transcript[1].model) == ("decided", "openrouter:v/spare")
    assert desk.events("seat.reassigned")[0].data["holder"]["model"]["timeout"] == 60


def test_without_consensus_doors_text_closes(desk):
    debate = run(desk, consensus_required=False)
    assert (debate.status, debate.ballots, debate.marks) == ("decided", [], [NO_VOTE])
    assert debate.decision.synthesis == "Words of rooD."


def test_speeches_are_compressed_and_ballots_are_not(desk, server):
    run(desk)
    assert all("OCTAVE_COMPRESSION_PRIMER" in request.user for request in server.requests)
    assert [STYLES["aggressive"] in r.user for r in server.requests] == [True] * 3 + [False] * 2
    assert "tokens)" in server.requests[1].user


def test_only_recent_turns_are_shown_and_always_the_motion(desk, server):
    debate = run(desk, context_turns=1, show_token_counts=False)
    door, ballot = server.requests[2:4]
    assert ("dniW" in door.user, "llaW" in door.user, "tokens)" in door.user) == (
        False,
        True,
        False,
    )
    assert "Words of rooD." in ballot.user
    shown = desk.events("turn.recorded")[2].data["call"]["shown"]
    assert (shown["left_out"], shown["spans"]) == (1, [[debate.transcript[1].seq] * 2])


def test_speed_is_three_plain_turns(desk, server):
    write_tiers(standard=tier())
    debate = desk.run(plan(mode="speed", primer_tier="advanced").command)
    assert (debate.status, debate.limits.turns, debate.limits.rounds) == ("decided", 3, 1)
    assert ["OCTAVE" in request.user for request in server.requests] == [False] * 3


def test_raci_seats_winds_model_and_reads_agent_files(desk, server):
    write_tiers(standard=tier())
    write("agents/tech-lead.oct.md", "Guard the design.")
    write("secret.oct.md", "Not a brief.")
    roles = {"responsible": "Tech Lead", "accountable": "CTO", "consulted": ["../secret"]}
    debate = desk.run(plan(mode="raci", raci_config={**roles, "informed": ["Ops"]}).command)
    assert (debate.turn_count, debate.limits.turns, max_rounds_of(debate)) == (5, 5, 4)
    assert {turn.model for turn in debate.transcript} == {"openrouter:v/wind"}
    assert debate.decision.synthesis == "Words of OTC."
    assert "Guard the design." in server.requests[0].user
    assert "Not a brief." not in server.requests[1].user


@pytest.fixture
def paused(desk, server):
    door = {"provider": "openrouter", "model": "p/door", "prompt_file": "./door.md", "timeout": 9}
    write("door.md", "Mind the hinges.")
    write_tiers(premium=tier("p", {"door": door}, compression_tier="ultra"), standard=tier())
    server.script = failing("Wall")
    debate = desk.run(plan(tier="premium", context_files=[write("c.md", "Sow early.")]).command)
    assert debate.status == "paused"
    server.script = lambda request: None
    return debate


def test_resuming_keeps_the_runs_models_prompts_and_context(desk, server, paused):
    """Defect 15."""
    for name in ("tiers.yaml", "door.md", "c.md"):
        Path(name).unlink()
    assert desk.run(plan_resume(Caller(ACTOR), paused)).status == "decided"
    door = server.asked("speech")[-1]
    assert (door.body["model"], "Mind the hinges." in door.user) == ("p/door", True)
    assert all(words in door.user for words in ("Sow early.", STYLES["ultra"], "LITERACY"))


def test_resuming_overrides_only_what_is_passed(desk, server, paused):
    desk.run(plan_resume(Caller(ACTOR), paused, primer_tier="none"))
    door = server.asked("speech")[-1]
    assert ("LITERACY" in door.user, STYLES["ultra"] in door.user) == (False, True)
    assert "Mind the hinges." in door.user


def test_resuming_with_another_tier_is_on_record(desk, server, paused):
    debate = desk.run(plan_resume(Caller(ACTOR), paused, tier="standard"))
    door = server.asked("speech")[-1]
    assert (door.body["model"], "hinges" in door.system) == ("v/door", False)
    assert all(words in door.user for words in ("Sow early.", STYLES["aggressive"]))
    assert (len(debate.reassignments), len(desk.events("settings.changed"))) == (3, 2)
    assert desk.verify().ok


def test_a_paused_debate_with_no_models_gets_the_standard_tier(desk):
    write_tiers(standard=tier())
    desk.open("dialectic")
    desk.say("Wind")
    desk.services.commands.change("d", ACTOR, lambda d: runs.pause_run(d, 0, PauseCause.ERROR))
    debate = desk.run(plan_resume(Caller(ACTOR), desk.show()))
    assert (debate.status, debate.transcript[1].model) == ("decided", "openrouter:v/wall")


def test_programs_get_a_long_prompt_on_their_input_and_the_model_is_recorded(desk, calls):
    """Defect 18."""
    programs = dict(zip(SEATS, ("claude", "codex", "gemini"), strict=True))
    roles = {seat: {"provider": "cli", "cli": cli, "model": "m1"} for seat, cli in programs.items()}
    write_tiers(standard=tier(roles=roles))
    debate = desk.run(plan(context_files=[write(f"{n}", "я" * 9000) for n in range(10)]).command)
    assert debate.status == "decided"
    assert [turn.model for turn in debate.transcript] == [f"cli:{p}:m1" for p in programs.values()]
    assert {turn.content for turn in debate.transcript} == {"First line.\n\n42"}
    assert [said.count("я") for _, said in calls()] == [90_000] * 5


@pytest.fixture
def with_arguments(desk, server, calls):
    """Paused after Wind, a program with arguments, has spoken."""
    flags = {"a": "hush {x} $(y)", "b": True, "c": False}
    server.script = failing("Wall")
    debate = run(desk, {"wind": {"provider": "cli", "cli": "claude", "cli_args": flags}})
    server.script = lambda request: None
    return debate


def test_arguments_reach_the_program_and_can_be_erased(desk, calls, with_arguments):
    desk.resume()
    assert [arguments[-3:] for arguments, _ in calls()] == [["--a", "hush {x} $(y)", "--b"]] * 2
    assert "hush" not in json.dumps([event.data for event in desk.log().events])
    desk.redact(event=desk.events("settings.changed")[0].seq)
    assert b"hush" not in bytes_in(desk.home)
    assert desk.verify().ok


def test_arguments_do_not_pass_to_another_program(desk, calls, with_arguments):
    desk.resume(seats={"Wind": "cli:codex"})
    assert "--a" not in calls()[-1][0]


def test_arguments_can_be_neither_set_nor_run_over_http(desk, with_arguments):
    given = {"prompting": {"arguments": {"Wall": ["--x"]}}}
    opening = plan(thread_id="e").command.model_copy(update={"seats": {}, "timeouts": {}})
    for command in (ResumeDebate(id="d"), ResumeDebate(id="d", **given), opening):
        with pytest.raises(Forbidden):
            desk.services.commands.execute(command, OVER_HTTP)
