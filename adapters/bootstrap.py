"""The one place that wires the application to its adapters. Heavy imports wait until needed."""

from __future__ import annotations

import asyncio
import gc
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from pydantic import SecretStr

from moothall.adapters.log_handlers import LibraryMessages
from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import Settings, load_settings
from moothall.adapters.stop_signals import on_signals
from moothall.application.logging import log
from moothall.application.messages.audit import Restore, Restored, Verification
from moothall.application.messages.caller import Caller
from moothall.application.ports.providers import Providers
from moothall.domain.errors import Damaged, NewerVersion, NotFound, Refused, Unavailable
from moothall.domain.events.fields import Actor

if TYPE_CHECKING:
    from fastapi import FastAPI

    from moothall.adapters.store.postgres.store import PostgresStore
    from moothall.application.app import Application, Client
    from moothall.application.ports.runs import Queue, RunLocks
    from moothall.application.ports.store import Store

_DATABASE = "moothall.db"
_CLEANUP = Caller(Actor(kind="runner", name="moothall", via="cleanup"))
"""Reads a debate in order to rewrite its exported files after an erasure."""


def open_application(
    settings: Settings | None = None,
    providers: Providers | None = None,
    *,
    queue: Queue | None = None,
) -> Application:
    """With a `queue`, workers run the debates; otherwise this process does."""
    from moothall.adapters.context.documents import text_of
    from moothall.adapters.exports.tracked_files import TrackedFiles
    from moothall.adapters.formats.github_text import GitHubWording
    from moothall.adapters.github.session import connect
    from moothall.adapters.keys import rfc3161
    from moothall.adapters.keys.signing_key import FileKeyring
    from moothall.adapters.keys.token_vault import KeyFileVault
    from moothall.adapters.store.sqlite.read_only import is_read_only
    from moothall.adapters.webhook_sender import HttpSender
    from moothall.application.app import Application, Stamping
    from moothall.application.services import Services

    settings = settings or load_settings()
    home = settings.home
    with _keeping_in(home):
        read_only = not settings.database_url and is_read_only(home / _DATABASE)
        store, locks = _open_store(settings, home, read_only)
    files = TrackedFiles(home / "files.lock", lambda: application.client(_CLEANUP))
    services = Services(
        store,
        providers or ProviderRegistry(settings),
        locks,
        KeyFileVault(home / "agents.key"),
        FileKeyring(home / "notary"),
        configured=settings,
        prices=settings.prices,
        concurrency=settings.concurrency,
        queue=queue,
        queue_limit=settings.queue_limit,
        github=partial(connect, settings),
        github_wording=GitHubWording(),
        files=files,
        time_authority=rfc3161,
        read_document=text_of,
        webhook_sender=HttpSender(allow_private=settings.webhook_allow_private),
        webhook_delays=settings.webhook_retry_seconds,
        company_sign_in=settings.oidc_issuer is not None,
    )
    url = settings.timestamp_url
    stamping = Stamping(url, settings.timestamp_seconds) if url else None
    application: Application = Application(
        services,
        read_only=read_only,
        stamping=stamping,
        retention_seconds=settings.retention_seconds,
    )
    try:
        application.finish_pending_work()
    except BaseException:
        application.close()
        raise
    return application


def back_up(settings: Settings, target: Path) -> None:
    from moothall.adapters.store.sqlite import backups

    _require_sqlite(settings)
    with open_application(settings):
        backups.back_up(settings.home / _DATABASE, target)


def restore(settings: Settings, backup: Path, command: Restore) -> Restored:
    """Opens no application, since the store that is being replaced may be past opening."""
    from moothall.adapters.keys.signing_key import FileKeyring
    from moothall.adapters.store.sqlite import backups
    from moothall.adapters.store.sqlite.store import SqliteStore
    from moothall.application.audit import restore as restoring
    from moothall.application.services import PROJECTIONS

    _require_sqlite(settings)
    home = settings.home
    with _keeping_in(home), TemporaryDirectory(dir=home) as folder:
        scratch, database = Path(folder, _DATABASE), _database_in(home)
        backups.take_copy(backup, scratch)
        occupied, current = backups.is_occupied(database), None
        with ExitStack() as stores:
            store = stores.enter_context(closing(SqliteStore(scratch)))
            with suppress(Damaged, NewerVersion):
                current = stores.enter_context(closing(SqliteStore(database)))
            install = partial(backups.install, scratch, database)
            keyring = FileKeyring(home / "notary")
            return restoring.restore(
                command, store, PROJECTIONS, keyring, install, occupied=occupied, current=current
            )


def migrate(settings: Settings, url: SecretStr) -> Verification:
    """The source is the SQLite file in the home, even if a database URL is already set."""
    from moothall.adapters.store.sqlite.store import SqliteStore
    from moothall.application.services import PROJECTIONS

    home = settings.home
    if not (home / _DATABASE).is_file():
        raise NotFound(f"There is no SQLite store in {home} to copy.")
    with closing(_open_postgres(url)) as target, _keeping_in(home):
        from moothall.adapters.store.postgres.copying import copy_store

        with closing(SqliteStore(home / _DATABASE)) as source:
            return copy_store(source, target, PROJECTIONS)


