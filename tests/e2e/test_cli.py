import json
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from support.command_line import finish
from support.desk import QUESTION, database, dump
from support.model_server import HANG, error, wait_until

ASK = ("ask", QUESTION, "--id", "d", "--model", "openai:m")
DOWN = ["skeptic", "risk_analyst", "cost_roi"]


def test_ask_decides_offline_and_the_record_verifies(moothall):
    asked = moothall("ask", QUESTION, "--id", "d")
    for expected in (QUESTION, "GO", "Offline", "Minority report", "moothall show d"):
        assert expected in asked.stdout
    assert "proposal" in asked.stderr
    assert "Recommendation:" in moothall("show", "d").stdout
    assert "debate.concluded" in moothall("log", "d").stdout
    assert "decided: go" in moothall("list").stdout
    assert "Intact" in moothall("verify").stdout


def test_three_failed_seats_pause_the_run_and_resume_asks_only_them(moothall, server):
    server.script = lambda request: error(401, "key revoked") if request.seat in DOWN else None
    paused = moothall(*ASK, "--json", expect=3)
    debate = json.loads(paused.stdout)
    assert (debate["status"], debate["decision"]) == ("paused", None)
    assert sorted(failure["seat"] for failure in debate["failures"]) == sorted(DOWN)
    for expected in (*DOWN, "openai:m", "key revoked", "moothall resume d"):
        assert expected in paused.stderr

    server.script = lambda request: None
    server.requests.clear()
    assert moothall.json("resume", "d")["decision"]["outcome"] == "go"
    assert sorted(request.seat for request in server.asked("proposal")) == sorted(DOWN)


def stalled_in_critique(moothall, server):
    """A run with seven turns on record and three calls in flight."""
    server.script = lambda r: HANG if r.form == "critique" and r.seat in DOWN else None
    run = moothall.start(*ASK)
    wait_until(lambda: len(server.asked("critique")) == 5)
    wait_until(lambda: moothall.json("show", "d")["turn_count"] == 7)
    server.script = lambda request: None
    return run


def test_after_kill_9_resume_repeats_only_the_calls_in_flight(moothall, server):
    run = stalled_in_critique(moothall, server)
    run.kill()
    run.communicate()
    assert moothall.json("resume", "d")["status"] == "decided"
    calls = Counter((request.form, request.seat) for request in server.asked())
    assert {call for call, times in calls.items() if times > 1} == {("critique", s) for s in DOWN}
    moothall("verify")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_pauses_and_says_how_to_resume(moothall, server, stop):
    run = stalled_in_critique(moothall, server)
    run.send_signal(stop)
    assert "moothall resume d" in finish(run, expect=3).stderr
    assert moothall.json("show", "d")["pause"]["cause"] == "interrupted"
    moothall("resume", "d")


def test_ctrl_c_held_down_does_not_cut_off_the_report(moothall, server):
    run = stalled_in_critique(moothall, server)
    for _ in range(2000):
        if run.poll() is None:
            run.send_signal(signal.SIGINT)
            time.sleep(0.002)
    assert "moothall resume d" in run.communicate()[1]


def test_force_close_from_another_process_ends_the_run(moothall, server):
    run = stalled_in_critique(moothall, server)
    moothall("force-close", "d", "--reason", "wrong question")
    assert "wrong question" in finish(run, expect=3).stderr


def test_a_debate_by_hand_from_opening_to_tampering(moothall):
    moothall("open", "Seeds", "--protocol", "mediated", "--id", "d")
    assert "Next: Wall" in moothall("pick", "d", "Wall").stdout
    moothall("say", "d", "Wall", "- a list, with --dashes")
    assert moothall.json("say", "d", "Wind", "-", stdin="My secret.")["turn_index"] == 1
    moothall("close", "d", "Lend five packets.")
    moothall("redact", "d", "1", "--reason", "private")
    contents = [turn["content"] for turn in moothall.json("show", "d")["transcript"]]
    assert contents == ["- a list, with --dashes", "[erased]"]
    moothall("rebuild")
    moothall("verify", "d")
    with database(moothall.home) as connection:
        connection.execute("UPDATE texts SET body = 'Lend none.' WHERE body LIKE 'Lend five%'")
    assert "debate d, event 7" in moothall("verify", expect=1).stdout
    moothall("rebuild", expect=1)


