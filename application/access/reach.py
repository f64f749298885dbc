"""Whether the debates and the workspace that a request names exist for its caller."""

from moothall.application.messages.audit import Verify
from moothall.application.messages.caller import Caller
from moothall.application.messages.requests import Query, Request
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.blind_replies import hidden_from
from moothall.application.read_models.directory import workspaces_in
from moothall.application.read_models.loading import unknown_debate
from moothall.domain.errors import NotFound, Refused
from moothall.domain.scopes import Scope
from moothall.domain.values import WHOLE_STORE
from moothall.domain.workspaces import unknown_workspace


def needs_checking(request: Request, caller: Caller) -> bool:
    """Most requests from a caller with a store-wide scope cost no look at the store."""
    return (
        caller.within(request.needs) is not None
        or request.workspace_named() is not None
        or bool(request.if_unknown)
        or (request.whole_record and not caller.local)
    )


class Reach:
    def __init__(self, store: Store) -> None:
        self._store = store

    def require(self, request: Request, caller: Caller) -> None:
        if needs_checking(request, caller):
            with self._store.reading() as snapshot:
                require_reach(snapshot, request, caller)


def require_reach(snapshot: Snapshot, request: Request, caller: Caller) -> None:
    """What is in another workspace is refused in the same words as what is nowhere."""
    if not needs_checking(request, caller):
        return
    if isinstance(request, Verify) and request.id is None:
        caller.require_store_wide(Scope.READ, "Verifying every debate")
    if (workspace := request.workspace_named()) == WHOLE_STORE:
        if not isinstance(request, Query):
            caller.require_store_wide(request.needs, f"Naming `{WHOLE_STORE}`")
    elif workspace:
        if not (caller.scope_in(workspace) and workspace in workspaces_in(snapshot).policies):
            raise unknown_workspace(workspace)
        caller.require(type(request), workspace)
    for debate_id in request.debates_named():
        require_debate(snapshot, request, caller, debate_id)


def require_debate(snapshot: Snapshot, request: Request, caller: Caller, debate_id: str) -> None:
    row = snapshot.state(stream) if (stream := snapshot.find(debate_id)) else None
    if row is None and caller.scope and not request.if_unknown:
        return  # the use case says so, or finds it in spite of a damaged read model
    if row is None or not caller.scope_in(row.workspace):
        raise NotFound(f"{unknown_debate(debate_id)}{request.if_unknown}")
    caller.require(type(request), row.workspace)
    if request.whole_record and hidden_from(snapshot, row.stream, caller):
        raise Refused(
            "Others have replied blind, and this would show what they said; "
            "take your own turn first."
        )
