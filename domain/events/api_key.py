"""Everything that can happen to the API keys. Its stored form: docs/reference/format.md."""

from moothall.domain.events.debate import Event
from moothall.domain.scopes import Scope


class KeyIssued(Event):
    type = "api_key.issued"

    name: str
    scope: Scope
    digest: str
    """Of the key, which is too random to be guessed from it."""
    workspace: str | None = None
    """Where the scope applies. None: in the whole store."""


class KeyRevoked(Event):
    type = "api_key.revoked"

    digest: str


KEY_EVENT_TYPES: dict[str, type[Event]] = {event.type: event for event in (KeyIssued, KeyRevoked)}
