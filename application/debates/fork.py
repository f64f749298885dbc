"""Forking a debate: a new one that begins as a copy of another."""

import secrets
import uuid
from functools import partial

from moothall.application import unit_of_work
from moothall.application.agents.model_resolver import Models
from moothall.application.agents.permissions import require_allowed
from moothall.application.debates.open import new_id
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ForkDebate
from moothall.application.ports.store import Transaction
from moothall.application.read_models.directory import workspaces_in
from moothall.application.read_models.loading import intact_texts, load
from moothall.domain.debate.draft import Draft
from moothall.domain.rules.fork import fork
from moothall.domain.rules.seat_owners import require_still_blind
from moothall.domain.texts import SALT_BYTES


def draft_fork(
    tx: Transaction, models: Models, command: ForkDebate, caller: Caller
) -> tuple[Draft, str]:
    """The fork's events, and its id."""
    origin, debate_id = load(tx, command.id), new_id(tx, command.new_id)
    draft = unit_of_work.begin(tx, str(uuid.uuid4()), None, caller.actor)
    seating = models.seating(
        tx,
        caller,
        origin.workspace,
        dealt=command.models,
        named=command.seats,
        timeouts={},
        own_timeouts=True,
    )
    fork(
        draft,
        origin,
        intact_texts(tx, origin),
        at=command.at,
        debate_id=debate_id,
        seating=models.priced(tx, origin, seating),
        new_salt=partial(secrets.token_bytes, SALT_BYTES),
        approvals=workspaces_in(tx).policy(origin.workspace).approvals,
    )
    if not caller.local:
        require_still_blind(origin, command.at, draft.debate)
    for model in filter(None, [*draft.debate.holders.values(), origin.opened.fallback]):
        require_allowed(model.name, caller)
    return draft, debate_id
