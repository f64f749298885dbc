"""Writing values that the OCTAVE parser reads back as they were."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

Item = str | int | bool | Sequence["Item"] | None

ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}
"""All that OCTAVE has. A carriage return stands for itself."""

_TO_ESCAPE = re.compile(r'[\\"\n\t](?=(.?))', re.DOTALL)
_WORD = r"(?!(?:true|false|null|vs)\b)[^\W\d]\w*(?:[-.]\w+)*"
_BARE = re.compile(rf"{_WORD}(?: {_WORD})*")


def quoted(text: str) -> str:
    return f'"{_TO_ESCAPE.sub(_escape, text)}"'


def in_pieces(text: str) -> str:
    """Quoted or, if a backslash comes before `n` or `t`, a list of pieces cut between the two.

    octave-mcp 1.15 reads that pair as a line feed or a tab however it is escaped, and 1.16 does
    not, so a seal over it would hold under only one of them.
    """
    pieces = [quoted(piece) for piece in re.split(r"(?<=\\)(?=[nt])", text)]
    return pieces[0] if len(pieces) == 1 else inline(pieces)


def _escape(found: re.Match[str]) -> str:
    # The parser composes accents before it reads escapes, and would make `\ñ` of `\n` and a tilde.
    if found[0] in "\n\t" and unicodedata.combining(
        unicodedata.normalize("NFD", found[1] + " ")[0]
    ):
        return "\n" if found[0] == "\n" else "\\t\u2060"
    return ESCAPES[found[0]]


def is_bare(name: str) -> bool:
    """Whether a name can go without quotes."""
    return bool(_BARE.fullmatch(name)) and all(c.isascii() or c.isalpha() for c in name)


def literal(item: Item) -> str:
    if isinstance(item, str):
        return quoted(item)
    if isinstance(item, Sequence):
        return inline(map(literal, item))
    return "null" if item is None else str(item).lower()


def inline(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def listing(items: Iterable[str], indent: str = "") -> str:
    """One item a line."""
    lines = "".join(f"{indent}  {item},\n" for item in items)
    return f"[\n{lines}{indent}]" if lines else "[]"


def block(name: str, fields: Mapping[str, str]) -> str:
    return "\n".join([f"{name}:", *(f"  {key}::{value}" for key, value in fields.items())])


def document(name: str, parts: Iterable[str]) -> str:
    return "\n\n".join([f"==={name}===", *parts, "===END==="])
