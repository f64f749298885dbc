"""Ratifying a decision as an ADR: its branch and file names, and each attempt's progress."""

import re
import unicodedata
from dataclasses import dataclass

from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.events.github import PullRequestOpened, RatificationStarted
from moothall.domain.texts import ERASED, Reader, TextRef, refs_in

MAX_SLUG_CHARS = 50


@dataclass(frozen=True)
class Adr:
    repo: str
    number: int
    branch: str
    path: str


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str


@dataclass(frozen=True)
class Ratification:
    seq: int
    adr: Adr
    pull: PullRequest | None


def label(number: int) -> str:
    return f"ADR-{number:03}"


def name_adr(repo: str, number: int, folder: str, topic: str) -> Adr:
    letters = (c for c in unicodedata.normalize("NFKD", topic) if not unicodedata.combining(c))
    words = re.findall("[a-z0-9]+", "".join(letters).lower())
    slug = "-".join(words)[:MAX_SLUG_CHARS].rstrip("-") or "decision"
    path = f"{folder}/{label(number)}-{slug}.md".lstrip("/")
    return Adr(repo, number, f"adr/{number:03}-{slug}", path)


def ratification_of(debate: Debate, read: Reader, repo: str, number: int) -> Ratification | None:
    """The latest attempt at this ADR. One whose branch name was erased cannot be finished."""

    def words(ref: TextRef) -> str:
        return read(refs_in(ref)).get(ref.commitment, ERASED)

    pulls: dict[int, PullRequest] = {}
    for envelope in reversed(debate.history):
        match event := envelope.event:
            case PullRequestOpened():
                pulls[event.started] = PullRequest(event.number, words(event.url))
            case RatificationStarted() if event.adr_number == number:
                adr = Adr(words(event.repo), number, words(event.branch), words(event.path))
                pull = pulls.get(envelope.seq)
                if adr.repo.lower() == repo.lower() and (pull or adr.branch != ERASED):
                    return Ratification(envelope.seq, adr, pull)
    return None


def start_ratification(draft: Draft, adr: Adr) -> Ratification:
    """Record the attempt. Its names derive from the topic, so they are erased with it."""
    topic = draft.debate.opened.brief.topic
    draft.record(
        RatificationStarted(
            repo=draft.keep(adr.repo),
            adr_number=adr.number,
            branch=draft.keep(adr.branch, topic),
            path=draft.keep(adr.path, topic),
        )
    )
    return Ratification(draft.debate.version, adr, None)


def finish_ratification(draft: Draft, started: int, pull: PullRequest) -> None:
    draft.record(PullRequestOpened(started=started, number=pull.number, url=draft.keep(pull.url)))
