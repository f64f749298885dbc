"""JSON schemas as the text of `.proto` messages, whose JSON is the very same."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

Schema = Mapping[str, Any]
Numbers = Mapping[str, Mapping[str, int]]
"""By a message's name, the numbers that its fields already have."""

_SCALARS = {"string": "string", "integer": "int64", "number": "double", "boolean": "bool"}
_LIST, _VALUE, _STRUCT = (f"google.protobuf.{name}" for name in ("ListValue", "Value", "Struct"))
_EMPTY_IS_NOT_UNSET = {"sees"}
"""A `repeated` field cannot tell the two apart, and a phase that sees nothing is blind."""


class _Field(NamedTuple):
    declared: str
    name: str
    comment: str = ""


class Package:
    """The messages of one protobuf package."""

    def __init__(self, schemas: Mapping[str, Schema], numbers: Numbers) -> None:
        self.schemas = schemas
        self._numbers = numbers
        self.names: dict[str, str] = {}
        """For a schema whose message is not named after it."""

    def name_of(self, key: str) -> str:
        return self.names.get(key) or key.replace("_str_", "Definition").replace("_TextRef_", "")

    def reached_from(self, keys: list[str]) -> set[str]:
        """These schemas and all that they refer to, but for enums, which are strings."""
        for key in keys:
            for found in re.findall(r'"\$ref": "[^"]*/(\w+)"', json.dumps(self.schemas[key])):
                if found not in keys:
                    keys.append(found)
        return {key for key in keys if "enum" not in self.schemas[key]}

    def message(self, name: str, schema: Schema, *, is_sent: bool = False) -> str:
        """Every scalar of a message that callers send is optional, so that a zero is kept."""
        numbers, lines = self._numbering(name), list[str]()
        for field, about in schema.get("properties", {}).items():
            options = [each for each in _options(about) if each.get("type") != "null"]
            comment = self._comment(about, is_sent, field in schema.get("required", ()))
            if len(choices := self._choices(field, options)) > 1:
                lines += _oneof(f"{field}_kind", choices, numbers, comment)
                continue
            declared = _LIST if field in _EMPTY_IS_NOT_UNSET else choices[0].declared
            may_be_unset = is_sent or len(options) < len(_options(about))
            if may_be_unset and declared in (*_SCALARS.values(), "bytes"):
                declared = f"optional {declared}"
            lines += _declaration(_Field(declared, field, comment), numbers)
        return block(f"message {name}", lines, schema.get("description", ""))

    def one_of(self, name: str, comment: str, keys: Mapping[str, str]) -> str:
        """A message that holds one of several others. `keys` has the schema for each field."""
        fields = [_Field(self.name_of(key), field) for field, key in keys.items()]
        return block(f"message {name}", _oneof("kind", fields, self._numbering(name)), comment)

    def _numbering(self, message: str) -> "_Numbering":
        return _Numbering(self._numbers.get(message, {}))

    def _choices(self, field: str, options: list[Schema]) -> list[_Field]:
        """A field for each type that the value may have. A string keeps the value's own name."""
        types = sorted(dict.fromkeys(map(self._type, options)), key=lambda kind: kind != "string")
        suffixes = ("number" if kind == "int64" else _snake_case(kind) for kind in types[1:])
        names = [field, *(f"{field}_{each.removeprefix(f'{field}_')}" for each in suffixes)]
        return [_Field(kind, name) for kind, name in zip(types, names, strict=True)]

    def _type(self, schema: Schema) -> str:
        if "x-proto" in schema:
            return str(schema["x-proto"])
        if "$ref" in schema:
            key = key_of(schema)
            return "string" if "enum" in self.schemas[key] else self.name_of(key)
        if schema["type"] == "array":
            return _LIST if "prefixItems" in schema else f"repeated {self._inner(schema['items'])}"
        if schema["type"] == "object":
            values = schema["additionalProperties"]
            return _STRUCT if values is True else f"map<string, {self._inner(values)}>"
        return "bytes" if "contentMediaType" in schema else _SCALARS[schema["type"]]

    def _inner(self, schema: Schema) -> str:
        """An item of a list or map can be neither null nor another list."""
        if "anyOf" in schema:
            return _VALUE
        return _LIST if schema.get("type") == "array" else self._type(schema)

    def _comment(self, about: Schema, is_sent: bool, is_required: bool) -> str:
        said = [about.get("description", "")]
        if words := list(self._words(about)):
            said.append(f"One of: {', '.join(words)}.")
        if is_sent and is_required:
            said.append("Required.")
        elif is_sent and isinstance(default := about.get("default"), str | int | float) and default:
            said.append(f"By default {json.dumps(default)}.")
        return " ".join(filter(None, said))

    def _words(self, about: Schema) -> Iterator[str]:
        for option in _options(about):
            schema = self.schemas[key_of(option)] if "$ref" in option else option
            yield from schema.get("enum", ())
            if isinstance(items := schema.get("items") or schema.get("additionalProperties"), dict):
                yield from self._words(items)


class _Numbering:
    """A field keeps the number that it has, and a new one gets the next."""

    def __init__(self, known: Mapping[str, int]) -> None:
        self._known = known
        self._fresh = count(max(known.values(), default=0) + 1)

    def of(self, field: str) -> int:
        return self._known.get(field) or next(self._fresh)


def key_of(schema: Schema) -> str:
    """The name of the schema that this one refers to."""
    return str(_options(schema)[0]["$ref"].rpartition("/")[2])


def block(heading: str, lines: list[str], comment: str = "") -> str:
    body = textwrap.indent("".join(f"\n{line}" for line in lines), "  ")
    return "\n".join(
        [*comment_lines(comment), f"{heading} {{{body}\n}}" if lines else f"{heading} {{}}"]
    )


def comment_lines(text: str) -> list[str]:
    return [f"// {line}" for line in textwrap.wrap(" ".join(text.split()), 94)]


def _oneof(name: str, fields: list[_Field], numbers: _Numbering, comment: str = "") -> list[str]:
    lines = [line for field in fields for line in _declaration(field, numbers)]
    return block(f"oneof {name}", lines, comment).splitlines()


def _declaration(field: _Field, numbers: _Numbering) -> list[str]:
    declared = f"{field.declared} {field.name} = {numbers.of(field.name)};"
    return [*comment_lines(field.comment), declared]


def _options(schema: Schema) -> list[Schema]:
    return list(schema.get("anyOf") or schema.get("oneOf") or [schema])


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()
