"""Ending a response's body at a stated size, so that an endless one cannot fill the memory."""

from collections.abc import AsyncIterator, Callable

import httpx
import httpx2

MAX_MEGABYTES = 32
"""A stream wraps each token in some 250 bytes, so this is still over 100,000 tokens."""


def limit_body(response: httpx2.Response, on_excess: Callable[[], None]) -> None:
    """The bytes are counted once they are decompressed, so that is done here."""
    encoding = {"content-encoding": response.headers.pop("content-encoding", "identity")}
    whole = type(response)(response.status_code, headers=encoding, stream=response.stream)
    response.stream = _Limited(whole, on_excess)


class _Limited(httpx2.AsyncByteStream, httpx.AsyncByteStream):  # Ollama's SDK uses the second
    def __init__(self, whole: httpx2.Response, on_excess: Callable[[], None]) -> None:
        self._whole = whole
        self._on_excess = on_excess

    async def __aiter__(self) -> AsyncIterator[bytes]:
        room = MAX_MEGABYTES * 1_000_000
        async for chunk in self._whole.aiter_bytes():
            room -= len(chunk)
            if room < 0:
                self._on_excess()  # each SDK wraps the exception below in its own way
                raise OverflowError("the body is too large")
            yield chunk

    async def aclose(self) -> None:
        await self._whole.aclose()
