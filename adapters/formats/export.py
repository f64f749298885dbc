"""The formats that a debate is exported in, by name."""

import json
import re
from datetime import UTC, datetime
from enum import StrEnum

from moothall.adapters.formats.artifact import artifact_name, to_artifact
from moothall.adapters.formats.markdown import to_adr, to_markdown
from moothall.adapters.formats.octave.transcript import to_transcript
from moothall.application.inputs import DebateId, Request
from moothall.application.queries import GetDebate, GetLog, Queries
from moothall.domain.errors import InvalidInput
from moothall.domain.values import Value

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")
"""Control characters but tab and line feed, lone surrogates, and the marks that reorder text."""


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    ADR = "adr"
    ARTIFACT = "artifact"
    OCTAVE = "octave"
    BUNDLE = "bundle"


class ExportDebate(Request):
    id: DebateId
    format: Format = Format.JSON
    seal: bool = False


class Export(Value):
    file_name: str
    content: str


def to_json(document: object) -> str:
    """Readable in any script, and safe to print to a terminal."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def export(queries: Queries, request: ExportDebate) -> Export:
    if request.seal and request.format is not Format.OCTAVE:
        raise InvalidInput("Only the `octave` format can be sealed.")
    debate = queries.debate(GetDebate(id=request.id))
    match request.format:
        case Format.JSON:
            content = to_json(debate.model_dump(mode="json"))
            return Export(file_name=f"{debate.id}.json", content=content)
        case Format.MARKDOWN:
            return Export(file_name=f"{debate.id}.md", content=to_markdown(debate))
        case Format.ADR:
            return Export(file_name=f"{debate.id}-adr.md", content=to_adr(debate))
        case Format.OCTAVE:
            content = to_transcript(debate, seal=request.seal)
            return Export(file_name=f"{debate.id}.oct.md", content=content)
        case Format.BUNDLE:
            raise InvalidInput("A bundle is signed, so ask AuditService/ExportBundle for it.")
        case Format.ARTIFACT:
            now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
            artifact = to_artifact(debate, queries.log(GetLog(id=request.id)), now)
            return Export(file_name=artifact_name(debate, now), content=to_json(artifact))
