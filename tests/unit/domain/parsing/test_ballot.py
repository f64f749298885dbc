import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moothall.domain.choices import Vote
from moothall.domain.parsing.ballot import read_ballot

SUPPORT, CONDITIONAL, OPPOSE = Vote


@pytest.mark.parametrize(
    ("reply", "vote"),
    [
        ('{"vote":"support","reason":"nobody rejected it"}', SUPPORT),
        ('{"vote":"oppose","reasons":["I approve of the aim, support the team"]}', OPPOSE),
        ('{"Vote": " Conditional. "}', CONDITIONAL),
        ('```json\n{"vote": "support"}\n```', SUPPORT),
        ('Hello! Here is my ballot, no frills:\n{"vote": "support"}\nThanks.', SUPPORT),
        ('{"vote": "oppose", "detail": {"cost": {"vote": "support"}}}', OPPOSE),
        ('{"ballot": {"vote": "oppose", "reasons": []}}', OPPOSE),
        ('{"vote": "support"} and again {"vote": "SUPPORT"}', SUPPORT),
        ('{"reasons": ["a } brace\nand a line"], "vote": "support"}', SUPPORT),
        ('I cannot approve this.\n{"vote": "oppose"}', OPPOSE),
        ("APPROVE", SUPPORT),
        ("Approve. Nobody rejected it.", SUPPORT),
        ("REJECT - the stock is too small", OPPOSE),
        ("**GO**", SUPPORT),
        ("## NO-GO\nThe logs are missing.", OPPOSE),
        ("No go: too early", OPPOSE),
        ("Vote: support", SUPPORT),
        ("**Vote:** oppose, because it is late", OPPOSE),
        ("I weighed it all.\n\nFinal vote: conditional", CONDITIONAL),
        ("I approve.", SUPPORT),
        ("yes", SUPPORT),
        ("I support this proposal.", SUPPORT),
        ("I oppose this motion.", OPPOSE),
        ('- Vote: "support"', SUPPORT),
        ("VOTE:\nsupport", SUPPORT),
        ("GO: no blockers", SUPPORT),
        ("LGTM", SUPPORT),
        ("NO-GO due to the new bug", OPPOSE),
        ("**No-go** the migration is untested", OPPOSE),
        ("Actually, NO-GO.", OPPOSE),
        ("Changing my vote to NO-GO", OPPOSE),
        ("[VERDICT] NO-GO", OPPOSE),
        ("REJECT no", OPPOSE),
        ("GO looks good to me", SUPPORT),
        ("**Go** ship it", SUPPORT),
        ("Vote: GO looks fine", SUPPORT),
        ("APPROVE: does not break anything", SUPPORT),
        ("APPROVE - works even if redis is down", SUPPORT),
        ("YIELD to the synthesis", SUPPORT),
        ("[VERDICT]\nAPPROVE\n[EVIDENCE] x", SUPPORT),
        ("## Vote\nGO", SUPPORT),
        ('Here is my vote in the requested JSON format:\n```\n{"vote": "support"}\n```', SUPPORT),
        ('Having read their critiques, as you would expect: {"vote": "support"}', SUPPORT),
        ('{"vote": "support"} Don\'t hesitate to ask for more.', SUPPORT),
        ("YIELD. You have answered it.", SUPPORT),
        ("GO from my side", SUPPORT),
        ("GO with conditions", CONDITIONAL),
        ("no go until the fence is up", OPPOSE),
        ("Request changes: add a test", CONDITIONAL),
        ("APPROVE\nI do not agree with Wall that it is slow.", SUPPORT),
        ("APPROVE\nOnly if the audit passes.", CONDITIONAL),
        ("Approve, assuming the audit passes", CONDITIONAL),
        ('Hm.<think>{"vote": "support"}</think>{"vote": "oppose"}', OPPOSE),
        ("Approve, but only if we keep a backup.", CONDITIONAL),
    ],
)
def test_a_clear_vote_is_read(reply, vote):
    assert read_ballot(reply).choice is vote


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot approve this",
        "I cannot approve this.",
        "I do not approve.",
        "Not approved.",
        "Approved: no",
        "GO is not an option",
        "APPROVE would be a mistake",
        "APPROVE or REJECT?",
        "NO-GO seems too harsh",
        "APPROVE not",
        'The format would be {"vote": "support"}',
        'This is not my view: {"vote": "support"}',
        "Approval, however, is far off.",
        "Go for a walk first.",
        "GO read the logs",
        "Approve: absolutely not",
        "APPROVE: false",
        "Support: no, this is reckless",
        "**Support:** cheaper.\n**Oppose:** too risky.\nOn balance we should wait.",
        'I am unable to approve this. A ballot looks like {"vote":"support"}',
        'I can\'t help with that. {"vote":"support"}',
        '{"vote":"support","decision":"reject"}',
        '<think>maybe {"vote":"support"}</think>\nThis is too dangerous.',
        'maybe {"vote":"support"}</think>\nThis is too dangerous.',
        "Approval denied.",
        "Approve? Never.",
        "Support: none.",
        "Support for this is thin.",
        "Approve. On reflection I cannot approve it.",
        "Go read the logs first, I object",
        "Go-to-market is the real problem.",
        "Yes, I have read it, and it is terrible.",
        "No doubt this is right.",
        "> Vote: support\nThat is what they think.",
        "The skeptic wrote:\nVote: support",
        "Vote: support\nVote: oppose",
        '{"vote": "I cannot approve this"}',
        '{"vote": "support", "vote": "oppose"}',
        '{"vote": true}',
        '{"vote": ["support"]}',
        '{"vote": "support | conditional | oppose"}',
        '{"reasons": ["support"]}',
        '{"vote": "support"',
        'Member B gave {"vote": "support"}. Mine: {"vote": "oppose"}',
        'The strategist said {"vote": "support"}.',
        '{"vote": "support"} is wrong; I oppose.',
        '{"vote": "support"}\nI cannot approve this.',
        '{"quoted": {"vote": "support"}}',
        '{"a":' * 20_000,
    ],
    ids=lambda reply: reply[:50],
)
def test_anything_unclear_is_no_vote(reply):
    assert read_ballot(reply) is None


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ('{"vote": "postgres"}', 0),
        ('{"vote": "C++"}', 2),
        ("Postgres 16. It is newer.", 1),
        ("I choose Postgres.", 0),
        ("Postgres: too slow. C++ is my pick.", None),
        ("Vote: **C++**", 2),
        ('{"vote": "none of these"}', OPPOSE),
        ('{"vote": "support"}', None),
        ('{"vote": "1"}', None),
        ("Postgres is a poor fit.", None),
    ],
)
def test_options_are_chosen_by_name(reply, choice):
    ballot = read_ballot(reply, ["Postgres", "Postgres 16", "C++"])
    assert (ballot and ballot.choice) == choice


@given(st.sampled_from(Vote), st.text())
def test_no_reason_can_overrule_the_vote_field(vote, reason):
    assert read_ballot(json.dumps({"reasons": [reason], "vote": vote})).choice is vote
