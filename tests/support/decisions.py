"""Concluded debates, decision files, and OCTAVE as the library reads it."""

import pytest

from moothall.adapters.formats.debate_hall.folders import decisions_folder
from moothall.application.messages.commands import CloseDebate
from support.command_line import ROOT


def decide(desk, name, topic="Plain matter", speech="Said.", synthesis="Done.", **fields):
    desk.open(id=name, topic=topic, **fields)
    desk.say("A", speech, id=name)
    desk.do(CloseDebate, id=name, synthesis=synthesis)
    return desk.show(name)


def sample(name):
    """A file that debate-hall wrote. These are kept beside the repository, not in it."""
    path = ROOT.parent / "shared/compat/debate-hall-state" / name
    if not path.exists():
        pytest.skip("debate-hall's sample files are not beside this checkout")
    return path


def put_file(name, content):
    path = decisions_folder() / f"{name}.oct.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def fields_of(text):
    """Every field as plain values, whatever block it is in."""
    import octave_mcp

    document = octave_mcp.parse(text)
    nodes = [leaf for node in document.sections for leaf in getattr(node, "children", [node])]
    fields = document.meta | {node.key: node.value for node in nodes}
    return {key: _plain(value) for key, value in fields.items()}


def _plain(value):
    if hasattr(value, "pairs"):
        return {key: _plain(item) for key, item in value.pairs.items()}
    return list(map(_plain, value.items)) if hasattr(value, "items") else value
