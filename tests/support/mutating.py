"""Hypothesis strategies that spoil a valid input a little, so that a parser gets deep into it."""

import copy

from hypothesis import strategies as st

ODD_TEXTS = (
    *("", " ", "\n", "\x00", "\ud800", "\ufeff", "\u202e", "\u0130", "\u00df", "\u0663", "\u00b2"),
    *("0", "-1", "1e999", "nan", "null", "true", "human", "../x", "a b", "%s{0}", "x" * 200),
    *(
        "0001-01-01T00:00:00+23:59",
        "9999-12-31T23:59:59-23:59",
        "2026-01-05T09:00:00",
        "2026-02-30",
    ),
    *("http://[", "http://127.0.0.1:99999", "[]", "[1,1]", "[99999999999999999999]", "{}"),
)
ODD_NUMBERS = (0, 1, -1, 2, 33, 10_001, 2**53, 2**63 - 1, -(2**63), 10**30, 0.5, 1e308)
_ODD = (None, True, False, [], {}, [[]], [None], {"": {}}, float("inf"), float("nan"))
_MARKS = (*"\"'`\\[]{}()<>,:=#&*!|-.\n\r\t ", '"""', "```", "::", "\n\n", "\\u", "\x00", "\u2014")


def _places(value, path=()):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield (*path, key), value[key]
        yield from _places(value[key], (*path, key))


@st.composite
def garbled(draw, text, words=()):
    """With a few spans cut, repeated, moved, or replaced by punctuation or one of `words`."""
    rng = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        pieces = text.splitlines(keepends=True) if rng.random() < 0.3 else list(text)
        start = rng.randint(0, len(pieces))
        end, elsewhere = start + rng.choice([0, 1, 1, 3, 20]), rng.randint(0, len(pieces))
        insert = rng.choice(rng.choice([_MARKS, ODD_TEXTS, words or _MARKS]))
        pieces[start:end] = rng.choice(
            [[], [insert], [insert], pieces[start:end] * 2, pieces[elsewhere : elsewhere + 5]]
        )
        text = "".join(pieces)
    return text


@st.composite
def mutated(draw, document, words=()):
    """With a few parts dropped, repeated or replaced, most often by a value of the same type."""
    rng, document = draw(st.randoms(use_true_random=True)), copy.deepcopy(document)
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(document))):
            break
        (*path, key), old = rng.choice(places)
        parent = document
        for step in path:
            parent = parent[step]
        alike = [value for _, value in places if type(value) is type(old)]
        match rng.randrange(8):
            case 0:
                del parent[key]
            case 1 if isinstance(parent, list):
                parent.insert(rng.randint(0, len(parent)), copy.deepcopy(old))
            case 2:
                parent[key] = copy.deepcopy(rng.choice([*_ODD, *ODD_NUMBERS, *ODD_TEXTS]))
            case 3 | 4 if isinstance(old, str):
                parent[key] = rng.choice(rng.choice([ODD_TEXTS, words or ODD_TEXTS]))
            case 5 if isinstance(old, str):
                parent[key] = draw(garbled(old, words))
            case 3 | 4 | 5 if type(old) is int:
                parent[key] = rng.choice([old - 1, old + 1, *ODD_NUMBERS])
            case _:
                parent[key] = copy.deepcopy(rng.choice(alike))
    return document


def as_bytes(text):
    return text.encode(errors="surrogatepass")
