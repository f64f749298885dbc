"""Reading JSON of unknown shape: most SDKs do not validate what a server sends."""

from typing import Any

from moothall.application.messages.fields import MAX_COUNT


def dig(document: object, *path: str | int) -> Any:
    """The value at the end of the path, or None if the path leads nowhere."""
    for step in path:
        if isinstance(step, str):
            document = document.get(step) if isinstance(document, dict) else None
        else:
            document = document[step] if isinstance(document, list) and document[step:] else None
    return document


def tokens(usage: object, *names: str) -> int | None:
    """The sum of the named counts. Unknown if none is given, or if one is not a count."""
    counts = [count for name in names if (count := dig(usage, name)) is not None]
    sound = counts and all(type(count) is int and count >= 0 for count in counts)
    return sum(counts) if sound and sum(counts) <= MAX_COUNT else None
