"""One command, one transaction: load, decide, then store events, texts and read models."""

import secrets
from collections.abc import Sequence
from functools import partial

from moothall.application import idempotency
from moothall.application.ports.store import Snapshot, Transaction
from moothall.application.read_models.debate_rows import debate_rows
from moothall.application.read_models.search_entry import search_row
from moothall.application.timestamps import timestamp
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.events import Event, TextsRedacted
from moothall.domain.events.envelope import Envelope, seal
from moothall.domain.events.fields import Actor
from moothall.domain.texts import SALT_BYTES, Text, commit


def seal_after(
    history: Sequence[Envelope[Event]], event: Event, stream: str, actor: Actor
) -> Envelope[Event]:
    """The next event of a stream that is no debate."""
    prev = history[-1].hash if history else None
    return seal(event, stream=stream, seq=len(history) + 1, at=timestamp(), actor=actor, prev=prev)


def append_to(
    tx: Transaction, stream: str, event: Event, actor: Actor, texts: Sequence[Text] = ()
) -> None:
    """Store the next event of a stream that has no read model. Load the stream first."""
    head = tx.head(stream)
    seq, prev = (head.length + 1, head.head) if head else (1, None)
    tx.append_event(
        seal(event, stream=stream, seq=seq, at=timestamp(), actor=actor, prev=prev), texts
    )


def new_text(body: str) -> Text:
    salt = secrets.token_bytes(SALT_BYTES)
    return Text(commit(salt, body), salt, body)


def begin(tx: Snapshot, stream: str, debate: Debate | None, actor: Actor) -> Draft:
    return Draft(
        stream,
        debate,
        at=timestamp(),
        actor=actor,
        new_salt=partial(secrets.token_bytes, SALT_BYTES),
        read_stored=partial(tx.texts, stream),
    )


def save(tx: Transaction, draft: Draft, known_as: str) -> None:
    """`known_as` is the id that found the debate, which spares reading its name again."""
    debate = draft.debate
    name: str | None = known_as
    if debate.opened.id.commitment in debate.erased:
        name = None
    elif known_as == debate.stream:
        name = draft.read([debate.opened.id]).get(debate.opened.id.commitment)
    tx.append(debate, draft.events, draft.texts)
    for envelope in draft.events:
        if isinstance(envelope.event, TextsRedacted):
            tx.erase(debate.stream, envelope.event.erased)
            idempotency.forget_contents(tx, debate)
    tx.project(debate_rows(debate, draft.events, name))
    if searchable := search_row(debate, draft.read):
        tx.index(searchable)
