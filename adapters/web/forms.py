"""A posted form."""

import secrets
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from moothall.domain.values import MAX_DOCUMENTS


def new_once() -> str:
    """For a form's `once` field: an idempotency key, so that a second click does nothing more."""
    return secrets.token_hex(16)


class Form:
    """What was typed, by field; a field that is absent is blank."""

    def __init__(self, fields: FormData | dict[str, str] | None = None) -> None:
        self._fields = FormData(fields or {})

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return [str(value).replace("\r\n", "\n") for value in self._fields.getlist(name)]

    def files(self, name: str) -> list[tuple[str, bytes]]:
        """Each one's name and bytes. A browser sends one with no name if none was chosen."""
        sent = (each for each in self._fields.getlist(name) if isinstance(each, UploadFile))
        return [(each.filename, each.file.read()) for each in sent if each.filename]

    def text(self, name: str) -> str | None:
        return self[name].strip() or None

    def paired(self, keys: str, values: str) -> dict[str, str]:
        """Two repeated fields, side by side. A pair whose value is blank is left out."""
        pairs = zip(self.all(keys), self.all(values), strict=False)
        return {key: value.strip() for key, value in pairs if value.strip()}

    def lines(self, name: str) -> list[str]:
        return [line for line in self[name].split("\n") if line.strip()]

    def number(self, name: str) -> int | float | str | None:
        """Text that is no number is passed on, for the command to refuse by name."""
        text = self.text(name)
        try:
            return text and (int(text) if text.removeprefix("-").isdecimal() else float(text))
        except ValueError:
            return text


async def _form(request: Request) -> AsyncIterator[Form]:
    # The middleware has bounded the body, so no field needs a limit of its own.
    size = len(await request.body())
    most = 2 * MAX_DOCUMENTS  # a file that a form carries over is a field
    async with request.form(max_part_size=size, max_files=MAX_DOCUMENTS, max_fields=most) as posted:
        yield Form(posted)


TheForm = Annotated[Form, Depends(_form)]
