"""From tiers, prompt and context files to a command, with nothing run."""

import os
from pathlib import Path
from typing import get_args

import pytest

from moothall.adapters.mcp.tiers.schema import Service
from moothall.adapters.providers.http.services import SERVICES
from moothall.domain.errors import MoothallError
from support.tiers import isolate, plan, tier, write, write_tiers

CLEAN = """standard:
  wind: &claude {provider: cli, cli: claude, model: big, cli_args: {verbose: true, n: 2, x: false}}
  wall: {provider: openrouter, model: vendor/m, timeout: 500}
  door: {<<: *claude, timeout: 90}
  settings:
  unknown: ignored
"""
BOMB = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 9)}]}}\n" for n in range(12)
)


@pytest.fixture(autouse=True)
def _no_user_files(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)


def refusal(**arguments):
    with pytest.raises(MoothallError) as raised:
        plan(**arguments)
    return str(raised.value)


def test_the_first_tiers_file_that_exists_wins(monkeypatch, tmp_path):
    def wind():
        return plan().command.seats["Wind"]

    monkeypatch.setenv("DEBATE_HALL_TIERS_FILE", str(tmp_path / "named.yaml"))
    assert wind() == "default"
    places = [tmp_path / "user/.debate-hall/tiers.yaml", "tiers.yaml", tmp_path / "named.yaml"]
    for number, path in enumerate(places):
        write_tiers(path, standard=tier(f"v{number}"))
        assert wind() == f"openrouter:v{number}/wind"


def test_an_unknown_tier_is_answered_with_the_known_ones():
    assert refusal(tier="fast").endswith("and no tiers.yaml; choose from standard.")
    write_tiers(premium=tier())
    assert refusal(tier="fast").endswith("tiers.yaml; choose from premium, standard.")
    assert plan().command.seats["Wind"] == "default"


def test_a_file_saved_on_windows_reads_like_a_clean_one():
    write("tiers.yaml", CLEAN)
    clean = plan().command
    assert clean.seats["Door"] == "cli:claude:big"
    assert clean.prompting.arguments["Door"] == ("--verbose", "--n", "2")
    assert (clean.settings.timeout, clean.timeouts) == (120, {"Wall": 120, "Door": 90})
    Path("tiers.yaml").write_bytes(CLEAN.replace("\n", "\r\n").encode("utf-8-sig"))
    assert plan().command == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("  wall", "\twall"), "not valid YAML at line 3"),
        (CLEAN.replace("  wall", "  well"), "`standard wall` is required"),
        (CLEAN.replace("cli: claude, ", ""), "`standard wind` needs `cli`"),
        (CLEAN.replace("openrouter", "pigeon"), "`standard wall provider` is not valid"),
        (CLEAN.replace("n: 2", "n: [2]"), "`standard wind cli_args` may hold only"),
        (CLEAN.replace("settings:", "settings: {max_turns: 0}"), "settings max_turns`"),
        (CLEAN.replace("standard", "Standard"), "`Standard` at the top"),
        (CLEAN.replace("ignored", "2026-13-45"), "a date, number, escape or tag"),
        (CLEAN.replace("ignored", r'"\U99999999"'), "a date, number, escape or tag"),
        (CLEAN.replace("ignored", "\x01"), "control character at line 6"),
        ("standard: fast", "`standard` must be a block"),
        ("- standard", "top-level keys"),
        ("a: !!python/name:os.getcwd", "not valid YAML at line 1"),
        ("a: &a [*a]", "expands to more than"),
        (BOMB, "expands to more than"),
        ("[" * 600, "nested too deeply"),
        ("# padding\n" * 100_000, "over the limit"),
    ],
    ids=lambda value: value[-25:],
)
def test_a_bad_file_is_named_with_its_fault(text, cause):
    path = write("tiers.yaml", text)
    message = refusal()
    assert path in message
    assert cause in message


def test_a_tier_can_name_every_provider():
    assert set(get_args(Service)) == set(SERVICES)


def test_a_brief_comes_from_the_agent_file_and_then_the_prompt_file(monkeypatch, tmp_path):
    door = {"provider": "offline", "role": "Chief Architect", "prompt_file": "safe"}
    write_tiers(standard=tier(roles={"door": door}))
    assert "no prompt file for Door at prompts" in refusal()
    write(".hestai-sys/library/agents/chief-architect.oct.md", "HestAI's.")

    def brief():
        return plan().command.prompting.briefs["Door"]

    for path in (tmp_path / "user/.debate-hall/prompts", Path("prompts")):
        write(path / "door-safe.oct.md", f"From {path}.")
        assert brief() == f"From {path}."
    monkeypatch.setenv("HESTAI_INTEGRATION", "True")
    assert brief() == "HestAI's."
    write("agents/chief-architect.oct.md", "The project's.")
    assert brief() == "The project's."


def test_a_prompt_file_may_be_a_path():
    paths = {"wind": "./own.md", "wall": write("own.md", "Mine.")}
    roles = {seat: {"provider": "offline", "prompt_file": path} for seat, path in paths.items()}
    write_tiers(standard=tier(roles=roles))
    assert plan().command.prompting.briefs == {"Wind": "Mine.", "Wall": "Mine."}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"mode": "fixed"}, "standard, speed or raci"),
        ({"topic": " "}, "`topic` is blank"),
        ({"primer_tier": "all"}, "`primer_tier` is not valid"),
        ({"context_files": ["/a"] * 21}, "the limit is 20"),
        ({"mode": "raci"}, "needs `raci_config`"),
        ({"mode": "raci", "raci_config": {"responsible": "A"}}, "`accountable` is required"),
        ({"mode": "raci", "raci_config": {"responsible": "A", "accountable": " a "}}, "differ"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    assert cause in refusal(**arguments)


def test_context_files_that_cannot_be_used_are_reported(tmp_path):
    good = write(tmp_path / "good.md", "\ufeffFacts.")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "binary").write_bytes(b"\xff\xfe")
    names = ("pipe", "binary", "missing", "project", "project/../good.md", "x" * 5000, "a\0")
    bad = ["good.md", write("empty", "\n"), *(f"{tmp_path}/{name}" for name in names)]
    planned = plan(context_files=[*bad, good])
    assert [(d.name, d.text) for d in planned.command.context] == [(good, "Facts.")]
    assert [entry["reason"][:8] for entry in planned.skipped] == ["skipped:"] * len(bad)


def test_context_is_cut_by_the_file_and_in_all():
    sizes = [5000, *[10_001] * 11]
    planned = plan(context_files=[write(f"{n}.md", "я" * size) for n, size in enumerate(sizes)])
    assert [len(d.text) for d in planned.command.context] == [5000, *[10_000] * 9, 5000]
    assert "first 5,000" in planned.skipped[-2]["reason"]
    assert "limit of 100,000" in planned.skipped[-1]["reason"]


def test_a_fallback_with_no_key_does_not_stop_the_run():
    write_tiers(standard=tier(fallback={"enabled": True}))
    planned = plan()
    assert planned.command.fallback is None
    assert "OPENROUTER_API_KEY" in planned.warnings[0]
