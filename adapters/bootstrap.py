"""The one place that wires the application to its adapters. Heavy imports wait until needed."""

import asyncio
import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import Settings, load_settings
from moothall.application.audit import restoring
from moothall.application.commands import Caller
from moothall.application.hall import Hall
from moothall.application.ports import Providers
from moothall.domain.errors import Damaged, Unavailable

_DATABASE = "moothall.db"


def open_hall(settings: Settings | None = None, providers: Providers | None = None) -> Hall:
    from moothall.adapters.formats.github_text import GitHubWording
    from moothall.adapters.formats.tracked_files import TrackedFiles
    from moothall.adapters.github.session import connect
    from moothall.adapters.store.keyring import FileKeyring
    from moothall.adapters.store.run_locks import FileRunLocks
    from moothall.adapters.store.sqlite import SqliteStore
    from moothall.adapters.store.vault import KeyFileVault

    settings = settings or load_settings()
    home = settings.home.expanduser()
    with _keeping_in(home):
        store = SqliteStore(home / _DATABASE)
    return Hall(
        store,
        providers or ProviderRegistry(settings),
        FileRunLocks(home / "runs"),
        KeyFileVault(home / "agents.key"),
        FileKeyring(home / "notary"),
        configured=settings,
        prices=settings.prices,
        concurrency=settings.concurrency,
        queue=None,
        queue_limit=settings.queue_limit,
        github=partial(connect, settings),
        github_wording=GitHubWording(),
        files=partial(TrackedFiles, lock=home / "files.lock"),
    )


def back_up(settings: Settings, target: Path) -> None:
    from moothall.adapters.store import backups

    with open_hall(settings):
        backups.back_up(settings.home.expanduser() / _DATABASE, target)


def restore(settings: Settings, backup: Path, command: restoring.Restore) -> restoring.Restored:
    """Opens no hall, since the store that is being replaced may be past opening."""
    from moothall.adapters.store import backups
    from moothall.adapters.store.keyring import FileKeyring
    from moothall.adapters.store.sqlite import SqliteStore

    home = settings.home.expanduser()
    with _keeping_in(home), TemporaryDirectory(dir=home) as folder:
        scratch, database = Path(folder, _DATABASE), home / _DATABASE
        backups.take_copy(backup, scratch)
        occupied, current = backups.is_occupied(database), None
        with ExitStack() as stores:
            store = stores.enter_context(closing(SqliteStore(scratch)))
            with suppress(Damaged):
                current = stores.enter_context(closing(SqliteStore(database)))
            install = partial(backups.install, scratch, database)
            keyring = FileKeyring(home / "notary")
            return restoring.restore(
                command, store, keyring, install, occupied=occupied, current=current
            )


def serve(settings: Settings) -> None:
    from moothall.adapters.http import server
    from moothall.adapters.http.app import create_app

    with open_hall(settings) as hall:
        app = create_app(hall, settings)
        _collect_garbage_seldom()
        server.serve(app, hall, settings)


def serve_mcp(hall: Hall, caller: Caller) -> None:
    from moothall.adapters.mcp.server import serve_on_stdio

    asyncio.run(serve_on_stdio(hall, caller))


def log_to_stderr(level: str) -> None:
    logger = logging.getLogger("moothall")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(level.upper())
    logger.propagate = False


def _collect_garbage_seldom() -> None:
    """By default a busy service keeps going through the SDKs' classes, none of them garbage."""
    gc.freeze()
    gc.set_threshold(50_000)


@contextmanager
def _keeping_in(home: Path) -> Iterator[None]:
    try:
        _prepare_home(home)
        yield
    except OSError as error:
        raise Unavailable(f"Cannot keep the store in {home}: {error.strerror}.") from None


def _prepare_home(home: Path) -> None:
    """Make the folder private and invisible to git, unless it is already in use for more."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(home.iterdir()):
        home.chmod(0o700)
        (home / ".gitignore").write_text("*\n")
    (home / _DATABASE).touch(mode=0o600)
