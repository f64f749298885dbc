"""The Audit pages: the timeline, the checks, a speaker's prompt, and what can be downloaded."""

import shlex
from functools import partial
from typing import Literal

from fastapi import Response

from moothall.adapters.formats.event_phrases import event_line
from moothall.adapters.formats.export import ExportDebate, export
from moothall.adapters.web.downloads import attachment
from moothall.adapters.web.pages.unreadable import DebateRouter, if_readable
from moothall.adapters.web.routing import TheVisit, Visit
from moothall.adapters.web.transcript import page_of
from moothall.application.messages.audit import Replay, Verify
from moothall.application.messages.checkpoints import GetVerifierKey
from moothall.application.messages.fields import parse
from moothall.application.messages.overview import GetNextSteps
from moothall.application.messages.past_states import GetDebateAt, GetEvents, GetPrompt
from moothall.domain.errors import Damaged, NotFound, Refused

EVENTS_A_PAGE = 15

router = DebateRouter()


@router.page("/debates/{debate_id}/audit", GetEvents)
def timeline(
    debate_id: str, visit: TheVisit, at: int | None = None, page: int | None = None
) -> Response:
    try:
        found = visit.query(parse(GetEvents, id=debate_id, around=at, limit=EVENTS_A_PAGE))
        then = visit.query(parse(GetDebateAt, id=debate_id, at=at or found.version))
    except (Damaged, NotFound):  # the checks find a debate that damage hides, and say where it is
        return checks(debate_id, visit)
    except Refused as error:
        return _withheld(visit, debate_id, error)
    return visit.render(
        "audit/timeline.html",
        debate=then,
        deleted_since=bool(found.redactions) and visit.debate(then.stream).deleted,
        events=found.events,
        version=found.version,
        said=page_of(then, visit.query(GetNextSteps(id=then.stream)).grouping, page),
        event_line=partial(event_line, redactions=found.redactions),
        redactions=found.redactions,
    )


@router.page("/debates/{debate_id}/audit/verify", Verify)
def checks(debate_id: str, visit: TheVisit) -> Response:
    verification = visit.query(parse(Verify, id=debate_id))
    replay, why_not_replayed = None, None
    try:
        replay = visit.query(parse(Replay, id=debate_id))
    except (Damaged, NotFound):
        why_not_replayed = "The record is damaged, so its events could not be walked again."
    except Refused as error:
        return _withheld(visit, debate_id, error)
    return visit.render(
        "audit/checks.html",
        debate=if_readable(visit, debate_id),
        debate_id=debate_id,
        verification=verification,
        replay=replay,
        why_not_replayed=why_not_replayed,
    )


@router.page("/debates/{debate_id}/audit/prompts/{index}", GetPrompt)
def prompt(debate_id: str, index: int, visit: TheVisit) -> Response:
    shown = visit.query(parse(GetPrompt, id=debate_id, index=index))
    debate = visit.debate(debate_id)
    return visit.render("audit/prompt.html", debate=debate, prompt=shown)


@router.page("/debates/{debate_id}/audit/events/{seq}/prompt", GetPrompt)
def prompt_of_event(debate_id: str, seq: int, visit: TheVisit) -> Response:
    shown = visit.query(parse(GetPrompt, id=debate_id, event=seq))
    return visit.render("audit/prompt.html", debate=visit.debate(debate_id), prompt=shown)


@router.page("/debates/{debate_id}/audit/download", GetVerifierKey)
def evidence(debate_id: str, visit: TheVisit) -> Response:
    debate = visit.debate(debate_id)
    key = visit.query(GetVerifierKey()).key
    file_name = _saved_as(f"{debate.id}.bundle.json")
    command = shlex.join(["moothall", "verify", "--bundle", file_name, "--key", key])
    return visit.render("audit/evidence.html", debate=debate, key=key, command=command)


@router.page("/debates/{debate_id}/audit/download/{kind}", ExportDebate)
def download(debate_id: str, kind: Literal["bundle", "dossier"], visit: TheVisit) -> Response:
    request = parse(ExportDebate, id=debate_id, format="html" if kind == "dossier" else kind)
    file = export(visit.client, request)
    headers = attachment(_saved_as(file.file_name))
    return Response(file.content, headers=headers, media_type="application/octet-stream")


def _withheld(visit: Visit, debate_id: str, error: Refused) -> Response:
    """The whole record is refused to one who has yet to give a blind reply."""
    return visit.render_form("audit/withheld.html", error, debate=visit.debate(debate_id))


def _saved_as(file_name: str) -> str:
    """The name that a browser saves it under: no leading dot. The command shown must match."""
    return file_name.lstrip(".")
