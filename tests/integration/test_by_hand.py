import pytest

from moothall.application.messages.commands import CloseDebate, DeleteDebate, PickSpeaker
from moothall.application.messages.queries import ListDebates
from moothall.domain.errors import AlreadyExists, Conflict, InvalidInput, Refused
from support.desk import MEMBERS, dump


def handoffs(desk):
    return [(e.data["seats"], e.data["by"]) for e in desk.events("role.handed_off")]


def test_fixed_cycles_three_seats_and_records_each_handoff(desk):
    desk.open("fixed")
    for seat in ("Wind", "wall", "Door", "Wind"):
        desk.say(seat)
    with pytest.raises(Refused, match="floor belongs to Wall"):
        desk.say("Door")
    assert [turn.seat for turn in desk.show().transcript] == ["Wind", "Wall", "Door", "Wind"]
    assert handoffs(desk) == [([s], "rule") for s in ("Wind", "Wall", "Door", "Wind", "Wall")]
    with pytest.raises(Refused, match="rules choose"):
        desk.do(PickSpeaker, seat="Door")


def test_a_pick_admits_one_speaker_once(desk):
    desk.open("mediated")
    desk.say("Anyone At All")
    desk.do(PickSpeaker, seat="Wall")
    assert desk.do(PickSpeaker, seat="Legal").next.seats == ["Legal"]
    with pytest.raises(Refused):
        desk.say("Wall")
    assert desk.say("Legal").next.seats == []
    assert handoffs(desk) == [([], "rule"), (["Wall"], "pick"), (["Legal"], "pick"), ([], "rule")]


@pytest.mark.parametrize(("limit", "turns"), [({"max_turns": 2}, 2), ({"max_rounds": 1}, 3)])
def test_at_its_limit_a_debate_refuses_turns_but_can_be_closed(desk, limit, turns):
    desk.open(**limit)
    receipts = [desk.say("A") for _ in range(turns)]
    assert (receipts[-1].status, receipts[-1].next) == ("active", None)
    with pytest.raises(Refused, match=receipts[-1].limit_reached):
        desk.say("A")
    desk.do(CloseDebate, synthesis="Enough.")
    decision = desk.show().decision
    assert (decision.synthesis, decision.outcome) == ("Enough.", None)


def test_force_close_withdraws_a_conclusion_and_may_be_repeated(desk):
    desk.open()
    desk.do(CloseDebate, synthesis="Done.")
    desk.force_close(reason="first")
    desk.force_close(reason="second")
    debate = desk.show()
    assert (debate.status, debate.force_close.reason) == ("force_closed", "first")
    assert (debate.decision.synthesis, debate.decision.withdrawn) == ("Done.", True)


def test_people_can_hold_a_whole_council(desk):
    desk.open("council")
    for phase in ("proposal", "critique"):
        for seat in MEMBERS:
            desk.say(seat, f"The {phase} of {seat}.")
    with pytest.raises(InvalidInput, match="no clear vote"):
        desk.say("skeptic", "I cannot approve this")
    with pytest.raises(Refused, match="own rules"):
        desk.do(CloseDebate, synthesis="I say go.")
    for seat in MEMBERS:
        desk.say(seat, "Oppose: too early.")
    desk.say("chair", "We will wait.")
    decision = desk.show().decision
    assert (decision.outcome, decision.summary) == ("stop", "We will wait.")


def test_nobody_speaks_for_a_seat_that_a_model_holds(desk):
    desk.open("council", models=["offline"])
    with pytest.raises(Refused, match="held by offline"):
        desk.say("skeptic")


def test_a_submitted_model_name_is_a_claim(desk):
    desk.open()
    desk.say("A", model="offline", output_tokens=5)
    turn = desk.show().transcript[0]
    assert (turn.origin, turn.offline, turn.usage.input_tokens) == ("submitted", False, None)


def test_text_is_kept_exactly_but_for_nul_and_lone_surrogates(desk):
    desk.open()
    desk.say("A", " a\x00b\ud800c\r\n成本 ")
    assert desk.show().transcript[0].content == " a\ufffdb\ufffdc\r\n成本 "
    assert desk.verify().ok


def test_a_stale_expected_version_is_refused(desk):
    version = desk.open().version
    desk.say("A", expected_version=version)
    with pytest.raises(Conflict, match=f"version {version + 1}"):
        desk.say("A", expected_version=version)


def test_a_repeated_key_returns_the_first_receipt_and_changes_nothing(desk):
    opened = desk.open(id=None, key="k1")
    said = desk.say("A", id=opened.id, key="k2", expected_version=opened.version)
    desk.say("B", id=opened.id)
    before = dump(desk.home)
    assert desk.open(id=None, key="k1") == opened
    assert desk.say("A", id=opened.id, key="k2", expected_version=opened.version) == said
    with pytest.raises(InvalidInput, match="different request"):
        desk.say("A", "Other words.", id=opened.id, key="k2")
    assert dump(desk.home) == before


def test_an_id_is_used_once_and_the_stream_names_the_debate_too(desk):
    desk.open()
    stream = desk.show().stream
    for taken in ("d", stream):
        with pytest.raises(AlreadyExists):
            desk.open(id=taken)
    desk.say("A", id=stream)
    assert (desk.show(stream).id, desk.show().turn_count) == ("d", 1)


def test_listing_pages_newest_first(desk):
    for name in "abcde":
        desk.open(id=name)
    desk.force_close(id="b")
    pages, token = [], None
    while token or not pages:
        page = desk.services.queries.debates(
            ListDebates(limit=2, status="active", page_token=token)
        )
        pages.append([debate.id for debate in page.debates])
        token = page.next_page_token
    assert pages == [["e", "d"], ["c", "a"]]


def test_a_turn_written_for_one_phase_is_not_taken_for_the_next(desk):
    desk.ask(models=["offline"], seats={"skeptic": "human"})
    first = desk.show().next.phase
    desk.say("skeptic", "Support.", phase=first)
    with pytest.raises(Refused, match=f"not '{first}'"):
        desk.say("skeptic", "Support.", phase=first)


def test_a_conditional_force_close_leaves_a_conclusion_alone(desk):
    desk.ask(models=["offline"])
    with pytest.raises(Refused, match="decided"):
        desk.force_close(only_if=["active", "paused"])
    assert (desk.show().decision.withdrawn, desk.show().deleted) == (False, False)
    assert desk.show(desk.do(DeleteDebate, reason="a mistake").id).deleted
