import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, Phase, settings

from support.api import Api
from support.browser import chromium, new_tab
from support.command_line import CommandLine
from support.desk import Desk
from support.github_server import TOKEN, GitHubServer
from support.mcp_client import mcp_client
from support.model_server import ModelServer
from support.postgres import Cluster

KEY = "sk-test-0123456789abcdef"
PROVIDER_PREFIXES = ("OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_", "OLLAMA_", "OPENROUTER_")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking over a real store takes minutes
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=2000)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No test sees the developer's keys, settings, store or screen."""
    for name in list(os.environ):
        if name.startswith(
            (
                "MOOTHALL_",
                "FORCE_COLOR",
                "COLUMNS",
                "GITHUB_",
                "DEBATE_HALL_",
                "HESTAI_",
                "PG",
                *PROVIDER_PREFIXES,
            )
        ):
            monkeypatch.delenv(name)
    project = tmp_path / "project"
    (project / ".git").mkdir(parents=True)
    monkeypatch.chdir(project)


@pytest.fixture
def server(monkeypatch, isolated):
    with ModelServer() as server:
        server.key = KEY
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server


@pytest.fixture
def github(monkeypatch, isolated):
    """Ask for it before `desk`, which reads the settings."""
    with GitHubServer() as github:
        monkeypatch.setenv("GITHUB_API_URL", github.url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield github


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def desk(home, server, request):
    with Desk(home) as desk:
        desk.tampered = bool(request.node.get_closest_marker("tampers"))
        yield desk
        desk.replay_all()


@pytest.fixture(scope="session")
def postgres():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def own_postgres():
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def database_url(postgres):
    url = postgres.new_database()
    yield url
    postgres.drop_database(url)


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, monkeypatch, isolated):
    """Runs a test on each database. Ask for it before `desk` and `api`."""
    if request.param == "postgres":
        monkeypatch.setenv("MOOTHALL_DATABASE_URL", request.getfixturevalue("database_url"))
    return request.param


@pytest.fixture
def moothall(home):
    command_line = CommandLine(home)
    yield command_line
    command_line.stop_all()


@pytest.fixture
def api(moothall, server):
    return Api(moothall)


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_tab(browser):
    """`open_tab(origin, **options)` gives a Tab; the options are those of a Playwright context."""
    with ExitStack() as tabs:
        yield lambda origin, **options: tabs.enter_context(new_tab(browser, origin, **options))


@pytest.fixture
def start_mcp(home):
    with ExitStack() as servers:
        yield lambda **environment: servers.enter_context(mcp_client(home, **environment))


@pytest.fixture
def mcp(start_mcp):
    """Ask for `server` first, or the process starts without its address."""
    return start_mcp()
