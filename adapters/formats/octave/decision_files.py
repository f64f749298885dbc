"""Exporting a debate's decision to its own file, and keeping that file true to the record."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from moothall.adapters.files import make_folder
from moothall.adapters.formats.debate_hall.decision_record import UNDER_WAY, decided_at
from moothall.adapters.formats.debate_hall.folders import decisions_folder
from moothall.adapters.formats.octave.decision_document import SUFFIX, to_decision
from moothall.adapters.formats.octave.decision_folder import decisions_on_file
from moothall.application.search.outside import OutsideDecision
from moothall.application.views import DebateView
from moothall.domain.errors import InvalidInput
from moothall.domain.texts import ERASED

_SLUG_CHARS = 60


def export_decision(debate: DebateView) -> Path:
    """Exporting again rewrites the same file. Raises Refused while the debate is under way."""
    earlier = _files_of(debate)
    return _write(debate, earlier[0] if earlier else None)


def refresh_exported(debate: DebateView) -> list[Path]:
    """After a redaction or a force close, write each of the debate's files afresh from the log.

    Raises InvalidInput, after trying every file, if one could not be rewritten.
    """
    if debate.status in UNDER_WAY or not (debate.redactions or debate.force_close):
        return []
    with suppress(OSError):  # an export that was killed leaves its draft behind
        for draft in decisions_folder().glob(f".{debate.stream}.*.tmp"):
            draft.unlink(missing_ok=True)
    written, failures = [], []
    for earlier in _files_of(debate):
        try:
            written.append(_write(debate, earlier))
        except InvalidInput as error:
            failures.append(str(error))
    if failures:
        raise InvalidInput(" ".join(["The record changed, but not its exported copy.", *failures]))
    return written


def _files_of(debate: DebateView) -> list[OutsideDecision]:
    return [f for f in decisions_on_file() if f.stream == debate.stream or f.id == debate.id]


def _write(debate: DebateView, earlier: OutsideDecision | None) -> Path:
    text = to_decision(debate, earlier.texts if earlier else {})
    folder = decisions_folder()
    make_folder(folder)
    target = Path(earlier.file) if earlier else folder
    try:
        with _draft(folder / f".{debate.stream}.{uuid.uuid4().hex}.tmp", text) as draft:
            if earlier is None:
                return _publish(draft, debate)
            draft.replace(target)
            if debate.topic != ERASED or earlier.texts.get("topic") == (ERASED,):
                return target
            return _publish(target, debate)  # its name was cut from the topic
    except OSError as error:
        raise InvalidInput(f"Cannot write {target}: {error.strerror}.") from None


@contextmanager
def _draft(draft: Path, text: str) -> Iterator[Path]:
    """The whole text, on disk, under a name that no reader looks for."""
    try:
        with draft.open("xb") as file:
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _publish(source: Path, debate: DebateView) -> Path:
    """Move a file to debate-hall's name for it or, if that is taken, to one that is its alone."""
    ending = re.sub(r"[^\w.]", "", debate.id.rpartition("-")[2], flags=re.ASCII)
    stem = f"{decided_at(debate)[:10]}-{_slug(debate.topic)}-{ending}"
    usual = source.with_name(stem + SUFFIX)
    try:
        usual.hardlink_to(source)  # unlike a rename, this fails rather than overwrite
    except OSError:
        return source.replace(source.with_name(f"{stem}-{uuid.uuid4().hex[:12]}{SUFFIX}"))
    source.unlink()
    return usual


def _slug(topic: str) -> str:
    words = re.sub(r"[^a-z0-9\s_-]", "", topic.lower())
    slug = re.sub(r"[\s_-]+", "-", words).strip("-")
    if len(slug) > _SLUG_CHARS:
        whole_words = slug[:_SLUG_CHARS].rpartition("-")[0]
        slug = whole_words if 2 * len(whole_words) > _SLUG_CHARS else slug[:_SLUG_CHARS]
    return slug or "untitled"
