"""Creating and revoking API keys, and identifying a remote caller by its key."""

import secrets
from collections.abc import Callable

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
from moothall.application.messages.requests import Request
from moothall.application.ports.rows import HeadRow
from moothall.application.ports.store import Store
from moothall.application.unit_of_work import seal_after
from moothall.domain import api_keys
from moothall.domain.api_keys import ANONYMOUS, KEYS_STREAM, Keys, fold_keys
from moothall.domain.errors import Unauthenticated
from moothall.domain.events.api_key import KeyIssued, KeyRevoked
from moothall.domain.events.fields import Actor
from moothall.domain.scopes import Scope

_PREFIX = "mh_"  # so that a secret scanner can be taught to know one


class ApiKeys:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: tuple[HeadRow | None, Keys] = (None, {})
        """The keys, and the head of their stream when they were read."""
        self._locked = False
        """Never reset, or restoring an old backup would open a running server to anyone."""

    def is_locked(self) -> bool:
        """Whether a key was ever made. Revoking the last one does not open the server again."""
        return bool(self._keys()) or self._locked

    def authenticate(self, key: str | None) -> Caller:
        """The remote caller who holds this key. Until a key is made, anyone may do anything."""
        known = self._keys()
        if not (known or self._locked):
            return _remote(ANONYMOUS, Scope.ADMIN)
        if not key:
            raise Unauthenticated("This server needs an API key: send `Authorization: Bearer KEY`.")
        found = known.get(digest_of(key))
        if found is None or found.revoked_at:
            raise Unauthenticated("The API key is not known, or was revoked.")
        return _remote(found.name, found.scope)

    def create(self, command: CreateApiKey, caller: Caller) -> NewApiKey:
        key = _PREFIX + secrets.token_urlsafe(32)
        made = self._change(
            command,
            caller,
            lambda known: api_keys.issue(known, command.name, command.scope, digest_of(key)),
        )
        return NewApiKey(**vars(made), key=key)

    def revoke(self, command: RevokeApiKey, caller: Caller) -> ApiKeyView:
        return self._change(command, caller, lambda known: api_keys.revoke(known, command.name))

    def list(self, _: ListApiKeys) -> ApiKeyList:
        return ApiKeyList(keys=[ApiKeyView(**vars(key)) for key in self._keys().values()])

    def _change(
        self, command: Request, caller: Caller, decide: Callable[[Keys], KeyIssued | KeyRevoked]
    ) -> ApiKeyView:
        with self._store.writing() as tx:
            history = tx.history(KEYS_STREAM)
            event = decide(fold_keys(history))
            envelope = seal_after(history, event, KEYS_STREAM, caller.actor)
            tx.append_event(envelope)
        log.info("command", command=type(command).__name__)
        return ApiKeyView(**vars(fold_keys([*history, envelope])[event.digest]))

    def _keys(self) -> Keys:
        """Looked up for every request, so that a key revoked on any node is refused at once."""
        known = self._known
        with self._store.reading() as snapshot:
            head = snapshot.head(KEYS_STREAM)
            if head is None or head != known[0]:
                self._known = known = head, fold_keys(snapshot.history(KEYS_STREAM))
        if known[1]:
            self._locked = True
        return known[1]


def _remote(name: str, scope: Scope) -> Caller:
    return Caller(Actor(kind="client", name=name, via=REMOTE), scope=scope)
