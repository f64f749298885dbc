"""Markdown rendered for a terminal and for paper shows every word, and nothing in it is live."""

import re
from html import unescape

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rich.console import Console

from moothall.adapters.formats.markdown_html import markdown
from moothall.adapters.formats.markdown_terminal import Prose
from moothall.adapters.formats.printable import UNPRINTABLE
from moothall.adapters.formats.styled import section

# Each Q is a word that must be shown.
PIECES = [
    *("Q", " Q ", "\n", "\n\n", "    ", "\t", "\\", "*", "**", "_", "__", "~~", "`", "\n```", "|"),
    *("- ", "> ", "1. ", "# ", "\n---\n", "\n===\n", "<Q>", "<!-- Q -->", "[Q]", "\n[Q]: Q\n"),
    *('[Q](http://a.invalid/Q "Q")', "![Q](http://a.invalid/Q)", "<http://a.invalid/Q>", "\u4e2d"),
    *("\n|Q|Q|\n|-|-|\n", "\n```Q Q\n", "\x1b[2J", "&#27;", "&#x202e;", "[bold]", ">" * 12),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def segments(renderable, width=60, terminal=True):
    return list(Console(width=width, force_terminal=terminal).render(renderable))


def shown(renderable, **console):
    return "".join(segment.text for segment in segments(renderable, **console))


@given(TEXTS, st.sampled_from([8, 30, 80]))
@example("|Q|\n|-|\n|Q|Q|", 80)
@example("> " * 40 + "Q", 30)
@example("*a " * 3000 + "Q" + " a*" * 3000, 80)
def test_a_terminal_is_shown_every_word_and_no_escape(text, width):
    parts = segments(Prose(text), width)
    printed = "".join(part.text for part in parts)
    assert printed.count("Q") == text.count("Q")
    assert not UNPRINTABLE.search(printed)
    assert not any(part.control or (part.style and part.style.link) for part in parts)


@given(TEXTS)
def test_paper_is_shown_every_word_but_a_languages_name(text):
    html = markdown(text, links=False)
    assert not re.search(r"<(a|img|Q|!--|h[123])\b", html)
    languages = "".join(re.findall(r'class="language-[^"]*', html))
    assert (unescape(re.sub("<[^>]*>", "", html)) + languages).count("Q") == text.count("Q")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("**Use** `a_b`, *now*", "Use a_b, now"),
        ("- a\n  - b\n\n7. c\n7. d", "\u2022 a\n  \u2022 b\n\n7. c\n7. d"),
        ("[docs](https://a.invalid/x)", "docs (https://a.invalid/x)"),
        ("List<int> <!-- note -->", "List<int> <!-- note -->"),
        ("2*3*4 in __init__", "2*3*4 in __init__"),
        ("~~Do it~~", "~~Do it~~"),
        ("```sql\nselect *\n```", "sql\n  select *"),
    ],
)
def test_what_a_terminal_shows(written, expected):
    assert shown(Prose(written)) == f"{expected}\n"
    assert shown(Prose(written), terminal=False) == f"{written}\n"


@pytest.mark.parametrize("heading", ["# Votes", "Votes\n====="])
def test_a_speakers_heading_is_marked_and_stays_under_ours(heading):
    assert shown(section("skeptic", Prose(heading))) == "\nskeptic\n  \u00a7 Votes\n"
