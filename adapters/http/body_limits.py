"""How large a request's body may be, in any protocol, before and after it is decompressed."""

import re
import zlib

from connectrpc.compression.gzip import GzipCompression
from connectrpc.errors import ConnectError
from starlette.requests import Request

from moothall.application.messages.commands import OpenDebate
from moothall.application.messages.context import MAX_REQUEST_BYTES
from moothall.domain.errors import InvalidInput

MAX_BODY_BYTES = 2_000_000
MAX_BODY_VALUES = 20_000
"""Validation explains every bad value, and a million of them would stall the server for seconds."""
WITH_CONTEXT = (
    *(f"/moothall.v1.DebateService/{name}" for name in ("Ask", "OpenDebate", "EstimateDebate")),
    *("/mcp", "/new"),
)

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_GZIP_HEADER = b"\x1f\x8b\x08"
_MAX_GZIP_MEMBERS = 100


def limit_for(request: Request) -> int:
    has_context = request.scope["path"] in WITH_CONTEXT and request.state.caller.may(OpenDebate)
    return MAX_REQUEST_BYTES if has_context else MAX_BODY_BYTES


async def read_body(request: Request) -> bytes:
    limit = limit_for(request)
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_big(limit)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise _too_big(limit)
    return bytes(body)


def gunzip(body: bytes, limit: int) -> bytes:
    """It stops at the limit, however much more the body would unpack to."""
    # The rest of the body is copied at each member, so thousands of empty ones would take minutes.
    if body.count(_GZIP_HEADER) > _MAX_GZIP_MEMBERS:
        raise InvalidInput(f"The request body is over the limit of {_MAX_GZIP_MEMBERS} gzip parts.")
    try:
        return GzipCompression().decompress(body, limit)
    except ConnectError:
        raise _too_big(limit) from None
    except (EOFError, zlib.error):
        raise InvalidInput("The request body is not valid gzip.") from None


def check_json(body: bytes) -> None:
    if b"\0" in body:  # UTF-16 would parse, and hide its values from the count
        raise InvalidInput("The request body is not valid JSON in UTF-8.")
    if _values_in(body) <= MAX_BODY_VALUES:
        return
    # A value and its name are two strings at most, so a body with more is over the limit anyway.
    if _values_in(_STRING.sub(b"", body, count=2 * MAX_BODY_VALUES + 2)) > MAX_BODY_VALUES:
        raise InvalidInput(
            f"The request body is over the limit of {MAX_BODY_VALUES:,} JSON values."
        )


def _too_big(limit: int) -> InvalidInput:
    return InvalidInput(f"The request body is over the limit of {limit:,} bytes.")


def _values_in(body: bytes) -> int:
    """An upper bound on the JSON's values: `,`, `[` or `{` precedes each in a list or object."""
    return sum(map(body.count, b",[{"))
