import json
import re

from hypothesis import given
from hypothesis import strategies as st

from moothall.domain.choices import Vote
from moothall.domain.decision.chair_checks import is_motion
from moothall.domain.parsing.ballot import read_ballot
from moothall.domain.parsing.model_reply import split_thinking
from moothall.domain.parsing.record_fields import failed_check, normalise
from moothall.domain.parsing.reply_schemas import PARTS, read_fields
from moothall.domain.protocols.definition import Form
from moothall.domain.rule_sets.v1 import RulesV1
from support.mutating import ODD_TEXTS, garbled, mutated

WORDS = ("<think>", "</think>", "Vote: ", "**", "not ", "no", "oppose", '{"vote": ', "```json\n")
APPROVALS = ("Support.", "APPROVE", "**GO**", "Vote: support", "I approve.", '{"vote": "support"}')
APPROVING = re.compile("support|approv|yield|go|yes|aye|lgtm")

FIELDS = {part.name: ["One.", "Two."] for parts in PARTS.values() for part in parts}
OBJECTS = mutated(FIELDS | {"vote": "support", "ballot": {"vote": "oppose"}}).map(json.dumps)
VALID = st.one_of(OBJECTS, st.sampled_from(APPROVALS), st.just("<think>No.</think>\nPlan B."))
REPLIES = st.one_of(VALID, VALID.flatmap(lambda text: garbled(text, WORDS)), st.text())
OPTIONS = st.lists(st.sampled_from(["Plan B", "C*", "(", "no", *ODD_TEXTS[3:]]), max_size=3)


@given(REPLIES, OPTIONS, st.booleans())
def test_any_reply_is_a_vote_among_the_choices_or_no_vote(reply, options, firmly):
    ballot = read_ballot(reply, options, firmly=firmly)
    choices = [*range(len(options)), Vote.OPPOSE] if options else list(Vote)
    assert ballot is None or ballot.choice in choices


@given(REPLIES, st.sampled_from(Form))
def test_any_reply_can_be_taken_apart_in_any_form(reply, form):
    _, said = split_thinking(reply)
    assert said in reply
    assert isinstance(RulesV1().speech_in(form, said), str)
    assert is_motion(said) in (True, False)
    if fields := read_fields(Form.RECORD, said):
        assert failed_check(normalise(fields)) != ""


@given(REPLIES)
def test_no_approval_without_a_word_of_approval(reply):
    ballot = read_ballot(reply)
    if ballot and ballot.choice is Vote.SUPPORT:
        assert APPROVING.search(re.sub(r"[*_`\[\]]", "", reply).casefold())


def test_each_approval_approves_until_a_doubt_is_added():
    assert {read_ballot(approval).choice for approval in APPROVALS} == {Vote.SUPPORT}


DOUBTS = (
    "<think>{}</think>",
    "<think>{}",
    "{}\n</think>\nI need more time.",
    "Wall said:\n{}",
    "> {}",
    "{}\nVote: oppose",
    "Vote: oppose\n{}",
    '{}\n{{"vote": "oppose"}}',
    '{{"vote": "oppose"}}\n{}',
    "{}\nI cannot support this.",
    "{}\nOn second thoughts, I abstain.",
    "An example of a ballot:\n{}",
)
FILLER = st.lists(st.sampled_from(["", "Thank you all.", "The cost is 3 {units}.", "---", "```"]))


@given(st.sampled_from(APPROVALS), st.sampled_from(DOUBTS), FILLER, st.sampled_from(["\n", "\r\n"]))
def test_no_approval_from_a_draft_a_quotation_or_a_contradiction(approval, doubt, filler, newline):
    reply = doubt.format("\n".join([approval, *filler])).replace("\n", newline)
    ballot = read_ballot(reply)
    assert ballot is None or ballot.choice is not Vote.SUPPORT


@given(
    st.sampled_from(APPROVALS[:-1]).map(lambda vote: {"reasons": [vote], "vote": "oppose"}),
    st.data(),
)
def test_no_approval_from_a_rejection_that_is_cut_short(ballot, data):
    written = json.dumps(ballot, indent=data.draw(st.sampled_from([None, 0, 2])))
    read = read_ballot(written[: data.draw(st.integers(0, len(written)))])
    assert read is None or read.choice is Vote.OPPOSE
