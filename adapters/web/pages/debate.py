"""A debate's page, and the stream that keeps it up to date in the browser.

Both are made of the same regions, each a list of blocks of HTML. A block is known by its digest,
so the browser is sent only what it lacks, and what has not changed is left as the reader has it.
"""

import asyncio
import hashlib
from contextlib import aclosing
from typing import Any, NamedTuple

from fastapi import Response
from markupsafe import Markup

from moothall.adapters.sse import Frames, event_stream, frame
from moothall.adapters.web.forms import Form, new_once
from moothall.adapters.web.jinja import debate_url, templates
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit, see_other
from moothall.adapters.web.transcript import Page, page_of
from moothall.application.messages.overview import GetNextSteps, NextSteps
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.run import Run
from moothall.application.messages.streams import WatchChanges, WatchDebate
from moothall.application.messages.views import DebateView
from moothall.domain.errors import MoothallError, Refused
from moothall.domain.lifecycle import UNFINISHED

_GROWS_TO = 4
"""The last page keeps taking new turns while it is open, up to this many pages' worth."""
_REST_SECONDS = 0.2
"""The pause between two renderings, so that a burst of events causes only one."""

router = PageRouter()


class Block(NamedTuple):
    digest: str
    html: Markup


@router.page("/debates/{debate_id}", GetDebate)
def debate_page(visit: TheVisit, debate_id: str, page: int | None = None) -> Response:
    return show(visit, visit.debate(debate_id), page)


def show(
    visit: Visit,
    debate: DebateView,
    number: int | None = None,
    form: Form | None = None,
    error: MoothallError | None = None,
) -> Response:
    """Render the page. An unfinished debate opens at its end, and a finished one at its start."""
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
        signing=bool(form and form["verdict"]),
        regions=_regions(visit, debate, next_steps, page, form or Form(), once),
    )


def after_command(visit: Visit, run: Run, anchor: str = "") -> Response:
    """Go to the debate's page. If its run did not start, show the page with the reason."""
    debate = visit.debate(run.stream)
    if run.start_error:  # what was typed is on record, so the forms come back empty
        return show(visit, debate, error=Refused(str(run.start_error)))
    return see_other(debate_url(debate) + (anchor if debate.status in UNFINISHED else ""))


@router.page("/debates/{debate_id}/live", WatchDebate)
def live(
    visit: TheVisit, debate_id: str, page: int = 1, grows: bool = False, once: str = ""
) -> Response:
    """It outlasts the debate, whose text may still be erased."""
    stream = visit.debate(debate_id).stream
    span = _GROWS_TO if grows else 1
    return event_stream(visit.request, _frames(visit, stream, page, span, once))


async def _frames(visit: Visit, stream: str, number: int, span: int, once: str) -> Frames:
    def render() -> tuple[DebateView, dict[str, list[Block]]]:
        debate, next_steps = visit.debate(stream), visit.query(GetNextSteps(id=stream))
        page = page_of(debate, next_steps.grouping, number, span)
        return debate, _regions(visit, debate, next_steps, page, Form(), once)

    sent: set[str] = set()
    async with aclosing(visit.query(WatchChanges(stream=stream))) as changes:
        async for _ in changes:
            debate, regions = await asyncio.to_thread(render)
            order = {name: [block.digest for block in blocks] for name, blocks in regions.items()}
            html = dict(block for blocks in regions.values() for block in blocks)
            new = {digest: str(html[digest]) for digest in html.keys() - sent}
            yield frame("page", {"title": debate.title, "regions": order, "blocks": new})
            sent = set(html)
            await asyncio.sleep(_REST_SECONDS)


def _regions(
    visit: Visit, debate: DebateView, next_steps: NextSteps, page: Page, form: Form, once: str
) -> dict[str, list[Block]]:
    context = {
        "visit": visit,
        "debate": debate,
        "next_steps": next_steps,
        "form": form,
        "once": once,
    }
    parts: Any = templates.get_template("debate_regions.html").make_module(context)
    oversight: Any = templates.get_template("oversight/debate.html").make_module(context)
    transcript = []
    for heading, items in page.sections:
        transcript += [parts.phase(heading, items[0]), *map(parts.entry, items)]
    regions = {
        "heading": [parts.heading()],
        "lead": [oversight.holds(), parts.notices(), parts.decision(), parts.question()],
        "sign-off": [oversight.sign_off()],
        "transcript": [*(transcript or [parts.silence()]), parts.pager(page)],
        "now": [oversight.hidden_replies(), parts.now()],
        "forms": [
            parts.speak(),
            parts.pick(),
            parts.close(),
            parts.interject(),
            oversight.give_seat(),
        ],
        "about": [parts.seats(), parts.facts()],
    }
    return {
        name: [_block(html) for html in blocks if html.strip()] for name, blocks in regions.items()
    }


def _block(html: Markup) -> Block:
    return Block(hashlib.blake2b(html.encode(), digest_size=8).hexdigest(), html)
