"""debate-hall's three GitHub tools, with its arguments and result keys. Each blocks."""

from typing import Any

from moothall.adapters.settings import load_settings
from moothall.application.commands import Caller
from moothall.application.github_messages import InterjectComment, RatifyDebate, SyncDebate
from moothall.application.hall import Hall
from moothall.application.inputs import parse
from moothall.domain.errors import Refused

_OFF = ("false", "0", "no", "off", "disabled")


def github_sync_debate(
    hall: Hall,
    caller: Caller,
    *,
    thread_id: str,
    repo: str,
    target_id: str,
    target_type: str = "discussion",
) -> dict[str, Any]:
    _require_enabled()
    command = parse(
        SyncDebate, id=thread_id, repo=repo, target_id=target_id, target_type=target_type
    )
    synced = hall.github.sync(command, caller)
    return {
        "thread_id": thread_id,
        "synced_count": synced.posted,
        **synced.model_dump(include={"comment_ids", "target_type", "target_id"}),
        **({"discussion_number": synced.discussion_number} if synced.posted else {}),
    }


def ratify_rfc(
    hall: Hall,
    caller: Caller,
    *,
    thread_id: str,
    repo: str,
    adr_number: int,
    target_id: str | None = None,
    adr_path: str = "docs/adr/",
) -> dict[str, Any]:
    """`target_id` is unused, as it is in debate-hall."""
    _require_enabled()
    command = parse(RatifyDebate, id=thread_id, repo=repo, adr_number=adr_number, adr_path=adr_path)
    ratified = hall.github.ratify(command, caller)
    return {"thread_id": thread_id, **ratified.model_dump(exclude={"id"})}


def human_interject(
    hall: Hall, caller: Caller, *, thread_id: str, repo: str, target_id: str, comment_id: str
) -> dict[str, Any]:
    _require_enabled()
    command = parse(
        InterjectComment, id=thread_id, repo=repo, target_id=target_id, comment_id=comment_id
    )
    interjected = hall.github.interject(command, caller)
    return {"thread_id": thread_id, **interjected.model_dump(exclude={"id"})}


def _require_enabled() -> None:
    if load_settings().github_tools_enabled.lower() in _OFF:
        raise Refused("The GitHub tools are switched off by GITHUB_TOOLS_ENABLED.")
