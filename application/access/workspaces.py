"""Creating workspaces, saying who may do what in each, and setting their policies."""

from moothall.application.logging import log
from moothall.application.messages import workspaces as messages
from moothall.application.messages.caller import Caller
from moothall.application.messages.people import ListPeople
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.directory import (
    existing_person,
    keys_in,
    people_in,
    shown_name,
    workspaces_in,
)
from moothall.application.timestamps import duration_of, seconds_in
from moothall.application.unit_of_work import append_to
from moothall.domain import workspaces as rules
from moothall.domain.api_keys import digest_named
from moothall.domain.errors import InvalidInput, NotFound
from moothall.domain.events import Event
from moothall.domain.events.workspace import AccessSet, Member, Policy, PolicySet
from moothall.domain.scopes import Scope
from moothall.domain.values import WHOLE_STORE

_Change = messages.CreateWorkspace | messages.AccessChange | messages.SetPolicy


class WorkspaceAdmin:
    def __init__(self, store: Store) -> None:
        self._store = store

    def execute(self, command: _Change, caller: Caller) -> messages.WorkspaceView:
        with self._store.writing() as tx:
            if isinstance(command, messages.CreateWorkspace):
                name = command.name
                event: Event = rules.create(workspaces_in(tx), name)
            elif isinstance(command, messages.SetPolicy):
                name, event = command.workspace, _policy(tx, command)
            else:
                name, event = command.workspace, _access(tx, command, caller)
            append_to(tx, rules.WORKSPACES_STREAM, event, caller.actor)
            view = _view(tx, name, caller, _members(tx))
        log.info("command", command=type(command).__name__)
        return view

    def list(self, _: messages.ListWorkspaces, caller: Caller) -> messages.WorkspaceList:
        with self._store.reading() as snapshot:
            names = [name for name in workspaces_in(snapshot).policies if caller.scope_in(name)]
            members = _members(snapshot) if caller.has(Scope.ADMIN, None) else {}
            return messages.WorkspaceList(
                workspaces=[_view(snapshot, name, caller, members) for name in names],
                store_wide=_view(snapshot, WHOLE_STORE, caller, members).members,
            )


def _policy(snapshot: Snapshot, command: messages.SetPolicy) -> PolicySet:
    before = workspaces_in(snapshot).policy(command.workspace)
    policy = Policy(
        approvals=before.approvals if command.approvals is None else command.approvals,
        erase_after=seconds_in(command.erase_after) if command.erase_after else before.erase_after,
    )
    return PolicySet(workspace=command.workspace, policy=policy)


def _access(snapshot: Snapshot, command: messages.AccessChange, caller: Caller) -> AccessSet:
    known = workspaces_in(snapshot)
    if command.key:
        caller.require_store_wide(Scope.ADMIN, "Changing a key's access")
        member = Member(kind="key", id=digest_named(keys := keys_in(snapshot), command.key))
        had = known.of_key(member.id, keys[member.id])
    elif command.person:
        member = Member(kind="person", id=_person_id(snapshot, command.person, caller))
        had = known.of_member(member)
    else:
        had = known.of_member(member := Member(kind="group", id=command.group))
    if isinstance(command, messages.GrantAccess):
        return AccessSet(workspace=command.workspace, member=member, scope=command.scope)
    if command.workspace not in had:
        raise NotFound(
            f"That {member.kind} has no grant of its own in '{command.workspace}'; "
            "see `moothall workspaces list`."
        )
    return AccessSet(workspace=command.workspace, member=member)


def _person_id(snapshot: Snapshot, name: str, caller: Caller) -> str:
    try:
        return existing_person(snapshot, name).id
    except InvalidInput:  # it lists their e-mails, which a workspace's admin may not read
        if caller.may(ListPeople):
            raise
        raise InvalidInput(
            "Several people go by that name; give the e-mail or id of one."
        ) from None


_Members = dict[str, list[messages.Grant]]


def _members(snapshot: Snapshot) -> _Members:
    """By workspace. Revoked keys and erased people are left out."""
    known, people = workspaces_in(snapshot), people_in(snapshot)
    holders = [
        ("key", key.name, known.of_key(digest, key))
        for digest, key in keys_in(snapshot).items()
        if not key.revoked_at
    ]
    holders += [
        (member.kind, member.id, known.of_member(member))
        for member in known.grants
        if member.kind == "group" or (member.kind == "person" and not people[member.id].erased)
    ]
    members: _Members = {}
    for kind, known_as, access in holders:
        name = shown_name(snapshot, known_as) if kind == "person" else known_as
        for workspace, scope in access.items():
            grant = messages.Grant(kind=kind, name=name, id=known_as, scope=scope)
            members.setdefault(workspace, []).append(grant)
    return members


def _view(
    snapshot: Snapshot, name: str, caller: Caller, members: _Members
) -> messages.WorkspaceView:
    policy = workspaces_in(snapshot).policies.get(name, Policy())
    return messages.WorkspaceView(
        name=name,
        scope=caller.scope_in(name),
        approvals=policy.approvals,
        erase_after=duration_of(policy.erase_after),
        members=members.get(name, []) if caller.has(Scope.ADMIN, name) else None,
    )
