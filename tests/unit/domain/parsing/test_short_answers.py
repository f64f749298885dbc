import json

import pytest

from moothall.domain.parsing.short_answer import read_short_answer, same_answer
from support.command_line import ROOT

RECORDED = ROOT.parent / "shared/questions/gsm8k-recorded.jsonl"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1,000", "$1000.00"),
        ("**1000**", "1 000"),
        ("0.5", "1/2"),
        ("Paris.", "paris"),
        ("18 dollars", "$18"),
        ("three", "3"),
        (r"\boxed{391}", "391"),
        ("2 million", "2,000,000"),
        ("\u22125", "-5"),
        ("7 hours", "7 h"),
        ("7 hrs", "7"),
        ("5 km", "5 kilometers"),
        ("12", "Twelve"),
        ("Yes!", "yes"),
        ("B)", "(B)"),
        ("2,3", "2, 3"),
        ("\u00bd", "0.5"),
        ("x = 5", "5"),
        ("{17 * 23 = 391}", "391"),
        ("$5 USD", "$5"),
    ],
)
def test_one_answer_in_two_spellings(one, other):
    assert same_answer(one, other)
    assert same_answer(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("5 km", "5 m"),
        ("-5", "5"),
        ("1.5", "15"),
        ("C", "C++"),
        ("$5", "\u20ac5"),
        ("5k", "5"),
        ("5!", "5"),
        ("007", "7"),
        ("(1, 2)", "[1, 2]"),
        ("not Paris", "Paris"),
        ("$5M", "$5"),
        ("$5bn", "5"),
        ("$5/month", "$5/year"),
        ("$1000 USD", "$1000 CAD"),
        ("10\u00b3", "103"),
        ("1\u00bd", "11/2"),
        ("one half", "1"),
        ("two thirds", "2"),
        ("5 mW", "5 MW"),
        ("5\u4e07", "5"),
        ("x = 5", "y = 5"),
    ],
)
def test_two_answers(one, other):
    assert not same_answer(one, other)


@pytest.mark.parametrize(
    ("reply", "short"),
    [
        ('{"full_answer": "So.", "short_answer": "391"}', "391"),
        ('{"full_answer": "So.", "short_answer": 391}', "391"),
        ('{"full_answer": "It depends.", "short_answer": ""}', None),
        ("17 * 20 = 340, and 51 more.\n\n**Answer:** 391", "391"),
        ("Adding up.\nThe final answer is **391**.", "391"),
        ("Adding up.\n$$\\boxed{391}$$", "391"),
        ("The answer is 391.\n\nLet me know if you need more!", "391"),
        ("So 17 * 23 = **391**.", "391"),
        ("Answer: (x+1)(x-1)", "(x+1)(x-1)"),
        ("Answer: `__init__`", "__init__"),
        ("Answer: $x$ and $y$", "$x$ and $y$"),
        ("The roots are \\boxed{2} and \\boxed{3}.", "2, 3"),
        ('Set it so:\n```json\n{"pool": 20, "answer": "low"}\n```\nFinal answer: 20', "20"),
        ('{"full_answer": "17 * 23 = 401", "short_answer": "391"}', None),
        ("I don't think the answer is 12.", None),
        ('{"full_answer": "So.", "short_answer": "It depends"}', None),
        ("The answer is not 400.", None),
        ("The answer is 400.\nBut that overlooks the tax, which I cannot work out.", None),
        ("Shard by customer, and keep a directory.", None),
    ],
)
def test_it_is_read_from_a_field_or_the_closing_line(reply, short):
    assert read_short_answer(reply) == short


@pytest.mark.skipif(not RECORDED.exists(), reason="../shared/questions is absent")
def test_real_models_replies_are_marked_as_gsm8k_marks_them():
    problems = [json.loads(line) for line in RECORDED.read_text("utf-8").splitlines()]
    replies = [(p["ground_truth"], r) for p in problems for r in p.values() if isinstance(r, dict)]
    assert len(replies) == 4 * 1319
    for truth, reply in replies:
        short = read_short_answer(reply["solution"])
        assert bool(short and same_answer(short, read_short_answer(truth))) == reply["is_correct"]
