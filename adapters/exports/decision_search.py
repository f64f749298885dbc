"""Search over the log and the decision files, in debate-hall's shape."""

from typing import TYPE_CHECKING, Any

from moothall.adapters.exports.decision_folder import decisions_on_file
from moothall.adapters.formats.debate_hall.threads import status_name, with_offset
from moothall.adapters.formats.outcomes import outcome_label
from moothall.application.messages.fields import parse
from moothall.application.messages.search import MAX_HITS, Hit, SearchWithFiles
from moothall.domain.lifecycle import Status

if TYPE_CHECKING:
    from moothall.application.app import Client


def search_decisions(
    client: "Client",
    query: str,
    limit: int = 10,
    min_score: float = 0.0,
    *,
    with_files: bool = True,
) -> dict[str, Any]:
    results = []
    if query.strip() and limit:
        files = decisions_on_file() if with_files else []
        request = parse(
            SearchWithFiles,
            files=files,
            query=query,
            limit=min(limit, MAX_HITS),
            min_score=min_score,
            snippets=False,
        )
        dates = {file.file: file.decided_at for file in files}
        hits = client.query(request).hits
        results = [_result(hit, dates.get(hit.file or "")) for hit in hits]
    return {"query": query, "count": len(results), "results": results}


def _result(hit: Hit, filed_date: str | None) -> dict[str, Any]:
    return {
        "thread_id": hit.id,
        "topic": hit.topic,
        "synthesis": hit.synthesis,
        "status": status_name(hit.status),
        "outcome": outcome_label(hit),
        "withdrawn": hit.status is Status.FORCE_CLOSED,
        **({"superseded_by": hit.superseded_by} if hit.superseded_by else {}),
        "score": hit.score,
        # The log dates an imported decision by its import; its file has the original date.
        "decided_at": filed_date or with_offset(hit.decided_at),
        "file_path": hit.file or "",
        **({"offline": True} if hit.offline else {}),
    }
