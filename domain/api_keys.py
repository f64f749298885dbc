"""The API keys: one aggregate, since a name may belong to only one key in force."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from moothall.domain.agent import name_key
from moothall.domain.errors import AlreadyExists, Damaged, InvalidInput, NotFound
from moothall.domain.events import Event
from moothall.domain.events.api_key import KeyIssued, KeyRevoked
from moothall.domain.events.envelope import Envelope
from moothall.domain.people import is_person_id
from moothall.domain.scopes import Scope

KEYS_STREAM = "00000000-0000-4000-8000-000000000001"
"""Fixed, so that access is decided from the chained events themselves and no read model."""

ANONYMOUS = "anonymous"
"""The actor on a server that has never had a key."""


@dataclass(frozen=True)
class ApiKey:
    name: str
    scope: Scope
    created_at: str
    created_by: str
    revoked_at: str | None = None
    workspace: str | None = None


Keys = Mapping[str, ApiKey]
"""Every key ever made, oldest first, by its digest."""


def fold_keys(history: Iterable[Envelope[Event]]) -> Keys:
    keys: dict[str, ApiKey] = {}
    for envelope in history:
        match envelope.event:
            case KeyIssued(name=name, scope=scope, digest=digest, workspace=workspace):
                keys[digest] = ApiKey(
                    name, scope, envelope.at, envelope.actor.name, None, workspace
                )
            case KeyRevoked(digest=digest) if digest in keys:
                keys[digest] = replace(keys[digest], revoked_at=envelope.at)
            case _:
                raise Damaged("The API keys' events are out of order; run `moothall verify`.")
    return keys


def issue(
    keys: Keys, name: str, scope: Scope, digest: str, workspace: str | None = None
) -> KeyIssued:
    if name_key(name) == ANONYMOUS or is_person_id(name_key(name)):
        raise InvalidInput(f"'{name}' already has a meaning; give the key another name.")
    if in_force(keys, name):
        raise AlreadyExists(f"A key named '{name}' is in force; revoke it, or take another name.")
    return KeyIssued(name=name, scope=scope, digest=digest, workspace=workspace)


def revoke(keys: Keys, name: str) -> KeyRevoked:
    return KeyRevoked(digest=digest_named(keys, name))


def digest_named(keys: Keys, name: str) -> str:
    if digest := in_force(keys, name):
        return digest
    raise NotFound(f"No key named '{name}' is in force.")


def in_force(keys: Keys, name: str) -> str | None:
    named = (digest for digest, key in keys.items() if name_key(key.name) == name_key(name))
    return next((digest for digest in named if keys[digest].revoked_at is None), None)
