"""Evidence bundles as files. Reading one needs no store."""

from pathlib import Path

from moothall.adapters.files import unreadable
from moothall.adapters.keys.ed25519 import check_signature
from moothall.application.audit.bundle_checks import replay_bundle, verify_bundle
from moothall.application.messages.checkpoints import BundleFinding
from moothall.domain.errors import Damaged
from moothall.domain.proofs.bundle import MAX_BUNDLE_BYTES
from moothall.domain.proofs.checkpoints import MAX_CHECKPOINT_BYTES
from moothall.domain.replay.report import Report


def replay_bundle_file(path: Path, key: str | None) -> Report:
    return replay_bundle(_read(path, MAX_BUNDLE_BYTES), key, check_signature)


def verify_bundle_file(path: Path, key: str | None) -> BundleFinding:
    return verify_bundle(_read(path, MAX_BUNDLE_BYTES), key, check_signature)


def read_checkpoint(path: Path) -> str:
    data = _read(path, MAX_CHECKPOINT_BYTES)
    if len(data) > MAX_CHECKPOINT_BYTES:
        raise Damaged(f"The checkpoint is over the limit of {MAX_CHECKPOINT_BYTES:,} bytes.")
    return data.decode(errors="replace")


def _read(path: Path, limit: int) -> bytes:
    """Stops one byte past the limit. Evidence that cannot be read has failed its check."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise Damaged(str(unreadable(path, error))) from None
