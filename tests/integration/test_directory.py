"""Listing the debates that have serial numbers."""

import pytest

from moothall.adapters.store import event_log
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.domain.texts import ERASED
from support.desk import ACTOR, Desk


@pytest.fixture
def elsewhere(desk, home):
    """Another server on the same store, which holds the debates `d` and `e`."""
    desk.hall.agents.execute(AddAgent(name="Ada", model="offline"), Caller(ACTOR))
    for name in "de":
        desk.ask(f"Is it {name}?", models=["Ada"], id=name, protocol="round-robin", rounds=1)
    with Desk(home) as other:
        yield other.hall.court_table


def test_a_second_listing_loads_only_the_debates_that_changed(desk, elsewhere, monkeypatch):
    first, loaded, load = elsewhere.debates(), [], event_log.EventLog.load
    desk.force_close(id="e")

    def noting(log, connection, stream, *rest):
        loaded.append(stream)
        return load(log, connection, stream, *rest)

    monkeypatch.setattr(event_log.EventLog, "load", noting)
    same, closed = elsewhere.debates()
    assert (same, closed.outline.status) == (first[0], "force_closed")
    assert loaded == [closed.outline.stream]


def test_a_listing_keeps_nothing_that_was_erased_or_deleted_since(desk, elsewhere):
    assert [each.topic for each in elsewhere.debates()] == ["Is it d?", "Is it e?"]
    desk.redact(section="topic")
    desk.do(commands.DeleteDebate, id="e", reason="unwanted")
    assert [each.topic for each in elsewhere.debates()] == [ERASED]
