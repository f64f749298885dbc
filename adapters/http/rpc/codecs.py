"""What the connectrpc library reads and writes messages with.

A request is decoded to plain fields, so pydantic validates it and words the refusal, as in JSON.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from connectrpc.code import Code
from connectrpc.compression.gzip import GzipCompression
from connectrpc.errors import ConnectError
from protobuf import Message, message_to_json_value

from moothall.adapters.http.body_limits import check_json, gunzip
from moothall.adapters.http.rpc.binary_checks import check_binary
from moothall.adapters.http.rpc.proto_json import from_proto_json
from moothall.adapters.log_handlers import describe
from moothall.application.logging import log
from moothall.domain.errors import InvalidInput, MoothallError


@contextmanager
def as_connect_errors() -> Iterator[None]:
    """The library would send any other exception's own words, which may hold a secret."""
    try:
        yield
    except MoothallError as error:
        raise ConnectError(Code(error.code), str(error)) from None
    except Exception as error:
        log.error("request_failed", **describe(error))
        raise ConnectError(Code.INTERNAL, "The server failed to handle this request.") from None


class BinaryCodec:
    def name(self) -> str:
        return "proto"

    def encode(self, message: Message) -> bytes:
        return message.to_binary()

    @as_connect_errors()
    def decode(self, data: bytes | bytearray, message_class: type[Any]) -> Any:
        kind = message_class.desc()
        try:
            check_binary(bytes(data), kind)
            fields = message_to_json_value(message_class.from_binary(data))
        except (ValueError, LookupError, EOFError, RecursionError):
            raise InvalidInput(f"The request body is not a valid {kind.name}.") from None
        return from_proto_json(kind, fields)


class JsonCodec:
    def name(self) -> str:
        return "json"

    def encode(self, message: Message) -> bytes:
        return message.to_json().encode()

    @as_connect_errors()
    def decode(self, data: bytes | bytearray, message_class: type[Any]) -> Any:
        check_json(bytes(data))
        try:
            return from_proto_json(message_class.desc(), json.loads(data))
        except (ValueError, RecursionError):
            raise InvalidInput("The request body is not valid JSON.") from None


class LimitedGzip(GzipCompression):
    """The limit depends on the method and the caller, where the library has one for all."""

    def __init__(self, limit: Callable[[], int]) -> None:
        super().__init__()
        self._limit = limit

    @as_connect_errors()
    def decompress(
        self, data: bytes | bytearray | memoryview, read_max_bytes: int | None = None
    ) -> bytes:
        return gunzip(bytes(data), self._limit())
