"""The assistant programs, played by scripts that print what each one's documentation describes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from moothall.application.ports.providers import ProviderFailure
from moothall.domain.events.fields import Usage
from support.calls import call, cancel, prompt
from support.desk import Desk

USAGE = {"input_tokens": 11, "output_tokens": 7}
STAND_IN = """#!{python}
import json, os, pathlib, subprocess, sys, time
seen = dict(arguments=sys.argv[1:], input=sys.stdin.read(), folder=os.getcwd(), files=os.listdir())
def note(**more):
    pathlib.Path({notes!r}).write_text(json.dumps(seen | more) + "\\n")
note()
print("A notice that is not JSON.")
for event in {events!r}:
    print(json.dumps(event), flush=True)
{then}
"""
START_A_CHILD = "note(pids=[os.getpid(), subprocess.Popen(['sleep', '60']).pid])"


def answer(program, text):
    delta = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}}
    return {
        "claude": [
            {"type": "system", "subtype": "init"},
            {"type": "stream_event", "event": delta},
            {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}},
            {"type": "result", "subtype": "success", "result": text, "usage": USAGE},
        ],
        "codex": [
            {"type": "item.completed", "item": {"type": "reasoning", "text": "Hmm."}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": "One moment."}},
            {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
            {"type": "turn.completed", "usage": USAGE},
        ],
        "gemini": [
            {"type": "message", "role": "user", "content": "The prompt again."},
            {"type": "message", "role": "assistant", "content": text, "delta": True},
            {"type": "result", "status": "success", "stats": USAGE},
        ],
    }[program]


class StandIn:
    def __init__(self, name, folder):
        self.name, self.model = name, f"cli:{name}"
        self._script, self._notes = folder / name, folder / "notes"

    def prints(self, events, then=""):
        fields = {"python": sys.executable, "notes": str(self._notes), "events": events}
        self._script.write_text(STAND_IN.format(**fields, then=then))
        self._script.chmod(0o700)

    def seen(self):
        notes = self._notes.read_text() if self._notes.exists() else ""
        return json.loads(notes) if notes.endswith("\n") else {}

    def has_gone(self):
        pids = ",".join(map(str, self.seen()["pids"]))
        states = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True)
        return all(state.startswith("Z") for state in states.stdout.split())

    def failure(self):
        with pytest.raises(ProviderFailure) as raised:
            call(self.model)
        return raised.value


@pytest.fixture(params=["claude", "codex", "gemini"])
def program(request, tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    stand_in = StandIn(request.param, tmp_path / "bin")
    stand_in.prints(answer(request.param, "Hello."))
    return stand_in


def test_a_program_answers_a_prompt_on_its_input_in_an_empty_folder(program):
    heard, long = [], "成本 $(true) " * 20_000
    reply = call(f"{program.model}:big-1", prompt(long), heard.append)
    assert (reply.text, reply.usage, heard) == ("Hello.", Usage(**USAGE), ["Hello."])
    seen = program.seen()
    assert seen["input"].endswith(f"Your seat: wind.\n\n{long}")
    assert (seen["files"], Path(seen["folder"]).exists()) == ([], False)
    arguments = " ".join(seen["arguments"])
    no_tools = {"claude": "--tools  --", "codex": "--sandbox read-only", "gemini": "no-tools.toml"}
    assert no_tools[program.name] in arguments
    assert "--model=big-1" in arguments
    assert "wind" not in arguments


@pytest.mark.parametrize("program", ["claude", "gemini"], indirect=True)
def test_a_prompt_cannot_attach_a_file(program):
    call(program.model, prompt("See @notes.txt"))
    assert program.seen()["input"].endswith(r"See \@notes.txt")


def test_an_error_that_it_reports_is_the_cause(program):
    error = {"message": "You have reached your usage limit."}
    event = {
        "claude": {"type": "result", "is_error": True, "result": error["message"]},
        "codex": {"type": "turn.failed", "error": error},
        "gemini": {"type": "result", "status": "error", "error": error},
    }
    program.prints([event[program.name]], "sys.exit(1)")
    failure = program.failure()
    assert (failure.fault, failure.retry) == ("quota", False)
    assert error["message"] in str(failure)


def test_an_early_exit_is_a_failure_that_quotes_no_key(program, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "a-long-secret")
    program.prints(answer(program.name, "Half")[:-1], "sys.exit('Not logged in: a-long-secret')")
    failure = program.failure()
    assert (failure.fault, failure.retry) == ("auth", False)
    assert str(failure).endswith("exit status 1: Not logged in: [key]")


@pytest.mark.parametrize("program", ["codex"], indirect=True)
@pytest.mark.parametrize("end", ["", "\n"])
def test_endless_output_is_cut_off(program, end):
    program.prints([], f"while True: print('x' * 100_000, end={end!r})")
    assert "more than 16 MB" in str(program.failure())


def test_cancelling_kills_the_program_and_its_children(program):
    program.prints([], f"{START_A_CHILD}; time.sleep(60)")
    cancel(program.model, lambda: "pids" in program.seen(), program.has_gone)


@pytest.mark.parametrize("program", ["claude"], indirect=True)
def test_a_child_left_behind_does_not_hold_up_the_reply(program):
    program.prints(answer(program.name, "Done."), START_A_CHILD)
    assert call(program.model).text == "Done."
    assert program.has_gone()


def test_a_program_holds_seats_in_a_debate(program, home):
    program.prints(answer(program.name, '{"reasons": ["It is sound."], "vote": "support"}'))
    with Desk(home) as desk:
        debate = desk.ask(models=[program.model], protocol="dialectic")
    assert (debate.status, debate.transcript[0].model) == ("decided", program.model)
