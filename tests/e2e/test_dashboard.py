"""The dashboard's pages and forms, as HTML over HTTP."""

import html
import re

import pytest

from moothall.adapters.formats.markdown_html import markdown
from moothall.adapters.web import cookies
from moothall.application.access import sessions
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.application.messages.queries import ListDebates
from moothall.application.timestamps import from_now
from moothall.domain.protocols.catalogue import ABOUT
from support.access import SCOPES, in_process, make_keys
from support.api import bearer
from support.desk import ACTOR, Desk
from support.model_server import wait_until
from support.pages import words


@pytest.fixture
def client(desk):
    with in_process(desk) as client:
        client.headers["Origin"] = "http://127.0.0.1"
        yield client


def newest(desk):
    return desk.show(desk.services.queries.debates(ListDebates()).debates[0].stream)


def link(page, text):
    found = re.search(rf'href="([^"]+)"[^>]*>{text}<', page.text)
    return found and html.unescape(found[1])


def test_with_no_model_home_says_so_and_still_decides(home):
    with Desk(home) as desk, in_process(desk) as client:
        assert "No model is set up" in client.get("/").text
        client.post("/new", data={"topic": "Should we?"}, headers={"Origin": "http://127.0.0.1"})
        wait_until(lambda: newest(desk).decision)
        assert "Offline: keyword rules" in client.get(f"/debates/{newest(desk).id}").text


@pytest.mark.parametrize("protocol", ABOUT)
def test_each_protocol_opens_from_the_form_as_it_stands(desk, client, protocol):
    form = {"topic": "Should we?", "context": "Notes.", "protocol": protocol, "once": "one-click"}
    first, again = (client.post("/new", data=form) for _ in range(2))
    assert (first.status_code, first.url) == (200, again.url)
    wait_until(lambda: newest(desk).by_hand or newest(desk).decision)
    assert newest(desk).protocol == protocol
    assert client.get(first.url).status_code == 200


def test_the_form_passes_on_seats_options_language_and_limits(desk, client):
    form = {"topic": "Which?", "options": "Tea\r\n\r\nCoffee", "language": "French"}
    form |= {"max_chars": "200", "max_seconds": "90.5", "council-skeptic": "human"}
    client.post("/new", data=form | {"model": "offline", "council-chair": "openai:m"})
    debate = newest(desk)
    assert (debate.options, debate.language) == (["Tea", "Coffee"], "French")
    assert (debate.limits.chars, debate.limits.seconds) == (200, 90.5)
    assert [seat.model for seat in debate.seats] == ["offline", None, *["offline"] * 3, "openai:m"]

    for form, content in [("proposal", "Coffee. It is faster."), ("critique", "Tea is slow.")]:
        wait_until(lambda form=form: (n := newest(desk).next).phase == form and not n.by_model)
        client.post(f"/debates/{debate.id}/turn", data={"seat": "skeptic", "content": content})
    wait_until(lambda: (floor := newest(desk).next).phase == "ballot" and not floor.by_model)
    ballot = {"seat": "skeptic", "vote": "Coffee", "content": "Tea is no good."}
    assert client.post(f"/debates/{debate.id}/turn", data=ballot).status_code == 200
    assert [b.vote for b in newest(desk).ballots if b.seat == "skeptic"][-1] == "Coffee"


@pytest.mark.parametrize(
    ("debaters", "seats"),
    [
        (["Ada", "Ada", ":same"], {"Ada": "m", "Ada (2)": "m", "debater-3": "n", "scribe": "m"}),
        (["human", "Ada", ":nobody"], {"debater-1": None, "Ada": "m", "scribe": "m"}),
        (["human", "human", ":nobody"], {"debater-1": None, "debater-2": None, "scribe": None}),
    ],
)
def test_the_form_names_debaters_and_finds_a_scribe(desk, client, debaters, seats):
    desk.services.agents.execute(AddAgent(name="Ada", model="openai:m"), Caller(ACTOR))
    form = {f"round-robin-debater-{n}": holder for n, holder in enumerate(debaters, 1)}
    form |= {"topic": "Tabs?", "protocol": "round-robin", "model": "openai:n", "rounds": "1"}
    assert client.post("/new", data=form).status_code == 200
    held = [(seat.name, seat.model and seat.model[-1]) for seat in newest(desk).seats]
    assert held == list(seats.items())


@pytest.mark.parametrize(
    ("protocol", "by_hand"), [("committee", True), ("consult", True), ("council", False)]
)
def test_people_alone_drive_by_hand_what_can_be(desk, client, protocol, by_hand):
    form = {"topic": "Tabs?", "protocol": protocol, "model": "human", "rounds": "1"}
    assert client.post("/new", data=form).status_code == 200
    assert (newest(desk).by_hand, {seat.model for seat in newest(desk).seats}) == (by_hand, {None})


