import pytest

from moothall.domain.choices import Option, Outcome, Vote, name_of
from moothall.domain.rule_sets.registry import count
from support.story import MEMBERS, Story

VOTES = {"S": "support", "C": "conditional", "O": "oppose", "-": None}
OPTIONS = {"R": "Redis", "K": "Kafka", "N": "none of these", "-": None}


def tally_of(votes, words=VOTES, first=None, **brief):
    story = Story("council", **brief)
    if first:
        story.vote(*map(words.get, first))
    story.talk_until("ballot")
    story.vote(*map(words.get, votes))
    return count(story.debate)


def seats(ballots):
    return [MEMBERS.index(ballot.seat) for ballot in ballots]


@pytest.mark.parametrize(
    ("votes", "outcome", "confidence", "dissenters"),
    [
        ("SSSSS", "go", 1, []),
        ("SSSCO", "go", 0.6, [3, 4]),
        ("OOOS-", "stop", 0.6, [3]),
        ("SSOOC", "iterate", 0.2, [0, 1, 2, 3]),
        ("SSO--", "iterate", None, []),  # a majority of the ballots, but not of the seats
        ("SS---", None, None, []),
    ],
)
def test_a_motion_needs_more_than_half_of_the_seats(votes, outcome, confidence, dissenters):
    tally = tally_of(votes)
    assert (tally.outcome, tally.confidence) == (outcome, confidence)
    assert seats(tally.dissenters) == dissenters
    assert tally.absent == tuple(m for m, vote in zip(MEMBERS, votes, strict=True) if vote == "-")


@pytest.mark.parametrize(
    ("votes", "outcome", "stances"),
    [
        ("RRRKN", 0, "agreed agreed agreed dissented dissented"),
        ("KKKR-", 1, "agreed agreed agreed dissented"),
        ("RRKKN", None, "undecided " * 5),
        ("NNNRK", None, "undecided " * 5),
    ],
)
def test_an_option_wins_by_its_index_or_nothing_does(votes, outcome, stances):
    tally = tally_of(votes, OPTIONS, options=["Redis", "Kafka"])
    assert tally.outcome == outcome
    assert outcome is None or isinstance(tally.outcome, Option)
    assert list(map(tally.stance, tally.ballots)) == stances.split()


def test_a_changed_vote_is_a_counted_ballot_that_differs_from_the_seats_first():
    tally = tally_of("SSSO-", first="OSSSO")
    assert tally.changes == (("strategist", "oppose", "support"), (MEMBERS[3], "support", "oppose"))


def test_under_unanimity_whoever_blocks_dissents_and_only_the_last_round_counts():
    story = Story("dialectic", rounds=2)
    for round_ in (["oppose"], ["support", "conditional"]):
        story.talk_until("ballot")
        for vote in round_:
            story.vote(vote)
    tally = count(story.debate)
    assert (tally.outcome, [ballot.seat for ballot in tally.dissenters]) == (None, ["Wall"])
    assert list(map(tally.stance, tally.ballots)) == ["undecided", "dissented"]
    assert tally.changes == (("Wind", "oppose", "support"),)


@pytest.mark.parametrize(
    ("choice", "options", "name"),
    [
        (Vote.OPPOSE, [], "oppose"),
        (Vote.OPPOSE, ["Redis", "Kafka"], "none of these"),
        (Option(0), ["Redis", "Kafka"], "Redis"),
        (Outcome.STOP, [], "stop"),
    ],
)
def test_a_choice_in_words(choice, options, name):
    assert name_of(choice, options) == name
