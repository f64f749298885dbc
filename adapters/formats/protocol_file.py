"""A protocol as a TOML file."""

import tomli_w

from moothall.application.views import ProtocolInfo


def to_toml(protocol: ProtocolInfo) -> str:
    fields = protocol.definition.model_dump(mode="json", exclude_defaults=True)
    # Written one at a time, since the library would fold short tables into a single line each.
    tables = [
        f"[[{kind}]]\n{tomli_w.dumps(table)}"
        for kind in ("seats", "phases")
        for table in fields.pop(kind)
    ]
    return "\n".join([f"# {protocol.about}.\n{tomli_w.dumps(fields)}", *tables])
