import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from moothall.adapters.github.issues import IssueComments
from moothall.domain.errors import InvalidInput, NotFound, Refused
from support.desk import bytes_in
from support.github_server import DISCUSSION, ISSUE
from support.publisher import debate, interject, sync


def test_a_reply_is_typed_by_the_turn_that_it_answers(github, desk):
    debate(desk)
    wall = sync(desk, DISCUSSION)["comment_ids"][1]
    comment = github.add(DISCUSSION, "Mind the frost.", reply_to=wall)
    first = {"thread_id": "d", "status": "injected", "comment_id": comment.id}
    assert interject(desk, comment) == first | {"injection_type": "ethos", "author": "visitor"}
    again = {"status": "already_processed", "injection_type": None, "author": None}
    assert interject(desk, comment) == first | again
    (note,) = desk.show().interjections
    assert (note.text, note.author, note.replied_to_turn) == ("Mind the frost.", "visitor", 1)
    desk.redact(event=note.seq)
    assert b"visitor" not in bytes_in(desk.home)
    assert interject(desk, comment)["status"] == "already_processed"
    assert desk.verify().ok


def test_later_speakers_are_shown_it(github, desk, server):
    desk.ask(protocol="speed", seats={"Wind": "human"})
    assert interject(desk, github.add(ISSUE, "Mind the frost."))["injection_type"] == "general"
    desk.say("Wind")
    desk.resume()
    assert "Mind the frost." in str(server.requests)


def test_a_race_takes_a_comment_once(github, desk, monkeypatch):
    debate(desk)
    comment, together, get = github.add(ISSUE, "Once."), threading.Barrier(2), IssueComments.get
    monkeypatch.setattr(IssueComments, "get", lambda *a: (together.wait(30), get(*a))[1])
    spellings = [str(comment.number), f"00{comment.number}"]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda id_: interject(desk, comment, comment_id=id_), spellings))
    assert sorted(result["status"] for result in results) == ["already_processed", "injected"]
    assert len(desk.show().interjections) == 1


def test_refusals_record_nothing(github, desk):
    debate(desk)
    here, there = github.add(ISSUE, "Here."), github.add("8", "There.")
    for error, comment, fields in [
        (Refused, there, {"target_id": ISSUE}),
        (Refused, github.add("D_other", "There."), {"target_id": DISCUSSION}),
        (InvalidInput, here, {"comment_id": here.id}),
        (InvalidInput, github.add(ISSUE, " "), {}),
        (NotFound, here, {"comment_id": "5"}),
    ]:
        with pytest.raises(error):
            interject(desk, comment, **fields)
    sync(desk)
    with pytest.raises(Refused, match="bound"):
        interject(desk, there)
    desk.force_close()
    with pytest.raises(Refused, match="closed"):
        interject(desk, here)
    assert desk.show().interjections == []
