"""Workspaces, owned seats, sign-off, holds, retention and a person's request, by command."""

import json
import stat
from datetime import timedelta
from pathlib import Path

import pytest

from moothall.application import timestamps
from moothall.application.messages import commands
from moothall.application.messages.workspaces import SetPolicy
from moothall.domain.errors import Unauthenticated
from support.desk import QUESTION, bytes_in, dump
from support.organisation import Member, signed_in, with_key, workspaces

HOSTILE = "[red]x[/]\x1b[2J"
AS_TEXT = r"[red]x[/]\x1b[2J"


@pytest.fixture
def root(desk):
    workspaces(desk, "legal")
    return Member(desk)


@pytest.fixture
def ask(desk):
    return lambda debate_id, topic=QUESTION, **fields: desk.ask(
        topic, ["offline"], id=debate_id, **fields
    )


@pytest.fixture
def overdue(root, ask, monkeypatch):
    """`old` and `kept` ended two days ago, in a workspace that keeps texts for one."""

    class Earlier(timestamps.datetime):
        @classmethod
        def now(cls, zone):
            return super().now(zone) - timedelta(days=2)

    root(SetPolicy, workspace="legal", erase_after="1d", approvals=1)
    with monkeypatch.context() as clock:
        clock.setattr(timestamps, "datetime", Earlier)
        ask("kept", workspace="legal")
        return ask("old", "Should we settle with Zebulon?", workspace="legal")


def test_access_is_granted_listed_and_revoked(moothall, desk):
    assert "Made the workspace legal." in moothall("workspaces", "create", "Legal").stdout
    moothall("api-keys", "create", "counsel", "--workspace", "legal")
    moothall("workspaces", "grant", "legal", "--group", "[red]Law", "--scope", "moderate")
    moothall("workspaces", "grant", "all", "--key", "counsel", "--scope", "read")
    moothall("workspaces", "policy", "legal", "--approvals", "2", "--erase-after", "7y")
    assert moothall("workspaces", "list").stdout.splitlines() == [
        "default: no sign-off required; texts are kept",
        "legal: 2 approvals required; texts are erased 7y after a debate ends",
        "  key counsel: write",
        "  group [red]Law: moderate",
        "all: the whole store, and so every workspace",
        "  key counsel: read",
    ]
    moothall("workspaces", "revoke", "all", "--key", "counsel")
    assert "counsel: write in legal, made" in moothall("api-keys", "list").stdout


def test_a_workspace_narrows_what_is_found(moothall, root, ask):
    ask("theirs")
    ask("ours", workspace="legal")
    for command in (["list"], ["search", "queue"], ["report", "decisions"]):
        printed = moothall(*command, "--workspace", "legal").stdout
        assert ("ours" in printed, "theirs" in printed) == (True, False), command
    found = moothall.json("redact", "--matching", "nightly", "--workspace", "legal")
    assert {match["id"] for match in found["matches"]} == {"ours"}
    assert "no workspace named 'lgal'" in moothall("list", "--workspace", "lgal", expect=2).stderr


@pytest.mark.parametrize(
    ("flags", "workspace", "named", "unnamed"),
    [
        ([], "default", "theirs", "ours"),
        (["--workspace", "Legal"], "legal", "ours", "theirs"),
        (["--follows", "ours"], "legal", "ours", "theirs"),
    ],
)
def test_asked_before_looks_where_the_new_debate_will_be(
    moothall, root, ask, flags, workspace, named, unnamed
):
    ask("theirs")
    ask("ours", workspace="legal")
    asked = moothall("ask", QUESTION, "--model", "offline", "--json", *flags)
    assert json.loads(asked.stdout)["workspace"] == workspace
    assert f"moothall show {named}" in asked.stderr
    assert unnamed not in asked.stderr


def test_an_agent_is_seated_only_in_its_workspace(moothall, root):
    added = moothall("agents", "add", "clerk", "--model", "offline", "--workspace", "legal")
    assert "only in legal" in added.stdout
    assert "clerk" in moothall("ask", QUESTION, "--model", "clerk", expect=2).stderr
    moothall("agents", "edit", "clerk", "--workspace", "all")
    assert moothall.json("ask", QUESTION, "--model", "clerk")["status"] == "decided"


