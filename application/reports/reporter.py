"""The reports across debates. Each reads one snapshot, and one that lists does so row by row."""

from collections import Counter

from moothall.application.messages import reports
from moothall.application.messages.reports import Lines
from moothall.application.ports.store import Store
from moothall.application.projections.catch_up import up_to_date
from moothall.application.read_models.loading import load_afresh
from moothall.application.reports.agreement import AGREEMENT, agreement_lines
from moothall.application.reports.blind_votes import BLIND_VOTES, blind_votes
from moothall.application.reports.decisions import DECISIONS, decision_line
from moothall.application.reports.interventions import (
    INTERVENTIONS,
    Intervention,
    intervention_at,
    intervention_line,
)
from moothall.application.reports.track_record import TRACK_RECORD, track_record_lines
from moothall.application.reports.usage import USAGE, usage_lines
from moothall.application.reports.usage_groups import grouped_usage

REPORTS = (DECISIONS, INTERVENTIONS, USAGE, AGREEMENT, BLIND_VOTES, TRACK_RECORD)


class Reporter:
    def __init__(self, store: Store) -> None:
        self._store = store

    def decisions(self, query: reports.ReportDecisions) -> Lines[reports.DecisionLine]:
        with up_to_date(self._store, DECISIONS) as snapshot:
            rows = snapshot.report(DECISIONS.name)
            for fact in rows.facts(query.period.span, skip=query.skip, unlisted=False):
                yield decision_line(snapshot, fact.stream)

    def interventions(self, query: reports.ReportInterventions) -> Lines[reports.InterventionLine]:
        with up_to_date(self._store, INTERVENTIONS) as snapshot:
            for fact in snapshot.report(INTERVENTIONS.name).facts(
                query.period.span, skip=query.skip
            ):
                yield intervention_line(snapshot, fact.stream, Intervention.read(fact.doc))

    def usage(self, query: reports.ReportUsage) -> Lines[reports.UsageLine]:
        with up_to_date(self._store, USAGE) as snapshot:
            totals = USAGE.totals(snapshot, query.period.span)
        yield from usage_lines(totals)[query.skip :]

    def agreement(self, query: reports.ReportAgreement) -> Lines[reports.AgreementLine]:
        with up_to_date(self._store, AGREEMENT) as snapshot:
            totals = AGREEMENT.totals(snapshot, query.period.span)
        yield from agreement_lines(totals)[query.skip :]

    def usage_by(self, query: reports.ReportUsageBy) -> Lines[reports.GroupedUsageLine]:
        with up_to_date(self._store, USAGE) as snapshot:
            lines = grouped_usage(snapshot, query.period.span, query.by)
        yield from lines[query.skip :]

    def track_record(self, query: reports.ReportTrackRecord) -> Lines[reports.TrackRecordLine]:
        with up_to_date(self._store, TRACK_RECORD) as snapshot:
            rows = snapshot.report(TRACK_RECORD.name)
            lines = track_record_lines(rows.facts(query.period.span, unlisted=False))
        yield from lines[query.skip :]

    def blind_votes(self, query: reports.CountBlindVotes) -> reports.BlindVotes:
        with up_to_date(self._store, BLIND_VOTES) as snapshot:
            return blind_votes(snapshot, query.period.span)

    def count_decisions(self, query: reports.CountDecisions) -> Counter[tuple[str, str]]:
        with up_to_date(self._store, DECISIONS) as snapshot:
            return Counter(
                snapshot.report(DECISIONS.name).count_by_day(query.period.span, as_decisions=True)
            )

    def count_interventions(self, query: reports.CountInterventions) -> Counter[tuple[str, str]]:
        with up_to_date(self._store, INTERVENTIONS) as snapshot:
            return Counter(snapshot.report(INTERVENTIONS.name).count_by_day(query.period.span))

    def interventions_in(self, debate_id: str) -> list[reports.InterventionLine]:
        """All of one debate's, but for those that it copied from its origin."""
        with self._store.reading() as snapshot:
            debate = load_afresh(snapshot, debate_id)
            found = filter(None, (intervention_at(debate, each) for each in debate.history))
            return [intervention_line(snapshot, debate.stream, each) for each in found]
