"""Text in a Markdown export, read back by a real parser."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from moothall.adapters.formats.markdown_text import bullet, inline, quote, unchanged

PARSER = MarkdownIt("commonmark").enable("table")
PIECES = [
    *("`", "``", "```", "~~~", "\n```\n", "\n", "\n\n", "\r", " ", "  ", "    ", "\t", "\\", "|"),
    *("- ", "> ", "1. ", "# ", "*", "---", "word", "<b>", "<!--", "&amp;", "<http://a.invalid>"),
    *("[a](http://a.invalid)", "![a](b)", "[a]: b", "`<b>`", "\n  ```\n", "\n- ```\n"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
LIVE = {"html_block", "html_inline", "link_open", "image"}


@given(TEXTS, st.sampled_from([inline, quote, bullet]))
def test_nothing_is_live_and_nothing_reaches_past_its_block(text, write):
    tokens = PARSER.parse(f"{write(text)}\n\n## After")
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    assert not kinds & LIVE
    assert [(t.type, t.level) for t in tokens if t.tag == "h2" and not t.level] == [
        ("heading_open", 0),
        ("heading_close", 0),
    ]


@given(st.lists(st.sampled_from(["a <b> & [c]", "  -- d", "", "`e` \\f", "~~~"]), min_size=1))
def test_fenced_code_comes_back_as_it_was(lines):
    code = "".join(f"{line}\n" for line in lines)
    for write in (quote, bullet):
        tokens = PARSER.parse(write(f"Run:\n```sql\n{code}```\nDone."))
        assert [token.content for token in tokens if token.type == "fence"] == [code]


HEADING_PIECES = [
    *("# ", "## ", "### ", "#### ", "#", "H", "\n", "\n\n", "\n===", "\n---", "\n-", "=", "<h1>"),
    *("- ", "> ", ">", "1. ", "10) ", "* ", " ", "  ", "    ", "\t", "\n```", "\n  ```", "\n~~~"),
]


def levels(document):
    return [int(t.tag[1]) for t in PARSER.parse(document) if t.type == "heading_open"]


@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from(HEADING_PIECES), max_size=12).map("".join),
    st.sampled_from([inline, quote, bullet, unchanged]),
)
def test_a_speakers_heading_is_below_all_of_ours(text, write):
    *theirs, ours = levels(f"{write(text)}\n\n## After")
    assert (ours, min(theirs, default=6) > 4) == (2, True)


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("# H\n## I", "> ##### H\n> ###### I"),
        ("- > # H", "> - > ##### H"),
        ("H\n===", "> H\n> \\==="),
        ("A\n\n---\n#1", "> A\n>\n> ---\n> #1"),
        ("```sh\n# comment", "> ```sh\n> # comment\n> ```"),
        ("Run:\n\n    # comment", "> Run:\n>\n>     # comment"),
    ],
)
def test_only_headings_are_changed(text, quoted):
    assert quote(text) == quoted
