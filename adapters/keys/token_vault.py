"""Encrypting agents' tokens with AES-256-GCM, under a key that is kept beside the database."""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from moothall.adapters.keys.private_files import write_private
from moothall.domain.errors import Refused, Unavailable

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_KEY_BYTES = 32
_NONCE_BYTES = 12
_ADVICE = "restore it, or run `moothall agents forget-tokens` and give each token again"


class KeyFileVault:
    """Its errors give the file's name and not its path, since remote callers read them too."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def seal(self, token: str, bound_to: str) -> bytes:
        try:
            with FileLock(self._path.with_suffix(".lock")):
                if not self._path.exists():
                    write_private(self._path, secrets.token_bytes(_KEY_BYTES))
        except OSError as error:
            raise Unavailable(
                f"Cannot make the key file {self._path.name}: {error.strerror}."
            ) from None
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher().encrypt(nonce, token.encode(), bound_to.encode())

    def unseal(self, sealed: bytes, bound_to: str) -> str:
        from cryptography.exceptions import InvalidTag

        nonce, ciphertext = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        try:
            return self._cipher().decrypt(nonce, ciphertext, bound_to.encode()).decode()
        except InvalidTag:
            raise Refused(
                f"The key file {self._path.name} is not the one that this token was saved with; "
                f"{_ADVICE}."
            ) from None

    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            key = self._path.read_bytes()
        except FileNotFoundError:
            raise Refused(f"The key file {self._path.name} is missing; {_ADVICE}.") from None
        except OSError as error:
            raise Unavailable(
                f"Cannot read the key file {self._path.name}: {error.strerror}."
            ) from None
        if len(key) != _KEY_BYTES:
            raise Refused(
                f"The key file {self._path.name} is damaged; restore it, or delete it and run "
                "`moothall agents forget-tokens`."
            )
        return AESGCM(key)
