"""The workspaces: their names and policies, and who has which scope in each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from moothall.domain.api_keys import ApiKey
from moothall.domain.errors import AlreadyExists, Damaged, InvalidInput, NotFound
from moothall.domain.events import Event
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.workspace import AccessSet, Member, Policy, PolicySet, WorkspaceCreated
from moothall.domain.scopes import Scope, widest
from moothall.domain.values import DEFAULT_WORKSPACE, WHOLE_STORE

WORKSPACES_STREAM = "00000000-0000-4000-8000-000000000002"
"""Fixed, so that access is decided from the chained events themselves and no read model."""

Access = dict[str, Scope]
"""By workspace, or under `WHOLE_STORE`."""


@dataclass(frozen=True)
class Workspaces:
    policies: Mapping[str, Policy]
    """By name, oldest first."""
    grants: Mapping[Member, Mapping[str, Scope | None]]
    """A revoked one stays, as None, since it may overrule what a key was made with."""

    def policy(self, name: str) -> Policy:
        if name not in self.policies:
            raise unknown_workspace(name)
        return self.policies[name]

    def of_key(self, digest: str, key: ApiKey) -> Access:
        granted = self.grants.get(Member(kind="key", id=digest), {})
        return _in_force({key.workspace or WHOLE_STORE: key.scope, **granted})

    def of_member(self, member: Member) -> Access:
        return _in_force(self.grants.get(member, {}))

    def of_person(self, person: str, groups: Iterable[str]) -> Access:
        """The widest of what they and their groups were granted."""
        members = [Member(kind="person", id=person), *(Member(kind="group", id=g) for g in groups)]
        access: Access = {}
        for member in members:
            for name, scope in self.of_member(member).items():
                access[name] = widest(scope, access.get(name)) or scope
        return access


def _in_force(granted: Mapping[str, Scope | None]) -> Access:
    return {name: scope for name, scope in granted.items() if scope}


def unknown_workspace(name: str) -> NotFound:
    return NotFound(f"There is no workspace named '{name}'.")


def fold_workspaces(history: Iterable[Envelope[Event]]) -> Workspaces:
    policies = {DEFAULT_WORKSPACE: Policy()}
    grants: dict[Member, dict[str, Scope | None]] = {}
    for envelope in history:
        match envelope.event:
            case WorkspaceCreated(workspace=name) if name not in policies:
                policies[name] = Policy()
            case PolicySet(workspace=name, policy=policy) if name in policies:
                policies[name] = policy
            case AccessSet(workspace=name) as change if name in policies or name == WHOLE_STORE:
                grants.setdefault(change.member, {})[name] = change.scope
            case _:
                raise Damaged("The workspaces' events are out of order; run `moothall verify`.")
    return Workspaces(policies, grants)


def create(workspaces: Workspaces, name: str) -> WorkspaceCreated:
    if name == WHOLE_STORE:
        raise InvalidInput(f"'{name}' stands for the whole store; give the workspace another name.")
    if name in workspaces.policies:
        raise AlreadyExists(f"A workspace named '{name}' already exists.")
    return WorkspaceCreated(workspace=name)
