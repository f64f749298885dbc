"""Workspaces, owned seats, sign-off, holds, retention and people, on pages with no JavaScript."""

import re
from datetime import timedelta

import pytest

from moothall.adapters.web import cookies
from moothall.adapters.web.debate_form import ModelChoices
from moothall.application import timestamps
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent, ListAgents
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.workspaces import GrantAccess, SetPolicy
from support.desk import QUESTION
from support.organisation import Member, signed_in, with_key, workspaces
from support.pages import visitor, words

HOSTILE = '"><img src=x onerror=alert(1)>'


@pytest.fixture
def root(desk):
    workspaces(desk, "legal", "sales")
    return Member(desk)


@pytest.fixture
def browse(desk):
    """`browse(member)` is the one client, now signed in as that member."""
    with visitor(desk) as client:

        def as_member(member):
            credential = member.credential
            session = desk.application.sign_in(credential) if isinstance(credential, str) else None
            client.cookies.set(cookies.SESSION, (session or credential).token)
            return client

        yield as_member


@pytest.fixture
def admin(desk):
    return with_key(desk, "admin", scope="admin")


def member_of(desk, name, **scopes):
    first, *others = scopes.items()
    member = with_key(desk, name, *first)
    for workspace, scope in others:
        Member(desk)(GrantAccess, workspace=workspace, key=name, scope=scope)
    return member


def ask(member, debate_id="d", topic=QUESTION, **fields):
    return member(commands.Ask, topic=topic, id=debate_id, models=["offline"], **fields).stream


def controls(response):
    """The last part of each address in a debate that a form or a button leads to."""
    assert response.status_code == 200, response.text
    found = re.findall(r'(?:action|href)="/debates/[^/"]+/([a-z-]+)', response.text)
    return set(found) - {"audit"}


def options(response, name):
    select = re.search(rf'<select[^>]* name="{name}".*?</select>', response.text, re.DOTALL)
    return select and re.findall(r'<option value="([^"]*)"', select[0])


def waiting_for(client, path="/"):
    section = client.get(path).text.partition('id="yours"')[2].partition("</section>")[0]
    return re.findall(r'href="/debates/([^"]+)"', section)


def test_a_plain_store_has_one_way_in_and_can_still_place_a_hold(desk):
    stream = ask(Member(desk))
    desk.open(id="open")
    with visitor(desk) as client:
        pages = ["/", "/new", "/discussions", "/search?q=queue", "/agents/new", "/reports"]
        for path in (*pages, "/agents", "/debates/d", "/debates/open"):
            page = client.get(path)
            assert page.text.count('href="/workspaces"') == 1
            assert not re.search(r"(?i)workspace|sign-off|hold…|for you|give a", words(page))
        assert "There is no debate" in words(client.get("/holds?debate=nope"), 400)
        assert client.get("/holds?debate=d").url.path == f"/debates/{stream}/hold"
        held = client.post("/debates/d/hold", data={"reason": "Case 12"})
        assert "Under a legal hold: Case 12" in words(held)


def test_controls_follow_the_scope_in_the_debates_own_workspace(desk, root, browse):
    for name in ("legal", "sales"):
        desk.open(id=name, workspace=name)
    client = browse(member_of(desk, "mo", legal="moderate", sales="read"))
    assert controls(client.get("/debates/legal")) >= {"turn", "seat", "stop", "hold", "delete"}
    assert controls(client.get("/debates/sales")) == set()
    assert "Workspace sales" in words(client.get("/debates/sales"))
    assert controls(client.get("/discussions?workspace=legal")) == {"stop", "delete"}
    assert controls(client.get("/discussions?workspace=sales")) == set()
    for name, offered in (("legal", True), ("sales", False)):
        assert ("Fork from here" in words(client.get(f"/debates/{name}/audit"))) == offered
    for form in ("stop", "delete", "redact", "hold", "audit/fork?at=1"):
        assert "in the workspace 'sales'" in words(client.get(f"/debates/sales/{form}"), 403)


def test_the_header_names_a_person_and_never_their_id(desk, browse):
    header = browse(signed_in(desk, "Jane Doe")).get("/").text.partition("<main")[0]
    account = header.partition('action="/sign-out">')[2]
    assert re.sub(r"<[^>]*>", " ", account).split() == ["Jane", "Doe", "Sign", "out"]


