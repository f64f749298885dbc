import os
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest

from moothall.domain.events.registry import KNOWN_TYPES
from moothall.domain.lifecycle import diagram
from support.command_line import MOOTHALL, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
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


def test_the_shell_commands_for_proofs_run(desk, home):
    desk.ask(models=["offline"], id="queue")
    shutil.copytree(ROOT / "docs", "docs")
    page = (ROOT / "docs/reference/proofs.md").read_text("utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    path = os.pathsep.join([str(MOOTHALL.parent), os.environ["PATH"]])
    places = os.environ | {"PATH": path, "MOOTHALL_HOME": str(home)}
    ran = subprocess.run(["sh", "-ec", script], env=places, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.count("Authentic")) == (0, 3), ran.stderr


def test_the_lifecycle_diagram_is_the_machines():
    assert f"```mermaid\n{diagram()}\n```" in (ROOT / "docs/architecture.md").read_text("utf-8")


def test_the_format_names_every_event_and_field():
    page = (ROOT / "docs/reference/format.md").read_text("utf-8")
    names = set(KNOWN_TYPES)
    for event in KNOWN_TYPES.values():
        schema = event.model_json_schema()
        for model in (schema, *schema.get("$defs", {}).values()):
            names.update(model.get("properties", ()))
    assert {name for name in names if not re.search(rf"[`{{ ]{name}[`,}}]", page)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_example_protocol_runs(desk):
    page = (ROOT / "docs/reference/own-protocols.md").read_text("utf-8")
    written = tomllib.loads(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert desk.ask(protocol=written).decision.outcome == "go"


def test_the_python_examples_run(capsys):
    page = (ROOT / "docs/reference/python.md").read_text("utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    first, *turns, _, last = capsys.readouterr().out.splitlines()
    assert first.startswith("decided go {")
    assert (len(turns), last.split()[1] in ("go", "iterate", "stop")) == (10, True)