def test_a_file_that_is_no_database_is_called_damaged(moothall):
    moothall.home.mkdir()
    (moothall.home / "moothall.db").write_text("not a database, " * 100)
    assert "damaged" in moothall("verify", expect=1).stderr


BAD_INPUT = [
    (("ask", "  "), "`topic` is blank"),
    (("ask", "x" * 12_001), "12,000 characters"),
    (("ask", "Q", "--context", "absent.txt"), "absent.txt: No such file"),
    (("ask", "Q", "--context", "*.rs"), "matches no file"),
    (("ask", "Q", "--context", "binary"), "it is not text"),
    (("ask", "Q", "--context", "huge"), "10 MB"),
    (("ask", "Q", "--model", "gpt"), "'gpt' is not a model"),
    (("ask", "Q", "--model", "openai:m"), "OPENAI_API_KEY"),
    (("ask", "Q", "--protocol", "duel"), "no protocol named 'duel'"),
    (("ask", "Q", "--protocol", "fixed"), "driven by hand"),
    (("ask", "Q", "--id", "a/b"), "ASCII letters"),
    (("ask", "Q", "--id", "d"), "already exists"),
    (("ask", "Q", "--timeout", "nan"), "timeout"),
    (("say", "d", "Door", "Me first."), "not Door's turn"),
    (("say", "d", "Wind", "x" * 100_001), "100,000 characters"),
    (("close", "d", "--jsno"), "no option --jsno"),
    (("ask", "Q", "--seat", "nobody=offline"), "no seat named 'nobody'"),
    (("ask", "Q", "--seat", "skeptic"), "NAME=VALUE"),
    (("show", "nobody"), "no debate with the id 'nobody'"),
    (("verify", "nobody"), "no debate with the id 'nobody'"),
    (("redact", "d", "4", "--reason", "r"), "no turn 4"),
    (("resume", "d"), "No model holds a seat"),
]


@pytest.mark.parametrize(("arguments", "cause"), BAD_INPUT, ids=[c for _, c in BAD_INPUT])
def test_bad_input_gets_one_sentence_and_changes_nothing(moothall, desk, arguments, cause):
    Path("binary").write_bytes(b"\xff\xfe\x00")
    Path("huge").write_text("x" * 10_000_001)
    desk.open("fixed")
    before = dump(desk.home)
    refusal = moothall(*arguments, expect=2, OPENAI_API_KEY="", OPENAI_BASE_URL="")
    assert (refusal.stdout, len(refusal.stderr.splitlines())) == ("", 1)
    assert cause in refusal.stderr
    assert dump(desk.home) == before


def test_a_context_file_saved_on_windows_reads_like_a_clean_one(moothall):
    Path("notes.txt").write_bytes("\ufeffcaf\u00e9\r\nsix hours\r\n".encode())
    context = moothall.json("ask", QUESTION, "--context", "notes.txt")["context"]
    assert context == [{"name": "notes.txt", "text": "caf\u00e9\nsix hours\n", "cut": False}]


def test_escapes_and_markup_print_as_text(moothall, desk):
    hostile = "[bold red]x[/] \x1b]0;title\x07 \x9b2J \u202eevil :smile:"
    desk.open(topic=hostile)
    desk.say("[/oops]", hostile)
    desk.force_close(reason=hostile)
    for command in (("show", "d"), ("list",), ("log", "d"), ("show", "d", "--json")):
        printed = moothall(*command).stdout
        assert not set(printed) & set("\x1b\x07\x9b\u202e")
        assert "[/oops]" in printed or "[bold red]x[/]" in printed
    assert moothall.json("show", "d")["topic"] == hostile


def test_help_loads_no_sdk_web_framework_or_database():
    command = [sys.executable, "-X", "importtime", "-m", "moothall.adapters.cli", "--help"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    assert "typer" in modules
    sdks = {"openai", "anthropic", "google.genai", "ollama", "githubkit", "mcp", "cryptography"}
    web = {"fastapi", "starlette", "uvicorn", "httpx", "httpx2"}
    databases = {"sqlalchemy", "sqlite3", "alembic", "eventsourcing", "psycopg", "procrastinate"}
    assert not modules & (sdks | web | databases)


def test_an_optional_argument_is_bracketed_once(moothall):
    assert "moothall redact [OPTIONS] [ID] [TURN]" in moothall("redact", "--help").stdout
