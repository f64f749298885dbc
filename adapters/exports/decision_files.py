"""Exporting a debate's decision to its own file, and rewriting it when the record changes."""

import re
import uuid
from collections.abc import Collection
from pathlib import Path

from moothall.adapters.exports.decision_folder import decisions_on_file
from moothall.adapters.files import drafted, make_folder
from moothall.adapters.formats.debate_hall.decision_record import decided_at
from moothall.adapters.formats.debate_hall.folders import decisions_folder
from moothall.adapters.formats.octave.decision_document import SUFFIX, to_decision
from moothall.application.messages.search import OutsideDecision
from moothall.application.messages.views import DebateView, FileOutcome
from moothall.domain.errors import InvalidInput
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.texts import ERASED

_SLUG_CHARS = 60


def export_decision(debate: DebateView) -> Path:
    """Exporting again rewrites the same file. Raises Refused while the debate is under way."""
    folder = decisions_folder()
    make_folder(folder)
    earlier = next(iter(_files_of(debate, folder)), None)
    try:
        return _write(debate, folder, earlier)
    except OSError as error:
        target = earlier.file if earlier else folder
        raise InvalidInput(f"Cannot write {target}: {error.strerror}.") from None


def refresh_exported(
    debate: DebateView, folder: Path | None = None, former_ids: Collection[str] = ()
) -> list[FileOutcome]:
    """After a redaction or a force close, write each of the debate's files afresh from the log."""
    if debate.status in UNFINISHED or not (debate.redactions or debate.force_close):
        return []
    folder = folder or decisions_folder()
    try:
        for path in list(folder.iterdir()):
            if path.match(f".{debate.stream}.*.tmp"):  # left by an export that was killed
                path.unlink(missing_ok=True)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        return [FileOutcome(path=str(folder), result="pending", problem=error.strerror)]
    return [_refresh(debate, earlier) for earlier in _files_of(debate, folder, former_ids)]


def _refresh(debate: DebateView, earlier: OutsideDecision) -> FileOutcome:
    path = Path(earlier.file)
    try:
        if (debate.id, debate.topic) == (debate.stream, ERASED):  # nothing is left to find it by
            path.unlink()
            return FileOutcome(path=earlier.file, result="removed")
        return FileOutcome(path=str(_write(debate, path.parent, earlier)), result="rewritten")
    except OSError as error:
        return FileOutcome(path=earlier.file, result="pending", problem=error.strerror)


def _files_of(
    debate: DebateView, folder: Path, former_ids: Collection[str] = ()
) -> list[OutsideDecision]:
    """The debate's files. An erased id may be reused, so it matches only files with no stream."""
    return [
        f
        for f in decisions_on_file(folder)
        if f.stream == debate.stream or f.id == debate.id or (f.id in former_ids and not f.stream)
    ]


def _write(debate: DebateView, folder: Path, earlier: OutsideDecision | None) -> Path:
    text = to_decision(debate, earlier.texts if earlier else {})
    with drafted(folder / f".{debate.stream}.{uuid.uuid4().hex}.tmp", text) as draft:
        if earlier is None:
            return _publish(draft, debate)
        target = draft.replace(earlier.file)
    # The file's name holds the topic and id. Checking the name also works after a crash here.
    erased = debate.topic == ERASED or debate.id == debate.stream
    stale = erased and not target.name.startswith(_stem(debate))
    return _publish(target, debate) if stale else target


def _stem(debate: DebateView) -> str:
    ending = re.sub(r"[^\w.]", "", debate.id.rpartition("-")[2], flags=re.ASCII)
    return f"{decided_at(debate)[:10]}-{_slug(debate.topic)}-{ending}"


def _publish(source: Path, debate: DebateView) -> Path:
    """Move a file to debate-hall's name for it or, if that is taken, to a unique name."""
    stem = _stem(debate)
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
