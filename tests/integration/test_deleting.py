import pytest

from moothall.application.messages.commands import DeleteDebate
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import Search
from moothall.domain.errors import Refused
from support.desk import bytes_in


def test_a_deleted_debate_leaves_every_listing_and_stays_on_record(desk):
    stream = desk.ask("Sell zebra4711?", models=["offline"]).stream
    assert desk.client.query(Search(query="zebra4711")).hits
    assert desk.do(DeleteDebate, reason="unwanted").scrub == "done"
    assert b"zebra" not in bytes_in(desk.home)
    for _ in range(2):
        for status in (None, "decided", "force_closed"):
            assert desk.client.query(ListDebates(status=status)).debates == []
        for query in ("zebra4711", "erased", "unwanted"):
            assert desk.client.query(Search(query=query)).hits == []
        assert desk.report("decisions") == []
        (line,) = desk.report("interventions")
        assert (line.id, line.reason, line.marks) == (stream, "unwanted", ["offline", "deleted"])
        assert (desk.verify().ok, desk.verify().debates, desk.replay(stream).ok) == (True, 1, True)
        desk.rebuild()
    with pytest.raises(Refused, match="already"):
        desk.do(DeleteDebate, id=stream, reason="again")


def test_the_command_closes_an_open_debate_first(desk, moothall):
    desk.open()
    receipt = moothall.json("delete", "d", "--reason", "unwanted")
    written = [event.type for event in desk.log(receipt["id"]).events[-3:]]
    assert written == ["debate.force_closed", "debate.deleted", "texts.redacted"]
    assert desk.open().id == "d"
