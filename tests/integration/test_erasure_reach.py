"""What an erasure must find, and what it must say that it cannot reach."""

import re

import pytest

from moothall.adapters.formats.export import ExportDebate, export
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import DeleteDebate, ForceClose, ForkDebate
from moothall.application.messages.diff import DiffDebates
from moothall.application.messages.erasure import RedactMatching
from support.desk import ACTOR, Desk, bytes_in, database
from support.model_server import error
from support.pages import visitor, words

SECRET = "zebra4711"


def fork(desk, origin="d", new_id="fork", at=None):
    desk.execute(ForkDebate(id=origin, at=at or desk.show(origin).version, new_id=new_id))


@pytest.fixture
def forked(desk):
    """`early` was forked before the secret was said, and `grandchild` from `fork`."""
    desk.open()
    fork(desk, new_id="early")
    desk.say("A", SECRET)
    desk.say("B", "Kept.")
    fork(desk)
    fork(desk, "fork", "grandchild")


@pytest.mark.parametrize("status", [400, 401, 403, 404, 429, 500])
def test_any_error_that_quoted_the_prompt_goes_with_it(desk, server, status):
    server.script = lambda request: error(status, request.user, {"retry-after": "0"})
    debate = desk.ask("Plain?", protocol="speed", context=[SECRET], settings={"attempts": 2})
    assert SECRET in debate.failures[0].cause
    desk.redact(section="context")
    assert SECRET.encode() not in bytes_in(desk.home)


@pytest.mark.parametrize("how", ["redact", "delete"])
def test_forks_that_hold_a_copy_are_named_and_then_erased_on_request(desk, moothall, forked, how):
    target = ["0"] if how == "redact" else []
    stream, said = desk.show().stream, moothall(how, "d", *target, "--reason", "private").stdout
    named = set(re.findall(r"The fork (\w+) still", said))
    assert named == {"fork", "grandchild"} | ({"early"} if how == "delete" else set())
    assert "--forks" in said
    assert desk.show("fork").transcript[0].content == SECRET

    receipt = desk.redact(id=stream, forks=True, **({"turn": 0} if target else {"all": True}))
    assert {(each.id, each.erased) for each in receipt.forks} == {(name, True) for name in named}
    assert SECRET.encode() not in bytes_in(desk.home)
    assert (desk.show("fork").transcript[1].content == "Kept.") == (how == "redact")


def test_erasing_in_a_fork_names_its_origin(desk, forked):
    assert "d, which this was forked from" in desk.redact(id="fork", turn=0).out_of_reach[0]
    fork(desk, new_id="sibling")
    beyond = desk.redact(id="grandchild", turn=0).out_of_reach
    assert [each.partition(",")[0] for each in beyond[:-1]] == ["d", "sibling"]
    assert [each.id for each in desk.redact(turn=0).forks] == ["sibling"]


def test_forks_are_named_by_matching_and_by_a_repeated_request(desk, forked):
    found = desk.execute(RedactMatching(text=SECRET, id="d"))
    assert [each.partition(",")[0] for each in found.out_of_reach[:2]] == ["fork", "grandchild"]
    assert desk.redact(turn=0, key="k").forks == desk.redact(turn=0, key="k").forks != []


def test_a_reason_is_not_copied_into_forks_and_a_deletion_can_be_repeated_for_them(desk, forked):
    stream = desk.do(DeleteDebate, reason="unwanted").stream
    receipt = desk.do(DeleteDebate, id=stream, forks=True, reason=f"It said {SECRET}")
    desk.redact(id=stream, event=receipt.version)
    assert SECRET.encode() not in bytes_in(desk.home)


@pytest.mark.tampers
def test_a_damaged_debate_is_named_and_holds_up_no_other(desk, forked):
    with database(desk.home, tampering=True) as connection:
        cut = "DELETE FROM events WHERE originator_id = ? AND originator_version = 4"
        connection.execute(cut, (desk.show("fork").stream,))
    with Desk(desk.home) as fresh:
        receipt = fresh.redact(turn=0, forks=True)
        assert [each.partition(",")[0] for each in receipt.out_of_reach[:2]] == [
            "fork",
            "grandchild",
        ]
        found = fresh.execute(RedactMatching(text=SECRET, erase=True, reason="private"))
    assert [each.id for each in found.matches] == ["grandchild"]
    assert any(each.startswith("fork, whose record") for each in found.out_of_reach)


def test_the_dashboard_offers_to_erase_in_the_forks(desk, forked):
    with visitor(desk) as client:
        form = {"event": "3", "reason": "private"}
        page = client.post("/debates/d/redact", data=form)
        assert "fork still has its own copy" in words(page)
        again = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
        page = client.post("/debates/d/redact", data=again | {"forks": "yes"})
        assert "erased too" in words(page)
    assert SECRET.encode() not in bytes_in(desk.home)