def test_a_store_without_workspaces_mentions_none_of_this(moothall, ask):
    ask("d")
    listed = moothall("list").stdout
    assert listed.split()[:6] == ["id", "opened", "(UTC)", "protocol", "status", "topic"]
    printed = listed + moothall("show", "d").stdout + moothall("report", "decisions").stdout
    for word in ("workspace", "default", "sign-off", "signed off", "held", "belongs"):
        assert word not in printed.lower()


def test_an_owned_seat_is_nobody_elses_until_it_is_freed(moothall, desk, root):
    with_key(desk, "counsel", "legal")
    moothall("open", QUESTION, "--id", "d", "--workspace", "legal", "--owner", "Wind=counsel")
    assert "belongs to someone else" in moothall("say", "d", "Wind", "Yes.", expect=2).stderr
    shown = moothall("show", "d").stdout
    assert "Wind belongs to counsel" in shown
    assert "Waiting for counsel, whose seat is Wind." in shown
    assert (
        "either the owner's name or --free" in moothall("give-seat", "d", "Wind", expect=2).stderr
    )
    moothall("give-seat", "d", "Wall", "counsel")
    moothall("give-seat", "d", "Wind", "--free")
    moothall("say", "d", "Wind", "Yes.")
    assert [seat.owner for seat in desk.show().seats] == [None, "counsel", None]


def test_sign_off_counts_others_and_one_rejection_outweighs_them(moothall, root, ask):
    root(SetPolicy, workspace="legal", approvals=1)
    ask("d", workspace="legal")
    assert "not signed off" in moothall("list").stdout
    own = moothall("sign-off", "d", "approve", LOGNAME="tester")
    assert "pending, with 0 of 1 required approval" in own.stdout
    assert "You asked the question" in own.stderr
    approved = moothall("sign-off", "d", "approve", LOGNAME="counsel").stdout
    assert "approved by counsel. Signed off, with 1 of 1 required approval." in approved
    moothall("sign-off", "d", "reject", "--note", HOSTILE, LOGNAME="auditor")
    shown = moothall("show", "d").stdout
    for words in ("Rejected at sign-off by auditor.", "(the asker, so not counted)", AS_TEXT):
        assert words in shown
    assert "go, rejected at sign-off" in moothall("report", "decisions", COLUMNS="200").stdout
    (row,) = moothall.json("report", "decisions")["rows"]
    assert (row["approved_by"], row["rejected_by"]) == (["counsel"], ["auditor"])
    assert "Say approve or reject" in moothall("sign-off", "d", "maybe", expect=2).stderr


def test_a_hold_refuses_every_erasure_until_each_is_released(moothall, desk, root, ask):
    ask("d")
    first = moothall.json("holds", "place", "d", "--reason", HOSTILE)["version"]
    root(commands.PlaceHold, id="d", reason="Case 13")
    assert AS_TEXT in moothall("holds", "list").stdout
    before = dump(desk.home)
    for command in (["redact", "d", "0"], ["redact", "d", "--all"], ["delete", "d"]):
        assert "legal hold" in moothall(*command, "--reason", "r", expect=2).stderr
    assert "Say which hold" in moothall("holds", "release", "d", "--reason", "r", expect=2).stderr
    assert dump(desk.home) == before
    left = moothall("holds", "release", "d", "--hold", str(first), "--reason", "Settled").stdout
    assert "still held" in left
    assert "Case 13" in left
    assert "under no hold" in moothall("holds", "release", "d", "--reason", "Settled").stdout
    assert "Erased" in moothall("redact", "d", "0", "--reason", "r").stdout


