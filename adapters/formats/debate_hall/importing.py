"""Importing a folder of debate-hall's state files. They are only ever read."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from moothall.adapters.files import unreadable
from moothall.adapters.formats.debate_hall.state_files import read_state
from moothall.adapters.formats.debate_hall.to_debate import to_past
from moothall.application.messages.imports import FindImported, ImportDebate, Result
from moothall.domain.errors import Damaged, InvalidInput, Refused
from moothall.domain.events.import_fields import Findings
from moothall.domain.texts import clean
from moothall.domain.values import Value

if TYPE_CHECKING:
    from moothall.application.app import Client

_PASSED_OVER = (".lock", ".tmp", ".events.jsonl")
_PROBLEMS = {
    "changed": "It differs from the file that was imported as {id}, and that debate is kept.",
    "id_taken": "A different debate has the id {id}; change `thread_id` in a copy and import that.",
}


class FileReport(Value):
    file: str
    result: Result | Literal["failed"]
    id: str | None = None
    problem: str | None = None
    """Why the file is not in the store as it stands."""
    findings: Findings | None = None
    notes: tuple[str, ...] = ()


class ImportReport(Value):
    files: tuple[FileReport, ...]

    @property
    def ok(self) -> bool:
        return not any(file.problem for file in self.files)


async def import_folder(client: "Client", folder: Path) -> ImportReport:
    """`folder` may be one file, or not exist. A bad file is reported, never raised."""
    stamps = {path: _stamp(path) for path in _candidates(folder)}
    # A thread's file is named after it, so one that has not been touched need not be opened.
    seen = client.query(FindImported(stamps={clean(p.stem): s for p, s in stamps.items() if s}))
    return ImportReport(
        files=[
            FileReport(file=path.name, id=path.stem, result="unchanged")
            if path.stem in seen
            else await _import_file(client, path, stamp)
            for path, stamp in stamps.items()
        ]
    )


def _candidates(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.suffix.lower() == ".json")
    except FileNotFoundError:
        return []
    except NotADirectoryError:
        return [] if folder.name.endswith(_PASSED_OVER) else [folder]
    except OSError as error:
        raise unreadable(folder, error) from None


def _stamp(path: Path) -> str | None:
    """The file's stamp. Take it before reading, so a write in between shows as a change later."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_mtime_ns}-{status.st_ctime_ns}"


async def _import_file(client: "Client", path: Path, stamp: str | None) -> FileReport:
    name = clean(path.name)
    try:
        past = to_past(read_state(path))
        receipt = await client.execute(ImportDebate(past=past, stamp=stamp))
    except (InvalidInput, Refused, Damaged) as error:
        return FileReport(file=name, result="failed", problem=str(error))
    problem = _PROBLEMS.get(receipt.result)
    return FileReport(
        file=name,
        id=receipt.id,
        result=receipt.result,
        problem=problem and problem.format(id=receipt.id),
        findings=past.findings if receipt.result == "imported" else None,
        notes=tuple(map(clean, receipt.notes)),
    )
