import hashlib

import pytest

from moothall.adapters.formats.debate_hall.decision_record import (
    consensus_metadata,
    decision_record,
)
from moothall.application.messages.commands import CloseDebate
from moothall.domain.errors import Damaged, Refused
from support.decisions import decide
from support.desk import database


def test_a_record_holds_each_voices_words_and_the_head(desk):
    desk.open("fixed")
    for seat, words in (("Wind", "One."), ("Wall", "Two."), ("Door", "Three."), ("Wind", "Four.")):
        desk.say(seat, words)
    with pytest.raises(Refused, match="is active"):
        decision_record(desk.show())
    head = desk.do(CloseDebate, synthesis="So.").head
    expected = {
        "status": "synthesis",
        "wind_perspectives": ["One.", "Four."],
        "wall_constraints": ["Two."],
        "door_refinements": ["Three."],
        "decision_hash": hashlib.sha256(b"So.").hexdigest(),
        "source_hash": head,
        "consensus_reached": False,
        "consensus_votes": {"wind": None, "wall": None},
        "refinement_count": 0,
    }
    assert expected.items() <= decision_record(desk.show()).items()
    assert consensus_metadata(desk.show()) is None


@pytest.mark.parametrize(
    ("rejecting", "expected"),
    [
        (None, (True, True, True, 0, False)),
        ("Wind", (False, False, None, 4, True)),
        ("Wall", (False, True, False, 4, True)),
    ],
)
def test_consensus_is_read_from_the_last_round_of_ballots(desk, server, rejecting, expected):
    server.script = lambda r: "REJECT." if (r.seat, r.form) == (rejecting, "ballot") else None
    assert tuple(consensus_metadata(desk.ask(protocol="dialectic")).values()) == expected


def test_a_committees_words_and_votes_are_in_the_record(desk):
    """Defect 10."""
    desk.open("committee", roles={"members": ["QA", "Ops"]}, opening="Ship it?")
    desk.say("QA", "GO. Tests pass.")
    desk.say("Ops", "GO")
    desk.do(CloseDebate, synthesis="Ship.")
    record = decision_record(desk.show())
    assert record["other_voices"]["QA"] == ["GO. Tests pass."]
    assert (record["outcome"], record["tally"]["support"]) == ("go", 2)
    assert record["votes"] == {"QA": "support", "Ops": "support"}


def test_a_debate_stopped_before_any_turn_has_an_empty_synthesis(desk):
    desk.open()
    desk.force_close()
    record = decision_record(desk.show())
    assert (record["status"], record["synthesis"], record["turn_count"]) == ("force_closed", "", 0)


@pytest.mark.tampers
def test_an_edited_synthesis_never_gets_fresh_hashes(desk):
    """Defect 4."""
    decide(desk, "d")
    with database(desk.home) as connection:
        connection.execute("UPDATE texts SET body = 'Forged.' WHERE body = 'Done.'")
    with pytest.raises(Damaged):
        decision_record(desk.show())
