import pytest

from moothall.domain.parsing.model_reply import split_thinking


@pytest.mark.parametrize(
    ("reply", "thinking", "said"),
    [
        (" Plain. ", "", " Plain. "),
        ("<think>a</think>\n<THINK>b</THINK>\nHello", "a\n\nb", "Hello"),
        ("a.</think>\n\nHello", "a.", "Hello"),
        ("<think>unending", "unending", ""),
        ("Use the </think> tag.", "", "Use the </think> tag."),
    ],
)
def test_leading_reasoning_is_kept_apart(reply, thinking, said):
    assert split_thinking(reply) == (thinking, said)
