"""The command on a real pseudo-terminal, and what it lets through to one."""

import os
import pty
import select
import signal
import subprocess
import sys

import pytest

from moothall.adapters.cli.main import main
from moothall.application.messages.queries import ListDebates
from support.command_line import MOOTHALL
from support.desk import QUESTION
from support.model_server import HANG, error, sensible, wait_until

HOSTILE = "[bold red]x[/] [/y] \x1b[2J \x1b]0;title\x07 \x9b2J \u202eevil \u2066 quince"


@pytest.mark.parametrize("ending", ["ctrl-c", signal.SIGTERM, "hang-up"])
def test_plain_moothall_opens_the_tui_and_any_ending_pauses_the_run(desk, server, ending):
    def shown(words):
        while select.select([ours], [], [], 0)[0]:
            printed.extend(os.read(ours, 65_536))
        return words.encode() in printed

    server.script = lambda request: HANG
    (ours, theirs), printed = pty.openpty(), bytearray()
    environment = {**os.environ, "MOOTHALL_HOME": str(desk.home), "TERM": "xterm"}
    process = subprocess.Popen(
        MOOTHALL, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    try:
        wait_until(lambda: shown("Put a question"))
        os.write(ours, f"{QUESTION}\r".encode())
        wait_until(lambda: shown("running") and len(server.requests) == 5)
        if ending == "hang-up":
            os.close(ours)
            process.send_signal(signal.SIGHUP)
        else:
            os.write(ours, b"\x03") if ending == "ctrl-c" else process.send_signal(ending)
            wait_until(lambda: shown("To go on: moothall resume"))
            os.close(ours)
        wait_until(lambda: process.poll() is not None)
    finally:
        process.kill()
        os.close(theirs)
    (debate,) = desk.services.queries.debates(ListDebates()).debates
    assert (debate.topic, debate.status) == (QUESTION, "paused")
    assert desk.log(debate.id).events[0].actor.via == "tui"


def test_without_a_terminal_there_is_help_or_a_refusal(moothall):
    helped = moothall(expect=2, PYTHONPROFILEIMPORTTIME="1")
    assert "Usage:" in helped.stdout
    assert "typer" in helped.stderr
    assert "textual" not in helped.stderr
    assert "needs a terminal" in moothall("tui", expect=2).stderr


def test_no_command_lets_an_escape_through(desk, server, monkeypatch, capfd):
    def script(request):
        if request.seat == "cost_roi":
            return error(401, HOSTILE)
        return sensible(request, HOSTILE) | dict.fromkeys(("summary", "rationale"), HOSTILE)

    def printed_by(*arguments):
        monkeypatch.setattr(sys, "argv", ["moothall", *arguments])
        with pytest.raises(SystemExit):
            main()
        printed = "".join(capfd.readouterr())
        assert not set(printed) & set("\x1b\x07\x9b\u202e\u2066"), arguments
        return printed

    server.script = script
    monkeypatch.setenv("MOOTHALL_HOME", str(desk.home))
    monkeypatch.setattr("moothall.adapters.bootstrap.log_to_stderr", lambda level: None)
    ask = ("ask", HOSTILE, "--id", "d", "--option", HOSTILE, "--option", "B", "--stream")
    formats = ("json", "markdown", "adr", "artifact", "html", "bundle")
    assert "x[/]" in printed_by(*ask)
    assert "Related: [bold red]" in printed_by("ask", HOSTILE, "--id", "e", "--model", "offline")
    printed_by("force-close", "e", "--reason", HOSTILE)
    for arguments in (
        *(("show", name) for name in "de"),
        ("show", "d", "--prompt", "0"),
        ("list",),
        ("log", "d", "--json"),
        ("search", "quince"),
        ("diff", "d", "e"),
        *(("report", "decisions", "--format", shape) for shape in ("table", "csv", "json")),
        ("report", "interventions"),
        *(("export", "d", "--format", format_) for format_ in formats),
        ("ask", "Q", "--context", HOSTILE.replace("quince", "absent")),
    ):
        printed = printed_by(*arguments)
        assert "x[/]" in printed.replace("\\[", "["), arguments
    printed_by(HOSTILE)
    printed_by(f"--{HOSTILE}")
    printed_by("list", f"--{HOSTILE}")
    printed_by("list", HOSTILE)
    printed_by("list", "--status", HOSTILE)
