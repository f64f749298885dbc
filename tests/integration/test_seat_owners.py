"""A seat that belongs to someone."""

import asyncio
from contextlib import aclosing

import pytest

from moothall.application.messages import commands
from moothall.application.messages.audit import Replay
from moothall.application.messages.checkpoints import ExportBundle
from moothall.application.messages.diff import DiffDebates
from moothall.application.messages.dossier import GetDossier
from moothall.application.messages.fields import parse
from moothall.application.messages.overview import GetOverview
from moothall.application.messages.past_states import GetDebateAt, GetEvents, GetPrompt
from moothall.application.messages.queries import GetDebate, GetLog
from moothall.application.messages.streams import WatchDebate, WatchLog
from moothall.domain.errors import Forbidden, NotFound, Refused
from support.desk import QUESTION
from support.model_server import PATIENCE
from support.organisation import Member, signed_in, with_key, workspaces


@pytest.fixture
def jane(desk):
    return signed_in(desk, "Jane Doe")


@pytest.fixture
def bob(desk):
    return with_key(desk, "bob")


def council(member, **owners):
    member(commands.Ask, topic=QUESTION, id="d", models=["offline"], owners=owners)


def say(member, seat, content="Some words.", **fields):
    return member(commands.SubmitTurn, id="d", seat=seat, content=content, **fields)


def waiting_for(member):
    return [debate.id for debate in member(GetOverview).yours.debates]


def test_nobody_else_speaks_in_it_however_they_spell_it(desk, jane, bob):
    bob(
        commands.OpenDebate,
        topic=QUESTION,
        id="d",
        protocol="mediated",
        owners={"wind": "jane doe"},
    )
    for other in (bob, with_key(desk, "admin", scope="admin"), Member(desk)):
        for seat, exact in (("Wind", False), ("WIND", True)):
            with pytest.raises(Forbidden, match="belongs to someone else"):
                say(other, seat, exact_seat=exact)
    say(jane, "Wind")
    say(bob, "Wall")
    seats = [(s.owner, s.yours) for s in jane(GetDebate, id="d").seats]
    assert seats == [("Jane Doe", True), (None, False), (None, False)]
    assert not bob(GetDebate, id="d").seats[0].yours


def test_no_model_is_put_in_it_but_in_a_fork(desk, jane, bob):
    council(bob, skeptic="Jane Doe")
    with pytest.raises(Refused, match="free it before a model takes it"):
        bob(commands.ResumeDebate, id="d", seats={"skeptic": "offline"})
    at = desk.show().transcript[0].seq - 1
    bob(commands.ForkDebate, id="d", at=at, new_id="fork", seats={"skeptic": "offline"})
    assert (desk.show("fork").status, desk.show().status) == ("decided", "active")
    with pytest.raises(Refused, match="held by offline"):
        bob(commands.GiveSeat, id="d", seat="strategist", owner="bob")


def test_who_may_give_a_seat_and_to_whom(desk, jane, bob):
    workspaces(desk, "legal")
    with_key(desk, "outsider", "legal")
    with_key(desk, "reader", scope="read")
    bob(commands.OpenDebate, topic=QUESTION, id="d")
    for name in ("outsider", "reader", "nobody"):
        with pytest.raises(NotFound, match=f"No key or person called '{name}' may write"):
            bob(commands.GiveSeat, id="d", seat="Wind", owner=name)
    with pytest.raises(Forbidden, match="whoever opened"):
        jane(commands.GiveSeat, id="d", seat="Wind", owner="Jane Doe")
    bob(commands.GiveSeat, id="d", seat="Wind", owner="jane@corp.example")
    with pytest.raises(Forbidden, match="Only its owner"):
        bob(commands.GiveSeat, id="d", seat="Wind")
    assert (waiting_for(jane), waiting_for(bob)) == (["d"], [])
    jane(commands.GiveSeat, id="d", seat="Wind", owner="BOB")
    assert (waiting_for(jane), waiting_for(bob), waiting_for(with_key(desk, "bo"))) == (
        [],
        ["d"],
        [],
    )
    with_key(desk, "moderator", scope="moderate")(commands.GiveSeat, id="d", seat="Wind")
    say(jane, "Wind")


