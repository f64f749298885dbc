import pytest

from moothall.domain.errors import InvalidInput
from moothall.domain.evaluation.answer_keys import checked_key, matches, option_named

OPTIONS = ["safety goggles", "breathing mask", "5 km", "5 kg"]


@pytest.mark.parametrize(
    ("answer", "key", "right"),
    [
        ("$1,000.00", "1000", True),
        ("18 eggs", "18", True),
        ("Yes", "TRUE", True),
        ("no", "TRUE", False),
        ("3.5", "3,5", True),
        ("0.125", "0,125", True),
        ("125", "0,125", False),
        ("12.5%", "12,5 %", True),
        ("3.1416", "3,1416", True),
        ("12500", "12,500", True),
        ("1234567", "1,234,567", True),
        ("1.2,3", "1,2,3", False),
        ("1", "1,000", False),
        ("180", "18", False),
        ("not Paris", "Paris", False),
    ],
)
def test_an_answer_matches_its_key_as_a_person_would_mark_it(answer, key, right):
    assert matches(answer, key) is right


@pytest.mark.parametrize(
    ("answer", "option"),
    [
        ("The Breathing Mask.", "breathing mask"),
        ("b", "breathing mask"),
        ("(B)", "breathing mask"),
        ("B) breathing mask", "breathing mask"),
        ("A) breathing mask", None),
        ("5 kg", "5 kg"),
        ("5", None),
        ("E", None),
    ],
)
def test_an_option_is_named_by_its_words_or_its_letter(answer, option):
    assert option_named(answer, OPTIONS) == option


def test_an_option_that_was_written_with_its_letter_is_named_without_it_too():
    assert {option_named(each, ["A) foo", "B) bar"]) for each in ("B", "bar", "b) Bar")} == {
        "B) bar"
    }


def test_words_outrank_a_letter():
    assert checked_key("a", ["B", "A", "O"]) == "A"


@pytest.mark.parametrize(
    ("key", "options", "cause"),
    [
        ("boots", OPTIONS, "none of the options"),
        ("9" * 201, [], "over 200"),
        ("N/A", [], "no answer"),
    ],
)
def test_a_key_that_no_seat_could_match_is_refused(key, options, cause):
    with pytest.raises(InvalidInput, match=cause):
        checked_key(key, options)
