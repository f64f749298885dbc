"""Writing to the terminal. Users' and models' words print as text, never as escapes or markup."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum

from pydantic import BaseModel
from rich.console import Console
from rich.progress import Progress

from moothall.adapters.formats.printable import to_json
from moothall.adapters.formats.styled import safe

MAX_WIDTH = 100


class Exit(IntEnum):
    FAILED_CHECK = 1
    REFUSED = 2
    UNFINISHED = 3
    UNAUTHENTICATED = 4
    NOT_AS_REQUIRED = 5
    CRASHED = 70


def console(*, stderr: bool = False) -> Console:
    """A console that treats every string as plain text."""
    plain = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    plain.width = min(plain.width, MAX_WIDTH) if plain.is_terminal else MAX_WIDTH
    return plain


def say(words: str, style: str = "", *, stderr: bool = False) -> None:
    """One unwrapped line, so that a command in it can be copied."""
    console(stderr=stderr).print(safe(words, style), soft_wrap=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Shown only on a terminal, and gone when the work is done."""
    errors = console(stderr=True)
    if not errors.is_terminal:
        yield lambda done, total: None
        return
    with Progress(console=errors, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"warning: {warning}", "yellow", stderr=True)


def complain(message: str) -> None:
    say(f"error: {' '.join(message.splitlines())}", "red", stderr=True)


def print_json(document: BaseModel) -> None:
    print_document(to_json(document.model_dump(mode="json")))


def print_document(text: str) -> None:
    """Exactly as it would be saved to a file, whatever the terminal's encoding."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
