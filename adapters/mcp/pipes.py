"""Standard input and output, served by the event loop.

The SDK hands each read, write and flush to a thread, which costs more than recording a turn.
"""

import asyncio
import os
import stat
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

_STDIN, _STDOUT, _STDERR = range(3)


class _Wire:
    """As much of a text file as `stdio_server` uses."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def __aiter__(self) -> AsyncIterator[str]:
        async for line in self._reader:
            yield line.decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode())

    async def flush(self) -> None:
        await self._writer.drain()


@asynccontextmanager
async def standard_pipes() -> AsyncIterator[Any]:
    """Yields the pipes; or None, for the SDK to serve a file, terminal or shared channel.

    Either way, what else reads standard input finds it empty, and what prints goes to standard
    error, so nothing strays onto the wire.
    """
    if not _are_separate_pipes():
        yield None
        return
    incoming, outgoing = os.fdopen(os.dup(_STDIN), "rb"), os.fdopen(os.dup(_STDOUT), "wb")
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, _STDIN)
    os.close(null)
    os.dup2(_STDERR, _STDOUT)

    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=sys.maxsize)
    reading, _ = await loop.connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), incoming
    )
    writing, protocol = await loop.connect_write_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), outgoing
    )
    writing.set_write_buffer_limits(0)  # so that a flush waits for the last byte
    try:
        yield _Wire(reader, asyncio.StreamWriter(writing, protocol, None, loop))
    finally:
        reading.close()
        writing.close()


def _are_separate_pipes() -> bool:
    """The loop makes them non-blocking, which would reach whatever shares one."""
    read, written, errors = map(os.fstat, (_STDIN, _STDOUT, _STDERR))
    return (
        sys.platform != "win32"
        and all(stat.S_ISFIFO(s.st_mode) or stat.S_ISSOCK(s.st_mode) for s in (read, written))
        and not any(os.path.samestat(written, other) for other in (read, errors))
    )
