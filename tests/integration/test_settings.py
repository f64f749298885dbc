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
        ("moothall.toml", "timeout = 1".encode("utf-16"), "not UTF-8"),
        ("moothall.toml", b'home = "~moothall-store"', "line 1: the setting `home` names no user"),
        ("moothall.toml", b"[prices.a]\ninput=1\n[prices.b]\ninput=1\noutput=1", "line 1: "),
        (".env", "A=1".encode("utf-16"), "not UTF-8"),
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
        ("OPENAI_API_KEY=k", "openai:gpt-5"),
        ("OPENAI_API_KEY=k\nOPENAI_MODEL=small", "openai:small"),
    ],
)
def test_the_default_model(dotenv, model):
    Path(".env").write_text(dotenv)
    assert ProviderRegistry(load_settings()).default_model == model
