import hashlib
import re

import pytest

from moothall.application.messages.commands import CloseDebate, DeleteDebate
from moothall.domain.errors import InvalidInput
from support.desk import bytes_in, database
from support.model_server import completion, error, sensible

SECRET = "zebra-hunter2"


def assert_gone(desk):
    assert not re.search(b"zebra|hunter2", bytes_in(desk.home))  # search keeps single words
    assert hashlib.sha256(SECRET.encode()).hexdigest().encode() not in bytes_in(desk.home)
    assert desk.verify().ok
    desk.rebuild()
    assert SECRET not in desk.show().model_dump_json() + desk.log().model_dump_json()


def test_a_turn_goes_with_its_raw_reply_its_reasoning_and_its_words_in_the_record(desk, server):
    def script(request):
        if (request.seat, request.form) == ("skeptic", "proposal"):
            return completion(sensible(request) | {"risks": [SECRET]}, reasoning_content=SECRET)
        return error(400) if request.seat == "chair" else None

    server.script = script
    debate = desk.ask()
    assert SECRET in debate.decision.risks
    index = next(turn.index for turn in debate.transcript if SECRET in turn.content)
    assert desk.redact(turn=index).scrub == "done"

    assert_gone(desk)
    after = desk.show()
    assert [turn.index for turn in after.transcript if turn.erased] == [index]
    assert after.decision.risks.count("[erased]") == 1
    assert after.decision.tally == debate.decision.tally


@pytest.mark.parametrize("target", [{"turn": 2}, {"section": "synthesis"}])
def test_doors_turn_and_the_synthesis_are_erased_together(desk, server, target):
    server.script = lambda request: SECRET if request.seat == "Door" else None
    desk.ask(protocol="dialectic")
    desk.redact(**target)
    assert_gone(desk)


def test_a_ballots_reasons_can_be_erased_while_its_vote_stays(desk, server):
    dissent = {"vote": "oppose", "reasons": [SECRET * 40]}
    server.script = lambda r: dissent if (r.seat, r.form) == ("skeptic", "ballot") else None
    ballot = next(b for b in desk.ask().ballots if b.vote == "oppose")
    desk.redact(event=ballot.seq)
    assert_gone(desk)
    assert desk.show().decision.minority_report[0].seat == "skeptic"


@pytest.mark.parametrize(
    ("section", "fields"),
    [
        ("topic", {"topic": SECRET}),
        ("context", {"context": [{"name": SECRET, "text": SECRET * 5000}]}),
        ("options", {"options": [SECRET, "other"]}),
    ],
)
def test_sections_of_the_brief_can_be_erased(desk, section, fields):
    desk.open(**fields)
    desk.redact(section=section)
    assert_gone(desk)


def test_no_digest_of_a_request_outlives_its_text(desk):
    desk.open()
    first = desk.say("A", SECRET, key="k")
    with database(desk.home) as connection:
        (fingerprint,) = connection.execute("SELECT fingerprint FROM requests").fetchone()
    desk.redact(turn=0)
    assert fingerprint.encode() not in bytes_in(desk.home)
    assert desk.say("A", SECRET, key="k") == first
    assert_gone(desk)


def test_redaction_works_when_closed_and_twice(desk):
    desk.open()
    desk.say("A", SECRET)
    desk.do(CloseDebate, synthesis="Done.")
    desk.force_close()
    assert [len(desk.redact(turn=0).erased) for _ in range(2)] == [1, 0]
    assert_gone(desk)


def test_a_reader_in_the_way_leaves_the_scrub_pending(desk):
    desk.open()
    desk.say("A", SECRET)
    with database(desk.home) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM texts").fetchall()
        assert desk.redact(turn=0).scrub == "pending"
    assert desk.redact(turn=0).scrub == "done"
    assert_gone(desk)


@pytest.mark.parametrize(
    "target", [{}, {"turn": 0}, {"event": 2}, {"event": 9}, {"section": "synthesis"}]
)
def test_a_target_that_is_not_there_is_refused(desk, target):
    desk.open()
    with pytest.raises(InvalidInput):
        desk.redact(**target)


def test_only_the_text_table_and_the_search_index_hold_free_text(desk, server):
    server.script = lambda r: error(400, SECRET) if r.seat == "chair" else sensible(r, SECRET)
    desk.ask(SECRET, options=[SECRET, "other"], context=[SECRET])
    desk.force_close(reason=SECRET, key=SECRET)
    with database(desk.home) as connection:
        holders = ('INSERT INTO "texts"', 'INSERT INTO "search_')
        rest = [line for line in connection.iterdump() if not line.startswith(holders)]
    assert not any("zebra" in line or b"zebra".hex() in line.lower() for line in rest)


def test_erasing_the_options_takes_the_replies_that_had_to_name_one(desk):
    desk.ask("Which?", models=["offline"], options=[SECRET, f"{SECRET} too"])
    desk.redact(section="options")
    assert_gone(desk)


def test_an_assembled_record_is_erased_through_its_turns(desk):
    desk.ask(models=["offline"])
    with pytest.raises(InvalidInput, match="assembled"):
        desk.redact(section="synthesis")


def test_a_redaction_leaves_other_requests_keys_exact(desk):
    desk.open()
    desk.say("A", "One.", key="k")
    desk.say("B", SECRET)
    desk.redact(turn=1)
    with pytest.raises(InvalidInput, match="different request"):
        desk.say("A", "Two.", key="k")


def test_an_error_that_quoted_the_prompt_goes_with_it(desk, server):
    server.script = lambda request: error(400, request.user)
    assert SECRET in desk.ask(SECRET, protocol="speed").failures[0].cause
    desk.redact(section="topic")
    assert_gone(desk)


def test_a_closing_synthesis_that_repeats_a_turn_is_erased_with_it(desk):
    desk.open()
    desk.say("A", SECRET)
    desk.do(CloseDebate, synthesis=f"{SECRET}\n")
    desk.redact(turn=0)
    assert_gone(desk)


def test_a_key_whose_text_was_erased_is_still_refused_for_another_debate_or_seat(desk):
    for name in "ab":
        desk.open(id=name, key=f"open {name}")
    first = desk.say("Wind", id="a", key="k1")
    desk.redact(id="a", turn=0)
    desk.redact(id="a", section="topic")
    for reuse in (
        lambda: desk.say("Wind", id="b", key="k1"),
        lambda: desk.say("Wind", id="nowhere", key="k1"),
        lambda: desk.say("Wall", id="a", key="k1"),
        lambda: desk.open(id="c", key="open a"),
    ):
        with pytest.raises(InvalidInput, match="different request"):
            reuse()
    assert (desk.say("Wind", id="a", key="k1"), desk.show("b").transcript) == (first, [])

    desk.do(DeleteDebate, id="a", reason="private", key="k2")
    with pytest.raises(InvalidInput, match="different request"):
        desk.do(DeleteDebate, id="b", reason="private", key="k2")
    assert desk.do(DeleteDebate, id="a", reason="private", key="k2").stream == first.stream
