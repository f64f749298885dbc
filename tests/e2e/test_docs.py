"""The manual's examples run as they are written, and its reference keeps up with the code."""

import json
import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
import typer

from moothall.adapters.cli.main import create_app
from moothall.adapters.settings import Settings, variable_of
from moothall.domain.events.registry import KNOWN_TYPES
from moothall.domain.lifecycle import diagram
from support.api import Api
from support.command_line import MOOTHALL, ROOT
from support.manual import PAGES, examples, read
from support.mcp_client import mcp_client
from support.model_server import PATIENCE


@pytest.fixture
def shell(home):
    path = os.pathsep.join([str(MOOTHALL.parent), os.environ["PATH"]])

    def run(script, expect=0, **variables):
        environment = os.environ | {"PATH": path, "MOOTHALL_HOME": str(home)} | variables
        ran = subprocess.run(
            ["sh", "-ec", script],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert ran.returncode == expect, script + ran.stdout + ran.stderr
        return ran.stdout

    return run


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "console")])
def test_the_commands_shown_print_what_is_shown(shell, page):
    for name in ("README.md", "docs/verify_bundle.py", "tools/demo.diff"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, name)
    for name, content in re.findall(r"```\w+ file=(\S+)\n(.*?)```", read(page), re.DOTALL):
        Path(name).write_text(content, "utf-8")
    for line in "".join(examples(page, "console")).splitlines():
        if line.startswith("$ "):
            printed = shell(line[2:], expect=int(line.partition("# exits ")[2] or 0))
        else:
            assert line.strip() in printed


def test_the_gate_for_ci_fails_offline_and_its_findings_export(shell):
    shell(
        "git init -q; commit() { git -c user.name=a -c user.email=a@example.com commit -qm $@; };"
        "commit base --allow-empty; git update-ref refs/remotes/origin/main HEAD;"
        "echo 'pay()  # TODO: check' > refund.py; git add refund.py; commit change",
        GIT_CONFIG_GLOBAL=os.devnull,
    )
    gate, publish = examples("docs/guides/review-in-ci.md", "sh")
    shell(gate, expect=5)
    shell(publish)
    (finding,) = json.loads(Path("review.sarif").read_text("utf-8"))["runs"][0]["results"]
    assert finding["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "refund.py"
    assert "refund.py" in Path("review.md").read_text("utf-8")


def test_a_coding_agent_that_is_set_up_as_shown_gets_a_decision(shell, home):
    page = "docs/guides/coding-agent.md"
    set_up, call = map(json.loads, examples(page, "json")[:2])
    entry = set_up["mcpServers"]["moothall"]
    assert [entry["command"], *entry["args"]] == ["moothall", "mcp"]
    del entry["env"]["OPENAI_API_KEY"]
    with mcp_client(home, **entry["env"]) as agent:
        assert agent("ask", **call)["status"] == "decided"
    assert call["question"] in shell(*examples(page, "sh", under="Ask"))


def test_a_team_member_asks_through_the_server(shell, moothall):
    page = "docs/guides/run-for-a-team.md"
    (transcript,) = examples(page, "console", under="Make keys")
    printed = "".join(map(shell, re.findall(r"^\$ (.*)", transcript, re.MULTILINE)))
    _, key = re.findall(r"mh_\S+", printed)
    api = Api(moothall)
    (ask,) = examples(page, "sh", under="Start the server")
    debate = json.loads(shell(ask, ADDRESS=api.origin.removeprefix("http://"), KEY=key))
    assert (debate["status"], debate["workspace"]) == ("decided", "legal")
    api.stop()


def test_the_example_protocol_runs(desk):
    (written,) = examples("docs/reference/protocols.md", "toml")
    assert desk.ask(protocol=tomllib.loads(written)).decision.outcome == "go"


def test_the_python_examples_run(capsys):
    for example in examples("docs/reference/api.md", "python", under="Embedding in Python"):
        exec(example, {})
    first, *turns, _, last = capsys.readouterr().out.splitlines()
    assert first.startswith("decided go {")
    assert (len(turns), last.split()[1] in ("go", "iterate", "stop")) == (10, True)


def test_the_lifecycle_diagram_is_the_machines():
    assert examples("docs/architecture.md", "mermaid") == [diagram() + "\n"]


def test_the_format_names_every_event_and_field():
    page = read("docs/reference/format.md")
    names = set(KNOWN_TYPES)
    for event in KNOWN_TYPES.values():
        schema = event.model_json_schema()
        for model in (schema, *schema.get("$defs", {}).values()):
            names.update(model.get("properties", ()))
    assert {name for name in names if not re.search(rf"[`{{ ]{name}[`,}}]", page)} == set()


def test_the_manual_names_every_setting():
    named = set(re.findall(r"\w+", " ".join(map(read, PAGES))))
    assert set(map(variable_of, Settings.model_fields)) - named == set()


def test_the_reference_names_every_command():
    page = read("docs/reference/cli.md")
    commands = typer.main.get_command(create_app()).commands
    assert [name for name in commands if not re.search(rf"`{name}[ `]", page)] == []


def links(page):
    here = ROOT / page
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", read(page)):
        yield (here.parent / name).resolve() if name else here, anchor


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_index_lists_every_page():
    listed = {target for target, _ in links("docs/README.md")}
    unlisted = [page for page in PAGES if (ROOT / page).resolve() not in listed]
    assert unlisted == ["README.md", "docs/README.md"]
