"""Listing and counting debates by their state rows, in the workspaces that a reader may see."""

from sqlalchemy import ColumnElement, Connection, func, literal, select, tuple_

from moothall.adapters.store import tables
from moothall.adapters.store.statements import STATES, states_within
from moothall.application.ports.rows import EVALUATED, UNLISTED, StateRow, Within, waiting_list
from moothall.domain.lifecycle import Status

_state = tables.states.c
_ACTIVE = _state.status == Status.ACTIVE.value
_LISTED = _state.status.not_in(UNLISTED)
_MODEL_DUE = _state.model_due == 1
_WAITING = _state.waits_for.is_not(None)
_NEWEST_FIRST = (_state.opened_at.desc(), _state.stream.desc())


def _lists(name: str) -> ColumnElement[bool]:
    return _state.waits_for != func.replace(_state.waits_for, waiting_list([name]), "")


class SqlListings:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.within: Within = None

    def forks(self, stream: str) -> list[str]:
        return self._streams(_state.origin == stream)

    def follow_ups(self, stream: str) -> list[str]:
        return self._streams(_state.follows == stream)

    def debates_in(self, evaluation: str) -> list[str]:
        return self._streams(_state.evaluation == evaluation)

    def held(self) -> list[str]:
        return self._streams(_state.held == 1)

    def ended_by(self, workspace: str, time: str) -> list[str]:
        opened = _state.opened_at <= time  # it follows from the next, and is in an index
        return self._streams(_state.workspace == workspace, opened, _state.expires_from <= time)

    def evaluations(self) -> list[tuple[str, str, int]]:
        began = func.min(_state.opened_at)
        query = select(_state.evaluation, began, func.count()).group_by(_state.evaluation)
        query = query.where(_state.status == EVALUATED, *states_within(self.within))
        return list(self.connection.execute(query.order_by(began.desc())).tuples())

    def states(
        self, *, status: str | None, before: tuple[str, str] | None, limit: int
    ) -> list[StateRow]:
        which = [_state.status == status if status else _LISTED]
        if before:
            which.append(tuple_(_state.opened_at, _state.stream) < tuple_(*map(literal, before)))
        return self._newest(limit, *which)

    def active_states(self, *, by_model: bool, limit: int | None) -> list[StateRow]:
        return self._newest(limit, _ACTIVE, _MODEL_DUE if by_model else ~_MODEL_DUE)

    def waiting_for(self, owner: str, limit: int) -> tuple[list[StateRow], int]:
        return self._waiting(limit, _ACTIVE, _lists(owner))

    def to_sign_off(self, signer: str, within: Within, limit: int) -> tuple[list[StateRow], int]:
        decided = _state.status == Status.DECIDED.value
        return self._waiting(limit, decided, ~_lists(signer.casefold()), *states_within(within))

    def concluded_states(self, limit: int) -> list[StateRow]:
        concluded = tables.searchable.c
        standing = _state.status.in_((Status.DECIDED.value, Status.STALEMATE.value))
        query = STATES.where(
            _state.stream == concluded.stream, standing, *states_within(self.within)
        )
        query = query.order_by(concluded.position.desc()).limit(limit)
        return list(map(StateRow._make, self.connection.execute(query)))

    def count_states(self) -> dict[tuple[str, bool], int]:
        """In the whole store only an active debate's row is read: the rest are in the index."""
        query = select(_state.status, func.count()).where(_LISTED, *states_within(self.within))
        rows = self.connection.execute(query.group_by(_state.status))
        counts = {(name, False): n for name, n in rows}
        if due := self._count(_ACTIVE, _MODEL_DUE):
            counts[Status.ACTIVE, True] = due
            counts[Status.ACTIVE, False] -= due
        return {key: n for key, n in counts.items() if n}

    def _waiting(self, limit: int, *which: ColumnElement[bool]) -> tuple[list[StateRow], int]:
        total = self._count(_WAITING, *which)
        return self._newest(limit, _WAITING, *which) if total else [], total

    def _streams(self, *which: ColumnElement[bool]) -> list[str]:
        query = select(_state.stream).where(*which, *states_within(self.within))
        return list(self.connection.scalars(query.order_by(_state.opened_at)))

    def _newest(self, limit: int | None, *which: ColumnElement[bool]) -> list[StateRow]:
        which = (*which, *states_within(self.within))
        if len(self.within or ()) > 1:  # with the join, SQLite would sort all of their rows
            newest = select(_state.stream).where(*which).order_by(*_NEWEST_FIRST).limit(limit)
            which = (_state.stream.in_(newest.correlate(None)),)
        query = STATES.where(*which).order_by(*_NEWEST_FIRST).limit(limit)
        return list(map(StateRow._make, self.connection.execute(query)))

    def _count(self, *which: ColumnElement[bool]) -> int:
        query = select(func.count()).where(*which, *states_within(self.within))
        return self.connection.scalar(query) or 0
