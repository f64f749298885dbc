"""The three GitHub tools, called on a desk's debate `d`."""

import asyncio

from moothall.adapters.mcp import github_tools
from moothall.adapters.mcp.tool import Session
from support.github_server import DISCUSSION, ISSUE, REPO

TARGETS = (ISSUE, DISCUSSION)


def _call(tool, desk, **fields):
    call = tool(**{"thread_id": "d", "repo": REPO, **fields}).call(Session(desk.client, None))
    return asyncio.run(call)


def sync(desk, target=ISSUE, **fields):
    fields = {"target_type": "issue" if target.isdigit() else "discussion", **fields}
    return _call(github_tools.SyncToGitHub, desk, target_id=target, **fields)


def ratify(desk, **fields):
    return _call(github_tools.RatifyRfc, desk, **{"adr_number": 7, **fields})


def interject(desk, comment, **fields):
    comment_id = str(comment.number) if comment.target.isdigit() else comment.id
    fields = {"target_id": comment.target, "comment_id": comment_id, **fields}
    return _call(github_tools.HumanInterject, desk, **fields)


def debate(desk, **fields):
    desk.open("fixed", **fields)
    for seat in ("Wind", "Wall", "Door"):
        desk.say(seat, f"Words of {seat}.")


def lose_reply(github, number):
    """That request from now is carried out, but its sender never hears of it."""
    lost = len(github.requests) + number
    github.after = lambda seen: seen == lost
