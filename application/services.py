"""One hall: a store, and every use case over it."""

from collections.abc import Callable
from typing import Self

from moothall.application.access.api_keys import ApiKeys
from moothall.application.agents.model_resolver import Models
from moothall.application.agents.registry import Agents
from moothall.application.audit.checkpoints import Checkpoints
from moothall.application.audit.replay import Replayer
from moothall.application.audit.verify import Auditor
from moothall.application.court_table.lookups import CourtTableLookups
from moothall.application.debates.fork import Forker
from moothall.application.debates.handlers import Commands
from moothall.application.debates.import_debate import Importer
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.erasure.redact_matching import Matcher
from moothall.application.github.publisher import GitHub
from moothall.application.messages.commands import CallOptions, PriceList
from moothall.application.ports.erasure import Files
from moothall.application.ports.github import Connect, Wording
from moothall.application.ports.providers import Providers
from moothall.application.ports.runs import Queue, RunLocks
from moothall.application.ports.signing import Keyring
from moothall.application.ports.store import Store
from moothall.application.ports.vault import Vault
from moothall.application.read_models.overview import Overviews
from moothall.application.read_models.past_states import History
from moothall.application.read_models.queries import Queries
from moothall.application.reports.reporter import Reporter
from moothall.application.runs.in_process import InProcessRuns
from moothall.application.runs.on_workers import WorkerRuns
from moothall.application.runs.runner import Runner
from moothall.application.search.searcher import Searcher
from moothall.application.streams.event_feeds import Feeds
from moothall.application.streams.log_poller import LogPoller


class Services:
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
        files: Callable[["Services"], Files],
    ) -> None:
        self._store = store
        self.agents = Agents(store, providers, vault, configured)
        self.api_keys = ApiKeys(store)
        self.poller = LogPoller(store)
        self.feeds = Feeds(store, self.poller)
        self.search = Searcher(store)
        models = Models(providers, self.agents)
        self.queries = Queries(store)
        self.overviews = Overviews(store, models)
        self.cleanup = Cleanup(store, self.queries, files(self))
        self.matcher = Matcher(store, self.cleanup)
        self.commands = Commands(store, models, configured, prices, self.cleanup, queue)
        self.importer = Importer(store, configured)
        self.court_table = CourtTableLookups(store)
        self.past_states = History(store)
        self.replayer = Replayer(store)
        self.reports = Reporter(store)
        local = InProcessRuns(store, self.commands, models, locks, self.poller, concurrency)
        queued = queue and WorkerRuns(store, self.commands, locks, self.poller, queue)
        self.runner = Runner(store, self.commands, self.poller, local, queued or local, queue_limit)
        self.forker = Forker(store, models, self.commands, self.runner)
        self.auditor = Auditor(store)
        self.checkpoints = Checkpoints(store, keyring, self.auditor)
        self.github = GitHub(store, locks, github, github_wording)
        self.cleanup.catch_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()
