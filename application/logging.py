"""The operational log: JSON lines on the `moothall` logger. Never pass it debate text."""

import logging
from contextvars import ContextVar
from functools import cache, partialmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from structlog.stdlib import BoundLogger
    from structlog.typing import EventDict

_LOGGER = logging.getLogger("moothall")

debates_touched: ContextVar[set[str]] = ContextVar("debates_touched")
"""Set by a transport that wants to know which streams a request was about."""


def touch(stream: str) -> None:
    debates_touched.get(set()).add(stream)


def _note_debate(_logger: object, _level: str, line: "EventDict") -> "EventDict":
    if stream := line.get("debate"):
        touch(stream)
    return line


@cache
def _structured() -> "BoundLogger":
    import structlog

    logger: BoundLogger = structlog.wrap_logger(
        _LOGGER,
        wrapper_class=structlog.stdlib.BoundLogger,
        processors=[
            structlog.contextvars.merge_contextvars,
            _note_debate,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", utc=True),
            structlog.processors.JSONRenderer(),
        ],
        cache_logger_on_first_use=True,
    )
    return logger


class _Log:
    """Most commands log nothing, so structlog is loaded for the first line that is written."""

    def _write(self, level: int, event: str, /, **fields: object) -> None:
        if _LOGGER.isEnabledFor(level):
            _structured().log(level, event, **fields)

    info = partialmethod(_write, logging.INFO)
    warning = partialmethod(_write, logging.WARNING)
    error = partialmethod(_write, logging.ERROR)


log = _Log()
