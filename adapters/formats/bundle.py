"""Evidence bundles as files. Reading one needs no store."""

import os
from pathlib import Path

from moothall.adapters.files import as_text, read_text, unreadable
from moothall.adapters.keys import rfc3161
from moothall.adapters.keys.ed25519 import check_signature
from moothall.application.audit.bundle_checks import replay_bundle, verify_bundle
from moothall.application.messages.checkpoints import BundleFinding
from moothall.domain.errors import Damaged
from moothall.domain.proofs.bundle import MAX_BUNDLE_BYTES
from moothall.domain.proofs.checkpoints import MAX_CHECKPOINT_BYTES
from moothall.domain.replay.report import Report


def given_key(key: str | None) -> str | None:
    """A verifier key as it was typed, or from the file that it was saved in."""
    return read_text(Path(key)) if key and os.path.isfile(key) else key  # noqa: PTH113 (never raises)


def replay_bundle_file(path: Path, key: str | None) -> Report:
    return replay_bundle(_read(path, "bundle", MAX_BUNDLE_BYTES).encode(), key, check_signature)


def verify_bundle_file(path: Path, key: str | None, tsa_cert: str | None = None) -> BundleFinding:
    try:
        data = _read(path, "bundle", MAX_BUNDLE_BYTES).encode()
    except Damaged as damage:
        return BundleFinding(ok=False, problem=str(damage))
    return verify_bundle(data, key, check_signature, rfc3161, tsa_cert)


def read_checkpoint(path: Path) -> str:
    return _read(path, "checkpoint", MAX_CHECKPOINT_BYTES)


def _read(path: Path, kind: str, limit: int) -> str:
    """Stops one byte past the limit. Evidence that cannot be read has failed its check."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise Damaged(f"The {kind} is over the limit of {limit:,} bytes.")
        return as_text(data)
    except (OSError, UnicodeError) as error:
        raise Damaged(str(unreadable(path, error))) from None
