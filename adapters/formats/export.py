"""The formats that a debate is exported in, by name."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING

from moothall.adapters.formats.artifact import artifact_name, to_artifact
from moothall.adapters.formats.markdown import to_adr, to_markdown
from moothall.adapters.formats.octave.transcript import to_transcript
from moothall.adapters.formats.printable import to_json
from moothall.adapters.formats.sarif import to_sarif
from moothall.application.messages.checkpoints import ExportBundle
from moothall.application.messages.dossier import GetDossier
from moothall.application.messages.fields import Count, DebateId, parse
from moothall.application.messages.queries import GetDebate, GetLog
from moothall.application.messages.requests import Request
from moothall.application.timestamps import iso_time
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.proofs.bundle import over_limit
from moothall.domain.scopes import Scope
from moothall.domain.values import Value

if TYPE_CHECKING:
    from moothall.application.app import Client


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    ADR = "adr"
    ARTIFACT = "artifact"
    OCTAVE = "octave"
    HTML = "html"
    BUNDLE = "bundle"
    SARIF = "sarif"


class ExportDebate(Request):
    needs, store_wide = Scope.READ, False

    id: DebateId
    format: Format = Format.JSON
    seal: bool = False
    withhold: tuple[Count, ...] = ()


class Export(Value):
    file_name: str
    content: str


def export_bundle(client: "Client", request: ExportBundle) -> Export:
    content = to_json(client.query(request).model_dump())
    if problem := over_limit(content.encode()):  # no verifier would take it
        raise Refused(problem)
    return Export(file_name=f"{request.id}.bundle.json", content=content)


def export(client: "Client", request: ExportDebate) -> Export:
    if request.seal and request.format is not Format.OCTAVE:
        raise InvalidInput("Only the `octave` format can be sealed.")
    if request.withhold and request.format is not Format.BUNDLE:
        raise InvalidInput("Only the `bundle` format can withhold a turn.")
    if request.format is Format.HTML:  # it reports the damage that stops every other format
        from moothall.adapters.formats.dossier import to_html

        content = to_html(client.query(GetDossier(id=request.id)))
        return Export(file_name=f"{request.id}.html", content=content)
    debate = client.query(GetDebate(id=request.id))
    match request.format:
        case Format.JSON:
            content = to_json(debate.model_dump(mode="json"))
            return Export(file_name=f"{debate.id}.json", content=content)
        case Format.MARKDOWN:
            return Export(file_name=f"{debate.id}.md", content=to_markdown(debate))
        case Format.ADR:
            return Export(file_name=f"{debate.id}-adr.md", content=to_adr(debate))
        case Format.SARIF:
            return Export(file_name=f"{debate.id}.sarif", content=to_json(to_sarif(debate)))
        case Format.OCTAVE:
            content = to_transcript(debate, seal=request.seal)
            return Export(file_name=f"{debate.id}.oct.md", content=content)
        case Format.BUNDLE:
            wanted = parse(ExportBundle, id=debate.id, withhold=request.withhold)
            return export_bundle(client, wanted)
        case Format.ARTIFACT:
            now = iso_time(datetime.now(UTC), "milliseconds")
            artifact = to_artifact(debate, client.query(GetLog(id=request.id)), now)
            return Export(file_name=artifact_name(debate, now), content=to_json(artifact))