def test_blind_replies_and_ballots_are_hidden_until_the_owner_gives_theirs(desk, jane, bob):
    council(bob, skeptic="Jane Doe")
    phases = []
    while (whole := desk.show()).status == "active":
        phase, hers = whole.next.phase, jane(GetDebate, id="d")
        phases.append(phase)
        replies = [*whole.transcript, *whole.ballots]
        assert {reply.seat for reply in replies if reply.phase == phase} == set(hers.hidden_seats)
        assert len(hers.hidden_seats) == 4
        assert [*hers.transcript, *hers.ballots] == [r for r in replies if r.phase != phase]
        assert bob(GetDebate, id="d").transcript == whole.transcript
        assert waiting_for(jane) == ["d"]
        say(jane, "skeptic", vote=None if phase == "critique" else "support")
    assert len(phases) == 3
    assert jane(GetDebate, id="d").ballots == whole.ballots
    assert waiting_for(jane) == []


def test_nothing_else_gives_them_away(desk, jane, bob):
    council(bob, skeptic="Jane Doe")
    last = desk.show().version
    asked = [
        *((kind, {"id": "d"}) for kind in (GetLog, GetEvents, GetDossier, ExportBundle, Replay)),
        (GetDebateAt, {"id": "d", "at": last}),
        (GetPrompt, {"id": "d", "index": 0}),
        (DiffDebates, {"a": "d", "b": "d"}),
        (commands.ForkDebate, {"id": "d", "at": last}),
    ]
    for kind, fields in asked:
        with pytest.raises(Refused, match="take your own turn first"):
            jane(kind, **fields)
        bob(kind, **fields)


def test_a_debates_stream_waits_at_a_blind_reply_and_the_logs_leaves_it_out(desk, jane, bob):
    council(bob, skeptic="Jane Doe")
    bob(commands.Interject, id="d", content="The last event.")
    first_reply, known = desk.show().transcript[0].seq, desk.show().version

    async def watch():
        log, debate = jane(WatchLog), jane(WatchDebate, id="d")
        async with aclosing(log), aclosing(debate), asyncio.timeout(PATIENCE):
            types = set()
            while "context.interjected" not in types:
                types.add((await anext(log)).event.type)
            assert not types & {"turn.recorded", "ballot.cast"}
            seen = [(await anext(debate)).cursor for _ in range(first_reply - 1)]
            blind = asyncio.ensure_future(anext(debate))
            assert not (await asyncio.wait([blind], timeout=0.3))[0]
            turn = parse(commands.SubmitTurn, id="d", seat="skeptic", vote="support")
            await (await jane.client.execute(turn)).run.finished()
            seen.append((await blind).cursor)
            seen += [(await anext(debate)).cursor for _ in range(known - first_reply)]
            assert seen == list(range(1, known + 1))
        await desk.application.aclose()

    asyncio.run(watch())


def test_the_second_voter_of_a_dialectic_does_not_see_the_first_ones_ballot(desk, jane, bob):
    bob(
        commands.Ask,
        topic=QUESTION,
        id="d",
        protocol="dialectic",
        models=["offline"],
        owners={"Wall": "Jane Doe"},
    )
    assert len(jane(GetDebate, id="d").transcript) == 1  # she is meant to answer this
    say(jane, "Wall")
    assert [ballot.seat for ballot in desk.show().ballots] == ["Wind"]
    hers = jane(GetDebate, id="d")
    assert (len(hers.transcript), hers.ballots) == (3, [])


def test_a_committee_member_votes_before_seeing_the_others_votes(desk, jane, bob):
    roles = {"chair": "Chair", "members": ["A", "B", "C"], "decision_type": "go_nogo"}
    owners = {"A": "bob", "B": "Jane Doe"}
    bob(
        commands.OpenDebate,
        topic=QUESTION,
        id="d",
        protocol="committee",
        roles=roles,
        owners=owners,
        opening="Vote.",
    )
    say(bob, "A", "It is too dear.", vote="oppose")
    hers = jane(GetDebate, id="d")
    assert (hers.standing_votes, hers.standing_outcome, hers.awaiting) == ({}, None, ["B", "C"])
    assert "too dear" not in hers.model_dump_json()
    assert (waiting_for(jane), waiting_for(bob)) == (["d"], [])
    say(jane, "B", vote="support")
    assert jane(GetDebate, id="d").standing_votes == {"A": "oppose", "B": "support"}
