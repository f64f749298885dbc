"""The operational log: JSON lines on the `moothall` logger. Never pass it debate text."""

import logging
from contextvars import ContextVar

import structlog
from structlog.typing import EventDict

debates_touched: ContextVar[set[str]] = ContextVar("debates_touched")
"""Set by a transport that wants to know which streams a request was about."""


def touch(stream: str) -> None:
    debates_touched.get(set()).add(stream)


def _note_debate(_logger: object, _level: str, line: EventDict) -> EventDict:
    if stream := line.get("debate"):
        touch(stream)
    return line


log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("moothall"),
    wrapper_class=structlog.stdlib.BoundLogger,
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.contextvars.merge_contextvars,
        _note_debate,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.JSONRenderer(),
    ],
    cache_logger_on_first_use=True,
)
