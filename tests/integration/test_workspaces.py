"""Who may do what in a workspace. tests/e2e/test_workspace_isolation.py walks every face."""

import asyncio
from contextlib import aclosing

import pytest

from moothall.application.messages import agents, commands
from moothall.application.messages.api_keys import CreateApiKey, ListApiKeys, RevokeApiKey
from moothall.application.messages.audit import Rebuild, Verify
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.fields import parse
from moothall.application.messages.people import EndSessions, ListPeople
from moothall.application.messages.queries import GetDebate, ListDebates
from moothall.application.messages.search import FindSimilar
from moothall.application.messages.streams import WatchLog
from moothall.application.messages.workspaces import (
    CreateWorkspace,
    GrantAccess,
    ListWorkspaces,
    RevokeAccess,
    SetPolicy,
)
from moothall.domain.errors import AlreadyExists, Forbidden, InvalidInput, NotFound, Unauthenticated
from moothall.domain.people import PEOPLE_STREAM
from support.desk import QUESTION, Desk, bytes_in, database
from support.model_server import PATIENCE
from support.organisation import Member, identity, signed_in, with_key, workspaces


@pytest.fixture
def root(desk):
    workspaces(desk, "legal", "sales")
    return Member(desk)


def ask(member, **fields):
    return member(commands.Ask, **{"topic": QUESTION, "models": ["offline"], **fields})


def ids(listing):
    return sorted(debate.id for debate in listing.debates)


def test_a_store_without_workspaces_writes_the_events_that_it_always_did(desk):
    desk.open()
    key = with_key(desk, "ci")
    assert not {"workspace", "approvals"} & desk.events("debate.opened")[0].data.keys()
    assert (desk.show().workspace, key.client.caller.scope) == ("default", "write")
    assert [each.name for each in key(ListWorkspaces).workspaces] == ["default"]


def test_names_are_lower_case_and_taken_once(root):
    assert root(CreateWorkspace, name="People-Ops").name == "people-ops"
    for name in ("people-ops", "LEGAL", "default"):
        with pytest.raises(AlreadyExists):
            root(CreateWorkspace, name=name)
    for name, cause in (("all", "whole store"), ("two words", "ASCII letters")):
        with pytest.raises(InvalidInput, match=cause):
            root(CreateWorkspace, name=name)
    for kind, fields in (
        (commands.OpenDebate, {"topic": "T"}),
        (CreateApiKey, {"name": "k"}),
        (ListDebates, {}),
    ):
        with pytest.raises(NotFound, match="no workspace named 'leagl'"):
            root(kind, workspace="leagl", **fields)


def test_a_caller_has_a_scope_in_each_workspace(desk, root):
    both = with_key(desk, "both", "legal", "moderate")
    root(GrantAccess, workspace="sales", key="both", scope="read")
    for name in ("legal", "sales", "default"):
        root(commands.OpenDebate, topic=QUESTION, id=name, workspace=name)
    assert ids(both(ListDebates)) == ["legal", "sales"]
    assert (
        ids(both(ListDebates, workspace="sales"))
        == ids(root(ListDebates, workspace="sales"))
        == ["sales"]
    )
    with pytest.raises(Forbidden, match="moderate in the workspace 'sales', and the key has read"):
        both(commands.ForceClose, id="sales", reason="r")
    for fields in ({"workspace": "sales"}, {"follows": "sales"}):
        with pytest.raises(Forbidden):
            both(commands.OpenDebate, topic="T", **fields)
    with pytest.raises(NotFound):
        both(commands.ForceClose, id="default", reason="r")
    erased = both(RedactMatching, text="nightly", erase=True, reason="r")
    assert {match.id for match in erased.matches} == {"legal"}
    assert desk.show("sales").topic == QUESTION


def test_a_debate_goes_to_the_callers_only_workspace_and_is_never_guessed(desk, root):
    member = with_key(desk, "k", "legal")
    assert desk.show(ask(member).id).workspace == "legal"
    root(GrantAccess, workspace="sales", key="k")
    with pytest.raises(InvalidInput, match="legal, sales"):
        ask(member)
    assert desk.show(ask(member, workspace="Sales").id).workspace == "sales"
    assert desk.show(ask(root).id).workspace == "default"


