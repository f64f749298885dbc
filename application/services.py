"""Every use case, wired to one store. Transports reach them only through `app.Client`."""

from collections.abc import Sequence
from copy import copy
from typing import Self

from moothall.application.access.api_keys import ApiKeys
from moothall.application.access.reach import Reach
from moothall.application.access.sessions import Sessions
from moothall.application.access.workspaces import WorkspaceAdmin
from moothall.application.agents.model_resolver import Models
from moothall.application.agents.registry import Agents
from moothall.application.audit.checkpoints import Checkpoints
from moothall.application.audit.merkle_projection import MERKLE_TREE
from moothall.application.audit.replay import Replayer
from moothall.application.audit.trusted_time import Timestamps
from moothall.application.audit.verify import Auditor
from moothall.application.court_table.discussion_summary import DISCUSSIONS
from moothall.application.court_table.id_projection import IDS
from moothall.application.court_table.lookups import CourtTableLookups
from moothall.application.court_table.watch import DiscussionWatcher
from moothall.application.debates.handlers import Commands
from moothall.application.debates.import_debate import Importer
from moothall.application.debates.open import Opener
from moothall.application.erasure.cleanup import Cleanup
from moothall.application.erasure.person_request import PersonRequests
from moothall.application.erasure.redact_matching import Matcher
from moothall.application.erasure.retention import Retention
from moothall.application.evaluation.evaluator import Evaluator
from moothall.application.evaluation.report import EvaluationReports
from moothall.application.github.publisher import GitHub
from moothall.application.messages.commands import CallOptions, PriceList
from moothall.application.ports.documents import ReadDocument
from moothall.application.ports.erasure import Files
from moothall.application.ports.github import Connect, Wording
from moothall.application.ports.providers import Providers
from moothall.application.ports.rows import Within
from moothall.application.ports.runs import Queue, RunLocks
from moothall.application.ports.signing import Keyring, TimeAuthority
from moothall.application.ports.store import Store
from moothall.application.ports.vault import Vault
from moothall.application.ports.webhooks import Sender
from moothall.application.read_models.narrowed_store import NarrowedStore
from moothall.application.read_models.overview import Overviews
from moothall.application.read_models.past_states import PastStates
from moothall.application.read_models.projections import AGENTS, DEBATES, SEARCH
from moothall.application.read_models.queries import Queries
from moothall.application.reports.reporter import REPORTS, Reporter
from moothall.application.runs.dispatch import Dispatch
from moothall.application.runs.in_process import InProcessRuns
from moothall.application.runs.on_workers import WorkerRuns
from moothall.application.runs.runner import Runner
from moothall.application.runs.seat_feed import SeatFeed
from moothall.application.search.searcher import Searcher
from moothall.application.streams.event_feeds import Feeds
from moothall.application.streams.log_poller import LogPoller
from moothall.application.webhooks.admin import WebhookAdmin
from moothall.application.webhooks.courier import Courier

IN_PLACE = (DEBATES, AGENTS)
"""Every command reads these projections, so they are brought up to date when a store is opened."""
ON_DEMAND = (SEARCH, MERKLE_TREE, IDS, DISCUSSIONS, *REPORTS)
"""Each of these is brought up to date when it is read."""
PROJECTIONS = (*IN_PLACE, *ON_DEMAND)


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
        files: Files,
        time_authority: TimeAuthority,
        read_document: ReadDocument,
        webhook_sender: Sender,
        webhook_delays: Sequence[float],
        company_sign_in: bool = False,
    ) -> None:
        self.poller = poller = LogPoller(store)
        self._read_from(store)
        self.api_keys = ApiKeys(store, locked=company_sign_in)
        self.sessions = Sessions(store, self.api_keys)
        self.workspaces = WorkspaceAdmin(store)
        self.reach = Reach(store)
        self.agents = Agents(store, providers, vault, configured)
        self.models = Models(providers, self.agents)
        self.feeds = Feeds(store, poller)
        self.cleanup = Cleanup(store, self.queries, files)
        self.matcher = Matcher(store, self.cleanup)
        self.retention = Retention(store, self.cleanup)
        self.person_requests = PersonRequests(store, self.cleanup)
        self.opener = Opener(self.models, configured, prices, read_document)
        self.commands = Commands(store, self.models, configured, self.opener, self.cleanup, queue)
        self.importer = Importer(store, configured)
        self.runs = InProcessRuns(store, self.commands, self.models, locks, poller, concurrency)
        self.seats = SeatFeed(store, poller, self.runs.words)
        self.dispatch: Dispatch = (
            WorkerRuns(store, self.commands, locks, poller, queue) if queue else self.runs
        )
        self.runner = Runner(store, self.commands, self.dispatch, queue_limit)
        self.evaluator = Evaluator(
            store, self.opener, self.commands, self.runner, locks, min(concurrency, queue_limit)
        )
        self.auditor = Auditor(store, PROJECTIONS)
        self.checkpoints = Checkpoints(store, keyring, self.auditor)
        self.timestamps = Timestamps(store, keyring, self.checkpoints, time_authority)
        self.github = GitHub(store, locks, github, github_wording)
        self.webhooks = WebhookAdmin(store, vault, self.cleanup)
        self.courier = Courier(store, vault, locks, webhook_sender, webhook_delays)

    def within(self, workspaces: Within) -> Self:
        """The same use cases, but those that list and count read only these workspaces."""
        narrowed = copy(self)
        narrowed._read_from(NarrowedStore(self.store, workspaces))
        return narrowed

    def _read_from(self, store: Store) -> None:
        self.store = store
        self.queries = Queries(store)
        self.overviews = Overviews(store)
        self.past_states = PastStates(store)
        self.search = Searcher(store)
        self.reports = Reporter(store)
        self.court_table = CourtTableLookups(store)
        self.discussions = DiscussionWatcher(store, self.court_table, self.poller)
        self.evaluations = EvaluationReports(store)
        self.replayer = Replayer(store)
