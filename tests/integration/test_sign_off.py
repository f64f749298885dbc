"""People approving or rejecting a decision."""

import pytest

from moothall.application.messages import commands
from moothall.application.messages.overview import GetOverview
from moothall.application.messages.workspaces import SetPolicy
from moothall.domain.errors import Forbidden, Refused
from support.desk import QUESTION
from support.organisation import Member, signed_in, with_key


def ask(member, debate_id="d"):
    member(commands.Ask, topic=QUESTION, id=debate_id, models=["offline"])


def sign(member, verdict="approved", **fields):
    return member(commands.SignOff, **{"id": "d", "verdict": verdict, **fields})


def standing(desk, debate_id="d"):
    signed = desk.show(debate_id).decision.sign_off
    return signed and (signed.state, signed.approvals, signed.required)


def test_approvals_are_counted_once_for_each_person_but_the_asker(desk):
    root, asker, bob = Member(desk), with_key(desk, "asker"), with_key(desk, "bob")
    jane = signed_in(desk, "Jane Doe")
    root(SetPolicy, workspace="default", approvals=2)
    ask(asker)
    assert standing(desk) == ("pending", 0, 2)
    assert "not one of those who must approve" in sign(asker).warnings[0]
    for _ in range(2):
        assert sign(bob).warnings == []
    assert standing(desk) == ("pending", 1, 2)
    assert [each.id for each in jane(GetOverview).to_sign_off.debates] == ["d"]
    sign(jane, "rejected", note="Not before the audit.")
    assert standing(desk) == ("rejected", 1, 2)
    assert desk.report("decisions")[0].rejected_by == ["Jane Doe"]
    sign(jane, note="The audit is done.")
    assert standing(desk) == ("approved", 2, 2)
    signatures = desk.show().decision.sign_off.signatures
    assert [(s.actor.name, s.counts, s.note) for s in signatures] == [
        ("asker", False, None),
        ("bob", True, None),
        ("Jane Doe", True, "The audit is done."),
    ]
    (line,) = desk.report("decisions")
    assert (line.sign_off, line.approved_by) == ("approved", ["bob", "Jane Doe"])
    assert jane(GetOverview).to_sign_off.total == 0
    assert len(desk.events("decision.signed_off")) == 5


def test_a_policy_binds_the_debates_and_forks_opened_under_it(desk):
    root = Member(desk)
    ask(root)
    root(SetPolicy, workspace="default", approvals=1)
    root(commands.ForkDebate, id="d", at=2, new_id="fork")
    root(SetPolicy, workspace="default", approvals=0)
    assert (standing(desk), standing(desk, "fork")) == (None, ("pending", 0, 1))
    sign(root)
    assert standing(desk) == ("approved", 1, 0)


def test_only_a_named_writer_signs_and_only_a_decision_that_stands(desk):
    root = Member(desk)
    ask(root)
    with pytest.raises(Refused, match="needs a name"):
        sign(Member(desk, "no key has been made"))
    with pytest.raises(Forbidden):
        sign(with_key(desk, "reader", scope="read"))
    desk.open(id="open")
    desk.force_close()
    for debate_id, status in (("open", "active"), ("d", "force_closed")):
        with pytest.raises(Refused, match=f"this one is {status}"):
            sign(root, id=debate_id)
