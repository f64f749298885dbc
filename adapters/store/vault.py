"""Encrypting agents' tokens with AES-256-GCM, under a key that is kept beside the database."""

import os
import secrets
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from moothall.domain.errors import Refused, Unavailable

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_KEY_BYTES = 32
_NONCE_BYTES = 12
_ADVICE = "restore it, or give the token again with `moothall agents edit`"


class KeyFileVault:
    def __init__(self, path: Path) -> None:
        self._path = path

    def seal(self, token: str, bound_to: str) -> bytes:
        try:
            with FileLock(self._path.with_suffix(".lock")):
                if not self._path.exists():
                    self._make_key()
        except OSError as error:
            raise Unavailable(f"Cannot make the key file {self._path}: {error.strerror}.") from None
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._cipher().encrypt(nonce, token.encode(), bound_to.encode())

    def unseal(self, sealed: bytes, bound_to: str) -> str:
        from cryptography.exceptions import InvalidTag

        nonce, ciphertext = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        try:
            return self._cipher().decrypt(nonce, ciphertext, bound_to.encode()).decode()
        except InvalidTag:
            raise Refused(
                f"The key file {self._path} is not the one that this token was saved with; "
                f"{_ADVICE}."
            ) from None

    def _make_key(self) -> None:
        """The key appears whole, and is on disk before any token that needs it is."""
        descriptor, draft = tempfile.mkstemp(dir=self._path.parent)  # mode 0600
        with os.fdopen(descriptor, "wb") as file:
            file.write(secrets.token_bytes(_KEY_BYTES))
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(self._path)
        if os.name == "posix":
            folder = os.open(self._path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _cipher(self) -> "AESGCM":
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        try:
            key = self._path.read_bytes()
        except FileNotFoundError:
            raise Refused(f"The key file {self._path} is missing; {_ADVICE}.") from None
        except OSError as error:
            raise Unavailable(f"Cannot read the key file {self._path}: {error.strerror}.") from None
        if len(key) != _KEY_BYTES:
            raise Refused(
                f"The key file {self._path} is damaged; restore it, or delete it and give the "
                "tokens again."
            )
        return AESGCM(key)
