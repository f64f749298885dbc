"""Checks on a binary message before it is parsed, which the protobuf library does not offer."""

from collections.abc import Iterator
from itertools import islice

from protobuf import DescFieldValueList, DescFieldValueMap, DescMessage, ScalarType

from moothall.adapters.http.body_limits import MAX_BODY_VALUES
from moothall.adapters.http.rpc.proto_json import kind_of
from moothall.domain.errors import InvalidInput

_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}
_MAP_VALUE = 2


def check_binary(body: bytes, message: DescMessage) -> None:
    """As in JSON, refuse too many values, and a field that would be silently ignored.

    Two bytes make an empty message, so a body within the limit of bytes could fill the memory.
    """
    if any(islice(_values(memoryview(body), message), MAX_BODY_VALUES, None)):
        raise InvalidInput(f"The request body is over the limit of {MAX_BODY_VALUES:,} values.")


def _values(data: memoryview, message: DescMessage) -> Iterator[bool]:
    """Yields once for each value, at any depth."""
    known = {field.number: field for field in message.fields}
    for number, inner in _fields(data):
        yield True
        if not (field := known.get(number)):
            raise InvalidInput(f"Field {number} of {message.name} is not a known field.")
        kind = kind_of(field)
        if isinstance(field.value, DescFieldValueMap):
            for part, content in _fields(inner):
                yield True
                if part == _MAP_VALUE and isinstance(kind, DescMessage):
                    yield from _values(content, kind)
        elif isinstance(kind, DescMessage):
            yield from _values(inner, kind)
        elif isinstance(field.value, DescFieldValueList) and kind is ScalarType.INT64:
            while inner:
                inner = _varint(inner)[1]
                yield True


def _fields(data: memoryview) -> Iterator[tuple[int, memoryview]]:
    """Each field's number and, if it has a length, its bytes. See protobuf's "Encoding" guide."""
    while data:
        tag, data = _varint(data)
        number, wire_type = divmod(tag, 8)
        length = 0
        if wire_type == _DELIMITED:
            length, data = _varint(data)
        else:
            data = _varint(data)[1] if wire_type == _VARINT else data[_FIXED_BYTES[wire_type] :]
        yield number, data[:length]
        data = data[length:]


def _varint(data: memoryview) -> tuple[int, memoryview]:
    value = 0
    for place, byte in enumerate(data[:10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, data[place + 1 :]
    raise ValueError("an integer does not end")
