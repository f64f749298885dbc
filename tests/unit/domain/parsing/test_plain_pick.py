import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moothall.domain.choices import Vote
from moothall.domain.parsing.option_pick import read_write_in
from moothall.domain.parsing.plain_pick import opens_with_a_rejection, read_pick

SUPPORT, CONDITIONAL, OPPOSE = Vote
OPTIONS = ["Redis", "Kafka", "Amazon SQS"]
REDIS, KAFKA, SQS = range(3)


def picked(reply, options=OPTIONS):
    ballot = read_pick(reply, options)
    return ballot and ballot.choice


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("### Redis\nToo fragile.\n\n### Kafka\nDurable. I vote for Kafka.", KAFKA),
        ("**Redis**: fast.\r\n**Kafka**: durable.\r\n\r\nVote: Kafka", KAFKA),
        ("Redis is too fragile. So I choose Amazon SQS, because it is managed.", SQS),
        ("I prefer Kafka over Redis.", KAFKA),
        ("Kafka", KAFKA),
        ("Kafka\n\nIt is durable.", KAFKA),
        ("## Redis.\nToo fragile.", None),
        ("**Kafka.** It is durable.", KAFKA),
        ("My vote is Kafka. Redis is too fragile.", KAFKA),
        ("**Kafka**\n\nIt is durable.", KAFKA),
        ("Kafka, because Redis loses data.", KAFKA),
        ("Kafka. Redis is too fragile.", KAFKA),
        ("I vote for Kafka. Redis is simpler, but it loses data.", KAFKA),
        ("I vote for Kafka instead of Redis.", KAFKA),
        ("Vote: Kafka: it is durable\nNot fragile. However, Redis is cheaper.", KAFKA),
        ("None of these", OPPOSE),
        ("None of these, because Redis and Kafka are both overkill.", OPPOSE),
        ("I recommend Redis, for caching only. For the queue, Kafka wins.", None),
        ("I prefer Redis, but for this workload we need durability.", None),
        ("Answer: Redis, no. Kafka, yes.", None),
        ("I vote for Redis. Wait, no: Kafka.", None),
        ("Redis. Too fragile. The second option wins.", None),
        ("Redis. It is fast. Kafka is durable, which we need.", None),
        ("Option 1\nChoice: Redis\nToo fragile.\n\nOption 2\nKafka gets my vote.", None),
        ('{"reasons": ["I vote for Redis, they said"], "vote": "Kafka"}', KAFKA),
        ("### Redis\nToo fragile.\n\n### Kafka\nDurable.", None),
        ("### Redis\nToo fragile.", None),
        ("Redis. Too fragile.\nKafka. Durable.", None),
        ("Redis? Never.", None),
        ("I vote for Redis. Actually, Kafka is better.", None),
        ("I vote for Redis.\nI vote for Kafka.", None),
        ("If it were durable, I vote for Redis.", None),
        ("I do not choose Redis.", None),
        ("Member A wrote:\nI vote for Redis.", None),
        ("<think>I vote for Redis.</think>Hard to say.", None),
    ],
)
def test_only_a_plain_pick_counts(reply, choice):
    assert picked(reply) == choice


@pytest.mark.parametrize(
    ("reply", "vote"),
    [
        ("I vote yes for this budget", SUPPORT),
        ("I vote in favour of the motion.", SUPPORT),
        ("I vote against this.", OPPOSE),
        ("I vote yes for the budget", SUPPORT),
        ("I vote for this budget.", SUPPORT),
        ("I vote yes to this being rejected.", None),
        ("I vote against it being delayed. Approve.", None),
        ("I vote yes for this budget. Actually no, I vote against it.", None),
        ("Support\n\nObjections: none", SUPPORT),
        ("## APPROVE\n## Reasons\nIt is cheap.", SUPPORT),
        ("### Approve\nIt is fast.\n\n### Do not merge\nIt deletes data.", None),
        ("### Reject\nSlow.\n### Accept\nBest path. I am in favour.", None),
        ("The stub always returns {'decision': 'approve'} for any caller. Fix it.", None),
        ('It is broken:\n```json\n{"decision": "approve"}\n```\nfor any caller.', None),
        ('Reject. It returns {"decision": "approve"} for anybody.', OPPOSE),
        ("APPROVE. The config `{option: 'fast'}` is fine.", SUPPORT),
        ('Here is my verdict:\n```json\n{"verdict": "approve"}\n```', SUPPORT),
        ("I vote yes for this, but only if the audit passes.", CONDITIONAL),
        ("### Support\nIt is cheap.\n### Oppose\nIt is risky.", None),
        ("## Support\nIt is cheap.\n## Against\nIt is risky.", None),
        ("## Support\nCheap.\n## Cons:\nRisky.\nVote: oppose", OPPOSE),
    ],
)
def test_a_vote_on_a_motion(reply, vote):
    assert picked(reply, ()) is vote


