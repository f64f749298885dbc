import pytest

from moothall.domain.parsing.question import question_kind
from moothall.domain.parsing.record_fields import failed_check, normalise
from moothall.domain.texts import shorten

GOOD = {
    "summary": ["Adopt Run2 under the new legislation."],
    "rationale": ["It pays."],
    "tradeoffs": ["One.", "Two."],
    "risks": ["Three.", "Four."],
    "actions": ["Five.", "Six."],
    "why": ["Seven."],
    "stop_go_criteria": ["Eight."],
}


def test_text_is_shortened_at_a_word_boundary():
    assert shorten("alpha  beta\ngamma delta", 18) == "alpha beta gamma\u2026"
    assert shorten("成本" * 20, 5) == "成本成本\u2026"


def test_normalising_trims_excess_and_drops_repeats():
    risks = ["  A   risk. ", "a RISK", "", *(f"Risk number {n}" for n in range(20))]
    tidy = normalise(GOOD | {"risks": risks, "summary": ["word " * 500]})
    assert tidy["risks"] == ["A risk.", *(f"Risk number {n}" for n in range(7))]
    assert len(tidy["summary"][0]) <= 700


def test_a_sound_record_passes_the_gates():
    assert failed_check(normalise(GOOD)) is None


@pytest.mark.parametrize(
    ("change", "flaw"),
    [
        ({"risks": ["Same.", "same"]}, "`risks` needs at least 2"),
        ({"summary": [" "]}, "`summary` needs at least 1"),
        ({"summary": ["Final Summary"]}, "placeholder"),
        ({"actions": ["Action 1", "Do it."]}, "placeholder"),
        ({"why": ["It is good <|im_end|>"]}, "garbled"),
        ({"why": ["go the the the the the end"]}, "garbled"),
    ],
)
def test_gates_name_the_flaw(change, flaw):
    assert flaw in failed_check(normalise(GOOD | change))


@pytest.mark.parametrize(
    ("topic", "kind"),
    [
        ("Should we ship v2.0?", "yes_no"),
        ("  is it ready", "yes_no"),
        ("Jobs fail nightly. Can we move them?", "yes_no"),
        ("Should we ship or not?", "yes_no"),
        ("Should we use Redis or Kafka?", "open"),
        ("Should we hire Dr. Smith?", "yes_no"),
        ("Should we adopt a queue, e.g. RabbitMQ?", "yes_no"),
        ("Should we use Postgres vs MySQL?", "open"),
        ("Can you recommend a database?", "open"),
        ("How should we ship?", "open"),
        ("Island hopping plans", "open"),
    ],
)
def test_a_question_is_the_motion_only_if_yes_would_answer_it(topic, kind):
    assert question_kind(topic) == kind
