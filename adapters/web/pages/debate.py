"""A debate's page, and the stream that keeps it up to date in the browser."""

import asyncio
from contextlib import aclosing
from datetime import UTC, datetime

from fastapi import Response

from moothall.adapters.formats.phrases import spaced
from moothall.adapters.sse import Frames, event_stream, frame, interleaved
from moothall.adapters.web.forms import Form, new_once
from moothall.adapters.web.jinja import debate_url, url_with
from moothall.adapters.web.pages.unreadable import DebateRouter
from moothall.adapters.web.regions import Block, Regions
from moothall.adapters.web.routing import TheVisit, Visit, see_other
from moothall.adapters.web.transcript import page_of
from moothall.application.messages.overview import GetNextSteps
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.run import Run
from moothall.application.messages.streams import AskedSeat, WatchChanges, WatchDebate, WatchSeats
from moothall.application.messages.views import DebateView
from moothall.domain.errors import MoothallError, Refused
from moothall.domain.lifecycle import UNFINISHED

_GROWS_TO = 4
"""The last page keeps taking new turns while it is open, up to this many pages' worth."""
_REST_SECONDS = 0.2
"""The pause between two renderings, so that a burst of events causes only one."""

router = DebateRouter()


@router.page("/debates/{debate_id}", GetDebate)
def debate_page(
    visit: TheVisit, debate_id: str, page: int | None = None, sent: str = ""
) -> Response:
    return show(visit, visit.debate(debate_id), page, sent=sent)


def show(
    visit: Visit,
    debate: DebateView,
    number: int | None = None,
    form: Form | None = None,
    error: MoothallError | None = None,
    sent: str = "",
) -> Response:
    """An unfinished debate opens at its end, and a finished one at its start.

    `sent` names the form that was just recorded, whose draft the browser can now drop.
    """
    next_steps = visit.query(GetNextSteps(id=debate.stream))
    page = page_of(
        debate, next_steps.grouping, number or (None if debate.status in UNFINISHED else 1)
    )
    once = new_once()
    return visit.render_form(
        "debate.html",
        error,
        debate=debate,
        page=page,
        once=once,
        sent=sent,
        afterwards=bool(form and (form["verdict"] or form["turned_out"])),
        regions=Regions(visit, debate, next_steps, page, once).blocks(form),
    )


def after_command(visit: Visit, run: Run, sent: str = "") -> Response:
    """Go to the debate's page. If its run did not start, show the page with the reason."""
    debate = visit.debate(run.stream)
    if run.start_error:  # what was typed is on record, so the forms come back empty
        return show(visit, debate, error=Refused(str(run.start_error)), sent=sent)
    address = url_with(debate_url(debate), sent=sent)
    if sent == "sign-off":
        return see_other(f"{address}#sign-off")
    return see_other(f"{address}#now" if sent and debate.status in UNFINISHED else address)


@router.page("/debates/{debate_id}/live", WatchDebate)
def live(
    visit: TheVisit, debate_id: str, page: int = 1, grows: bool = False, once: str = ""
) -> Response:
    """It outlasts the debate, whose text may still be erased."""
    debate = visit.debate(debate_id)
    frames = _page_frames(visit, debate.stream, page, _GROWS_TO if grows else 1, once)
    if debate.status in UNFINISHED and not debate.by_hand:
        frames = interleaved(frames, _seat_frames(visit, debate.stream))
    return event_stream(visit.request, frames)


async def _page_frames(visit: Visit, stream: str, number: int, span: int, once: str) -> Frames:
    def render() -> tuple[DebateView, dict[str, list[Block]]]:
        debate, next_steps = visit.debate(stream), visit.query(GetNextSteps(id=stream))
        page = page_of(debate, next_steps.grouping, number, span)
        return debate, Regions(visit, debate, next_steps, page, once).blocks()

    sent: set[str] = set()
    async with aclosing(visit.query(WatchChanges(stream=stream))) as changes:
        async for _ in changes:
            debate, regions = await asyncio.to_thread(render)
            order = {name: [block.digest for block in blocks] for name, blocks in regions.items()}
            html = dict(block for blocks in regions.values() for block in blocks)
            new = {digest: str(html[digest]) for digest in html.keys() - sent}
            # Once its readable id is erased, that address no longer leads to it.
            moved = debate_url(debate) if debate.id == stream else None
            yield frame("page", {"moved": moved, "regions": order, "blocks": new})
            sent = set(html)
            await asyncio.sleep(_REST_SECONDS)


async def _seat_frames(visit: Visit, stream: str) -> Frames:
    async with aclosing(await asyncio.to_thread(visit.query, WatchSeats(id=stream))) as feed:
        async for seats in feed:
            yield frame("seats", list(map(_being_asked, seats)))


def _being_asked(asked: AskedSeat) -> dict[str, object]:
    """It gives the seconds elapsed, and no time of day, since the browser's clock may be wrong."""
    again = f" · asked again: {spaced(asked.setback)}" if asked.setback else ""
    return {
        "seat": asked.seat,
        "name": spaced(asked.seat),
        "note": asked.model + again,
        "words": asked.words,
        "seconds": max((datetime.now(UTC) - asked.since).total_seconds(), 0),
    }