@pytest.mark.parametrize(
    "reply",
    [
        "{'reasons': ['It costs less'], 'vote': 'oppose'}",
        "{'reasons': ['It's dear', \"and 'slow'\"], 'vote': 'oppose'}",
        '{"reasons": ["Dear",], "vote": "oppose",}',
        r'{"reasons": ["It costs \$5 and \_more\_"], "vote": "oppose"}',
        "```json\n{\u201cvote\u201d: \u201coppose\u201d}\n```",
        'Here it is:\n{vote: "oppose", conditions: None}',
        '{"vote": "**Oppose**."}',
        r"{\"vote\": \"oppose\"}",
        json.dumps(json.dumps({"reasons": ["Dear"], "vote": "oppose"}, indent=1)),
        '{"vote": "oppose", // too dear\n"reasons": []}',
        '{"vote": "oppose" "reasons": ["It is "cheap" they claim"]}',
        "Here {is} mine: {'vote': 'oppose'}",
    ],
)
def test_slips_in_the_json_are_forgiven(reply):
    assert picked(reply, ()) is OPPOSE


@given(st.sampled_from([json.dumps, repr]), st.data())
def test_a_ballot_that_was_cut_off_never_counts(write, data):
    whole = write({"vote": "support", "reasons": ["It pays.", "A {brace}."], "conditions": []})
    assert picked(whole, ()) is SUPPORT
    assert picked(whole[: data.draw(st.integers(0, len(whole) - 1))], ()) is None


MENTIONS = [
    *("### {}\nToo fragile.", "**{}**\nToo dear to run.", "{}: too slow.", "- {} - costs more"),
    *("1. {}\n   Hard to operate.", "{} is popular.", "What about {}?", "| {} | slow |"),
    *("I would not choose {}.", "I cannot vote for {}.", "Some prefer {}.", "Pros of {}:"),
    *("## {}.\nToo fragile.", "{}\n---\nIt drops messages.", "Not {}.", "> I vote for {}."),
    *("Why not {}: it is dear.", "{}, for one, loses data.", "Option: {}"),
]
PICKS = ["I vote for {}.", "Vote: {}", "**Final choice:** {}", "So I choose {}, since it fits."]


def weighing(names):
    mention = st.builds(str.format, st.sampled_from(MENTIONS), st.sampled_from(names))
    return st.lists(mention, min_size=1, max_size=5)


@given(weighing(OPTIONS), st.sampled_from(["\n", "\n\n", "\r\n"]))
def test_no_reply_is_counted_for_an_option_that_it_only_mentions(mentions, between):
    assert picked(between.join(mentions)) is None


@given(st.permutations(OPTIONS), st.sampled_from(["**{}**\nCheap.", "{}\nFast.", "{}. Fine."]))
def test_no_reply_is_counted_for_the_first_of_several_that_it_praises(names, section):
    assert picked("\n\n".join(map(section.format, names))) is None


@given(weighing(OPTIONS), st.sampled_from(PICKS), st.sampled_from(range(3)), st.data())
def test_among_mentions_a_pick_counts_for_itself_or_not_at_all(mentions, pick, choice, data):
    mentions.insert(data.draw(st.integers(0, len(mentions))), pick.format(OPTIONS[choice]))
    assert picked("\n\n".join(mentions)) in (choice, None)


@given(st.permutations(["Support", "Oppose"]), st.sampled_from(MENTIONS[:5]))
def test_no_reply_is_counted_for_a_vote_that_only_heads_a_section(sides, heading):
    assert picked("\n\n".join(map(heading.format, sides)), ()) is None


@pytest.mark.parametrize(
    ("reply", "firmly", "answer"),
    [
        ("Postgres\nIt has JSONB.", False, "Postgres"),
        ("Vote: **June**.", True, "June"),
        ("Postgres. It has JSONB.", False, "Postgres"),
        ("I vote for Postgres because of JSONB", True, "Postgres"),
        ("### Postgres\nToo heavy.\n\n### MySQL\nI vote for MySQL.", False, "MySQL"),
        ("### Postgres\nToo heavy.", False, None),
        ("Postgres\nHeavy.\nRedis\nLight.", False, None),
        ("Postgres", True, None),
        ("I recommend we all read the benchmarks.", True, None),
        ("Answer: 500 writes a second, Cy.", True, None),
        ("Let me think about it.", False, None),
        ("I cannot approve this", False, None),
        ("What does it cost?", False, None),
        ("word " * 30, False, None),
    ],
)
def test_a_write_in_is_a_short_first_line(reply, firmly, answer):
    assert read_write_in(reply, ["Redis"], firmly=firmly) == answer


def test_conditions_are_all_kept_but_for_filler():
    asked = [f"Fix fault {number}" for number in range(7)]
    reply = json.dumps({"vote": "conditional", "conditions": ["None", *asked, "N/A"]})
    assert read_pick(reply).conditions == tuple(asked)


@pytest.mark.parametrize(
    ("synthesis", "rejects"),
    [
        ("## Verdict\n\nNO-GO. Too risky.", True),
        ("No. We will not do this.", True),
        ("Rejected: Redis. We adopt Kafka.", False),
        ("Stop paying for the old queue, and move.", False),
    ],
)
def test_a_synthesis_that_opens_with_a_rejection(synthesis, rejects):
    assert opens_with_a_rejection(synthesis) is rejects