def test_follow_ups_forks_and_asked_before_stay_in_their_workspace(desk, root):
    ask(root, id="d", workspace="legal")
    ask(root, id="next", follows="d")
    root(commands.ForkDebate, id="d", at=2, new_id="fork")
    assert ids(root(ListDebates, workspace="legal")) == ["d", "fork", "next"]
    with pytest.raises(InvalidInput, match="stays in its debate's workspace, 'legal'"):
        ask(root, follows="d", workspace="sales")
    assert len(root(FindSimilar, topic=QUESTION, workspace="legal")) == 3
    assert root(FindSimilar, topic=QUESTION, workspace="default") == []
    assert with_key(desk, "k", "sales")(FindSimilar, topic=QUESTION) == []


def test_a_workspaces_admin_has_nothing_of_the_whole_store(desk, root, server):
    admin = with_key(desk, "admin", "legal", "admin")
    root(agents.AddAgent, name="shared", model="offline")
    for kind, fields in [
        (Verify, {}),
        (Rebuild, {}),
        (ListApiKeys, {}),
        (ListPeople, {}),
        (CreateApiKey, {"name": "k", "workspace": "legal"}),
        (RevokeApiKey, {"name": "admin"}),
        (CreateWorkspace, {"name": "mine"}),
        (GrantAccess, {"workspace": "all", "group": "mine"}),
        (GrantAccess, {"workspace": "legal", "key": "admin"}),
        (agents.AddAgent, {"name": "a", "model": "openai:m", "url": server.url}),
        (agents.AddAgent, {"name": "a", "model": "offline", "workspace": "all"}),
        *(
            (kind, {"name": "shared"})
            for kind in (agents.RemoveAgent, agents.DuplicateAgent, agents.PingAgent)
        ),
        (agents.PingAgent, {"name": "openai:m"}),
    ]:
        with pytest.raises(Forbidden, match="whole store"):
            admin(kind, **fields)
    assert admin(agents.AddAgent, name="own", model="openai:m").workspace == "legal"
    for change in ({"url": server.url}, {"workspace": "all"}):
        with pytest.raises(Forbidden, match="whole store"):
            admin(agents.EditAgent, name="own", **change)
    assert admin(agents.EditAgent, name="own", timeout=5).workspace == "legal"
    assert admin(agents.DuplicateAgent, name="own").workspace == "legal"
    assert admin(Verify, id=ask(admin).id).ok
    assert admin(SetPolicy, workspace="legal", approvals=2).approvals == 2
    assert len(admin(GrantAccess, workspace="legal", group="counsel").members) == 2
    assert not server.requests


def test_an_agent_sits_only_in_its_own_workspace(desk, root):
    root(agents.AddAgent, name="counsel", model="offline", workspace="legal")
    ask(root, models=["counsel"], workspace="legal")
    with pytest.raises(InvalidInput):
        ask(root, models=["counsel"], workspace="sales")
    root(agents.EditAgent, name="counsel", workspace="all")
    ask(root, models=["counsel"], workspace="sales")


def test_a_store_wide_key_can_be_confined_and_a_namesake_inherits_no_grant(desk, root):
    old = with_key(desk, "ci")
    root(GrantAccess, workspace="legal", key="ci", scope="read")
    root(RevokeAccess, workspace="all", key="ci")
    assert root(ListApiKeys).keys[0].access == {"legal": "read"}
    assert old.client.caller.scope is None
    with pytest.raises(NotFound, match="no grant of its own"):
        root(RevokeAccess, workspace="sales", key="ci")
    root(RevokeApiKey, name="ci")
    assert with_key(desk, "ci", "sales").client.caller.workspaces == {"sales": "write"}


