"""The one place that wires the application to its adapters. Heavy imports wait until needed."""

import asyncio
import logging
import sys
from functools import partial
from pathlib import Path

from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import Settings, load_settings
from moothall.application.commands import Caller
from moothall.application.hall import Hall
from moothall.application.ports import Providers
from moothall.domain.errors import Unavailable


def open_hall(settings: Settings | None = None, providers: Providers | None = None) -> Hall:
    from moothall.adapters.formats.github_text import GitHubWording
    from moothall.adapters.formats.tracked_files import TrackedFiles
    from moothall.adapters.github.session import connect
    from moothall.adapters.store.run_locks import FileRunLocks
    from moothall.adapters.store.sqlite import SqliteStore
    from moothall.adapters.store.vault import KeyFileVault

    settings = settings or load_settings()
    home = settings.home.expanduser()
    try:
        _prepare_home(home)
        store = SqliteStore(home / "moothall.db")
    except OSError as error:
        raise Unavailable(f"Cannot keep the store in {home}: {error.strerror}.") from None
    return Hall(
        store,
        providers or ProviderRegistry(settings),
        FileRunLocks(home / "runs"),
        KeyFileVault(home / "agents.key"),
        configured=settings,
        prices=settings.prices,
        concurrency=settings.concurrency,
        github=partial(connect, settings),
        github_wording=GitHubWording(),
        files=partial(TrackedFiles, lock=home / "files.lock"),
    )


def serve(settings: Settings, port: int) -> None:
    from moothall.adapters.http.server import serve_on_loopback

    with open_hall(settings) as hall:
        serve_on_loopback(hall, port)


def serve_mcp(hall: Hall, caller: Caller) -> None:
    from moothall.adapters.mcp.server import serve_on_stdio

    asyncio.run(serve_on_stdio(hall, caller))


def log_to_stderr(level: str) -> None:
    logger = logging.getLogger("moothall")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(level.upper())
    logger.propagate = False


def _prepare_home(home: Path) -> None:
    """Make the folder private and invisible to git, unless it is already in use for more."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(home.iterdir()):
        home.chmod(0o700)
        (home / ".gitignore").write_text("*\n")
    (home / "moothall.db").touch(mode=0o600)
