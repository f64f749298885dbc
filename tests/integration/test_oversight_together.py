"""Where workspaces, owned seats, sign-off, holds and erasure meet each other."""

import pytest

from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent, EditAgent
from moothall.application.messages.overview import GetNextSteps
from moothall.application.messages.people import ErasePerson, ListPeople
from moothall.application.messages.retention import RunRetention
from moothall.application.messages.workspaces import GrantAccess, SetPolicy
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.texts import ERASED
from support.model_server import error, wait_until
from support.organisation import Member, identity, signed_in, with_key, workspaces

ERASE = {"erase": True, "reason": "They asked."}


def decided(member, name, **fields):
    member(commands.OpenDebate, id=name, topic="Take leave?", protocol="mediated", **fields)
    member(commands.SubmitTurn, id=name, seat="x", content="Yes.")
    member(commands.CloseDebate, id=name, synthesis="Take it.")


@pytest.mark.parametrize("copy", ["follow-up", "fork"])
def test_what_a_hold_kept_of_a_person_is_found_again_once_it_is_released(desk, copy):
    root = Member(desk)
    decided(signed_in(desk, "Alice Smith"), "a")
    if copy == "fork":
        root(commands.ForkDebate, id="a", at=1, new_id="b")
    else:
        root(commands.OpenDebate, id="b", topic="Hire cover?", follows="a")
    root(commands.PlaceHold, id="b", reason="A case")
    first = root(ErasePerson, name="Alice Smith", **ERASE)
    assert (first.profile, bool(first.held)) == (False, True)
    root(commands.ReleaseHold, id="b", reason="It is over.")
    assert root(ErasePerson, name="Alice Smith", **ERASE).profile
    assert "Take leave?" not in desk.log("b").texts.values()


def test_another_name_may_be_the_one_that_signed_in_and_a_speakers_name_is_said_to_stay(desk):
    root = Member(desk)
    signed_in(desk, "Alice Smith")(commands.OpenDebate, id="a", topic="T", protocol="mediated")
    signed_in(desk, "Bob Jones")
    root(commands.SubmitTurn, id="a", seat="x", content="Hello", agent_role="Alice Smith")
    stream = desk.show("a").stream
    with pytest.raises(InvalidInput, match="several accounts"):
        root(ErasePerson, name="Bob Jones", also=["Alice Smith"], **ERASE)
    erased = root(ErasePerson, name="asmith", also=["Alice Smith"], **ERASE)
    assert (desk.show(stream).topic, [p.name for p in root(ListPeople).people]) == (
        ERASED,
        ["Bob Jones"],
    )
    assert any("'Alice Smith', of a speaker" in line for line in erased.stays)


def test_a_retry_cannot_put_a_model_in_someones_seat(desk, server):
    server.script = lambda request: error(401)
    signed_in(desk, "Alice Smith")
    desk.ask(id="d", protocol="round-robin", rounds=2, models=["openai:m", "offline", "human"])
    desk.resume(seats={"debater-1": "human"})
    Member(desk)(commands.GiveSeat, id="d", seat="debater-1", owner="Alice Smith")
    with pytest.raises(Refused, match="belongs to someone"):
        signed_in(desk, "Cy Z")(commands.RetryTurn, id="d", seat="debater-1", model="offline")


def test_blind_replies_are_not_reached_by_a_fork_or_by_freeing_the_seat(desk):
    alice, bob = signed_in(desk, "Alice Smith"), signed_in(desk, "Bob Jones")
    desk.ask(id="d", models=["offline"], owners={"skeptic": "Alice Smith"})
    with pytest.raises(Refused, match="blind reply"):
        bob(commands.ForkDebate, id="d", at=desk.show().version, seats={"skeptic": "offline"})
    with pytest.raises(Refused, match="blind reply first"):
        alice(commands.GiveSeat, id="d", seat="skeptic")
    alice(commands.GiveSeat, id="d", seat="skeptic", owner="Bob Jones")


def test_a_follow_up_supersedes_only_once_it_is_approved(desk):
    alice, bob, cy = (signed_in(desk, name) for name in ("Alice Smith", "Bob Jones", "Cy Z"))
    Member(desk)(SetPolicy, workspace="default", approvals=1)
    decided(alice, "a")
    decided(alice, "b", supersedes="a")
    bob(commands.SignOff, id="b", verdict="rejected")
    assert desk.show("a").superseded_by is None
    for signer in (bob, cy):
        signer(commands.SignOff, id="b", verdict="approved")
    assert desk.show("a").superseded_by == desk.show("b").stream
    assert [event.type for event in desk.log("a").events].count("debate.superseded") == 1


def test_expiry_names_an_open_fork_and_leaves_nothing_to_follow(desk):
    root = Member(desk)
    decided(root, "a")
    root(commands.ForkDebate, id="a", at=1, new_id="open-fork")
    root(SetPolicy, workspace="default", erase_after="1s")
    wait_until(lambda: root(RunRetention, dry_run=True).expired)
    run = root(RunRetention)
    assert any("open-fork" in line for line in run.out_of_reach)
    with pytest.raises(Refused, match="is expired"):
        root(commands.OpenDebate, topic="Next?", follows=run.expired[0].stream)


def test_a_workspaces_admin_is_not_told_the_e_mails_of_others(desk):
    workspaces(desk, "legal", "hr")
    signed_in(desk, "Sam Lee", "hr")
    desk.application.sign_in(identity("Sam Lee", "hr-write", subject="o", email="o@corp.example"))
    for member, told in ((with_key(desk, "k", "legal", "admin"), False), (Member(desk), True)):
        with pytest.raises(InvalidInput, match="Several people") as refused:
            member(GrantAccess, workspace="legal", person="Sam Lee", scope="read")
        assert ("o@corp.example" in str(refused.value)) == told


def test_an_agent_that_moved_to_another_workspace_is_neither_called_nor_named_from_here(desk):
    workspaces(desk, "legal")
    root, member = Member(desk), with_key(desk, "k", "default")
    root(AddAgent, name="Ada", model="offline")
    member(commands.Ask, id="a", topic="Go?", models=["Ada"])
    root(EditAgent, name="Ada", workspace="legal", new_name="Project Zebra")
    member(commands.ForkDebate, id="a", at=1, new_id="f")
    assert desk.show("f").turn_count == 0
    with pytest.raises(Refused, match="moved to another workspace"):
        member(commands.ResumeDebate, id="f")
    assert "Zebra" not in member(GetNextSteps, id="a").model_dump_json()
