"""The signing key and the last checkpoint, in a folder of their own outside the database."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from moothall.adapters.keys.ed25519 import SEED_BYTES, check_signature, signer_from
from moothall.adapters.keys.private_files import write_private
from moothall.application.ports.signing import Stamped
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
            return _text_of(path)
        return None

    def kept_checkpoint(self) -> tuple[str, str] | None:
        """A copy for an auditor may lack the signing key. Its origin is then the newest one."""
        try:
            keys = sorted(self._folder.glob("*.vkey"), key=lambda path: path.stat().st_mtime_ns)
            with suppress(Refused, PermissionError):
                keys += [self._file(signer, "vkey")] if (signer := self._existing()) else []
            if not (keys and (note := keys[-1].with_suffix(".checkpoint")).exists()):
                return None
            return _text_of(note), _text_of(keys[-1]).strip()
        except OSError as error:
            raise Unavailable(f"Cannot read {self._name}: {error.strerror}.") from None

    def stamped_sizes(self) -> list[int]:
        names = (path.stem for path in self._file(self.signer(), "timestamps").glob("*.tsr"))
        return sorted(map(int, filter(str.isdecimal, names)))

    def stamped(self, size: int) -> Stamped:
        path = self._file(self.signer(), "timestamps") / f"{size}.tsr"
        return Stamped(_text_of(path.with_suffix(".checkpoint")), path.read_bytes())

    def keep_stamped(self, size: int, stamped: Stamped) -> None:
        (folder := self._file(self.signer(), "timestamps")).mkdir(mode=0o700, exist_ok=True)
        write_private(folder / f"{size}.checkpoint", stamped.checkpoint.encode())
        write_private(folder / f"{size}.tsr", stamped.token)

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
            public, _, secret = _text_of(self._key).partition("\n")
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


def _text_of(path: Path) -> str:
    return path.read_text("utf-8", errors="replace")
