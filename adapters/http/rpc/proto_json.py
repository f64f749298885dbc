"""Between protobuf's JSON and the JSON of the pydantic messages.

Protobuf's names may be lowerCamelCase, its 64-bit integers are strings, and its null means unset.
A value that has several types is a `oneof`, whose first field has the value's own name.
"""

import re
from functools import cache
from typing import Any

from protobuf import (
    DescEnum,
    DescField,
    DescFieldValueList,
    DescFieldValueMap,
    DescFieldValueMessage,
    DescFieldValueScalar,
    DescMessage,
    ScalarType,
)

from moothall.domain.errors import InvalidInput

Kind = DescMessage | DescEnum | ScalarType

_INTEGER = re.compile(r"-?[0-9]{1,19}")


def from_proto_json(kind: Kind, value: Any) -> Any:
    """Whatever does not fit the contract is left as it is, for validation to explain."""
    if kind is ScalarType.INT64 and isinstance(value, str) and _INTEGER.fullmatch(value):
        return int(value)
    if kind is ScalarType.BYTES and isinstance(value, str):  # either alphabet, padded or not
        digits = "".join(value.split()).replace("-", "+").replace("_", "/")
        return digits + "=" * (-len(digits) % 4)
    if not (isinstance(kind, DescMessage) and isinstance(value, dict) and _is_ours(kind)):
        return value
    fields, plain = _fields_by_spelling(kind), {}
    for key, given in value.items():
        field = fields.get(key)
        if field and given is None:
            continue
        name = _alternatives(field)[0].name if field else key
        if name in plain:
            raise InvalidInput(f"`{name}` is given twice, in different forms.")
        plain[name] = _each(field, given, from_proto_json) if field else given
    return plain


def to_proto_json(kind: Kind, value: Any) -> Any:
    """Only an event needs this: every other answer is protobuf's JSON as it stands."""
    if not (isinstance(kind, DescMessage) and _is_ours(kind)):
        return value
    fields, converted = _fields_by_spelling(kind), {}
    for name, given in value.items():
        choices = _alternatives(fields[name])
        field = next((each for each in choices if _fits(each, given)), fields[name])
        converted[field.name] = _each(field, given, to_proto_json)
    return converted


def kind_of(field: DescField) -> Kind:
    """The type of the field's value, or of each one in a list or map."""
    match field.value:
        case DescFieldValueScalar(scalar=kind):
            return kind
        case DescFieldValueMessage(message=message):
            return message
        case DescFieldValueList(element=element) | DescFieldValueMap(value=element):
            return element
    return field.value.enum


def _each(field: DescField, value: Any, convert: Any) -> Any:
    kind = kind_of(field)
    if isinstance(field.value, DescFieldValueList):
        return [convert(kind, item) for item in value] if isinstance(value, list) else value
    if isinstance(field.value, DescFieldValueMap):
        is_map = isinstance(value, dict)
        return {key: convert(kind, item) for key, item in value.items()} if is_map else value
    return convert(kind, value)


def _is_ours(message: DescMessage) -> bool:
    return message.type_name.startswith("moothall.")


@cache
def _fields_by_spelling(message: DescMessage) -> dict[str, DescField]:
    return {name: field for field in message.fields for name in (field.name, field.json_name)}


def _alternatives(field: DescField) -> list[DescField]:
    """The fields that stand for one pydantic field. Their `oneof` is named for it."""
    oneof = getattr(field.value, "oneof", None)
    is_union = oneof and oneof.name == f"{oneof.fields[0].name}_kind"
    return list(oneof.fields) if oneof and is_union else [field]


def _fits(field: DescField, value: Any) -> bool:
    kind = kind_of(field)
    if isinstance(kind, DescMessage):
        return isinstance(value, dict) and value.keys() <= _fields_by_spelling(kind).keys()
    return isinstance(value, str if kind is ScalarType.STRING else int)
