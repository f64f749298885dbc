"""Importing a debate that another program recorded. An existing debate is never changed."""

import secrets
import uuid
from collections.abc import Mapping

from moothall.application import unit_of_work
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import CallOptions
from moothall.application.messages.imports import ImportDebate, ImportReceipt
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.loading import reader
from moothall.domain.debate.seats import Seating
from moothall.domain.errors import Damaged
from moothall.domain.events.fields import USUAL_SETTINGS, Model
from moothall.domain.imports.normalise import normalised
from moothall.domain.imports.record import came_from, import_debate, is_same_thread
from moothall.domain.imports.source_debate import Past


class Importer:
    def __init__(self, store: Store, configured: CallOptions) -> None:
        self._store = store
        self._configured = configured

    def unchanged(self, stamps: Mapping[str, str]) -> set[str]:
        with self._store.reading() as snapshot:
            return {name for name, stamp in stamps.items() if _stamp_of(snapshot, name) == stamp}

    def execute(self, command: ImportDebate, caller: Caller) -> ImportReceipt:
        """One transaction. A repeat does not even take the write lock."""
        past = normalised(command.past)
        with self._store.reading() as snapshot:
            if known := _known(snapshot, past, command.stamp):
                return known
        with self._store.writing() as tx:
            if known := _known(tx, past, command.stamp):  # another process got there first
                return known
            draft = unit_of_work.begin(tx, str(uuid.uuid4()), None, caller.actor)
            import_debate(
                draft,
                past,
                stamp=command.stamp,
                seating=Seating(named={s: _model(tx, a) for s, a in command.agents.items()}),
                settings=self._configured.over(USUAL_SETTINGS),
                seed=secrets.token_hex(16),
            )
            unit_of_work.save(tx, draft, past.id)
        log.info("command", command=type(command).__name__, debate=draft.stream)
        return ImportReceipt(id=past.id, result="imported", notes=past.notes)


def _model(snapshot: Snapshot, stream: str) -> Model:
    agent = snapshot.load_agent(stream)
    assert agent is not None, "agents are imported first"
    return Model(name=agent.model, agent=stream, timeout=agent.timeout)


def _stamp_of(snapshot: Snapshot, debate_id: str) -> str | None:
    try:
        debate = snapshot.load(debate_id)
    except Damaged:  # `execute` reports it, for this source alone
        return None
    return debate.imported.event.stamp if debate and debate.imported else None


def _known(snapshot: Snapshot, past: Past, stamp: str | None) -> ImportReceipt | None:
    for stream in snapshot.ledger.nameless():  # an erased debate must not come back
        if (erased := snapshot.load(stream)) and is_same_thread(erased, past, stamp):
            return ImportReceipt(id=stream, result="unchanged")
    debate = snapshot.load(past.id)
    if debate is None:
        return None
    if debate.imported is None:
        return ImportReceipt(id=past.id, result="id_taken")
    same = came_from(debate, past, reader(snapshot, debate.stream))
    return ImportReceipt(id=past.id, result="unchanged" if same else "changed")
