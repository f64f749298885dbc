"""The Jinja environment, with the filters and URL helpers that every template can use."""

import re
import zlib
from collections.abc import Mapping
from importlib.resources import files
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from moothall.adapters.formats import outcomes, oversight_phrases, phrases
from moothall.adapters.formats.finding_lines import FindingLines
from moothall.adapters.formats.markdown_html import markdown
from moothall.adapters.formats.votes import vote_paths
from moothall.adapters.web.forms import new_once
from moothall.adapters.web.turn_form import usual_task
from moothall.application.messages import commands, workspaces
from moothall.application.messages.agents import AddAgent, ListAgents
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.people import ListPeople
from moothall.application.messages.retention import RunRetention
from moothall.application.messages.views import DebateSummary
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.parsing.reply_parts import MAX_FINDINGS
from moothall.domain.values import DEFAULT_WORKSPACE, WHOLE_STORE

ASSETS = {file.name: file.read_bytes() for file in (files(__package__) / "static").iterdir()}

DOT_SEGMENTS = (".", "..")
_BADGE_CHARS = 14


def debate_url(debate: DebateSummary) -> str:
    """The debate's URL: by UUID if its id is a dot segment, which a browser would resolve away."""
    return f"/debates/{debate.stream if debate.id in DOT_SEGMENTS else debate.id}"


def url_with(path: str, fields: Mapping[str, object] | None = None, **changes: object) -> str:
    """The path with a query of those fields that are not blank."""
    query = urlencode(
        {name: value for name, value in {**(fields or {}), **changes}.items() if value}
    )
    return f"{path}?{query}" if query else path


def _static(name: str) -> str:
    return f"/static/{name}?v={zlib.crc32(ASSETS[name]):x}"


def sentence(message: str) -> Markup:
    """Format an error message, in which backticks mark the names of fields and commands."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.globals.update(
    static=_static,
    debate_url=debate_url,
    url_with=url_with,
    new_once=new_once,
    vote_paths=vote_paths,
    usual_task=usual_task,
    FindingLines=FindingLines,
    MAX_FINDINGS=MAX_FINDINGS,
    ListAgents=ListAgents,
    phrases=phrases,
    outcomes=outcomes,
    oversight=oversight_phrases,
    DOT_SEGMENTS=DOT_SEGMENTS,
    UNFINISHED=UNFINISHED,
    DEFAULT_WORKSPACE=DEFAULT_WORKSPACE,
    WHOLE_STORE=WHOLE_STORE,
    # A control is shown if `visit.caller.may` its command, in the workspace that it is about.
    commands=commands,
    workspaces=workspaces,
    AddAgent=AddAgent,
    ForkDebate=ForkDebate,
    ListPeople=ListPeople,
    RunRetention=RunRetention,
)
templates.tests.update(wordy=lambda choice: len(choice) > _BADGE_CHARS)
templates.filters.update(
    markdown=markdown,
    sentence=sentence,
    words=phrases.spaced,
    capitalised=phrases.capitalised,
    counted=phrases.counted,
    grouped="{:,}".format,
)
