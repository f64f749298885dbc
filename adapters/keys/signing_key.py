"""The signing key and the last checkpoint, in a folder of their own outside the database."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from moothall.adapters.keys.ed25519 import SEED_BYTES, check_signature, signer_from
from moothall.adapters.keys.private_files import write_private
from moothall.domain.errors import Refused, Unavailable
from moothall.domain.proofs.signed_notes import Signer, from_base64, to_base64


class FileKeyring:
    """A checkpoint's file is named for its key, so one rename starts a new origin."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._key = folder / "signing.key"
        self._name = f"the store's `{folder.name}` folder"  # remote callers read these errors too

    check = staticmethod(check_signature)

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self._folder / "signing.lock", mode=0o600):
                yield
        except OSError as error:
            raise Unavailable(f"Cannot use the keys in {self._name}: {error.strerror}.") from None

    def signer(self) -> Signer:
        return self._existing() or self.replace_key()

    def last_checkpoint(self) -> str | None:
        signer = self._existing()
        if signer and (path := self._file(signer, "checkpoint")).exists():
            return path.read_text("utf-8", errors="replace")
        return None

    def keep(self, checkpoint: str) -> None:
        write_private(self._file(self.signer(), "checkpoint"), checkpoint.encode())

    def replace_key(self) -> Signer:
        # A random name, since a host's or user's would be published with every checkpoint.
        name, seed = f"moothall/{secrets.token_hex(8)}", secrets.token_bytes(SEED_BYTES)
        signer = signer_from(name, seed)
        write_private(self._file(signer, "vkey"), f"{signer.key}\n".encode())
        write_private(self._key, f"{signer.key}\n{to_base64(seed)}\n".encode())
        return signer

    def _existing(self) -> Signer | None:
        if self._key.exists():
            public, _, secret = self._key.read_text("utf-8", errors="replace").partition("\n")
            if len(seed := from_base64(secret.strip())) == SEED_BYTES:
                signer = signer_from(public.partition("+")[0], seed)
                if str(signer.key) == public:
                    return signer
        elif not any(self._folder.glob("*.checkpoint")):
            return None
        raise Refused(
            f"The signing key in {self._name} is missing or damaged; restore it, or move the "
            "folder away to sign under a new origin."
        )

    def _file(self, signer: Signer, kind: str) -> Path:
        return self._folder / f"{signer.key.id.hex()}.{kind}"
