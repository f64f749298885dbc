"""Home, the list of debates, and search."""

from typing import Annotated

from fastapi import Path, Query, Response

from moothall.adapters.web.debate_form import model_choices
from moothall.adapters.web.jinja import DOT_SEGMENTS, debate_url
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit, see_other
from moothall.application.messages.court_table import GetDiscussion
from moothall.application.messages.fields import MAX_COUNT, parse
from moothall.application.messages.overview import GetOverview
from moothall.application.messages.queries import GetDebate, ListDebates
from moothall.application.messages.search import MAX_HITS, Hit, Search
from moothall.domain.errors import InvalidInput

PAGE_SIZE = 25
_MOST_WAITING = 100

router = PageRouter()


@router.page("/", GetOverview)
def home(visit: TheVisit, more: bool = False) -> Response:
    """`more` lengthens what is waiting for the caller, which no other page lists."""
    overview = visit.query(GetOverview())
    own = visit.query(GetOverview(limit=_MOST_WAITING)) if more else overview
    return visit.render(
        "home.html", overview=overview, own=own, more=more, models=model_choices(visit)
    )


@router.page("/discussions", ListDebates)
def debates(visit: TheVisit, status: str = "", before: str = "", workspace: str = "") -> Response:
    query = parse(
        ListDebates,
        status=status or None,
        page_token=before or None,
        limit=PAGE_SIZE,
        workspace=workspace or None,
    )
    found = visit.query(query)
    return visit.render(
        "debates.html", found=found, status=status, before=before, workspace=workspace
    )


@router.page("/discussions/{number}", GetDebate)
def numbered(visit: TheVisit, number: Annotated[int, Path(ge=0, le=MAX_COUNT)]) -> Response:
    """Court Table's address for a debate."""
    stream = visit.query(GetDiscussion(number=number)).stream
    return see_other(debate_url(visit.debate(stream)))


@router.page("/search", Search)
def search(
    visit: TheVisit,
    q: str = "",
    page: Annotated[int, Query(ge=1, le=MAX_HITS // PAGE_SIZE)] = 1,
    workspace: str = "",
) -> Response:
    end = page * PAGE_SIZE
    hits, refusal = [], None
    try:
        if q.strip():
            limit = min(end + 1, MAX_HITS)
            hits = visit.query(
                parse(Search, query=q, limit=limit, workspace=workspace or None)
            ).hits
    except InvalidInput as error:
        refusal = error
    shown = [(hit, _url_of(visit, hit)) for hit in hits[end - PAGE_SIZE : end]]
    return visit.render_form(
        "search.html",
        refusal,
        q=q,
        hits=shown,
        page=page,
        more=len(hits) > end,
        workspace=workspace,
    )


def _url_of(visit: Visit, hit: Hit) -> str:
    if hit.id in DOT_SEGMENTS:
        return debate_url(visit.debate(hit.id))
    return f"/debates/{hit.id}"
