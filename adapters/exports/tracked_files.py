"""Exporting a debate to a tracked file, and rewriting tracked files after a redaction."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from moothall.adapters.exports.decision_files import export_decision, refresh_exported
from moothall.adapters.files import drafted, write_text
from moothall.adapters.formats.debate_hall.folders import decisions_folder
from moothall.adapters.formats.export import ExportDebate, Format, export
from moothall.adapters.settings import load_settings
from moothall.application.messages.erasure import DECISIONS, Track, TrackExport
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.views import DebateView, FileOutcome
from moothall.application.ports.erasure import Note
from moothall.domain.errors import InvalidInput, MoothallError, Refused, Unavailable

if TYPE_CHECKING:
    from moothall.application.app import Client

_SEALED = "+seal"
_LOCK_SECONDS = 30
_PRIVATE = 0o600
_STORES_OWN = ("moothall.db*", "agents.key", "notary/**/*", "*.lock")


def save_export(
    client: "Client", request: ExportDebate, path: Path, *, inside: bool = False
) -> Path:
    """With `inside`, `path` is a folder and the file takes the export's own name."""
    with client.query(TrackExport(id=request.id)) as track:
        exported = export(client, request)
        path = path / exported.file_name if inside else path
        _refuse_to_destroy(path)
        regular = os.path.isfile(path) or not os.path.exists(path)  # noqa: PTH110, PTH113 (never raise)
        if regular and request.format is not Format.BUNDLE:  # signed evidence is never rewritten
            kind = request.format + (_SEALED if request.seal else "")
            track(kind, _place(path), _digest(exported.content.encode()))
            write_text(path, exported.content)
            return path
    write_text(path, exported.content)  # a pipe keeps nothing, and may block
    return path


def save_private(path: Path, content: str) -> None:
    """A file that only its owner can read. It is of no one debate, so it is not tracked."""
    _refuse_to_destroy(path)
    try:
        path.touch(_PRIVATE)
        if path.is_file():  # an older one may be readable by others
            path.chmod(_PRIVATE)
    except OSError as error:
        raise InvalidInput(f"Cannot write {path}: {error.strerror}.") from None
    write_text(path, content)


def _refuse_to_destroy(path: Path) -> None:
    """The store's own files, under any name that leads to them, and any backup of a store."""
    home = load_settings().home
    with suppress(OSError):
        own = (found for pattern in _STORES_OWN for found in home.glob(pattern))
        taken = path.resolve().parent == home.resolve() and path.resolve().match(_STORES_OWN[0])
        if taken or (path.is_file() and (any(map(path.samefile, own)) or _is_a_database(path))):
            raise Refused(f"{path} is a store's own file, which an export would destroy.")


def _is_a_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def save_decision(client: "Client", debate_id: str) -> Path:
    with client.query(TrackExport(id=debate_id)) as track:
        track(DECISIONS, _place(decisions_folder()), "")
        return export_decision(client.query(GetDebate(id=debate_id)))


class TrackedFiles:
    def __init__(self, lock: Path, client: Callable[[], "Client"]) -> None:
        self._client = client
        self._lock = lock

    @contextmanager
    def exclusively(self, *, wait: bool) -> Iterator[None]:
        with ExitStack() as held:
            try:
                held.enter_context(FileLock(self._lock, timeout=_LOCK_SECONDS if wait else 0))
            except OSError:
                raise Unavailable("Cannot take the lock on exported files; try again.") from None
            yield

    def refresh_decisions(
        self, debate: DebateView, folders: Collection[str], former_ids: Collection[str]
    ) -> list[FileOutcome]:
        places = sorted({_place(decisions_folder()), *folders})
        return [each for p in places for each in refresh_exported(debate, _path(p), former_ids)]

    def refresh_export(
        self, debate: DebateView, versions: Collection[Note], track: Track
    ) -> FileOutcome | None:
        path = _path(next(iter(versions)).place)
        try:
            return self._refresh(debate, path, {note.digest: note for note in versions}, track)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            return FileOutcome(path=str(path), result="pending", problem=error.strerror)
        except MoothallError as error:
            return FileOutcome(path=str(path), result="pending", problem=str(error))

    def _refresh(
        self, debate: DebateView, path: Path, ours: dict[str, Note], track: Track
    ) -> FileOutcome:
        draft = path.with_name(f".{debate.stream}.export.tmp")
        mode = path.stat().st_mode
        note = ours.get(_digest(path.read_bytes())) if path.is_file() else None
        if note is None:
            return FileOutcome(path=str(path), result="changed")
        if draft.exists():  # left by a rewrite that was killed
            draft.unlink()
        if debate.id == debate.stream:  # the id was erased, and the file's name is apt to hold it
            path.unlink()
            return FileOutcome(path=str(path), result="removed")
        format_ = Format(note.kind.removesuffix(_SEALED))
        request = ExportDebate(id=debate.stream, format=format_, seal=note.kind.endswith(_SEALED))
        content = export(self._client(), request).content
        track(note.kind, note.place, _digest(content.encode()))
        with drafted(draft, content, mode):
            draft.replace(path)
        return FileOutcome(path=str(path), result="rewritten")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _place(path: Path) -> str:
    """The real path as Latin-1 text: its bytes need not be the UTF-8 that the database requires."""
    return os.fsencode(os.path.realpath(path)).decode("latin-1")


def _path(place: str) -> Path:
    return Path(os.fsdecode(place.encode("latin-1", "replace")))
