"""`follows` and `supersedes`, and erasing what a follow-up copied."""

import pytest

from moothall.adapters.formats.markdown import to_adr
from moothall.application.erasure import follow_ups
from moothall.application.messages.commands import CloseDebate, DeleteDebate, ForkDebate
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import Search
from moothall.domain.errors import NotFound, Refused
from support.desk import bytes_in
from support.model_server import error

EARLIER = "Should we move the Quetzalcoatl queue?"


def test_the_seats_are_shown_the_earlier_question_and_decision(desk, server):
    earlier = desk.ask(EARLIER)
    server.requests.clear()
    later = desk.ask("Should we do it in May?", id="later", follows="d")
    assert (later.follows, later.supersedes, desk.show().superseded_by) == (
        earlier.stream,
        False,
        None,
    )
    for request in server.requests:
        for words in (EARLIER, "Outcome: go", earlier.decision.summary):
            assert words in request.user


def test_the_earlier_one_is_superseded_only_once_the_new_one_is_decided(desk, server):
    desk.ask(EARLIER)
    server.script = lambda request: error(401)
    assert desk.ask("Should we leave the queue?", id="later", supersedes="d").status == "paused"
    assert desk.show().superseded_by is None

    server.script = lambda request: None
    later = desk.resume(id="later")
    assert "## Status\n\nSuperseded" in to_adr(desk.show())
    assert later.stream in to_adr(desk.show())
    assert [d.superseded_by for d in desk.query(ListDebates).debates] == [None, later.stream]
    hits = desk.query(Search, query="queue").hits
    assert [(hit.id, hit.superseded_by) for hit in hits] == [("later", None), ("d", later.stream)]
    assert desk.report("decisions")[0].marks == ["superseded"]


def test_a_debate_closed_by_hand_supersedes_too_and_a_fork_does_not(desk):
    desk.ask(EARLIER)
    desk.open(id="later", supersedes="d")
    desk.execute(ForkDebate(id="later", at=1, new_id="trial"))
    desk.do(CloseDebate, id="trial", synthesis="Perhaps.")
    assert desk.show().superseded_by is None
    closed = desk.do(CloseDebate, id="later", synthesis="No.")
    assert desk.show().superseded_by == closed.stream


def test_keyword_rules_never_supersede_a_real_decision(desk):
    desk.ask(EARLIER)
    assert desk.ask(id="trial", supersedes="d", models=["offline"]).status == "decided"
    assert desk.show().superseded_by is None


def test_there_must_be_a_decision_to_follow(desk):
    desk.open()
    with pytest.raises(Refused, match="no decision to follow"):
        desk.ask(id="later", follows="d")
    with pytest.raises(NotFound):
        desk.ask(id="later", follows="nothing")


@pytest.mark.parametrize(
    "erase",
    [
        lambda desk: desk.redact(section="topic"),
        lambda desk: desk.do(DeleteDebate, reason="private"),
        lambda desk: desk.execute(
            RedactMatching(id="d", text="Quetzalcoatl", erase=True, reason="r")
        ),
    ],
)
def test_erasing_the_earlier_text_erases_it_in_every_follow_up(desk, home, erase):
    desk.ask(EARLIER)
    desk.ask(id="one", follows="d")
    desk.ask(id="two", supersedes="d")
    desk.execute(ForkDebate(id="one", at=3, new_id="fork"))
    erase(desk)
    assert b"quetzalcoatl" not in bytes_in(home).lower()
    assert [len(desk.show(name).redactions) for name in ("one", "two", "fork")] == [1, 1, 1]


def test_a_follow_up_of_a_fork_loses_its_copy_with_the_forks(desk, home):
    desk.ask(EARLIER)
    desk.execute(ForkDebate(id="d", at=3, new_id="fork"))
    desk.ask(id="later", follows="fork")
    assert desk.redact(section="topic", forks=True).follow_ups == ["later"]
    assert b"quetzalcoatl" not in bytes_in(home).lower()


def test_the_original_and_its_copies_go_in_one_transaction(desk, monkeypatch):
    desk.ask(EARLIER)
    desk.ask(id="one", follows="d")
    desk.ask(id="two", follows="d")
    names = iter(["one"])
    monkeypatch.setattr(follow_ups, "id_of", lambda *_: next(names, None) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        desk.redact(section="topic")
    assert [desk.show(name).redactions for name in ("d", "one", "two")] == [[], [], []]