def test_mcp_names_forks_and_erases_there(desk, forked, mcp):
    target = {"thread_id": "d", "turn_index": 0, "reason": "private"}
    assert [each["erased"] for each in mcp("tombstone_turn", **target)["forks"]] == [False] * 2
    mcp("tombstone_turn", **target, forks=True)
    assert desk.show("grandchild").transcript[0].erased


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("Maria Gonzalez", "Mar\u00eda Gonz\u00e1lez"),
        ("Maria Gonzalez", "Mari\u0301a GONZA\u0301LEZ"),
        ("Mar\u00eda Gonz\u00e1lez", "maria\ngonzalez"),
        ("Maria Gonzalez", "Maria Gon\u00adza\u00adlez"),
        ("Maria Gonzalez", "**Maria** Gonzalez"),
        ("Maria Gonzalez", "Maria\u00a0Gon**zal**ez"),
        ("Maria Gonzalez", "maria.gonzalez@example.org"),
        ("O'Brien", "O\u2019Brien"),
        ("O\u2019Brien", "O'Brien"),
        ("O'Brien", "O\\u2019Brien"),
        ("OBrien", "O'Brien"),
        ("JaneDoe", "Jane Doe"),
        ("Jane Doe", "JaneDoe"),
        ("Jane Doe", "Ja_ne_ Do\u2063e"),
    ],
)
def test_matching_finds_a_name_however_it_is_written(desk, asked, written):
    desk.open()
    desk.say("A", f"Ask {written} about it.")
    desk.say("A", "Ask Maria, or Brian, about it.")
    desk.execute(RedactMatching(text=asked, erase=True, reason="private"))
    assert [turn.erased for turn in desk.show().transcript] == [True, False]


@pytest.mark.parametrize("asked", ["U.S.", "C.I.A.", "a.m.", "Ann E", "notable", "1.5", "-5"])
def test_matching_leaves_what_only_looks_alike(desk, asked):
    desk.open()
    desk.say("A", "Because I am not able, tell us: the special team planned 15, or 5, with Anne.")
    assert desk.execute(RedactMatching(text=asked)).matches == []


def test_matching_names_any_actor_or_agent(desk):
    desk.open()
    jane = desk.application.client(Caller(ACTOR.model_copy(update={"name": "jane.doe"})))
    desk.execute(ForceClose(id="d", reason="enough"), jane)
    desk.execute(AddAgent(name="Jane Doe", model="offline"))
    actor, agent = desk.execute(RedactMatching(text="Jane Doe")).out_of_reach
    assert ("of an actor in d" in actor, "of an agent" in agent) == (True, True)


def test_matching_finds_an_id_and_names_a_seat_as_out_of_reach(desk, moothall):
    stream = desk.open(id="hr-jane-doe").stream
    desk.say("Jane Doe", id=stream)
    said = moothall("redact", "--matching", "Jane Doe").stdout
    assert re.search(r"hr-jane-doe +event 1 +debate.opened +id", said)
    assert "Out of reach: The name 'Jane Doe', of a seat in hr-jane-doe" in said
    said = moothall("redact", "--matching", "Jane Doe", "--yes", "--reason", "private").stdout
    assert (f"of a seat in {stream}" in " ".join(said.split()), "hr-jane" in said) == (True, False)
    assert b"hr-jane" not in bytes_in(desk.home)


@pytest.mark.parametrize(
    ("reason", "warned"),
    [
        ("It names Gonzalez", True),
        ("her sick leave is private", True),
        ("holds zebra4711", True),
        ("personal data", False),
        ("It is not for the record", False),
    ],
)
def test_a_reason_that_repeats_the_erased_words_is_warned_of(desk, moothall, reason, warned):
    desk.open()
    desk.say("A", f"It is not Maria Gonzalez who is on sick leave, under code {SECRET}.")
    warning = moothall("redact", "d", "0", "--reason", reason).stderr
    assert ("back on record" in warning) == warned
    if warned:
        desk.redact(event=int(re.search(r"--event\s+(\d+)", warning)[1]))
        assert reason.encode() not in bytes_in(desk.home)


def test_a_redaction_says_what_it_erased_and_is_linked_both_ways(desk, moothall):
    turn = desk.ask().transcript[4]
    at, line = desk.redact(turn=4).version, f"erased turn 4 ({turn.seat})"
    assert desk.report("interventions")[0].detail == line
    assert f"{line}: private" in " ".join(moothall("log", "d").stdout.split())
    assert f"erased at event {at}" in moothall("show", "d").stdout
    with visitor(desk) as client:
        pages = {seq: client.get("/debates/d/audit", params={"at": seq}) for seq in (at, turn.seq)}
        assert f'audit?at={at}">Erased at event {at}</a>: private' in client.get("/debates/d").text
    assert f"{line}: private" in words(pages[at]).lower()
    assert f'at={turn.seq}">turn 4' in pages[at].text
    assert f'at={at}">At event {at}' in pages[turn.seq].text
    dossier = export(desk.client, ExportDebate(id="d", format="html")).content
    assert f'href="#event-{turn.seq}">turn 4' in dossier
    assert f'href="#event-{at}">erased at' in dossier


def test_a_debate_and_its_fork_part_where_they_really_do_after_a_redaction(desk, forked):
    desk.say("C", "In the origin.")
    desk.say("C", "In the fork.", id="fork")
    desk.do(DeleteDebate, id="early", reason="unwanted")
    desk.redact(turn=0)
    found = desk.query(DiffDebates, a="d", b="fork")
    assert (found.shared, found.parting.seat) == (2, "C")
    assert (found.parting.a_reply, found.parting.b_reply) == ("In the origin.", "In the fork.")
    fork(desk, "fork", "later")
    desk.redact(turn=2)
    assert desk.query(DiffDebates, a="d", b="later").parting.b_reply == "In the fork."
