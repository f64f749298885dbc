"""Listing the debates that have serial numbers."""

import pytest

from moothall.adapters.store import event_log
from moothall.application.court_table import lookups
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.application.messages.court_table import ListDiscussions
from moothall.domain.texts import ERASED
from support.access import in_process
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


def test_pages_go_down_by_id_past_what_was_deleted(desk, monkeypatch):
    monkeypatch.setattr(lookups, "_BATCH", 2)
    desk.execute(AddAgent(name="Ada", model="offline"))
    for name in "abcde":
        desk.ask(models=["Ada"], id=name, protocol="round-robin", rounds=1)
    desk.do(commands.DeleteDebate, id="d", reason="unwanted")
    with in_process(desk) as http:

        def ids(**query):
            return [each["id"] for each in http.get("/api/discussions", params=query).json()]

        assert ids() == ids(before=99) == [5, 3, 2, 1]
        assert [ids(limit=2), ids(limit=2, before=3), ids(limit=2, before=1)] == [
            [5, 3],
            [2, 1],
            [],
        ]
        assert "`limit`" in http.get("/api/discussions?limit=0").json()["error"]