def test_a_writer_in_several_workspaces_chooses_one(desk, root, browse):
    root(AddAgent, name="Counsel", model="offline", workspace="legal")
    client = browse(member_of(desk, "both", legal="write", sales="write", default="read"))
    for path in ("/", "/new"):
        assert options(client.get(path), "workspace") == ["", "legal", "sales"]
    refused = client.post("/new", data={"topic": "Keep my words"})
    assert re.search("Say which “Workspace” .* Keep my words", words(refused, 400))
    refused = client.post("/new", data={"topic": "Keep my words", "workspace": "default"})
    assert "Keep my words" in words(refused, 403)
    words(client.post("/new", data={"topic": QUESTION, "workspace": "sales", "model": "offline"}))
    client = browse(with_key(desk, "one", "legal"))
    assert options(client.get("/new"), "workspace") is None
    words(client.post("/new", data={"topic": QUESTION, "model": "Counsel"}))
    assert [each.workspace for each in root(ListDebates).debates] == ["legal", "sales"]


def test_the_main_model_is_by_default_one_that_the_workspace_may_seat():
    choices = ModelChoices(["Counsel"], ["Counsel", "offline"], {"Counsel": "legal"})
    assert [choices.likeliest_in(name) for name in ("legal", "sales", None)] == [
        "Counsel",
        "offline",
        "Counsel",
    ]


def test_each_list_is_narrowed_to_a_workspace_and_its_links_stay_so(desk, root, admin, browse):
    for name, word in (("legal", "Zebulon"), ("sales", "Quentin")):
        ask(root, name, f"Should we settle with {word}?", workspace=name)
        root(commands.PlaceHold, id=name, reason=word)
        root(AddAgent, name=word, model="offline", workspace=name)
    client = browse(admin)
    for path in ("/discussions?", "/search?q=settle", "/reports?", "/holds?", "/agents?"):
        assert options(client.get(path), "workspace") == ["", "default", "legal", "sales"]
        assert "Quentin" in words(client.get(path))
        narrowed = words(client.get(f"{path}&workspace=legal"))
        assert ("Zebulon" in narrowed, "Quentin" in narrowed) == (True, False), path
    assert "status=paused&amp;workspace=legal" in client.get("/discussions?workspace=legal").text
    csv = re.search(r'href="(/reports/csv[^"]*)"', client.get("/reports?workspace=legal").text)
    assert len(client.get(csv[1].replace("&amp;", "&")).text.splitlines()) == 2


def test_a_workspaces_admin_manages_its_agents_but_no_shared_one_or_url(
    desk, root, admin, browse, server
):
    shared = root(AddAgent, name="Shared", model="offline").stream
    own = root(AddAgent, name="Own", model="compatible:m", url=server.url, workspace="legal").stream
    assert options(browse(admin).get("/agents/new"), "workspace")[0] == "all"
    client = browse(member_of(desk, "lead", legal="admin", sales="admin"))
    cards = client.get("/agents").text
    assert (f"{own}/edit" in cards, f"{shared}/edit" in cards) == (True, False)
    assert "whole store" in words(client.get(f"/agents/{shared}/edit"), 403)
    form = client.get("/agents/new")
    assert options(form, "workspace") == ["", "legal", "sales"]
    assert 'name="url"' not in form.text
    added = {"name": "New", "provider": "offline"}
    assert "Say which “Workspace”" in words(client.post("/agents/new", data=added), 400)
    words(client.post("/agents/new", data=added | {"workspace": "sales"}))
    moved = {"name": "Own", "provider": "compatible", "model": "n", "workspace": "sales"}
    words(client.post(f"/agents/{own}/edit", data=moved))
    assert {each.name: (each.workspace, each.url) for each in root(ListAgents).agents} == {
        "Shared": (None, None),
        "Own": ("sales", server.url),
        "New": ("sales", None),
    }


def test_a_seat_is_given_and_only_its_owner_is_offered_it(desk, browse):
    asker, bob, jane = with_key(desk, "asker"), with_key(desk, "bob"), signed_in(desk, "Jane Doe")
    asker(commands.OpenDebate, topic=QUESTION, id="d")
    assert "seat" not in controls(browse(bob).get("/debates/d"))
    client = browse(asker)
    refused = client.post("/debates/d/seat", data={"given": "Wind", "owner": "Nobody"})
    assert "No key or person called 'Nobody'" in words(refused, 400)
    assert 'value="Nobody"' in refused.text
    given = client.post("/debates/d/seat", data={"given": "Wind", "owner": " jane doe "})
    assert "Waiting for Wind ( Jane Doe )" in words(given)
    assert ("turn" in controls(given), options(given, "given")) == (False, ["Wall", "Door"])
    late = client.post("/debates/d/turn", data={"seat": "Wind", "content": "My draft"})
    assert re.search("belongs to someone else.* My draft", words(late, 403))
    assert waiting_for(client) == []
    client = browse(jane)
    assert waiting_for(client) == ["d#now"]
    page = client.get("/debates/d")
    assert re.search(r"Waiting for you.* Take a turn as Wind.* Jane Doe \(you\)", words(page))
    assert options(page, "given") == ["Wind"]
    words(client.post("/debates/d/seat", data={"given": "Wind", "free": "yes"}))
    assert desk.show().seats[0].owner is None