def test_a_seat_is_shown_in_words_with_its_agent(desk, client):
    desk.services.agents.execute(AddAgent(name="Ada", model="offline"), Caller(ACTOR))
    desk.open("council", models=["offline"], seats={"cost_roi": "Ada", "chair": "human"})
    assert "planner offline cost/ROI Ada offline chair a person" in words(client.get("/debates/d"))
    assert "Cost/ROI" in words(client.get("/new"))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rounds": "many"}, "“Rounds” must be a whole number"),
        ({"rounds": "9" * 5000}, "“Rounds” must be a whole number"),
        ({"max_seconds": "nan"}, "“Seconds” must be"),
        ({"model": "nobody"}, "nobody"),
        ({"protocol": "duel"}, "no protocol named"),
        (
            {"protocol": "committee", **{f"committee-member-{n}": ":nobody" for n in (1, 2, 3)}},
            "at least one member",
        ),
    ],
)
def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(desk, client, fields, cause):
    page = client.post("/new", data={"topic": "Tea & <b>cake</b>?", **fields})
    assert page.status_code == 400
    assert cause in re.search(r'role="alert">(.*)</p>', page.text)[1]
    assert "Tea &amp; &lt;b&gt;cake&lt;/b&gt;?</textarea>" in page.text
    assert desk.services.queries.debates(ListDebates()).debates == []


def test_a_debate_is_driven_by_hand_and_a_late_turn_comes_back(desk, client):
    desk.open()
    longest = "\U0001f600" * 100_000
    for action, form in [
        ("pick", {"speaker": "Wall"}),
        ("turn", {"seat": "Wall", "content": longest}),
        ("interject", {"interjection": "One\r\nTwo"}),
        ("close", {"synthesis": "Settled."}),
    ]:
        assert client.post(f"/debates/d/{action}", data=form).status_code == 200, action
    debate = desk.show()
    assert (debate.transcript[0].content, debate.interjections[0].text) == (longest, "One\nTwo")
    late = client.post("/debates/d/turn", data={"seat": "Wind", "content": "Too late"})
    assert (late.status_code, "Too late</textarea>" in late.text) == (400, True)
    assert "nothing to stop" in client.post("/debates/d/stop").text
    assert desk.show().status == "decided"


@pytest.mark.parametrize("action", ["turn", "interject", "close"])
def test_a_second_click_records_nothing_more(desk, client, action):
    desk.open()
    page = client.get("/debates/d").text
    (once,) = re.findall(rf'/{action}">\s*<input type="hidden" name="once" value="(\w+)"', page)
    assert f"&amp;once={once}" in page  # the live stream's forms keep it
    form = {"once": once, "seat": "Wind", "content": "A", "interjection": "B", "synthesis": "C"}
    versions = [desk.show().version]
    for _ in range(2):
        assert client.post(f"/debates/d/{action}", data=form).status_code == 200
        versions.append(desk.show().version)
    assert versions[0] < versions[1] == versions[2]
    assert once not in client.get("/debates/d").text


def test_home_sorts_debates_by_what_they_wait_for(desk, client):
    desk.open(id="person", topic="For a person")
    desk.open("speed", id="model", topic="For a model", models=["offline"])
    for name in ("late", "early", "withdrawn"):
        desk.open(id=name, topic=f"Seeds, {name}")
    for name in ("early", "late", "withdrawn"):
        desk.do(commands.CloseDebate, id=name, synthesis="Sow them.")
    desk.force_close(id="withdrawn")
    shown = re.findall(r'<h2>([^<]+)|href="/debates/(\w+)|<b>(\d+)', client.get("/").text)
    assert " ".join(map("".join, shown)) == (
        "Running model Waiting for a person person Recent decisions late early 5 1 1 0"
    )


@pytest.mark.parametrize("name", ["new", ".", ".."])
def test_every_list_leads_to_a_debate_whatever_its_id(desk, client, name):
    desk.open(id=name, topic="Seeds")
    desk.do(commands.CloseDebate, id=name, synthesis="Sow them.")
    for path in ("/", "/discussions", "/search?q=sow"):
        assert 'id="decision"' in client.get(link(client.get(path), "Seeds")).text


def test_court_tables_address_leads_to_the_debate(desk, client):
    agent = {"name": "Ada", "model": "offline"}
    client.post("/moothall.v1.AgentService/AddAgent", json=agent)
    number = client.post("/api/discussions", json={"topic": "Tabs?", "agent_ids": [1]}).json()["id"]
    assert client.get(f"/discussions/{number}").url.path == f"/debates/{newest(desk).id}"


