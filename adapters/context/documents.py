"""The text of one file: plain, PDF or Word. Each library loads only when it is needed."""

import io
import logging
import zipfile
from collections.abc import Iterator
from pathlib import PurePath

from moothall.adapters.files import as_text
from moothall.application.messages.context import MAX_FILE_BYTES
from moothall.domain.errors import InvalidInput
from moothall.domain.values import MAX_CONTEXT_BYTES

NO_TEXT_ON_PAGE = "[This page has no text that can be read.]"

_MOST_UNPACKED = 5 * MAX_FILE_BYTES

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # it warns of each flaw that it mends


class Unusable(InvalidInput):
    """A file that gives no context. In a folder it is left out, and when it is named, refused."""

    field = "files"

    def __init__(self, name: str, why: str) -> None:
        super().__init__(f"Cannot use {name}: {why}.")
        self.why = why


def text_of(name: str, data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise Unusable(name, f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB for a file")
    suffix = PurePath(name).suffix.lower()
    if data.startswith(b"%PDF-") or (data and suffix == ".pdf"):
        text = _pdf_text(name, data)
    elif data and suffix == ".docx":
        text = _word_text(name, data)
    else:
        text = _plain_text(name, data)
    if not text.strip():
        raise Unusable(name, "it is blank")
    return text


def _plain_text(name: str, data: bytes) -> str:
    try:
        text = io.StringIO(as_text(data), newline=None).read()
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise Unusable(name, "it is not text, PDF or Word (.docx)")
    return text


def _pdf_text(name: str, data: bytes) -> str:
    import pypdf

    pages, length = [], 0
    try:
        for page in pypdf.PdfReader(io.BytesIO(data)).pages:
            pages.append(page.extract_text().strip())
            if (length := length + len(pages[-1])) > MAX_CONTEXT_BYTES:
                break  # the limit on all the context now refuses it
    except pypdf.errors.FileNotDecryptedError:
        raise Unusable(name, "it is a PDF that needs a password") from None
    except Exception:  # a damaged file raises errors of many kinds
        raise Unusable(name, "it is a damaged PDF, or no PDF") from None
    if not any(pages):
        raise Unusable(name, "it is a scanned PDF, with no text in it; run OCR on it first")
    numbered = (f"[Page {n}]\n{text or NO_TEXT_ON_PAGE}" for n, text in enumerate(pages, 1))
    return "\n\n".join(numbered)


def _word_text(name: str, data: bytes) -> str:
    try:
        parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
        fits = sum(part.file_size for part in parts) <= _MOST_UNPACKED
        text = "\n".join(_word_lines(data)) if fits else None
    except Exception:  # a damaged file raises errors of many kinds
        raise Unusable(name, "it is a damaged or locked Word file, or no Word file") from None
    if text is None:
        raise Unusable(name, f"unpacked, it is over the limit of {_MOST_UNPACKED // 10**6} MB")
    return text


def _word_lines(data: bytes) -> Iterator[str]:
    """The library gives text that is in no table as a table of one cell."""
    from docx2python import docx2python

    with docx2python(io.BytesIO(data)) as word:
        for row in (row for table in word.document for row in table):
            yield from row[0] if len(row) == 1 else [" | ".join(map(" ".join, row))]
