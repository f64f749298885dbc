from pathlib import Path

import pytest

from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import load_settings
from moothall.domain.errors import InvalidInput


def test_flags_beat_the_environment_which_beats_dotenv_which_beats_toml(monkeypatch):
    Path("moothall.toml").write_text("timeout=1\nattempts=1\nconcurrency=1\nmax_output_tokens=1")
    Path(".env").write_text("MOOTHALL_TIMEOUT=2\nMOOTHALL_ATTEMPTS=2\nMOOTHALL_CONCURRENCY=2\nX=1")
    monkeypatch.setenv("MOOTHALL_TIMEOUT", "3")
    monkeypatch.setenv("MOOTHALL_ATTEMPTS", "3")
    s = load_settings(timeout=4)
    assert (s.timeout, s.attempts, s.concurrency, s.max_output_tokens) == (4, 3, 2, 1)


@pytest.mark.parametrize(
    ("name", "line"), [("moothall.toml", "Timeout = 7"), (".env", "MOOTHALL_TIMEOUT=7")]
)
def test_files_saved_on_windows_work(name, line):
    Path(name).write_bytes(f"\ufeff{line}\r\n\r\n# caf\u00e9\r\n".encode())
    assert load_settings().timeout == 7


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("moothall.toml", b"\ntimeout = ", "not valid TOML"),
        ("moothall.toml", b"timeuot = 1", "timeuot"),
        ("moothall.toml", b"timeout = -1", "`timeout`"),
        ("moothall.toml", b"\x89PNG\r\n\x1a\n\x00", "not text"),
        ("moothall.toml", b'home = "~moothall-store"', "line 1: the setting `home` names no user"),
        ("moothall.toml", b"[prices.a]\ninput=1\n[prices.b]\ninput=1\noutput=1", "line 1: "),
        (".env", b"\x89PNG\r\n\x1a\n\x00", "not text"),
    ],
)
def test_a_bad_file_gets_its_cause_named(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(InvalidInput, match=cause):
        load_settings()


def test_the_store_is_in_the_enclosing_project_else_the_users_data_folder(monkeypatch, tmp_path):
    project = Path.cwd()
    (project / "deep").mkdir()
    monkeypatch.chdir(project / "deep")
    assert load_settings().home == project / ".moothall"
    monkeypatch.chdir(tmp_path)
    assert load_settings().home.name == "moothall"


@pytest.mark.parametrize("blank", ["", " "])
def test_a_blank_value_in_the_file_leaves_the_default(blank):
    Path("moothall.toml").write_text(f'home = "{blank}"\nhost = "{blank}"\ntimeout = "{blank}"')
    s = load_settings()
    assert (s.home, s.host, s.timeout) == (Path.cwd() / ".moothall", "127.0.0.1", None)


def test_a_relative_home_in_the_file_is_one_store_from_every_folder(monkeypatch):
    project = Path.cwd()
    Path("moothall.toml").write_text('home = "records"')
    (project / "deep").mkdir()
    for folder in (project, project / "deep"):
        monkeypatch.chdir(folder)
        assert load_settings().home.absolute() == project / "records"


@pytest.mark.parametrize(
    ("dotenv", "model"),
    [
        ("", "offline"),
        ("OPENAI_API_KEY=", "offline"),
        ("OPENAI_API_KEY=k", "openai:gpt-6.1-sol"),
        ("ANTHROPIC_API_KEY=k", "anthropic:claude-sonnet-5-6"),
        ("GOOGLE_API_KEY=k", "gemini:gemini-3.8-flash"),
        ("OPENROUTER_API_KEY=k", "openrouter:openai/gpt-6.1-sol"),
        ("GEMINI_API_KEY=k\nANTHROPIC_API_KEY=k\nOPENAI_API_KEY=k", "openai:gpt-6.1-sol"),
        ("OPENAI_API_KEY=k\nMOOTHALL_MODELS=ollama:a, ollama:b", "ollama:a"),
        ("OPENAI_API_KEY=k\nOPENAI_MODEL=small", "openai:small"),
    ],
)
def test_the_default_model(dotenv, model):
    Path(".env").write_text(dotenv)
    assert ProviderRegistry(load_settings()).default_model == model


def test_the_models_setting_is_a_list_or_names_between_commas(monkeypatch):
    Path("moothall.toml").write_text('models = ["ollama:a", "my agent"]\neffort = "low"')
    assert (list(load_settings().models), load_settings().effort) == (
        ["ollama:a", "my agent"],
        "low",
    )
    monkeypatch.setenv("MOOTHALL_MODELS", "ollama:b, my agent,")
    assert list(load_settings().models) == ["ollama:b", "my agent"]


@pytest.mark.parametrize(
    ("dotenv", "place"),
    [
        ('ANTHROPIC_API_KEY="hunter2', "line 1: ANTHROPIC_API_KEY"),
        ("A=1\n\n# mine\nOPENAI_API_KEY hunter2", "line 4: OPENAI_API_KEY"),
        ("OPENAI_API_KEY: hunter2", "line 1: OPENAI_API_KEY"),
        ("openai_api_key:hunter2", "line 1: OPENAI_API_KEY"),
        ("export GEMINI_API_KEY='hunter2", "line 1: GEMINI_API_KEY"),
        ("set OPENAI_API_KEY=hunter2", "line 1: OPENAI_API_KEY"),
        ('$env:OPENAI_API_KEY="hunter2"', "line 1: OPENAI_API_KEY"),
        ('A=1\r\nMOOTHALL_MODELS="a","hunter2"\r\n', "line 2: MOOTHALL_MODELS"),
        ('OTHER="open\nOPENAI_API_KEY="hunter2"', "line 2: OPENAI_API_KEY"),
    ],
)
def test_a_line_of_ours_that_cannot_be_read_is_named_and_not_quoted(dotenv, place):
    Path(".env").write_bytes(dotenv.encode())
    with pytest.raises(InvalidInput, match=place) as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "line",
    [
        "source other.sh",
        'OTHER="open',
        "OTHER: 1",
        "# OPENAI_API_KEY: later",
        "OPENAI_API_KEY",
        "MY_OPENAI_API_KEY is elsewhere",
        'NOTE="first\nOPENAI_API_KEY goes below\n"',
    ],
)
def test_other_lines_stop_nothing(line):
    Path(".env").write_text(f"{line}\nMOOTHALL_TIMEOUT=7\n")
    assert load_settings().timeout == 7
