"""Finding a phrase in a debate's texts, and listing the copies that no redaction can reach."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pydantic import BaseModel

from moothall.domain.debate.state import Debate
from moothall.domain.events import ContextInterjected, Contribution
from moothall.domain.events.github import PullRequestOpened, RatificationStarted, SyncStarted
from moothall.domain.texts import TextRef
from moothall.domain.values import OFFLINE

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_NESTING = 3  # a reply's JSON may quote JSON, which a provider's error may quote again


class Phrase:
    """Words to look for, whatever their letter case, spacing, Unicode form or JSON escapes."""

    def __init__(self, words: str) -> None:
        self._words = _plain(words)

    def is_in(self, text: str) -> bool:
        for _ in range(_NESTING + 1):
            if self._words in _plain(text):
                return True
            text, escapes = _ESCAPES.subn(lambda run: json.loads(f'"{run[0]}"'), text)
            if not escapes:
                break
        return False


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Place(NamedTuple):
    seq: int
    event: str
    kind: str
    commitment: str


def places_of(debate: Debate, commitments: Collection[str]) -> Iterator[Place]:
    """Where each of these texts first appears."""
    unseen = set(commitments)
    for envelope in debate.history:
        for path, commitment in _fields(envelope.event, ()):
            if commitment in unseen:
                unseen.remove(commitment)
                yield Place(envelope.seq, envelope.event.type, ".".join(path), commitment)


def _fields(value: object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, TextRef):
        yield path, value.commitment
    elif isinstance(value, BaseModel):
        for name, field in vars(value).items():
            yield from _fields(field, (*path, name))
    elif isinstance(value, tuple):
        for item in value:
            yield from _fields(item, path)


def out_of_reach(debate: Debate) -> list[str]:
    """One sentence for each kind of copy that the log says may exist. None holds a text."""
    copies, models = [], set()
    for envelope in debate.history:
        match event := envelope.event:
            case Contribution() if event.call and event.model and event.model != OFFLINE:
                models.add(event.model)
            case SyncStarted():
                copies.append(
                    f"The comments on GitHub {event.target_type} {event.target_id}, until the "
                    "next `moothall github sync`, and their edit history even then."
                )
            case ContextInterjected() if event.comment_id:
                copies.append(f"The GitHub comment {event.comment_id}, which was taken in.")
            case RatificationStarted():
                copies.append(f"The GitHub branch and commit of ADR {event.adr_number}.")
            case PullRequestOpened():
                copies.append(f"GitHub pull request {event.number}.")
    if debate.imported:
        copies.append(f"The original that was imported from {debate.imported.event.source}.")
    if models:
        copies.append(f"What the providers of {', '.join(sorted(models))} were sent, and wrote.")
    copies.append("Bundles, backups, and exports that were printed, served, moved or copied.")
    return list(dict.fromkeys(copies))
