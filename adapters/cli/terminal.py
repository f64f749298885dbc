"""Writing to the terminal. Users' and models' words print as text, never as escapes or markup."""

import sys
from enum import IntEnum

from pydantic import BaseModel
from rich.console import Console
from rich.text import Text

from moothall.adapters.formats.export import UNPRINTABLE, to_json

MAX_WIDTH = 100


class Exit(IntEnum):
    FAILED_CHECK = 1
    REFUSED = 2
    UNFINISHED = 3
    UNAUTHENTICATED = 4


def console(*, stderr: bool = False) -> Console:
    """One that treats every string as plain text."""
    plain = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    plain.width = min(plain.width, MAX_WIDTH) if plain.is_terminal else MAX_WIDTH
    return plain


def safe(words: str, style: str = "") -> Text:
    visible = UNPRINTABLE.sub(
        lambda m: m[0].encode("unicode_escape").decode(), words.replace("\r\n", "\n")
    )
    return Text(visible, style=style)


def say(words: str, style: str = "", *, stderr: bool = False) -> None:
    """One unwrapped line, so that a command in it can be copied."""
    console(stderr=stderr).print(safe(words, style), soft_wrap=True)


def complain(message: str) -> None:
    say(f"error: {' '.join(message.splitlines())}", "red", stderr=True)


def print_json(document: BaseModel) -> None:
    print_document(to_json(document.model_dump(mode="json")))


def print_document(text: str) -> None:
    """Exactly as it would be saved to a file, whatever the terminal's encoding."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
