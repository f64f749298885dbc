"""Each debate's transcript and decision as Markdown resources."""

import re

from mcp import types

from moothall.adapters.formats.export import ExportDebate, Format, export
from moothall.application.app import Client
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ListDebates
from moothall.domain.errors import NotFound
from moothall.domain.lifecycle import Status
from moothall.domain.texts import shorten

_MARKDOWN = "text/markdown"
_URI = "moothall://debates/{thread_id}/"
_KINDS = {"transcript": Format.MARKDOWN, "decision": Format.ADR}

TEMPLATES = [
    types.ResourceTemplate(name=kind, uri_template=_URI + kind, mime_type=_MARKDOWN)
    for kind in _KINDS
]


def list_resources(client: Client, cursor: str | None) -> types.ListResourcesResult:
    page = client.query(parse(ListDebates, page_token=cursor))
    resources = [
        types.Resource(
            name=f"{debate.id} {kind}",
            description=shorten(debate.topic, 120),
            uri=_URI.format(thread_id=debate.id) + kind,
            mime_type=_MARKDOWN,
        )
        for debate in page.debates
        for kind in _KINDS
        if kind == "transcript" or debate.status in (Status.DECIDED, Status.STALEMATE)
    ]
    return types.ListResourcesResult(resources=resources, next_cursor=page.next_page_token)


def read_resource(client: Client, uri: str) -> types.ReadResourceResult:
    named = re.fullmatch(_URI.format(thread_id="([^/]+)") + f"({'|'.join(_KINDS)})", uri)
    if named is None:
        raise NotFound(f"A resource is {_URI}transcript or {_URI}decision.")
    text = export(client, parse(ExportDebate, id=named[1], format=_KINDS[named[2]])).content
    content = types.TextResourceContents(uri=uri, text=text, mime_type=_MARKDOWN)
    return types.ReadResourceResult(contents=[content])
