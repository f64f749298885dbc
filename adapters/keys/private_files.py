"""Writing the small files that are kept beside the database."""

import os
import tempfile
from pathlib import Path


def write_private(path: Path, data: bytes) -> None:
    """The file appears whole, readable by its owner alone, and is on disk when this returns."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent)  # mode 0600
    with os.fdopen(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(descriptor)
    Path(draft).replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
