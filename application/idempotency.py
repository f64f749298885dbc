"""Remembering which commands have been carried out, without keeping any of their text."""

import hashlib
import json
from collections.abc import Sequence

from moothall.application.messages.caller import Caller
from moothall.application.messages.requests import Request
from moothall.application.ports.rows import RequestRow
from moothall.application.ports.store import Transaction
from moothall.domain.debate.state import Debate
from moothall.domain.errors import InvalidInput
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.texts import refs_in

MAX_KEY_CHARS = 255


def earlier(tx: Transaction, command: Request, caller: Caller) -> RequestRow | None:
    """The first carrying out of this command, if this is a repeat."""
    if caller.idempotency_key is None:
        return None
    if not 0 < len(caller.idempotency_key) <= MAX_KEY_CHARS:
        raise InvalidInput(f"An idempotency key has 1 to {MAX_KEY_CHARS} characters.")
    row = tx.request(_key(caller))
    known_as = (_fingerprint(command, sort_keys=sort) for sort in (True, False))
    if row and not any(each.startswith(row.fingerprint) for each in known_as):
        raise different_request()
    return row


def different_request() -> InvalidInput:
    return InvalidInput("This idempotency key was already used for a different request.")


def is_forgotten(row: RequestRow) -> bool:
    """Whether `forget_contents` has left only the command's name to compare."""
    return row.fingerprint.endswith(":")


def remember(
    tx: Transaction, command: Request, caller: Caller, events: Sequence[Envelope[Event]]
) -> None:
    if caller.idempotency_key is not None:
        first, last = events[0], events[-1]
        row = RequestRow(_key(caller), first.stream, first.seq, last.seq, _fingerprint(command), "")
        tx.remember(with_checksum(row))


def forget_contents(tx: Transaction, debate: Debate) -> None:
    """A digest of a request would let its erased text be guessed: keep only the command's name."""
    nameless = debate.opened.id.commitment in debate.erased  # every request held the id
    for row in tx.requests(debate.stream):
        name = row.fingerprint.partition(":")[0]
        if is_forgotten(row) or row != with_checksum(row):
            continue
        written = [envelope.event for envelope in debate.history[row.first_seq - 1 : row.last_seq]]
        if nameless or any(ref.commitment in debate.erased for ref in refs_in(written)):
            tx.remember(with_checksum(row._replace(fingerprint=f"{name}:")))


def with_checksum(row: RequestRow) -> RequestRow:
    """These rows do not follow from the log, so each carries its own check against damage."""
    return row._replace(checksum=digest_of(*map(str, row[:-1])))


def _key(caller: Caller) -> str:
    return digest_of(caller.actor.name, caller.idempotency_key or "")


def _fingerprint(command: Request, *, sort_keys: bool = True) -> str:
    """A protobuf map has no order. The rows that version 1 stored were made without sorting."""
    fields = command.model_dump_json(exclude_defaults=True)
    if sort_keys:
        fields = json.dumps(json.loads(fields), sort_keys=True)
    return f"{type(command).__name__}:{digest_of(fields)}"


def digest_of(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()
