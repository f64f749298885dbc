"""Picking the fields out of a document that may not be valid OCTAVE.

debate-hall's own decision files do not parse, and people edit them, so the library cannot be used.
"""

import re

from moothall.adapters.formats.octave.syntax import ESCAPES

_UNESCAPED = {escape: character for character, escape in ESCAPES.items()} | {"\\r": "\r"}
_KEY = re.compile(r"^[ \t]*+(\w++)[ \t]*+::?+(?:\s*+(?=[\[\"`]))?[ \t]*+", re.MULTILINE)
_TEXT = (
    r'"""(?P<long>.*?)"""|"(?P<short>(?:[^"\\]++|\\.)*+)"'
    r"|(?P<fence>`{3,}+)[^\n]*+\n(?P<raw>.*?)\s(?P=fence)"
)
_SCALAR = re.compile(rf"{_TEXT}|(?P<bare>[^\n]*)", re.DOTALL)
# A list that was never closed ends at the next field.
_IN_LIST = re.compile(
    rf"{_TEXT}|//[^\n]*|(?P<end>\n[ \t]*+(?:[A-Z_]{{3,}}+:|===))|(?P<bracket>[\[\]])"
    r'|(?P<bare>[^\s,"\[\]][^\n,"\[\]]*)',
    re.DOTALL,
)


def scan(text: str) -> dict[str, list[str]]:
    """The texts under each key, in whatever block it stands and however deep its lists are."""
    fields: dict[str, list[str]] = {}
    at = 0
    while key := _KEY.search(text, at):
        read = _list if text.startswith("[", key.end()) else _scalar
        texts, at = read(text, key.end())
        fields.setdefault(key[1].upper(), []).extend(filter(None, texts))
    return fields


def _scalar(text: str, at: int) -> tuple[list[str], int]:
    token = _SCALAR.match(text, at)
    assert token is not None, "a bare value may be empty"
    return [_words(token)], token.end()


def _list(text: str, at: int) -> tuple[list[str], int]:
    texts: list[str] = []
    depth = 0
    for token in _IN_LIST.finditer(text, at):
        depth += {"[": 1, "]": -1}.get(token["bracket"], 0)
        if token["end"] or not depth:
            return texts, token.start()
        texts.append(_words(token))
    return texts, len(text)


def _words(token: re.Match[str]) -> str:
    if escaped := token["short"] or token["long"]:
        return re.sub(r"\\.", lambda escape: _UNESCAPED.get(escape[0], escape[0]), escaped)
    bare = (token["bare"] or "").partition(" //")[0].strip()
    return token["raw"] or ("" if bare == "null" else bare)
