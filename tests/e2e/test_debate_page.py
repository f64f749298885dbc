"""Reading a debate on the dashboard: its answer first, and what stands in when it is gone."""

import html
import re

import pytest

from moothall.application.messages import commands
from moothall.domain.protocols.catalogue import ABOUT
from support.desk import database
from support.model_server import error, sensible
from support.pages import visitor, words
from support.scripts import DIFF, answering, finding, reviewing

ONE, TWO, THREE = SEATS = ("member-1", "member-2", "member-3")
SUB_PAGES = ("", "/audit/download", "/audit/compare", "/audit/fork?at=2", "/audit/prompts/0")
SUB_PAGES += ("/stop", "/delete", "/redact", "/hold", "/live")


@pytest.fixture
def client(desk):
    with visitor(desk) as client:
        yield client


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text)


def test_the_answer_its_conditions_and_the_absent_come_first(desk, server, client):
    def script(request):
        if request.seat == "skeptic":
            return error(401)
        terms = {"conditions": ["Run a pilot."]} if request.form == "ballot" else {}
        return sensible(request, "conditional") | terms

    server.script = script
    desk.ask()
    page = words(client.get("/debates/d"))
    first = ("Decision Iterate", "Conditions Run a pilot.", "Absent: skeptic")
    assert in_order(page, *first, "Votes", "Top risks", "Transcript")


def test_a_member_who_never_voted_is_absent(desk, client):
    desk.open("committee", roles={"members": ["Ann", "Bo", "Cy"]}, opening="Well?")
    for seat in ("Ann", "Bo"):
        desk.say(seat, vote="support")
    desk.do(commands.CloseDebate, synthesis="Move them.")
    assert "Absent: Cy Move them." in words(client.get("/debates/d"))


def test_a_finding_stands_beside_its_numbered_lines_until_they_are_erased(desk, server, client):
    invented = finding(quote="os.system(name)", problem="A shell is run.")
    server.script = reviewing({"security": [finding(), invented]}, {"clarity": "reject"})
    desk.ask("Review this.", protocol="review", context=[DIFF])
    page = client.get("/debates/d")
    marked = re.findall(r'"number">(\d*)</span><mark>(.*)</mark>', html.unescape(page.text))
    assert marked == [("41", f"+    {finding()['quote']}"), ("", "os.system(name)")]
    beside = ("Rejected by clarity.", "shop/orders.py:41", "40 check(name)", "43 log(rows)")
    assert in_order(words(page), "blocker No. 1 The name goes", *beside, "Set aside")
    desk.redact(section="context")
    assert "db.run" not in client.get("/debates/d").text


def test_answers_are_shown_with_their_ranks(desk, server, client):
    ranks = {ONE: [TWO, THREE], TWO: [ONE, THREE], THREE: [TWO, ONE]}
    server.script = answering(dict(zip(SEATS, "789", strict=True)), ranks=ranks)
    desk.ask("What is 2 * 4?", protocol="answer")
    columns = [
        (f"Rank {n} {seat}", f"Working by <{seat}>.") for n, seat in enumerate(ranks[THREE], 1)
    ]
    page = words(client.get("/debates/d")).partition("Transcript")[0]
    assert in_order(page, "Answer", "8", *columns[0], *columns[1], f"Rank 3 {THREE}")


def test_long_options_may_all_lose(desk, server, client):
    server.script = lambda request: sensible(request, "none of these")
    desk.ask("Which?", options=["Keep the queue as it is", "Move the queue to Redis"])
    page = words(client.get("/debates/d"))
    assert in_order(page, "No majority", "5 none of these strategist", "0 Keep the queue")


def test_follow_up_and_hindsight_are_offered_only_of_a_decision(desk, client):
    desk.open()
    assert not re.search("follows=|/hindsight", client.get("/debates/d").text)
    desk.do(commands.CloseDebate, synthesis="Move them.")
    assert 'href="/new?follows=d"' in client.get("/debates/d").text
    page = client.post("/debates/d/hindsight", data={"turned_out": "wrong", "lesson": "<b>Lost."})
    assert in_order(words(page), "In hindsight this was wrong", "<b>Lost.", "Correct the hindsight")
    assert (desk.show().hindsight.verdict, desk.show().hindsight.note) == ("wrong", "<b>Lost.")


@pytest.mark.parametrize("protocol", ABOUT)
def test_every_protocol_says_what_a_persons_turn_is_for(desk, client, protocol):
    desk.open(protocol, context=["Notes."])
    purpose = re.search(r'purpose">\s*<p>(.*)</p>', client.get("/debates/d").text)[1]
    assert len(purpose.split()) > 5
    assert purpose.startswith("Add to the debate") == (protocol == "mediated")


def test_in_raci_each_turn_has_its_own_task_and_duty(desk, client):
    desk.open("raci")
    for seat, task, duty in [
        ("responsible", "Propose what to do", "You would do the work."),
        ("consulted", "Advise on the proposal", "you do not decide."),
        ("responsible", "Answer the advice", "You would do the work."),
        ("accountable", "Decide. Begin with GO", "The decision is yours"),
    ]:
        assert in_order(words(client.get("/debates/d")), f"Take a turn as {seat}", task, duty)
        desk.say(seat, "GO. It is sound.")


@pytest.mark.parametrize(
    "tampering",
    [
        "UPDATE texts SET body = 'Forged.'",
        "UPDATE states SET doc = '{'",
        "DELETE FROM states",
    ],
)
@pytest.mark.tampers
def test_every_page_of_a_damaged_debate_says_so_and_leads_to_verify(desk, client, tampering):
    desk.open()
    desk.say("Wind")
    with database(desk.home, tampering=True) as connection:
        connection.execute(tampering)
    pages = [client.get(f"/debates/d{rest}") for rest in SUB_PAGES if "prompts" not in rest]
    for page in pages:
        assert "This debate is damaged" in words(page, 500), page.url
        assert 'href="/debates/d/audit/verify"' in page.text
    assert "Failed: the record is damaged" in words(client.get("/debates/d/audit/verify"))
    assert "Failed: the store is damaged" in words(client.get("/verify"))


def test_every_page_of_a_deleted_debate_says_so_and_leads_to_verify(desk, client):
    stream = desk.open().stream
    desk.say("Wind")
    verify = f'href="/debates/{stream}/audit/verify"'
    assert verify in client.post("/debates/d/delete").text
    for rest in (*SUB_PAGES, "/audit", "/audit/verify"):
        page = client.get(f"/debates/d{rest}")
        assert "Deleted, or never here" in words(page, 404), rest
        assert 'href="/verify"' in page.text
    assert "Every record is intact 1 debate" in words(client.get("/verify"))
    own = ("", "/audit", "/audit?at=2", "/audit/download", "/audit/fork?at=2", "/stop", "/delete")
    for rest in own:
        page = client.get(f"/debates/{stream}{rest}")
        assert "This debate was deleted." in words(page), rest
        assert verify in page.text


def test_a_forms_key_never_passes_one_erasure_off_as_another(desk, client):
    stream = desk.open(tags=["secret"]).stream
    for section in ("id", "id", "tags"):
        form = {"once": "k", "section": section, "reason": "private"}
        assert "1 text erased" in words(client.post(f"/debates/{stream}/redact", data=form))
    assert (len(desk.show(stream).redactions), desk.show(stream).tags) == (2, ["[erased]"])
