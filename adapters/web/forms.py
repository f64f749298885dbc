"""A posted form."""

import secrets
from typing import Annotated

from fastapi import Depends, Request
from starlette.datastructures import FormData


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

    def text(self, name: str) -> str | None:
        return self[name].strip() or None

    def lines(self, name: str) -> list[str]:
        return [line for line in self[name].split("\n") if line.strip()]

    def number(self, name: str) -> int | float | str | None:
        """Text that is no number is passed on, for the command to refuse by name."""
        text = self.text(name)
        try:
            return text and (int(text) if text.removeprefix("-").isdecimal() else float(text))
        except ValueError:
            return text


async def _form(request: Request) -> Form:
    # The middleware has bounded the body, so no field needs a limit of its own.
    posted = await request.form(max_part_size=len(await request.body()))
    return Form(posted)


TheForm = Annotated[Form, Depends(_form)]