def test_bulk_erasure_names_the_held_debate_and_exits_2(moothall, desk, root, ask):
    ask("kept")
    ask("free")
    root(commands.PlaceHold, id="kept", reason="Case 12")
    preview = moothall("redact", "--matching", "nightly").stdout
    assert {line.split()[0] for line in preview.splitlines() if "(held)" in line} == {"kept"}
    assert "Would skip kept" in preview
    erased = moothall("redact", "--matching", "nightly", "--yes", "--reason", "r", expect=2)
    assert "Skipped kept, which is under a legal hold." in erased.stdout
    assert (desk.show("kept").topic, desk.show("free").topic) == (QUESTION, "[erased]")


def test_retention_erases_what_is_due_and_not_held(moothall, desk, root, overdue):
    root(commands.PlaceHold, id="kept", reason="Case 12")
    before = dump(desk.home)
    preview = moothall("retention", "run", "--dry-run").stdout
    assert preview.startswith("old  legal  ended")
    assert "Would skip kept" in preview
    assert dump(desk.home) == before
    done = moothall("retention", "run", "--json", expect=2)
    assert [each["id"] for each in json.loads(done.stdout)["expired"]] == [overdue.stream]
    assert "Skipped kept" in done.stderr
    assert b"zebulon" not in bytes_in(desk.home).lower()
    assert "This debate expired on" in moothall("show", overdue.stream).stdout
    late = moothall("holds", "place", overdue.stream, "--reason", "r", expect=2)
    assert "came too late" in late.stderr


def test_an_expired_debate_is_listed_whole_and_awaits_nothing(moothall, overdue):
    moothall("retention", "run")
    listed = moothall("list").stdout
    assert overdue.stream in listed
    assert "[erased]" in listed
    assert "awaits" not in listed + moothall("report", "decisions").stdout


def test_a_new_policy_says_what_is_already_due(moothall, desk, overdue):
    printed = moothall("workspaces", "policy", "legal", "--erase-after", "12h").stdout
    assert "Already due: 2 debates" in printed
    assert desk.show("old").topic == overdue.topic


@pytest.fixture
def person(desk, root):
    person = signed_in(desk, "Quill Marsh", "legal")
    person(commands.OpenDebate, id="d", topic="Who keeps the key?", protocol="mediated")
    person(commands.SubmitTurn, id="d", seat="porter", content=f"I do. {HOSTILE}")
    desk.open(id="other")
    desk.say("clerk", "Ask Quill Marsh.", id="other")
    return person


def test_a_person_is_listed_and_signed_out(moothall, person):
    listed = moothall("people", "list").stdout
    assert "Quill Marsh <quill@corp.example>: write in legal" in listed
    assert "Ended 1 session" in moothall("people", "sign-out", "quill@corp.example").stdout
    with pytest.raises(Unauthenticated):
        person(commands.SubmitTurn, id="d", seat="porter", content="Again.")


def test_a_persons_export_has_their_words_and_mentions_and_is_private(moothall, person):
    printed = moothall("people", "export", "Quill Marsh").stdout
    assert "\x1b" not in printed
    record = json.loads(printed)
    assert [f"I do. {HOSTILE}"] in [deed["wrote"] for deed in record["deeds"]]
    assert [mention["text"] for mention in record["mentions"]] == ["Ask Quill Marsh."]
    saved = Path("request.json")
    saved.touch(0o644)
    moothall("people", "export", "Quill Marsh", "-o", str(saved))
    assert json.loads(saved.read_text("utf-8")) == record
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600


def test_erasing_a_person_says_what_went_and_what_stays(moothall, desk, root, person):
    erase = ("people", "erase", "Quill Marsh")
    root(commands.PlaceHold, id="d", reason="Case 12")
    assert "changed nothing" in moothall(*erase).stdout
    held = moothall(*erase, "--yes", "--reason", "Request 7", expect=2).stdout
    for words in ("Erased 1 text.", "Skipped d,", "Stays: Their name, e-mail"):
        assert words in held
    root(commands.ReleaseHold, id="d", reason="Settled")
    done = moothall(*erase, "--yes", "--reason", "Request 7").stdout
    assert "and their profile" in done
    assert "Stays: The events of what they did" in done
    assert b"quill" not in bytes_in(desk.home).lower()
