"""Escaping Typer's usage errors, which quote arguments that may hold terminal escapes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from typer import TyperException
from typer.core import TyperGroup

from moothall.adapters.formats.printable import visible


class EscapedUsageErrors(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _made_visible():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _made_visible():
            return super().invoke(ctx)


@contextmanager
def _made_visible() -> Iterator[None]:
    try:
        yield
    except TyperException as error:
        error.message = visible(error.message)
        raise
