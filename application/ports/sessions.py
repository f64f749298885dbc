"""What signing in needs from the store."""

from typing import NamedTuple, Protocol


class SessionRow(NamedTuple):
    digest: str
    """Of the token, which is too random to be guessed from it."""
    holder: str
    """An API key's digest, or a person's opaque id."""
    ends_at: str


class SessionRows(Protocol):
    def find(self, digest: str) -> SessionRow | None: ...

    def add(self, row: SessionRow) -> None: ...

    def end(self, digest: str) -> None: ...

    def end_all_of(self, holder: str) -> int:
        """How many there were."""

    def forget_ended(self, now: str) -> None: ...
