"""A protocol as a TOML file."""

from pathlib import Path

import tomli_w
from pydantic import TypeAdapter, ValidationError

from moothall.adapters.files import place_of_fault, read_toml
from moothall.application.messages.fields import explain
from moothall.application.messages.protocol_input import WrittenProtocol
from moothall.application.messages.views import ProtocolInfo
from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.definition import Protocol


def read_protocol(path: Path) -> Protocol[str]:
    try:
        return TypeAdapter(WrittenProtocol).validate_python(read_toml(path))
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(f"{place_of_fault(path, first)}: {explain([first])}") from None


def to_toml(protocol: ProtocolInfo) -> str:
    fields = protocol.definition.model_dump(mode="json", exclude_defaults=True)
    # Written one at a time, since the library would fold short tables into a single line each.
    tables = [
        f"[[{kind}]]\n{tomli_w.dumps(table)}"
        for kind in ("seats", "phases")
        for table in fields.pop(kind)
    ]
    return "\n".join([f"# {protocol.about}.\n{tomli_w.dumps(fields)}", *tables])
