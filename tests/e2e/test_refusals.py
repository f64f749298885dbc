"""Every form of the dashboard, given bad input: the label on the screen, and the field marked."""

import html
import re

import pytest
from playwright.sync_api import expect

from moothall.application.messages.agents import ListAgents
from support.api import bearer
from support.pages import visitor, words
from support.site import furnish, routes_missed

LONG = "x" * 200_001
ASK = {"topic": "Should we?", "workspace": "default"}
AGENT = {"name": "Ada", "provider": "openai", "model": "m"}
GRANT = {"workspace": "legal", "scope": "read"}
NO_MEMBERS = {f"committee-member-{n}": ":nobody" for n in (1, 2, 3)}

MARKED = [
    ("POST /sign-in", {"key": "mh_wrong"}, "key", "not known"),
    ("POST /new", ASK | {"topic": " "}, "topic", "“Question” is blank."),
    ("POST /new", ASK | {"protocol": "choose"}, "options", "nothing to choose from"),
    (
        "POST /new",
        ASK | {"protocol": "committee", "options": "Tea"},
        "options",
        "One option is no choice",
    ),
    ("POST /new", ASK | {"options": "Tea"}, "options", "give two options"),
    ("POST /new", ASK | {"rounds": "9999"}, "rounds", "could take more than"),
    ("POST /new", ASK | {"options": "Tea\ntea"}, "options", "are the same"),
    ("POST /new", ASK | {"options": f"Tea\n{LONG}"}, "options", "Item 2 of “Options” is over"),
    ("POST /new", ASK | {"options": "A\nB", "protocol": "dialectic"}, "options", "never among"),
    ("POST /new", ASK | {"protocol": "review"}, "files", "A review needs"),
    ("POST /new", ASK | {"kept": "IA==:blank.txt"}, "files", "Cannot use blank.txt"),
    ("POST /new", ASK | {"model": "nobody"}, "model", "'nobody'"),
    ("POST /new", ASK | {"model": "x" * 300}, "model", "“Main model” is over the limit"),
    ("POST /new", ASK | {"protocol": "committee"} | NO_MEMBERS, "committee-member-1", "Nobody is"),
    ("POST /new", ASK | {"rounds": "0"}, "rounds", "“Rounds” must be at least 1."),
    ("POST /new", ASK | {"rounds": "x", "protocol": "fixed"}, "rounds", "must be a whole number"),
    ("POST /new", ASK | {"language": LONG}, "language", "“Language” is over the limit"),
    ("POST /new", ASK | {"max_chars": "1"}, "max_chars", "“Characters a turn” must be at least"),
    ("POST /new", ASK | {"max_turns": "99999"}, "max_turns", "“Turns” must be at most"),
    ("POST /new", ASK | {"max_seconds": "soon"}, "max_seconds", "“Seconds” must be a number."),
    ("POST /new", ASK | {"max_cost": "1", "model": "openai:m"}, "max_cost", "needs a price"),
    ("GET /search", {"q": "x" * 30_000}, "q", "“Search decisions” is over the limit"),
    ("POST /debates/by-hand/turn", {"seat": "Wall", "content": " "}, "content", "” is blank."),
    ("POST /debates/by-hand/interject", {"interjection": " "}, "interjection", "” is blank."),
    ("POST /debates/by-hand/pick", {"speaker": " "}, "speaker", "“Next speaker” is blank."),
    ("POST /debates/by-hand/close", {"synthesis": " "}, "synthesis", "“Synthesis” is blank."),
    ("POST /debates/seated/seat", {"given": "skeptic", "owner": "zed"}, "owner", "'zed'"),
    ("POST /debates/decided/sign-off", {"verdict": "approved", "note": LONG}, "note", "“Note” is"),
    ("POST /debates/decided/hindsight", {"turned_out": "right", "lesson": LONG}, "lesson", "” is"),
    ("POST /debates/by-hand/stop", {"reason": LONG}, "reason", "“Reason” is over"),
    ("POST /debates/by-hand/delete", {"reason": LONG}, "reason", "“Reason” is over"),
    ("POST /debates/by-hand/redact", {"section": "topic"}, "reason", "“Reason” is blank."),
    ("POST /debates/by-hand/hold", {"reason": " "}, "reason", "“Reason” is blank."),
    ("POST /debates/held/release", {"reason": " "}, "reason", "“Reason” is blank."),
    ("POST /debates/held/release", {"reason": "Over", "hold": "x"}, "hold", "“The hold” must"),
    ("POST /debates/decided/audit/fork?at=3", {"new_id": "a b"}, "new_id", "“The fork's id” may"),
    ("POST /debates/decided/audit/fork?at=3", {"new_id": "held"}, "new_id", "already exists"),
    ("POST /debates/decided/audit/fork?at=3", {"seat": "chair", "holder": "z"}, "holder", "'z'"),
    ("GET /debates/decided/audit/compare", {"other": "a b"}, "other", "the debate” may hold"),
    ("GET /debates/decided/audit/compare", {"other": "gone"}, "other", "'gone'"),
    ("POST /agents/new", AGENT | {"name": " "}, "name", "“Name” is blank."),
    ("POST /agents/new", AGENT | {"name": "Counsel"}, "name", "'Counsel'"),
    ("POST /agents/new", AGENT | {"url": "nowhere"}, "url", "URL must be"),
    ("POST /agents/new", AGENT | {"timeout": "-1"}, "timeout", "“Timeout in seconds” must be"),
    ("POST /agents/{agent}/edit", AGENT | {"name": " "}, "name", "“Name” is blank."),
    ("GET /reports", {"since": "soon"}, "since", "“From (UTC)”"),
    ("GET /reports", {"since": "2026-02-02", "until": "2026-01-01"}, "since", "than “To (UTC)”"),
    ("POST /workspaces", {"name": "a b"}, "name", "“Name” may hold only"),
    ("POST /workspaces", {"name": "Legal"}, "name", "'legal'"),
    ("POST /workspaces/grant", GRANT | {"kind": "group", "member": " "}, "member", "“Name” is"),
    ("POST /workspaces/grant", GRANT | {"kind": "person", "member": "Zed"}, "member", "'Zed'"),
    ("POST /workspaces/grant", GRANT | {"kind": "key", "member": "zed"}, "member", "'zed'"),
    ("POST /workspaces/policy", GRANT | {"approvals": "-1"}, "approvals", "“Approvals needed”"),
    ("POST /workspaces/policy", GRANT | {"erase_after": "x"}, "erase_after", "“Erase texts after”"),
    ("GET /holds", {"debate": "a b"}, "debate", "“Debate” may hold only"),
    ("GET /holds", {"debate": "gone"}, "debate", "'gone'"),
    ("POST /people/export", {"name": " "}, "name", "“Name or e-mail” is blank."),
    ("POST /people/erase", {"name": "Zed", "also": LONG}, "also", "Item 1 of “Other names”"),
    (
        "POST /people/erase",
        {"name": "Ada Lovelace", "erase": "yes"},
        "reason",
        "You must give a reason",
    ),
]
UNMARKED = [
    ("POST /debates/stopped/turn", {"seat": "Wind", "content": "Late."}, "stopped"),
    ("POST /debates/stopped/interject", {"interjection": "Late."}, "stopped"),
    ("POST /debates/stopped/resume", {}, "stopped"),
    ("POST /debates/stopped/retry", {"failed": "Wind"}, ""),
    ("POST /debates/stopped/stop", {}, "stopped"),
    ("POST /debates/stopped/sign-off", {"verdict": "approved"}, "stopped"),
    ("POST /debates/decided/sign-off", {"verdict": "maybe"}, "not one of the choices"),
    ("POST /workspaces/revoke", GRANT | {"kind": "group", "member": " "}, "is blank"),
    ("POST /people/sign-out", {"name": " "}, "is blank"),
    ("POST /retention", {"workspace": "a b"}, "The workspace may hold only"),
    ("GET /discussions", {"status": "odd"}, "The status is not one of the choices."),
    ("GET /discussions", {"before": "odd"}, "The page token"),
    ("GET /discussions", {"workspace": "gone"}, "'gone'"),
    ("GET /reports", {"page": "x"}, "The page must be a whole number."),
    ("GET /new", {"follows": "a b"}, "The id may hold only"),
]
ONLY_A_BUTTON = {
    *("/sign-out", "/agents/{stream}/test"),
    *("/agents/{stream}/duplicate", "/agents/{stream}/delete"),
}
INTERNAL = re.compile(r"\b[a-z]+_[a-z_]+\b|is not valid: |The request |`|<code>\w+</code> is")


