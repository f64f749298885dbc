"""Listing the debates that have serial numbers."""

import pytest

from moothall.adapters.store import event_log
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.application.messages.court_table import ListDiscussions
from moothall.domain.texts import ERASED
from support.desk import ACTOR, Desk


@pytest.fixture
def elsewhere(desk, home):
    """The listing of another server on the same store, which holds the debates `d` and `e`."""
    desk.services.agents.execute(AddAgent(name="Ada", model="offline"), Caller(ACTOR))
    for name in "de":
        desk.ask(f"Is it {name}?", models=["Ada"], id=name, protocol="round-robin", rounds=1)
    with Desk(home) as other:
        yield lambda: other.query(ListDiscussions)


def test_a_listing_reads_no_debate_but_those_that_changed(desk, elsewhere, monkeypatch):
    first, read, select = desk.query(ListDiscussions), set(), event_log.Recorder.select_events
    desk.force_close(id="e")

    def noting(recorder, originator_id, **bounds):
        read.add(originator_id)
        return select(recorder, originator_id, **bounds)

    monkeypatch.setattr(event_log.Recorder, "select_events", noting)
    same, closed = elsewhere()
    assert (same, closed.status) == (first[0], "force_closed")
    assert read & {same.stream, closed.stream} == {closed.stream}


def test_a_listing_keeps_nothing_that_was_erased_or_deleted_since(desk, elsewhere):
    assert [each.topic for each in elsewhere()] == ["Is it d?", "Is it e?"]
    desk.redact(section="topic")
    desk.do(commands.DeleteDebate, id="e", reason="unwanted")
    assert [each.topic for each in elsewhere()] == [ERASED]
