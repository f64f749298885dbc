import pytest

from moothall.domain import events
from moothall.domain.debate import state
from moothall.domain.debate.state import fold
from moothall.domain.errors import Damaged
from moothall.domain.events.agent import AgentRemoved
from moothall.domain.events.envelope import seal, unseal
from moothall.domain.lifecycle import Status
from moothall.domain.rules import moderation
from support.story import Story


@pytest.fixture
def history():
    """A council that paused, was resumed, decided and was then withdrawn."""
    story = Story("council")
    story.vote(None, None, None, "support", "oppose")
    story.resume()
    story.talk_until("ballot")
    story.vote(*["support"] * 5)
    story.fail("chair")
    moderation.force_close(story.draft, "Enough.")
    return story.debate.history


def after(history, event):
    last = history[-1]
    forged = seal(event, stream="s", seq=last.seq + 1, at=last.at, actor=last.actor, prev=last.hash)
    return fold(None, [*history, forged])


def test_the_status_after_each_event(history):
    statuses = [fold(None, history[:seq]).status for seq in range(1, len(history) + 1)]
    changes = [
        (envelope.event.type, now)
        for envelope, before, now in zip(history[1:], statuses, statuses[1:], strict=False)
        if now != before
    ]
    assert changes == [
        ("run.paused", "paused"),
        ("run.started", "active"),
        ("debate.concluded", "decided"),
        ("debate.force_closed", "force_closed"),
    ]


def test_the_status_is_the_machines_answer(history, monkeypatch):
    monkeypatch.setattr(state, "leads_to", lambda *_: Status.EXHAUSTED)
    assert fold(None, history).status == "exhausted"


def test_folding_on_from_any_point_equals_folding_the_stored_bytes(history):
    whole = fold(None, [unseal(envelope.stored) for envelope in history])
    for seq in range(1, len(history)):
        earlier = fold(None, history[:seq])
        assert fold(earlier, history[seq:]) == whole
        assert earlier == fold(None, history[:seq])


def test_a_force_close_keeps_the_conclusion_and_its_first_reason(history):
    debate = after(history, history[-1].event)
    assert (debate.conclusion.event.outcome, debate.force_close) == ("go", history[-1])


def test_an_event_that_the_lifecycle_forbids_is_applied_and_reopens_nothing(history):
    debate = after(history, events.RunStarted(run=9))
    assert (debate.version, debate.status) == (len(history) + 1, "force_closed")


def test_events_that_cannot_be_one_debates_are_damage(history):
    for stranger in (history[0].event, AgentRemoved()):
        with pytest.raises(Damaged):
            after(history, stranger)
    with pytest.raises(Damaged):
        fold(None, history[1:])
