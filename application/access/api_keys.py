"""Creating and revoking API keys, and identifying a remote caller by its key."""

import secrets

from moothall.application.idempotency import digest_of
from moothall.application.logging import log
from moothall.application.messages.api_keys import (
    ApiKeyList,
    ApiKeyView,
    CreateApiKey,
    ListApiKeys,
    NewApiKey,
    RevokeApiKey,
)
from moothall.application.messages.caller import REMOTE, Caller
from moothall.application.ports.store import Snapshot, Store
from moothall.application.read_models.directory import keys_in, shown_name, workspaces_in
from moothall.application.unit_of_work import append_to
from moothall.domain import api_keys
from moothall.domain.api_keys import ANONYMOUS, KEYS_STREAM
from moothall.domain.errors import Unauthenticated
from moothall.domain.events.fields import Actor
from moothall.domain.people import PEOPLE_STREAM
from moothall.domain.values import WHOLE_STORE
from moothall.domain.workspaces import Access

_PREFIX = "mh_"  # so that a secret scanner can be taught to know one

ANYONE = Caller(Actor(kind="client", name=ANONYMOUS, via=REMOTE))


class ApiKeys:
    def __init__(self, store: Store, *, locked: bool = False) -> None:
        self._store = store
        self._locked = locked
        """Never reset, or restoring an old backup would open a running server to anyone."""

    def is_locked(self) -> bool:
        """Whether a key was ever made, or anyone signed in. Nothing opens the server again."""
        with self._store.reading() as snapshot:
            return self.locks(snapshot)

    def locks(self, snapshot: Snapshot) -> bool:
        if keys_in(snapshot) or snapshot.head(PEOPLE_STREAM):
            self._locked = True
        return self._locked

    def authenticate(self, key: str | None) -> Caller:
        """Looked up for every request, so that a key revoked on any node is refused at once."""
        with self._store.reading() as snapshot:
            if not self.locks(snapshot):
                return ANYONE
            if not key:
                raise Unauthenticated(
                    "This server needs an API key: send `Authorization: Bearer KEY`."
                )
            return holder_of(snapshot, digest_of(key))

    def create(self, command: CreateApiKey, caller: Caller) -> NewApiKey:
        key = _PREFIX + secrets.token_urlsafe(32)
        workspace = None if command.workspace == WHOLE_STORE else command.workspace
        with self._store.writing() as tx:
            issued = api_keys.issue(
                keys_in(tx), command.name, command.scope, digest_of(key), workspace
            )
            append_to(tx, KEYS_STREAM, issued, caller.actor)
            made = _view(tx, issued.digest)
        log.info("command", command=type(command).__name__)
        self._locked = True
        return NewApiKey(**vars(made), key=key)

    def revoke(self, command: RevokeApiKey, caller: Caller) -> ApiKeyView:
        with self._store.writing() as tx:
            revoked = api_keys.revoke(keys_in(tx), command.name)
            append_to(tx, KEYS_STREAM, revoked, caller.actor)
            view = _view(tx, revoked.digest)
        log.info("command", command=type(command).__name__)
        return view

    def list(self, _: ListApiKeys) -> ApiKeyList:
        with self._store.reading() as snapshot:
            return ApiKeyList(keys=[_view(snapshot, digest) for digest in keys_in(snapshot)])


def holder_of(snapshot: Snapshot, digest: str) -> Caller:
    key = keys_in(snapshot).get(digest)
    if key is None or key.revoked_at:
        raise Unauthenticated("The API key is not known, or was revoked.")
    actor = Actor(kind="client", name=key.name, via=REMOTE)
    return caller_with(workspaces_in(snapshot).of_key(digest, key), actor)


def caller_with(access: Access, actor: Actor, full_name: str | None = None) -> Caller:
    own = {name: scope for name, scope in access.items() if name != WHOLE_STORE}
    return Caller(actor, scope=access.get(WHOLE_STORE), workspaces=own, full_name=full_name)


def _view(snapshot: Snapshot, digest: str) -> ApiKeyView:
    key = keys_in(snapshot)[digest]
    access = {} if key.revoked_at else workspaces_in(snapshot).of_key(digest, key)
    maker = shown_name(snapshot, key.created_by)
    return ApiKeyView(**vars(key) | {"created_by": maker}, access=access)