def test_a_seats_owner_has_a_working_page_without_the_blind_replies(desk, browse):
    jane = signed_in(desk, "Jane Doe")
    ask(Member(desk), owners={"skeptic": "Jane Doe"})
    client = browse(jane)
    page = client.get("/debates/d")
    assert "are left out until you have given your own" in words(page)
    assert ("<article" in page.text, "Nobody has spoken" in page.text) == (False, False)
    for part in ("", "/verify", "/compare?other=d", "/fork?at=2", "/download/bundle"):
        assert "take your own turn first" in words(client.get(f"/debates/d/audit{part}"), 400)
    first = desk.show().transcript[0].seq
    voted = client.post("/debates/d/turn", data={"seat": "skeptic", "vote": "support"})
    assert f'id="event-{first}"' in voted.text


def test_sign_off_waits_only_for_those_whose_approval_would_count(desk, root, browse):
    root(SetPolicy, workspace="legal", approvals=2)
    asker, bob = with_key(desk, "Asker", "legal"), with_key(desk, "Bob", "legal")
    reader, jane = (
        member_of(desk, "r", legal="read", sales="write"),
        signed_in(desk, "Jane", "legal"),
    )
    ask(asker)

    def awaited():
        return [bool(waiting_for(browse(each))) for each in (asker, reader, bob, jane)]

    def sign(member, verdict, note=""):
        data = {"verdict": verdict, "note": note}
        return words(browse(member).post("/debates/d/sign-off", data=data))

    assert awaited() == [False, False, True, True]
    assert controls(browse(reader).get("/debates/d")) == set()
    assert re.search("0 of 2 required.* the asker, so not counted", sign(asker, "approved"))
    assert re.search("1 of 2 required.* Change your verdict", sign(bob, "approved"))
    assert awaited() == [False, False, False, True]
    assert re.search("Rejected at sign-off by Jane.* Too soon", sign(jane, "rejected", "Too soon"))
    assert "Signed off, with 2 of 2" in sign(jane, "approved")
    assert awaited() == [False] * 4
    for path in ("/", "/discussions", "/reports"):
        assert 'good">signed off<' in browse(reader).get(path).text


def test_an_anonymous_visitor_is_told_why_they_cannot_sign_off(desk, root):
    root(SetPolicy, workspace="default", approvals=1)
    ask(root)
    with visitor(desk) as client:
        page = client.get("/debates/d")
        assert "A sign-off needs a name" in words(page)
        assert ("sign-off" in controls(page), waiting_for(client)) == (False, [])


def test_home_can_list_more_of_what_is_waiting(desk, browse):
    bob = with_key(desk, "bob")
    for number in range(7):
        desk.open("fixed", id=f"d{number}", owners={"Wind": "bob"})
    client = browse(bob)
    assert "And 2 more" in words(client.get("/"))
    assert [len(waiting_for(client, path)) for path in ("/", "/?more=true")] == [5, 7]


def test_a_moderator_holds_an_admin_releases_and_nothing_is_erased_between(desk, admin, browse):
    ask(admin)
    client = browse(with_key(desk, "mo", scope="moderate"))
    held = client.post("/debates/d/hold", data={"reason": "Case 12"})
    assert controls(held) == {"hold", "sign-off", "hindsight"}
    assert "Case 12" in words(client.get("/holds"))
    assert "Delete for good" not in words(client.get("/debates/d/delete"))
    assert "under a legal hold" in words(
        client.post("/debates/d/delete", data={"reason": "x"}), 400
    )
    assert client.post("/debates/d/release", data={"reason": "x"}).status_code == 403
    client = browse(admin)
    assert controls(client.get("/holds")) == {"release"}
    assert "delete" in controls(client.post("/debates/d/release", data={"reason": "Settled"}))
    assert "No hold is in force" in words(client.get("/holds"))


