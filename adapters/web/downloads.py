"""Files that a browser saves. None is ever shown as a page of this origin."""

from collections.abc import Generator
from itertools import chain
from urllib.parse import quote

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send


def attachment(file_name: str) -> dict[str, str]:
    escaped = quote(file_name, safe="")
    return {"Content-Disposition": f'attachment; filename="{escaped}"'}


class StreamedFile(StreamingResponse):
    """The first chunk is read at once, so that a refusal can still be a page."""

    def __init__(self, chunks: Generator[str, None, None], media_type: str, file_name: str) -> None:
        self._chunks = chunks
        super().__init__(chain([next(chunks)], chunks), 200, attachment(file_name), media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:  # an abandoned download must not keep its snapshot, which holds up an erasure
            self._chunks.close()
