"""How much a caller may do."""

from enum import StrEnum


class Scope(StrEnum):
    """Each includes those before it."""

    READ = "read"
    WRITE = "write"
    MODERATE = "moderate"
    ADMIN = "admin"

    def covers(self, other: "Scope") -> bool:
        return _RANKS[self] >= _RANKS[other]


_RANKS = {scope: rank for rank, scope in enumerate(Scope)}


def widest(*scopes: Scope | None) -> Scope | None:
    return max(filter(None, scopes), key=_RANKS.__getitem__, default=None)
