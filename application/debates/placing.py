"""Which workspace a new debate is in, and who a seat can be given to there."""

from collections.abc import Mapping

from moothall.application.messages.caller import Caller
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.directory import (
    keys_in,
    person_called,
    person_views,
    workspaces_in,
)
from moothall.domain.api_keys import in_force
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.state import Debate
from moothall.domain.errors import InvalidInput, NotFound
from moothall.domain.rules.seat_owners import give_seat
from moothall.domain.scopes import Scope
from moothall.domain.values import DEFAULT_WORKSPACE, WHOLE_STORE
from moothall.domain.workspaces import Access


def workspace_for(named: str | None, earlier: Debate | None, caller: Caller) -> str:
    """Someone who may write in several must choose, since a wrong guess shows it to others."""
    if earlier and named not in (None, earlier.workspace):
        raise InvalidInput(f"A follow-up stays in its debate's workspace, '{earlier.workspace}'.")
    if chosen := earlier.workspace if earlier else named:
        return chosen
    own = caller.within(Scope.WRITE)
    if not own:
        return DEFAULT_WORKSPACE
    if len(own) > 1:
        raise InvalidInput(f"Say which `workspace` the debate is in: {', '.join(sorted(own))}.")
    return next(iter(own))


def give_seats(
    snapshot: Snapshot, draft: Draft, owners: Mapping[str, str | None], caller: Caller
) -> None:
    workspace = draft.debate.workspace
    for seat, name in owners.items():
        owner = _writer_called(snapshot, name, workspace) if name else None
        give_seat(draft, seat, owner, moderator=caller.has(Scope.MODERATE, workspace))


def _writer_called(snapshot: Snapshot, name: str, workspace: str) -> str:
    """Their name as an actor. Those who cannot write here are not told apart from nobody."""

    def writes(access: Access) -> bool:
        scopes = filter(None, (access.get(workspace), access.get(WHOLE_STORE)))
        return any(scope.covers(Scope.WRITE) for scope in scopes)

    keys = keys_in(snapshot)
    digest = in_force(keys, name)
    key = (
        keys[digest]
        if digest and writes(workspaces_in(snapshot).of_key(digest, keys[digest]))
        else None
    )
    person = person_called((each for each in person_views(snapshot) if writes(each.access)), name)
    if key and person:
        raise InvalidInput(f"A key and a person go by '{name}'; the person's id is {person.id}.")
    if owner := key.name if key else person and person.id:
        return owner
    raise NotFound(
        f"No key or person called '{name}' may write in the workspace '{workspace}'. "
        "A person must have signed in once."
    )
