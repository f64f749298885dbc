"""What erasure needs from the outside: a ledger in the store, and the files that were exported."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from moothall.application.messages.erasure import Track
from moothall.application.messages.views import DebateView, FileOutcome

SCRUB = "owed.scrub"
"""Erased bytes may still be in the database's files. `place` is the redaction's `seq`."""
REFRESH = "owed.refresh"
"""The debate's files are out of date. `place` is the event's `seq`."""
FORMER_ID = "owed.former_id"
"""`place` is an erased id, held only until the files that go by it have been found."""
SCRUB_NAMES = "owed.scrub_names"
"""As `SCRUB`, when the readable id was erased too."""
OWED = (SCRUB, SCRUB_NAMES, REFRESH, FORMER_ID)
SCRUBS = (SCRUB, SCRUB_NAMES)


class Note(NamedTuple):
    """Work that is owed, or a file that was written. Any other `kind` names an export's format."""

    stream: str
    kind: str
    place: str
    digest: str = ""
    """Of an exported file's bytes, which tells it from anything put there since."""
    checksum: str = ""


class Ledger(Protocol):
    def notes(self, stream: str | None = None) -> list[Note]: ...

    def owed(self) -> list[Note]: ...

    def add(self, note: Note) -> None:
        """Adding it again changes nothing."""

    def remove(self, notes: Collection[Note]) -> None: ...

    def nameless(self) -> list[str]:
        """The debates whose readable id was erased."""

    def every_text(self, stream: str | None, since: int) -> Iterator[tuple[str, str, str]]:
        """The stream, commitment and words of each text of one debate, or of all.

        Debates with no event after the position `since` are left out.
        """


class Files(Protocol):
    def exclusively(self, *, wait: bool) -> AbstractContextManager[object]:
        """One process at a time writes or cleans files. Raises Unavailable if it cannot be now."""

    def refresh_decisions(
        self, debate: DebateView, folders: Collection[str], former_ids: Collection[str]
    ) -> list[FileOutcome]:
        """In these folders and the present one."""

    def refresh_export(
        self, debate: DebateView, versions: Collection[Note], track: Track
    ) -> FileOutcome | None:
        """`versions` are all that was written to one place. None if nothing is there now."""
