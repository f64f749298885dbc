"""Expiring the debates that their workspaces keep no longer, and listing the holds that stop it."""

import asyncio
import threading
from collections import deque

from moothall.application import unit_of_work
from moothall.application.erasure import pending_work
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.erasure.follow_ups import erase_in_follow_ups, held_back
from moothall.application.erasure.forks import unreadable
from moothall.application.logging import log
from moothall.application.messages.caller import Caller
from moothall.application.messages.erasure import HeldBack
from moothall.application.messages.retention import (
    Expiry,
    Hold,
    HoldList,
    ListHolds,
    RetentionRun,
    RunRetention,
)
from moothall.application.ports.store import Snapshot, Store, Transaction
from moothall.application.projections.catch_up import in_batches
from moothall.application.read_models.directory import is_within, workspaces_in
from moothall.application.read_models.loading import id_of, load
from moothall.application.read_models.words import Words
from moothall.application.timestamps import from_now
from moothall.domain.debate.state import Debate
from moothall.domain.errors import Damaged, MoothallError
from moothall.domain.events.fields import Actor
from moothall.domain.rules import moderation
from moothall.domain.rules.erasure_scope import out_of_reach
from moothall.domain.rules.retention import expire, expires_from

_SCHEDULE = Caller(Actor(kind="runner", name="moothall", via="retention"))


class Retention:
    def __init__(self, store: Store, cleanup: Cleanup) -> None:
        self._store, self._cleanup = store, cleanup

    def run(
        self, command: RunRetention, caller: Caller, stop: threading.Event | None = None
    ) -> RetentionRun:
        with self._store.reading() as snapshot:
            snapshot.within = caller.within_named(command)
            due = _Due(snapshot)
            while command.dry_run and due.streams:
                due.take_next(snapshot)

        def step(tx: Transaction) -> bool:
            due.expire_next(tx, caller.actor)
            return bool(due.streams) and not (stop and stop.is_set())

        if due.streams:
            in_batches(self._store, step)
        erased = due.expired and not command.dry_run
        return RetentionRun(
            dry_run=command.dry_run,
            expired=due.expired,
            held=due.held,
            out_of_reach=list(due.copies),
            swept=self._cleanup.sweep_for(caller) if erased else None,
        )

    async def keep_running(self, seconds: float) -> None:
        """Until it is cancelled, which takes one short transaction at most."""
        stop = threading.Event()
        try:
            while True:
                try:
                    done = await asyncio.to_thread(self.run, RunRetention(), _SCHEDULE, stop)
                    if done.expired or done.held:
                        log.info("retention", expired=len(done.expired), held=len(done.held))
                except MoothallError as error:
                    log.error("retention_failed", code=error.code)
                await asyncio.sleep(seconds)
        finally:
            stop.set()


class _Due:
    def __init__(self, snapshot: Snapshot) -> None:
        self.streams = deque(
            stream
            for name, policy in workspaces_in(snapshot).policies.items()
            if policy.erase_after and is_within(name, snapshot.within)
            for stream in snapshot.ended_by(name, from_now(-policy.erase_after))
        )
        self._due = set(self.streams)
        self.expired: list[Expiry] = []
        self.held: list[HeldBack] = []
        self.copies: dict[str, None] = {}

    def take_next(self, snapshot: Snapshot) -> tuple[Debate, int] | None:
        """The debate and its policy's seconds, if it is due and under no hold in this snapshot."""
        stream = self.streams.popleft()
        try:
            debate = load(snapshot, stream)
            known_as = id_of(snapshot, debate)
        except Damaged:  # it must not hold up the others
            self.copies[unreadable(snapshot, stream)] = None
            return None
        seconds = workspaces_in(snapshot).policy(debate.workspace).erase_after
        if not (seconds and (ended := expires_from(debate)) and ended <= from_now(-seconds)):
            return None
        if hold := held_back(
            snapshot, debate, {ref.commitment for ref in moderation.every_text(debate)}
        ):
            self.held.append(hold)
            return None
        self.expired.append(
            Expiry(id=known_as, stream=stream, workspace=debate.workspace, ended_at=ended)
        )
        self.copies |= dict.fromkeys(out_of_reach(debate))
        for fork in map(snapshot.state, set(snapshot.forks(stream)) - self._due):
            if fork and fork.name:
                self.copies[f"The fork {fork.name}, which expires only after its own end."] = None
        return debate, seconds

    def expire_next(self, tx: Transaction, actor: Actor) -> None:
        """It decides again under the write lock, so a hold placed meanwhile always wins."""
        if (due := self.take_next(tx)) is None:
            return
        debate, seconds = due
        draft = unit_of_work.begin(tx, debate.stream, debate, actor)
        expire(draft, seconds)
        pending_work.record_pending(tx, draft)
        unit_of_work.save(tx, draft, debate.stream)
        damaged = erase_in_follow_ups(tx, draft.debate, actor).damaged
        self.copies |= dict.fromkeys(unreadable(tx, each) for each in damaged)
        self.expired[-1] = self.expired[-1].model_copy(update={"id": debate.stream})


def list_holds(store: Store, query: ListHolds) -> HoldList:
    holds = []
    with store.reading() as snapshot:
        for named in [query.id] if query.id else snapshot.held():
            debate = load(snapshot, named)
            words = Words(
                snapshot, debate.stream, [hold.event for hold in debate.holds], debate.erased
            )
            holds += [
                Hold(
                    id=id_of(snapshot, debate),
                    stream=debate.stream,
                    workspace=debate.workspace,
                    seq=hold.seq,
                    at=hold.at,
                    actor=words.actor(hold.actor),
                    reason=words.of(hold.event.reason),
                )
                for hold in debate.holds
            ]
    return HoldList(holds=holds)
