"""A reply that is still arriving reads as words."""

import json
from itertools import pairwise

import pytest

from moothall.domain.parsing.partial_reply import words_so_far


@pytest.mark.parametrize("fence", ["", "```json\n"])
def test_wherever_json_is_cut_it_reads_as_the_start_of_its_words(fence):
    fields = {
        "summary": 'Use "PG" \u00e9 \U0001f600',
        "n": -1.5,
        "risks": ["Slow.", {"x": "Deep."}],
    }
    reply = fence + json.dumps(fields, indent=1) + ("\n```" if fence else "")
    seen = [words_so_far(reply[:end]) for end in range(len(reply) + 1)]
    assert seen[-1] == 'Use "PG" \u00e9 \U0001f600\nSlow.\nDeep.'
    assert all(later.startswith(earlier) for earlier, later in pairwise(seen))


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ('Say "no" to {x} and [y].\n\nThen', 'Say "no" to {x} and [y].\n\nThen'),
        ('Here it is:\n```json\n{"summary": "Mov', "Here it is:\nMov"),
        ('{"summary": "One\ntw', "One tw"),
        ('Send {"to": "all"} at once', "Send\nall\nat once"),
        pytest.param('{"a":' * 10_000, "", id="nested without end"),
    ],
)
def test_prose_is_kept_around_it(reply, words):
    assert words_so_far(reply) == words