def test_a_repeat_gives_no_receipt_once_the_workspace_is_lost(desk, root):
    member = with_key(desk, "k", "legal")
    opening = parse(commands.OpenDebate, topic=QUESTION)
    desk.execute(opening, member.client.with_key("once"))
    root(GrantAccess, workspace="sales", key="k")
    root(RevokeAccess, workspace="legal", key="k")
    with pytest.raises(InvalidInput, match="different request"):
        desk.execute(opening, member.client.with_key("once"))


def test_a_person_is_an_opaque_id_with_the_widest_scope_of_their_groups(desk, root):
    with pytest.raises(Forbidden, match="Ask an administrator"):
        desk.application.sign_in(identity("Jane Doe"))
    root(GrantAccess, workspace="legal", person="JANE@corp.example", scope="read")
    jane = signed_in(desk, "Jane Doe", "legal", "moderate")
    signed_in(desk, "Jane Doe", "legal", "moderate")
    (person,) = root(ListPeople).people
    assert (person.name, person.access) == ("Jane Doe", {"legal": "moderate"})
    jane(commands.OpenDebate, topic=QUESTION, id="d")
    jane(commands.Interject, id="d", content="Mind the cost.")
    assert {event.actor.name for event in desk.log().events} == {person.id}
    assert desk.show().interjections[0].actor.name == "Jane Doe"
    with database(desk.home) as connection:
        events = connection.execute("SELECT originator_id, state FROM events").fetchall()
    assert not any(b"jane" in state.lower() for _, state in events)
    assert sum(stream == PEOPLE_STREAM for stream, _ in events) == 2  # the groups changed once
    assert jane.credential.token.encode() not in bytes_in(desk.home)
    with pytest.raises(Unauthenticated):
        desk.application.authenticate(jane.credential.token)
    root(RevokeAccess, workspace="legal", group="legal-moderate")
    assert jane.client.caller.workspaces == {"legal": "read"}


def test_two_people_of_one_name_are_told_apart(desk, root):
    root(GrantAccess, workspace="legal", group="g")
    for number in "12":
        desk.application.sign_in(
            identity("Sam Lee", "g", subject=number, email=f"{number}@corp.example")
        )
    with pytest.raises(InvalidInput, match=r"1@corp\.example.*2@corp\.example"):
        root(GrantAccess, workspace="sales", person="Sam Lee")
    assert (
        root(GrantAccess, workspace="sales", person="2@corp.example").members[0].name == "Sam Lee"
    )


def test_a_session_ends_on_every_node_and_at_its_time(desk, root):
    jane, again = (signed_in(desk, "Jane Doe") for _ in range(2))
    with Desk(desk.home) as other:
        other.application.sign_out(jane.credential)
        with pytest.raises(Unauthenticated, match="session has ended"):
            jane(ListDebates)
        with pytest.raises(Unauthenticated):  # someone has signed in, so it is no longer open
            other.application.authenticate(None)
    assert again(ListDebates).debates == []
    with database(desk.home) as connection:
        connection.execute("UPDATE sessions SET ends_at = '2020-01-01T00:00:00.000000Z'")
    with pytest.raises(Unauthenticated):
        again(ListDebates)


@pytest.mark.parametrize(
    ("kind", "fields", "error"),
    [
        (EndSessions, {"name": "Jane Doe"}, Unauthenticated),
        (RevokeAccess, {"workspace": "legal", "group": "legal-write"}, Forbidden),
    ],
)
def test_a_quiet_stream_ends_when_access_does(desk, root, kind, fields, error):
    jane = signed_in(desk, "Jane Doe", "legal")
    root(GrantAccess, workspace="sales", person="Jane Doe")
    root(commands.OpenDebate, topic=QUESTION, id="d", workspace="legal")
    known = jane(GetDebate, id="d").version

    async def watch():
        client = jane.client
        feed = desk.application.while_authenticated(
            jane.credential, client.query(WatchLog()), client.caller
        )
        async with aclosing(feed), asyncio.timeout(PATIENCE):
            for _ in range(known):
                await anext(feed)
            await desk.client.execute(parse(kind, **fields))
            with pytest.raises(error):
                await anext(feed)

    asyncio.run(watch())