def serve(settings: Settings) -> None:
    from moothall.adapters.http import server

    with open_application(settings, queue=_open_queue(settings)) as application:
        app = web_app(application, settings)
        _collect_garbage_seldom()
        server.serve(app, application, settings)


def web_app(application: Application, settings: Settings) -> FastAPI:
    from moothall.adapters.http.app import create_app
    from moothall.adapters.keys.token_vault import KeyFileVault
    from moothall.adapters.mcp.over_http import mcp_router
    from moothall.adapters.web.dashboard import Dashboard

    dashboard = Dashboard(KeyFileVault(settings.home / "agents.key"), settings)
    mcp = mcp_router(application, settings.mcp_wait_seconds)
    return create_app(application, settings, dashboard, mcp)


def work(settings: Settings) -> None:
    """Run queued debates until SIGTERM or Ctrl-C, and then drain."""
    if not (settings.database_url and _open_queue(settings)):
        raise Refused(
            "Workers need PostgreSQL: set MOOTHALL_DATABASE_URL. On SQLite, `moothall serve` "
            "runs the debates itself."
        )
    from moothall.adapters.http.worker_metrics import serving_metrics
    from moothall.adapters.store.postgres.connecting import Address
    from moothall.adapters.store.postgres.worker import DebateWorker

    async def until_stopped(application: Application, worker: DebateWorker) -> None:
        working = asyncio.create_task(worker.work())

        def stop() -> None:
            application.drain(settings.drain_seconds)
            working.cancel()

        on_signals(stop, "SIGINT", "SIGTERM", "SIGBREAK")
        log.info("working", places=settings.worker_runs)
        with suppress(asyncio.CancelledError), application.timestamping():
            await working
        await application.aclose()

    async def with_metrics(application: Application, worker: DebateWorker) -> None:
        async with serving_metrics(application, settings):
            await until_stopped(application, worker)

    with open_application(settings) as application:
        address = Address(settings.database_url)
        worker = DebateWorker(address, application.run_job, settings.worker_runs)
        _collect_garbage_seldom()
        # The usual loop everywhere but on Windows, whose own loop psycopg refuses.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(with_metrics(application, worker))


def serve_mcp(client: Client, wait_seconds: float | None = None, *, core: bool = False) -> None:
    from moothall.adapters.mcp.server import serve_on_stdio

    _collect_garbage_seldom()
    asyncio.run(serve_on_stdio(client, wait_seconds, core=core))


def serve_tui(
    settings: Settings, caller: Caller, models: Sequence[str], artifacts: Path | None
) -> str | None:
    """The id of the debate that quitting paused, if any."""
    from moothall.adapters.tui.app import run_on_terminal

    providers = ProviderRegistry(settings)
    with open_application(settings, providers) as application:
        return run_on_terminal(
            application.client(caller), models or [providers.default_model], artifacts
        )


def log_to_stderr(level: str) -> None:
    logger = logging.getLogger("moothall")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(level.upper())
    logger.propagate = False
    logging.getLogger().handlers = [LibraryMessages()]
    logging.captureWarnings(True)


def _collect_garbage_seldom() -> None:
    """Stop the collector from scanning the SDKs' classes again and again in a busy service."""
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()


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


def _database_in(home: Path) -> Path:
    (home / _DATABASE).touch(mode=0o600)
    return home / _DATABASE


def _open_store(settings: Settings, home: Path, read_only: bool) -> tuple[Store, RunLocks]:
    from moothall.adapters.store.sqlite.read_only import ReadOnlyStore
    from moothall.adapters.store.sqlite.run_locks import FileRunLocks
    from moothall.adapters.store.sqlite.store import SqliteStore

    if read_only:
        return ReadOnlyStore(home / _DATABASE), FileRunLocks(home / "runs")
    if settings.database_url:
        store = _open_postgres(settings.database_url)
        return store, store.run_locks
    return SqliteStore(_database_in(home)), FileRunLocks(home / "runs")


def _open_postgres(url: SecretStr) -> PostgresStore:
    _require_driver()
    from moothall.adapters.store.postgres.store import PostgresStore

    return PostgresStore(url)


def _open_queue(settings: Settings) -> Queue | None:
    """Only a server or a worker pays for importing Procrastinate, and makes its tables."""
    if not settings.database_url:
        return None
    _require_driver()
    from moothall.adapters.store.postgres.queue import SCHEMA, JobQueue
    from moothall.adapters.store.postgres.store import PostgresStore

    PostgresStore(settings.database_url, [SCHEMA]).close()
    return JobQueue()


def _require_driver() -> None:
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise Refused("PostgreSQL needs its driver: pip install 'moothall[postgres]'.")


def _require_sqlite(settings: Settings) -> None:
    if settings.database_url:
        raise Refused(
            "`backup` and `restore` are for SQLite, and the database URL selects PostgreSQL; "
            "use pg_dump and pg_restore."
        )
