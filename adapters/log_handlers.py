"""Logging failures without their words, which may quote a debate or a token."""

import logging
from traceback import walk_tb

from moothall.application.logging import log

_FRAMES = 8


def describe(error: BaseException) -> dict[str, object]:
    """Its type and the innermost places that it passed through."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    places = [f"{f.f_globals.get('__name__')}:{line}" for f, line in walk_tb(error.__traceback__)]
    return {"error": type(error).__name__, "trace": places[-_FRAMES:]}


class LibraryMessages(logging.Handler):
    """Says where a library complained, such as uvicorn or an SDK, and drops what it said."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        write = log.error if record.levelno >= logging.ERROR else log.warning
        place = f"{record.module}.{record.funcName}:{record.lineno}"
        write("library", logger=record.name, place=place, **(describe(error) if error else {}))
