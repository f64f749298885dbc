"""Encrypting agents' tokens."""

from typing import Protocol


class Vault(Protocol):
    """Encrypts tokens with a key that the store does not hold."""

    def seal(self, token: str, bound_to: str) -> bytes: ...

    def unseal(self, sealed: bytes, bound_to: str) -> str:
        """Raises Refused if the key is lost, or `bound_to` is not what it was sealed with."""
