"""Writing to the terminal. Users' and models' words print as text, never as escapes or markup."""

import json
import re
import sys
from enum import IntEnum

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

MAX_WIDTH = 100

# Control characters but tab and line feed, lone surrogates, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


class Exit(IntEnum):
    FAILED_CHECK = 1
    REFUSED = 2
    UNFINISHED = 3


def console(*, stderr: bool = False) -> Console:
    """One that treats every string as plain text."""
    plain = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    plain.width = min(plain.width, MAX_WIDTH) if plain.is_terminal else MAX_WIDTH
    return plain


def safe(words: str, style: str = "") -> Text:
    visible = _UNSAFE.sub(
        lambda m: m[0].encode("unicode_escape").decode(), words.replace("\r\n", "\n")
    )
    return Text(visible, style=style)


def say(words: str, style: str = "", *, stderr: bool = False) -> None:
    """One unwrapped line, so that a command in it can be copied."""
    console(stderr=stderr).print(safe(words, style), soft_wrap=True)


def complain(message: str) -> None:
    say(f"error: {' '.join(message.splitlines())}", "red", stderr=True)


def print_json(document: BaseModel) -> None:
    text = json.dumps(document.model_dump(mode="json"), indent=2, ensure_ascii=False)
    sys.stdout.buffer.write(_UNSAFE.sub(lambda m: f"\\u{ord(m[0]):04x}", text).encode() + b"\n")
    sys.stdout.flush()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
