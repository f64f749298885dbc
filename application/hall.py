"""One hall: a store, and every use case over it."""

from collections.abc import Callable
from typing import Self

from moothall.application.access.gate import Gate
from moothall.application.agents.registry import Agents
from moothall.application.audit.auditor import Auditor
from moothall.application.audit.history import History
from moothall.application.audit.notary import Notary
from moothall.application.audit.notary_ports import Keyring
from moothall.application.audit.replaying import Replayer
from moothall.application.commands import CallOptions, PriceList
from moothall.application.erasure.matching import Matcher
from moothall.application.erasure.ports import Files
from moothall.application.erasure.sweeper import Sweeper
from moothall.application.feeds import Feeds
from moothall.application.following import Follower
from moothall.application.forking import Forker
from moothall.application.github.ports import Connect, Wording
from moothall.application.github.publisher import GitHub
from moothall.application.handlers import Commands
from moothall.application.importing import Importer
from moothall.application.lobby import Lobby
from moothall.application.models import Models
from moothall.application.numbering.directory import Directory
from moothall.application.ports import Queue, RunLocks, Store, Vault
from moothall.application.provider_ports import Providers
from moothall.application.queries import Queries
from moothall.application.reports.reporter import Reporter
from moothall.application.running.local import LocalRuns
from moothall.application.running.queued import QueuedRuns
from moothall.application.running.runner import Runner
from moothall.application.search.searcher import Searcher


class Hall:
    def __init__(
        self,
        store: Store,
        providers: Providers,
        locks: RunLocks,
        vault: Vault,
        keyring: Keyring,
        *,
        configured: CallOptions,
        prices: PriceList,
        concurrency: int,
        queue: Queue | None,
        queue_limit: int,
        github: Connect,
        github_wording: Wording,
        files: Callable[["Hall"], Files],
    ) -> None:
        self._store = store
        self.agents = Agents(store, providers, vault, configured)
        self.gate = Gate(store)
        self.follower = Follower(store)
        self.feeds = Feeds(store, self.follower)
        self.search = Searcher(store)
        models = Models(providers, self.agents)
        self.queries = Queries(store)
        self.lobby = Lobby(store, models)
        self.sweeper = Sweeper(store, self.queries, files(self))
        self.matcher = Matcher(store, self.sweeper)
        self.commands = Commands(store, models, configured, prices, self.sweeper, queue)
        self.importer = Importer(store, configured)
        self.directory = Directory(store)
        self.history = History(store)
        self.replayer = Replayer(store)
        self.reports = Reporter(store)
        local = LocalRuns(store, self.commands, models, locks, self.follower, concurrency)
        queued = queue and QueuedRuns(store, self.commands, locks, self.follower, queue)
        self.runner = Runner(
            store, self.commands, self.follower, local, queued or local, queue_limit
        )
        self.forker = Forker(store, models, self.commands, self.runner)
        self.auditor = Auditor(store)
        self.notary = Notary(store, keyring, self.auditor)
        self.github = GitHub(store, locks, github, github_wording)
        self.sweeper.catch_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()
