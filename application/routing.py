"""Which use case answers each command and query."""

from collections.abc import Callable
from functools import partial
from typing import Any

from moothall.application import catalogue
from moothall.application.agents.seats_held import seats_held
from moothall.application.audit.rebuild import rebuild
from moothall.application.debates.estimate import estimate
from moothall.application.erasure.retention import list_holds
from moothall.application.messages import (
    agents,
    api_keys,
    audit,
    checkpoints,
    court_table,
    diff,
    dossier,
    erasure,
    evaluation,
    github,
    imports,
    overview,
    past_states,
    people,
    queries,
    reports,
    retention,
    search,
    streams,
    webhooks,
    workspaces,
)
from moothall.application.messages.caller import Caller
from moothall.application.messages.estimate import EstimateDebate
from moothall.application.messages.requests import Request
from moothall.application.read_models.diff import compare
from moothall.application.reports.dossier import compile_dossier
from moothall.application.services import IN_PLACE, ON_DEMAND, Services

Handlers = dict[type[Request], Callable[[Any, Caller], Any]]


def command_handlers(s: Services) -> Handlers:
    """All but the commands that change a debate, which are the runner's."""
    return {
        agents.AddAgent: s.agents.execute,
        agents.EditAgent: s.agents.execute,
        agents.DuplicateAgent: s.agents.execute,
        agents.RemoveAgent: s.agents.execute,
        agents.AdoptAgent: s.agents.adopt,
        agents.ForgetTokens: s.agents.forget_tokens,
        agents.PingAgent: s.agents.ping,
        api_keys.CreateApiKey: s.api_keys.create,
        api_keys.RevokeApiKey: s.api_keys.revoke,
        audit.Rebuild: lambda *_: rebuild(s.store, IN_PLACE, ON_DEMAND),
        checkpoints.MakeCheckpoint: lambda command, _: s.checkpoints.checkpoint(command),
        checkpoints.TimestampLog: lambda command, _: s.timestamps.stamp(command.url),
        erasure.RedactMatching: s.matcher.execute,
        erasure.FinishErasures: lambda _, caller: s.cleanup.sweep_for(caller),
        evaluation.Evaluate: s.evaluator.run,
        github.SyncDebate: s.github.sync,
        github.RatifyDebate: s.github.ratify,
        github.InterjectComment: s.github.interject,
        imports.ImportDebate: s.importer.execute,
        people.EndSessions: s.sessions.end_all,
        people.ErasePerson: s.person_requests.erase,
        retention.RunRetention: s.retention.run,
        webhooks.AddWebhook: s.webhooks.add,
        webhooks.RemoveWebhook: s.webhooks.remove,
        webhooks.ResendDeliveries: s.webhooks.resend,
        workspaces.CreateWorkspace: s.workspaces.execute,
        workspaces.GrantAccess: s.workspaces.execute,
        workspaces.RevokeAccess: s.workspaces.execute,
        workspaces.SetPolicy: s.workspaces.execute,
    }


def query_handlers(s: Services) -> Handlers:
    same_for_all: dict[type[Request], Callable[[Any], Any]] = {
        api_keys.ListApiKeys: s.api_keys.list,
        audit.Verify: s.checkpoints.verify_store,
        audit.VerifyWithProgress: lambda query: s.checkpoints.verify_store(query, query.progress),
        audit.Replay: s.replayer.replay,
        checkpoints.GetVerifierKey: s.checkpoints.verifier_key,
        checkpoints.VerifyCheckpoint: s.checkpoints.verify_checkpoint,
        checkpoints.ExportBundle: s.timestamps.bundle,
        checkpoints.VerifyBundle: s.timestamps.verify_bundle,
        court_table.ListNumberedAgents: s.court_table.agents,
        court_table.GetNumberedAgent: s.court_table.agent,
        court_table.GetNumber: s.court_table.number,
        court_table.ListDiscussions: s.court_table.discussions,
        court_table.GetDiscussion: s.court_table.discussion,
        court_table.GetDiscussionAt: s.court_table.discussion_at,
        court_table.GetDiscussionLog: s.court_table.log,
        court_table.PlanRetry: s.court_table.plan_retry,
        court_table.WatchDiscussion: s.discussions.watch,
        court_table.AwaitRetry: s.discussions.await_retry,
        diff.DiffDebates: partial(compare, s.queries),
        dossier.GetDossier: lambda q: compile_dossier(s.auditor, s.queries, s.reports, q.id),
        erasure.TrackExport: lambda query: s.cleanup.exporting(query.id),
        evaluation.ListEvaluations: s.evaluations.listing,
        evaluation.GetEvaluation: s.evaluations.report,
        evaluation.CompareEvaluations: s.evaluations.comparison,
        imports.FindImported: lambda query: s.importer.unchanged(query.stamps),
        overview.GetNextSteps: s.overviews.next_steps,
        overview.GetDefaultModel: lambda _: s.models.default,
        past_states.GetDebateAt: s.past_states.debate_at,
        past_states.GetEvents: s.past_states.events,
        past_states.GetPrompt: s.past_states.prompt,
        people.ListPeople: s.sessions.people,
        people.ExportPerson: s.person_requests.export,
        queries.GetLog: s.queries.log,
        queries.ListDebates: s.queries.debates,
        queries.ListProtocols: catalogue.protocols,
        queries.ReadMessage: catalogue.intake,
        reports.ReportDecisions: s.reports.decisions,
        reports.ReportInterventions: s.reports.interventions,
        reports.ReportUsage: s.reports.usage,
        reports.ReportAgreement: s.reports.agreement,
        reports.ReportUsageBy: s.reports.usage_by,
        reports.ReportTrackRecord: s.reports.track_record,
        reports.CountBlindVotes: s.reports.blind_votes,
        reports.CountDecisions: s.reports.count_decisions,
        reports.CountInterventions: s.reports.count_interventions,
        retention.ListHolds: partial(list_holds, s.store),
        search.Search: s.search.find,
        search.SearchWithFiles: lambda query: s.search.find(query, query.files),
        search.FindSimilar: lambda q: s.search.similar(q.topic, q.options, q.context),
        streams.WatchChanges: lambda query: s.poller.changes(query.stream),
        webhooks.ListWebhooks: s.webhooks.list,
        webhooks.ListDeliveries: s.webhooks.deliveries,
    }
    handlers = {kind: _for_any_caller(answer) for kind, answer in same_for_all.items()}
    return {
        **handlers,
        agents.ListAgents: lambda query, caller: s.agents.list(query, caller.within()),
        agents.FindSeatsHeld: partial(seats_held, s.store),
        overview.GetOverview: s.overviews.overview,
        queries.GetDebate: s.queries.debate,
        workspaces.ListWorkspaces: s.workspaces.list,
        streams.WatchDebate: s.feeds.of_debate,
        streams.WatchLog: s.feeds.of_log,
        streams.WatchSeats: s.seats.watch,
        evaluation.EstimateEvaluation: s.evaluator.estimate,
        EstimateDebate: partial(estimate, s.store, s.opener),
    }


def _for_any_caller(answer: Callable[[Any], Any]) -> Callable[[Any, Caller], Any]:
    return lambda query, _: answer(query)