def test_the_erased_page_names_the_fork_that_a_hold_keeps(desk, admin, browse):
    ask(admin)
    admin(commands.ForkDebate, id="d", at=2, new_id="copy")
    admin(commands.PlaceHold, id="copy", reason="Case 12")
    said = words(browse(admin).post("/debates/d/redact", data={"section": "topic", "reason": "x"}))
    assert "The fork copy is under a legal hold, and keeps its own copy" in said
    assert "Erase it in the forks too" not in said


def test_a_workspace_is_made_and_given_members_and_a_policy(desk, admin, browse):
    bob, client = with_key(desk, "bob", "default"), browse(admin)
    assert "The workspace was created" in words(client.post("/workspaces", data={"name": "legal"}))
    assert "already" in words(client.post("/workspaces", data={"name": "legal"}), 400)
    grant = {"workspace": "legal", "kind": "key", "member": "bob", "scope": "read"}
    assert "bob key read" in words(client.post("/workspaces/grant", data=grant))
    policy = {"workspace": "legal", "approvals": "2", "erase_after": "soon"}
    assert "such as 12h" in words(client.post("/workspaces/policy", data=policy), 400)
    words(client.post("/workspaces/policy", data=policy | {"erase_after": "90d"}))
    assert "admin key admin" in words(client.get("/workspaces/settings?workspace=all"))
    said = words(browse(bob).get("/workspaces"))
    assert "legal read 2 90d" in said
    assert not re.search("Retention|People|New workspace", said)
    assert "Only its admins" in words(client.get("/workspaces/settings?workspace=legal"))
    assert "Access was revoked" in words(browse(admin).post("/workspaces/revoke", data=grant))
    assert browse(bob).get("/workspaces/settings?workspace=legal").status_code == 404


def test_retention_shows_what_is_due_and_what_is_held_before_it_erases(
    desk, root, admin, browse, monkeypatch
):
    stream, _ = ask(root, "old", workspace="legal"), ask(root, "kept", workspace="legal")
    root(commands.PlaceHold, id="kept", reason="Case 12")
    root(SetPolicy, workspace="legal", erase_after="1d")

    class Later(timestamps.datetime):
        @classmethod
        def now(cls, zone):
            return super().now(zone) + timedelta(days=2)

    monkeypatch.setattr(timestamps, "datetime", Later)
    client = browse(admin)
    assert re.search("1 debate are due.* old .*legal hold kept", words(client.get("/retention")))
    assert desk.show(stream).topic == QUESTION
    done = words(client.post("/retention", data={"erase": "yes"}))
    assert re.search("1 debate were erased.*Kept by a legal hold kept", done)
    expired = client.get(f"/debates/{stream}")
    assert "retention policy erased its texts" in words(expired)
    assert not controls(expired) & {"hold", "sign-off"}


def test_a_person_is_exported_signed_out_and_erased_but_for_what_is_held(desk, admin, browse):
    jane = signed_in(desk, "Jane Doe")
    ask(jane, "hers", "Should we paint the hall?")
    ask(admin, "kept", "Should Jane Doe be promoted?")
    admin(commands.PlaceHold, id="kept", reason="Case 12")
    client, named = browse(admin), {"name": "Jane Doe"}
    assert "Jane Doe jane@corp.example" in words(client.get("/people"))
    assert "paint the hall" in client.post("/people/export", data=named).text
    assert "1 session ended" in words(client.post("/people/sign-out", data=named))
    assert "What would go" in words(client.post("/people/erase", data=named))
    assert "paint" in desk.show("hers").topic
    done = words(client.post("/people/erase", data=named | {"erase": "yes", "reason": "Ticket 7"}))
    assert re.search("What went.* hers .*Kept by a legal hold kept", done)
    assert [desk.show(each).topic[:11] for each in ("hers", "kept")] == ["[erased]", "Should Jane"]


def test_names_notes_reasons_and_groups_stay_text(desk, admin, browse):
    person = signed_in(desk, HOSTILE, scope="admin")
    admin(GrantAccess, workspace="default", group=HOSTILE)
    admin(SetPolicy, workspace="default", approvals=1)
    ask(admin)
    admin(commands.OpenDebate, topic=HOSTILE, id="open", owners={"Wind": HOSTILE})
    person(commands.SignOff, id="d", verdict="rejected", note=HOSTILE)
    person(commands.PlaceHold, id="d", reason=HOSTILE)
    pages = ["/", "/holds", "/workspaces/settings?workspace=default", "/debates/open"]
    pages += [f"/debates/d{rest}" for rest in ("", "/release", "/delete")]
    for member, paths in ((person, pages), (admin, [*pages, "/people"])):
        for path in paths:
            page = browse(member).get(path)
            assert (HOSTILE in words(page), "<img src=x" in page.text) == (True, False), path
