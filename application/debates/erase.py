"""Carrying out a redaction or a deletion, and saying what it did not reach."""

from contextlib import suppress
from typing import Any

from moothall.application.erasure.forks import Copies
from moothall.application.messages import commands
from moothall.application.ports.store import Transaction
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged
from moothall.domain.events import DebateForceClosed, TextsRedacted
from moothall.domain.events.fields import Actor
from moothall.domain.rules import moderation
from moothall.domain.rules.erasure_scope import out_of_reach
from moothall.domain.search.phrase import repeats
from moothall.domain.texts import TextRef, refs_in


def erase(tx: Transaction, draft: Draft, command: commands.Erasure, actor: Actor) -> dict[str, Any]:
    """Draft the events, and return the fields that they add to the receipt."""
    debate, reason = draft.debate, command.reason
    if isinstance(command, commands.Redact) and not command.all:
        targets = _targets(debate, command)
        moderation.redact(draft, targets, reason)
    else:
        targets = moderation.every_text(debate)
        again = isinstance(command, commands.Redact) or (debate.deleted and command.forks)
        (moderation.redact_all if again else moderation.delete)(draft, reason)
    copies = Copies(tx, debate, {ref.commitment for ref in moderation.with_copies(debate, targets)})
    # The templates are Moothall's own words, and earlier reasons are apt to be alike.
    stock = set(refs_in([debate.protocol, _reasons(debate)]))
    said = {ref.commitment for ref in targets if ref not in stock}
    warning = (
        "The reason repeats words that were erased, so they are back on record; erase it with "
        f"`moothall redact {debate.stream} --event {debate.version}`."
    )
    copies.erase_in_follow_ups(tx, debate, actor)
    return {
        "forks": copies.erase_in_forks(tx, actor) if command.forks else copies.in_forks(),
        "follow_ups": copies.follow_ups,
        "out_of_reach": [*copies.out_of_reach(), *out_of_reach(debate)],
        "warnings": [warning] if _repeated(tx, debate, said, reason) else [],
    }


def _repeated(tx: Transaction, debate: Debate, commitments: set[str], reason: str) -> bool:
    with suppress(Damaged):  # a text that was altered can still be erased
        return repeats(reason, tx.texts(debate.stream, commitments).values())
    return False


def _reasons(debate: Debate) -> list[TextRef]:
    events = (envelope.event for envelope in debate.history)
    return [each.reason for each in events if isinstance(each, TextsRedacted | DebateForceClosed)]


def _targets(debate: Debate, command: commands.Redact) -> list[TextRef]:
    if command.turn is not None:
        return moderation.texts_of_turn(debate, command.turn)
    if command.event is not None:
        return moderation.texts_of_event(debate, command.event)
    if command.document is not None:
        return moderation.texts_of_document(debate, command.document)
    if command.commitment is not None:
        return moderation.texts_committed_as(debate, [command.commitment])
    assert command.section is not None
    return moderation.texts_of_section(debate, command.section)
