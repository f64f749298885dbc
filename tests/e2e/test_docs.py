import re
import shlex
import shutil
import tomllib

import pytest

from moothall.domain.chain import KNOWN_TYPES
from moothall.domain.lifecycle import diagram
from support.command_line import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TRANSCRIPTS = {
    page.name: blocks
    for page in PAGES
    if (blocks := re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
}


@pytest.mark.parametrize("page", TRANSCRIPTS)
def test_the_commands_shown_print_what_is_shown(moothall, page):
    shutil.copy(ROOT / "README.md", ".")
    for line in "".join(TRANSCRIPTS[page]).splitlines():
        if line.startswith("$ moothall "):
            waits = "=human" in line
            printed = moothall(*shlex.split(line)[2:], expect=3 if waits else 0).stdout
        else:
            assert line.strip() in printed


def test_the_lifecycle_diagram_is_the_machines():
    assert f"```mermaid\n{diagram()}\n```" in (ROOT / "docs/architecture.md").read_text("utf-8")


def test_the_format_names_every_event_and_field():
    page = (ROOT / "docs/format.md").read_text("utf-8")
    names = set(KNOWN_TYPES)
    for event in KNOWN_TYPES.values():
        schema = event.model_json_schema()
        for model in (schema, *schema.get("$defs", {}).values()):
            names.update(model.get("properties", ()))
    assert {name for name in names if not re.search(rf"[`{{ ]{name}[`,}}]", page)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_example_protocol_runs(desk):
    page = (ROOT / "docs/own-protocols.md").read_text("utf-8")
    written = tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert desk.ask(protocol=written).decision.outcome == "go"


def test_the_python_examples_run(capsys):
    page = (ROOT / "docs/python.md").read_text("utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    first, *turns, _, last = capsys.readouterr().out.splitlines()
    assert first.startswith("decided go {")
    assert (len(turns), last.split()[1] in ("go", "iterate", "stop")) == (10, True)