def test_lists_and_transcripts_are_paged_with_nothing_lost(desk, client):
    def walk(path, onward, pattern):
        pages = []
        while path:
            page = client.get(path)
            pages.append(re.findall(pattern, page.text))
            path = link(page, onward)
        return pages

    for n in range(30):
        desk.open(id=f"n{n}", topic=f"Seeds {n}")
        desk.do(commands.CloseDebate, id=f"n{n}", synthesis="Sow them.")
    desk.open(topic="Seeds 99")
    for n in range(120):
        desk.say("Wind", f"Said {n}")
    for path, onward in [("/discussions?status=decided", "Older"), ("/search?q=seeds", "Next")]:
        first, second = walk(path, onward, r">Seeds (\d+)</a>")
        assert (len(first), sorted(map(int, first + second))) == (25, list(range(30)))
    said = walk("/debates/d?page=1", "Later", r"Said (\d+)")
    assert said == [list(map(str, range(120)[n : n + 50])) for n in (0, 50, 100)]
    assert walk("/debates/d", "Later", r"Said (\d+)") == said[-1:]


def test_a_run_that_lost_its_runner_can_be_resumed(desk, client):
    desk.open("speed", models=["offline"])
    assert "Resume if stalled" in client.get("/debates/d").text
    client.post("/debates/d/resume")
    wait_until(lambda: desk.show().decision)


def test_controls_follow_the_scope(desk, client):
    desk.open()
    desk.say("Wind")
    for scope, key in make_keys(desk).items():
        pages = "".join(
            client.get(path, headers=bearer(key)).text
            for path in ("/", "/discussions", "/debates/d")
        )
        for needed, marks in [("write", "/new /turn /interject"), ("moderate", "/stop /redact")]:
            allowed = SCOPES.index(scope) >= SCOPES.index(needed)
            assert [f'{mark}"' in pages for mark in marks.split()] == [allowed] * len(marks.split())


def test_the_cookie_is_guarded_is_no_key_and_runs_out(desk, client, monkeypatch):
    key = make_keys(desk)["read"]

    def sign_in(**headers):
        return client.post("/sign-in", data={"key": key}, headers=headers, follow_redirects=False)

    assert "Secure" in sign_in(Origin="https://127.0.0.1").headers["Set-Cookie"]
    cookie = sign_in().headers["Set-Cookie"]
    marks = [mark in cookie for mark in ("HttpOnly", "SameSite=lax", "Secure", key)]
    assert marks == [True, True, False, False]
    assert client.get("/").status_code == 200
    session = client.cookies[cookies.SESSION]
    assert client.get("/metrics", headers=bearer(session)).status_code == 401
    for forged in (session[::-1], "x", "", key):
        forgery = {"Cookie": f"{cookies.SESSION}={forged}"}
        assert client.get("/", headers=forgery).status_code == 401
    monkeypatch.setattr(sessions, "timestamp", lambda: from_now(7 * 24 * 3600))
    assert client.get("/", headers={"Cookie": cookie.partition(";")[0]}).status_code == 401


def test_signing_in_leads_only_to_our_own_pages(desk, client):
    key = make_keys(desk)["read"]
    elsewhere = ["//a.invalid", "/\\a.invalid", "https://a.invalid", "/\t/a.invalid", "/\n", ""]
    for wanted in [*elsewhere, "/search?q=a%20b"]:
        answer = client.post("/sign-in", data={"key": key, "next": wanted}, follow_redirects=False)
        assert answer.headers["Location"] == ("/" if wanted in elsewhere else wanted)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/nowhere", 404),
        ("/debates/nothing", 404),
        ("/debates/d/redact?event=999", 404),
        ("/debates/d?page=x", 400),
        ("/discussions?status=odd", 400),
        ("/discussions?before=nonsense", 400),
        (f"/discussions/{'9' * 30}", 400),
        ("/static/..%2Ftemplating.py", 404),
    ],
)
def test_a_failure_is_a_page(desk, client, path, status):
    desk.open()
    page = client.get(path, headers={"Accept": "text/html"})
    assert (page.status_code, 'role="alert"' in page.text) == (status, True)
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


def test_markdown_keeps_safe_links_and_stays_below_the_pages_headings():
    rendered = markdown("# Hi\n[a](https://a.invalid) [b](/sign-out) [c](JaVaScRiPt:x)")
    assert re.findall(r'href="([^"]*)" rel="nofollow', rendered) == ["https://a.invalid"]
    assert (rendered.count("<a "), "<h4>Hi</h4>" in rendered) == (1, True)


@pytest.mark.parametrize(
    "text",
    [
        "[" * 99_000,
        ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n") * 60,
        f"[a]: https://a.invalid/{'x' * 50_000}\n\n" + "[a] " * 1000,
    ],
    ids=["brackets", "tables", "references"],
)
def test_markdown_that_would_swell_or_stall_stays_its_own_size(text):
    rendered = markdown(f"{text}<script>")
    assert len(rendered) < 2 * len(text)
    assert "<script>" not in rendered
