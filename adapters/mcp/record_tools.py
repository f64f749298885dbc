"""The tools that find, read and check what was decided."""

from moothall.adapters.exports.decision_search import search_decisions
from moothall.adapters.formats.debate_hall import threads
from moothall.adapters.formats.debate_hall.decision_record import decision_record
from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.mcp.tool import BlockingTool, Result, Session
from moothall.application.messages import queries
from moothall.application.messages.audit import Verify
from moothall.application.messages.fields import parse
from moothall.application.messages.search import Search
from moothall.domain.lifecycle import Status
from moothall.domain.texts import shorten

_TOPIC_CHARS = 200


class ExtractDecisionRecord(BlockingTool):
    """Read a finished thread's decision, with each role's words and the votes."""

    name = "extract_decision_record"
    sends = queries.GetDebate
    effect = "reads"

    thread_id: str

    def run(self, session: Session) -> Result:
        return decision_record(session.debate(self.thread_id))


class SearchDecisions(BlockingTool):
    """Find earlier decisions, best first. The top score is 1."""

    name = "search_decisions"
    sends = Search
    effect = "reads"

    query: str
    limit: int = 10
    min_score: float = 0.0

    def run(self, session: Session) -> Result:
        return search_decisions(
            session.client, **vars(self), with_files=session.client.caller.local
        )


class ListDebates(BlockingTool):
    """List threads, newest first. status: active, paused, synthesis, stalemate, exhaustion or
    force_closed."""

    name = "list_debates"
    sends = queries.ListDebates
    effect = "reads"

    status: str | None = None
    limit: int = 20
    page_token: str | None = None

    def run(self, session: Session) -> Result:
        own = next((s for s in Status if threads.status_name(s) == self.status), self.status)
        page = session.client.query(parse(queries.ListDebates, **vars(self) | {"status": own}))
        shown = {"protocol", "offline", "imported_from", "turn_count", "updated_at"}
        debates = [
            {
                "thread_id": debate.id,
                "topic": shorten(debate.topic, _TOPIC_CHARS),
                "status": threads.status_name(debate.status),
                "outcome": outcome_label(debate),
                **debate.model_dump(mode="json", include=shown),
                **({"superseded_by": debate.superseded_by} if debate.superseded_by else {}),
            }
            for debate in page.debates
        ]
        return {"count": len(debates), "debates": debates, "next_page_token": page.next_page_token}


class VerifyDebate(BlockingTool):
    """Check that a thread's record, or every thread's, has not been altered."""

    name = "verify_debate"
    sends = Verify
    effect = "reads"

    thread_id: str | None = None

    def run(self, session: Session) -> Result:
        return session.client.query(parse(Verify, id=self.thread_id)).model_dump(mode="json")