def refusal(client, request, fields):
    """What the page says is wrong, and the names of the fields that it marks."""
    method, address = request.split()
    page = client.request(method, address, **{"data" if method == "POST" else "params": fields})
    alert = re.search(r'role="alert"[^>]*>(.*?)</p>', page.text, re.DOTALL)
    said = html.unescape(alert[1]) if alert and page.is_client_error else f"`{page.status_code}`"
    return said, marked_in(page)


def marked_in(page):
    tags = re.finditer(r'<[^>]* aria-invalid="true"', page.text)
    return [re.search(r' name="([^"]*)"', page.text[tag.start() :])[1] for tag in tags]


def test_each_refusal_uses_the_label_and_marks_the_field(desk, server):
    key, _ = furnish(desk, server)
    cases = [*MARKED, *((request, fields, None, words) for request, fields, words in UNMARKED)]
    agent, wrong = desk.query(ListAgents).agents[0].stream, []
    with visitor(desk) as client:
        client.headers.update(bearer(key))
        for request, fields, name, expected in cases:
            said, marked = refusal(client, request.format(agent=agent), fields)
            if expected not in said or INTERNAL.search(said) or marked != [name] * bool(name):
                wrong.append(f"{request} {list(fields)} marks {marked}: {said[:200]}")
    assert not wrong, "\n".join(wrong)


def test_the_sweep_leaves_out_no_form():
    posted = [case[0].split()[1] for case in (*MARKED, *UNMARKED) if case[0].startswith("POST")]
    assert routes_missed("POST", posted) == ONLY_A_BUTTON


@pytest.mark.parametrize("typed", ['"><b>', "`topic` \\1", "force_closed"])
def test_a_value_that_a_refusal_quotes_stays_as_it_was_typed(desk, typed):
    with visitor(desk) as client:
        page = client.post("/new", data={"topic": "Line\u2028one\rtwo", "model": typed})
    assert "Question”" not in words(page, 400)
    assert "stopped" not in words(page, 400)
    assert f'value="{typed}" list="models" ' in html.unescape(page.text)
    assert marked_in(page) == ["model"]


def test_a_marked_field_is_unfolded_focused_and_described(api, open_tab):
    tab = open_tab(api.origin)
    tab.allow(400)
    page = tab.page
    page.goto("/new")
    page.get_by_label("Question", exact=True).fill("Should we?")
    page.get_by_text("Limits").click()
    cost = page.get_by_role("spinbutton", name="Cost")
    cost.fill("0")
    page.get_by_role("button", name="Start the debate").click()
    expect(page.get_by_role("alert")).to_have_text("“Cost” must be greater than 0.")
    expect(cost).to_be_focused()
    expect(cost).to_be_in_viewport()
    expect(cost).to_have_accessible_description(re.compile("^“Cost” must be greater than 0. In"))
