import pytest

from moothall.domain.errors import Refused
from moothall.domain.rules import manual_turns, runs
from moothall.domain.rules.next_step import AtLimit, Over, Stall, due_models, next_step
from support.story import MEMBERS, Story


def phases_to_the_end(story, vote="support"):
    seen = []
    while next_step(story.debate) != Over():
        phase, seats = story.due
        seen.append(phase)
        for seat in seats:
            story.reply(seat, vote if phase == "ballot" else None)
    return seen


@pytest.mark.parametrize(
    ("protocol", "topic", "phases"),
    [
        ("council", "Should we?", "proposal critique ballot record"),
        ("committee", "How should we?", "review motion ballot record"),
        ("dialectic", "Should we?", "thesis antithesis synthesis ballot ballot"),
        ("speed", "Should we?", "thesis antithesis synthesis"),
        ("raci", "Should we?", "proposal advice rebuttal verdict observation"),
        ("consult", "Should we?", "answer"),
        ("committee", "Should we?", "review ballot record"),
        ("round-robin", "Should we?", "debate " * 9 + "summary"),
    ],
)
def test_each_protocol_takes_its_phases_in_order(protocol, topic, phases):
    story = Story(protocol, topic)
    assert phases_to_the_end(story) == phases.split()
    assert story.debate.status == "decided"


def test_a_phase_waits_for_each_of_its_seats_and_asks_none_twice():
    story = Story("council")
    story.reply("skeptic")
    waiting = tuple(seat for seat in MEMBERS if seat != "skeptic")
    assert story.due == ("proposal", waiting)
    assert [seat for _, seat in due_models(story.debate)] == list(waiting)


def test_a_minority_of_absent_seats_is_passed_over():
    story = Story("council")
    story.vote(None, None, "support", "support", "support")
    assert story.due == ("critique", MEMBERS)


def test_half_absent_pauses_and_resuming_asks_only_them():
    story = Story("council")
    story.vote(None, None, None, "support", "support")
    assert (story.debate.status, next_step(story.debate)) == ("paused", Stall(MEMBERS[:3]))
    story.resume()
    assert story.due == ("proposal", MEMBERS[:3])


def test_under_unanimity_one_objection_ends_the_round_until_the_rounds_run_out():
    story = Story("dialectic", rounds=2)
    assert phases_to_the_end(story, "oppose")[2:] == ["synthesis", "ballot"] * 2
    assert story.debate.status == "stalemate"


def test_a_spent_budget_exhausts_a_debate_unless_only_closing_words_are_left():
    short, enough = Story("round-robin", turns=2), Story("round-robin", turns=3, rounds=1)
    assert (len(phases_to_the_end(short)), len(phases_to_the_end(enough))) == (2, 3)
    assert (short.debate.status, enough.debate.status) == ("exhausted", "decided")


def test_a_retry_waits_for_the_present_speaker_and_the_round_then_goes_on():
    story = Story("round-robin")
    story.fail("debater-1")
    runs.request_retry(story.draft, "debater-1")
    order = []
    for _ in range(3):
        order += story.due[1]
        story.reply(order[-1])
    assert order == ["debater-2", "debater-1", "debater-3"]


def test_by_hand_the_seats_rotate_until_the_limit_and_the_debate_stays_open():
    story = Story("fixed", models=0, turns=4)
    for seat in ("Wind", "Wall", "Door", "Wind"):
        assert story.due == ("turn", (seat,))
        story.say(seat)
    assert (next_step(story.debate), story.debate.status) == (AtLimit("turns"), "active")


def test_a_pick_holds_an_open_floor_for_one_turn():
    story = Story("mediated", models=0)
    manual_turns.pick_speaker(story.draft, "Wall")
    with pytest.raises(Refused, match="belongs to Wall"):
        story.say("Wind")
    story.say("Wall")
    assert story.due == ("turn", ())
