import pytest

from moothall.domain.errors import InvalidInput
from moothall.domain.parsing.cognition_checks import check_synthesis, check_turn, declared

BLOCKED = "[VERDICT] BLOCKED\n[EVIDENCE] Full."


@pytest.mark.parametrize(
    ("seat", "cognition", "text", "findings", "hard"),
    [
        ("Wind", "PATHOS", "- a\n- b\nWhich?", 0, False),
        ("Wind", "PATHOS", "Why not?", 1, False),
        ("Wind", "PATHOS", "- a\n- b", 1, True),
        ("wind", "PATHOS", "Plain.", 2, True),
        ("Wind", "ETHOS", "Plain.", 1, True),
        ("Wind", None, "Plain.", 0, True),
        ("Wall", "ETHOS", "verdict: no. [evidence] It disappears.", 0, False),
        ("Wall", "ETHOS", "VERDICT: perhaps. [EVIDENCE] x", 1, False),
        ("Wall", "ETHOS", "x" * 200 + "[VERDICT] [EVIDENCE]", 1, True),
        ("Wall", "ETHOS", "Nothing.", 2, True),
        ("Wall", "ETHOS", BLOCKED, 2, False),
        ("Wall", "ETHOS", BLOCKED + "BLOCK_NATURE::CONSTRAINT REMEDIATION_REQUEST::x", 0, False),
        ("Door", "LOGOS", "  1. The tension.", 0, False),
        ("Door", "LOGOS", "1. Do it.", 1, False),
        ("Door", "LOGOS", "- The tension.", 1, True),
        ("Guest", "nonsense", "Plain.", 0, False),
    ],
)
def test_lenient_warns_and_strict_refuses_only_hard_findings(seat, cognition, text, findings, hard):
    manner = declared(seat, cognition)
    assert len(check_turn(seat, manner, text, strict=False)) == findings
    if hard:
        with pytest.raises(InvalidInput):
            check_turn(seat, manner, text, strict=True)
    else:
        assert len(check_turn(seat, manner, text, strict=True)) == findings


def test_an_unknown_cognition_is_always_an_error():
    with pytest.raises(InvalidInput):
        declared("Wind", "pathos")


def test_a_short_synthesis_is_checked_only_under_strict():
    assert check_synthesis("Short.", strict=False) == []
    assert len(check_synthesis("Long. " * 20, strict=False)) == 1
    with pytest.raises(InvalidInput):
        check_synthesis("Short.", strict=True)
