"""Running a child process: write its input, read bounded output, and leave nothing running."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

MAX_OUTPUT_BYTES = 16 * 2**20
_KEPT_ERROR_BYTES = 2**16
_GRACE_SECONDS = 2


class TooMuchOutput(Exception):
    pass


class Child:
    def __init__(self, process: Process, given: bytes) -> None:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        self._process = process
        self._stdout = process.stdout
        self._unread = MAX_OUTPUT_BYTES
        self._errors = b""
        self._listening = asyncio.create_task(self._listen(process.stderr))
        process.stdin.write(given)  # buffered, so a child that reads nothing blocks nobody
        process.stdin.close()

    @property
    def errors(self) -> str:
        """The end of what it wrote to standard error."""
        return self._errors.decode(errors="replace").strip()

    async def line(self) -> bytes:
        """Empty at the end of its output."""
        try:
            line = await self._stdout.readline()
        except ValueError:
            raise TooMuchOutput from None
        self._unread -= len(line)
        if self._unread < 0:
            raise TooMuchOutput
        return line

    async def exit_status(self) -> int | None:
        """None if it has not ended within a short grace."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_SECONDS):
                # asyncio reports an exit only once the pipes are drained.
                while await self._stdout.read(_KEPT_ERROR_BYTES):
                    pass
                await asyncio.shield(self._listening)
                await self._process.wait()
        return self._process.returncode

    async def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        try:
            await self.exit_status()
        finally:
            self._listening.cancel()

    async def _listen(self, stderr: asyncio.StreamReader) -> None:
        while chunk := await stderr.read(_KEPT_ERROR_BYTES):
            self._errors = (self._errors + chunk)[-_KEPT_ERROR_BYTES:]


@asynccontextmanager
async def running(
    command: Sequence[str], given: bytes, folder: Path, environment: Mapping[str, str]
) -> AsyncIterator[Child]:
    """Start a child in its own session, so it has no terminal and its children die with it."""
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=PIPE,
        stdout=PIPE,
        stderr=PIPE,
        cwd=folder,
        env=environment,
        start_new_session=True,
        limit=MAX_OUTPUT_BYTES,
    )
    child = Child(process, given)
    try:
        yield child
    finally:
        await child.kill()
