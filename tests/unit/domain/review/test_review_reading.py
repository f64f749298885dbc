import json

import pytest

from moothall.domain.choices import Verdicts
from moothall.domain.parsing.review_replies import read_findings, read_verdicts
from moothall.domain.review.files import UNNAMED
from moothall.domain.review.quotations import Material
from support.scripts import DIFF, finding

LINE = finding()["quote"]
TWO_LINES = f"{LINE}\nrows = db.run(query)"


def place(quote, diff=DIFF, name=UNNAMED):
    found = Material([(name, diff)]).find(quote, "", None)
    return found and (found.path, found.line)


@pytest.mark.parametrize(
    "form",
    ["`{}`", "```python\n{}\n```", '"{}"', "41: {}", "{} ...", "+{}", "+    {}", "`41: +{}`"],
)
def test_marks_around_a_quotation_are_forgiven(form):
    assert place(form.format(LINE)) == ("shop/orders.py", 41)
    assert place(form.format("os.system(name)")) is None


@pytest.mark.parametrize(
    "diff",
    [
        f" shop/orders.py | 3 ++-\n 1 file changed\n\n{DIFF}",
        f"1a2b3c4 Find orders by name\n{DIFF}",
        "".join(f"\x1b[32m{line[:1]}\x1b[m{line[1:]}\x1b[m\n" for line in DIFF.splitlines()),
    ],
)
def test_a_diff_is_read_however_git_printed_it(diff):
    assert place(TWO_LINES, diff) == ("shop/orders.py", 41)


def test_a_page_that_shows_a_diff_keeps_its_own_lines():
    assert place("The end.", f"# Guide\n{DIFF}The end.", "guide.md") == ("guide.md", 12)


def test_a_name_that_git_escaped():
    diff = DIFF.replace("+++ b/shop/orders.py", r'+++ "b/\303\251.py"')
    assert place(LINE, diff) == ("é.py", 41)


def test_an_odd_severity_loses_no_finding():
    listed = [finding(severity=word) for word in ("Warning", "severe", "nit.")]
    claims = read_findings(json.dumps({"findings": listed}))
    assert [claim.severity for claim in claims] == ["blocker", "major", "minor"]


def test_an_empty_list_that_is_only_mentioned_is_no_list():
    assert read_findings('BLOCKER: injection. I cannot fill {"findings": []} in.') is None
    assert read_findings('Nothing is wrong.\n```json\n{"findings": []}\n```') == []


@pytest.mark.parametrize(
    ("reply", "confirms", "rejects"),
    [
        ("1. Reject would be wrong here.\nVerdict: confirm", [1], []),
        (
            "**Finding 1**: real.\n**Verdict**: confirm\n**Finding 2**: no.\nVerdict: reject",
            [1],
            [2],
        ),
        ('{"finding_1": {"reason": "So.", "verdict": "Confirm."}}', [1], []),
        ("1: confirmed, plainly\n2 - reject because it is checked", [1], [2]),
        ("confirm 1; reject 2", [1], [2]),
        ("1: confirm or reject?\n2: reject", [], [2]),
    ],
)
def test_verdicts(reply, confirms, rejects):
    assert read_verdicts(reply, [1, 2]).choice == Verdicts(confirms=confirms, rejects=rejects)


def test_a_line_that_holds_a_colour_code_can_be_quoted():
    line = 'red = "\x1b[31mloud"'
    assert place(line, f"x = 1\n{line}\n", "a.py") == ("a.py", 2)
