"""A vote that comes as a field is never read from words, and an uncounted turn is told so."""

import pytest

from moothall.application.messages.commands import CloseDebate
from moothall.domain.errors import InvalidInput

PEOPLE = {"members": ["Ann", "Bo", "Cy"]}


def committee(desk, kind="go_nogo", **fields):
    desk.open("committee", roles=PEOPLE | {"decision_type": kind}, opening="Well?", **fields)


@pytest.mark.parametrize(
    ("options", "vote", "words"),
    [
        ([], "support", "Assuming the worst, we still come out ahead."),
        ([], "oppose", "APPROVE is what they want me to say."),
        (["Postgres", "MySQL"], "Postgres", "We need JSONB, which MySQL does not support."),
    ],
)
def test_the_words_are_only_the_reason(desk, options, vote, words):
    committee(desk, options=options)
    assert desk.say("Ann", words, vote=vote.upper()).voted
    debate = desk.show()
    assert (debate.standing_votes, debate.ballots[0].reasons) == ({"Ann": vote}, [words])
    assert desk.replay().problem is None


def test_a_ballot_that_is_due_needs_no_words(desk):
    desk.ask(protocol="dialectic", seats={"Wind": "human"})
    desk.say("Wind", "An idea.")
    desk.resume()
    assert desk.say("Wind", None, vote="support").voted
    assert desk.resume().decision.votes == {"Wind": "support", "Wall": "support"}


@pytest.mark.parametrize(
    ("seat", "fields", "cause"),
    [
        ("Ann", {"vote": "maybe"}, "one of: support, conditional, oppose"),
        ("Anne", {"vote": "support"}, "The voters are Ann, Bo, Cy"),
        ("Ann", {"content": None}, "`content`, a `vote` or both"),
    ],
)
def test_a_vote_that_cannot_count_is_refused_and_nothing_is_stored(desk, seat, fields, cause):
    committee(desk)
    version = desk.show().version
    with pytest.raises(InvalidInput, match=cause):
        desk.say(seat, **fields)
    assert desk.show().version == version


def test_a_phase_with_no_vote_refuses_one(desk):
    desk.open()
    with pytest.raises(InvalidInput, match="takes no vote"):
        desk.say("Wind", vote="support")


def test_a_member_is_counted_or_told_why_not(desk):
    committee(desk)
    assert desk.say("Ann", "I vote yes for this budget").not_counted is None
    assert "Bo has not voted" in desk.say("Bo", "It is a lot of money.").not_counted
    assert "Cyy has no vote here" in desk.say("Cyy", "I vote yes.").not_counted
    assert "earlier vote stands" in desk.say("Ann", "One more thing.").not_counted
    assert desk.say("Chair", "Thank you.").not_counted is None
    assert desk.show().standing_votes == {"Ann": "support"}


def test_answers_in_a_members_own_words_are_ballots_in_the_log(desk):
    committee(desk, "vote")
    for member, answer in {"Ann": "Postgres", "Bo": "MySQL", "Cy": "**postgres**."}.items():
        assert desk.say(member, answer).voted
    desk.do(CloseDebate, synthesis="So be it.")
    decision = desk.show().decision
    assert (decision.outcome, decision.tally) == ("Postgres", {"Postgres": 2, "MySQL": 1})
    assert [event.data["choice"] for event in desk.events("ballot.cast")] == [0, 1, 0]
    assert desk.events("debate.concluded")[0].data["outcome"] == 0


def test_an_answer_is_erased_with_the_turn_that_gave_it(desk):
    committee(desk, "vote")
    for member in PEOPLE["members"]:
        desk.say(member, "Zebedee" if member == "Ann" else "Yolanda")
    desk.redact(turn=1)
    desk.do(CloseDebate, synthesis="So be it.")
    assert "Zebedee" not in desk.show().model_dump_json()
    assert desk.show().decision.outcome == "Yolanda"


def test_an_answer_that_others_gave_too_outlives_one_erasure(desk):
    committee(desk, "vote")
    desk.say("Ann", "Postgres\nMy salary is 100k.")
    desk.say("Bo", "Postgres")
    desk.redact(turn=1)
    desk.say("Cy", "postgres")
    desk.do(CloseDebate, synthesis="So be it.")
    assert desk.show().decision.tally == {"Postgres": 3}
    desk.redact(turn=2)
    assert desk.show().decision.outcome == "postgres"


def test_talk_is_no_answer_and_replaces_none(desk):
    committee(desk, "vote")
    assert "a short answer" in desk.say("Ann", "Let me think about it.").not_counted
    assert desk.say("Ann", "Postgres").voted
    assert not desk.say("Ann", "I recommend benchmarks.").voted
    assert desk.show().standing_votes == {"Ann": "Postgres"}


def test_to_a_plainly_open_question_go_is_an_answer_like_any_other(desk):
    committee(desk, "vote", topic="Which language?")
    desk.say("Ann", "Go")
    desk.say("Bo", "It is fast.", vote="Go")
    desk.say("Cy", "Rust")
    desk.do(CloseDebate, synthesis="So be it.")
    assert desk.show().decision.tally == {"Go": 2, "Rust": 1}


def test_one_write_in_does_not_undo_a_vote_on_the_motion(desk):
    committee(desk, "vote", topic="Should we ship?")
    for member, words in {"Ann": "Approve", "Bo": "Approve, if tested", "Cy": "Next week"}.items():
        desk.say(member, words)
    assert desk.show().standing_outcome == "iterate"
