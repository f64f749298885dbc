"""The formats that a debate is exported in, by name."""

from datetime import UTC, datetime
from enum import StrEnum

from moothall.adapters.formats.artifact import artifact_name, to_artifact
from moothall.adapters.formats.markdown import to_adr, to_markdown
from moothall.adapters.formats.octave.transcript import to_transcript
from moothall.adapters.formats.printable import to_json
from moothall.application.audit.checkpoints import Checkpoints
from moothall.application.messages.checkpoints import ExportBundle
from moothall.application.messages.fields import Count, DebateId, Query, parse
from moothall.application.messages.queries import GetDebate, GetLog
from moothall.application.reports.dossier import compile_dossier
from moothall.application.services import Services
from moothall.application.timestamps import iso_time
from moothall.domain.errors import InvalidInput, Refused
from moothall.domain.proofs.bundle import excess
from moothall.domain.values import Value


class Format(StrEnum):
    JSON = "json"
    MARKDOWN = "markdown"
    ADR = "adr"
    ARTIFACT = "artifact"
    OCTAVE = "octave"
    HTML = "html"
    BUNDLE = "bundle"


class ExportDebate(Query):
    id: DebateId
    format: Format = Format.JSON
    seal: bool = False
    withhold: tuple[Count, ...] = ()


class Export(Value):
    file_name: str
    content: str


def export_bundle(notary: Checkpoints, request: ExportBundle) -> Export:
    content = to_json(notary.bundle(request).model_dump())
    if problem := excess(content.encode()):  # no verifier would take it
        raise Refused(problem)
    return Export(file_name=f"{request.id}.bundle.json", content=content)


def export(hall: Services, request: ExportDebate) -> Export:
    if request.seal and request.format is not Format.OCTAVE:
        raise InvalidInput("Only the `octave` format can be sealed.")
    if request.withhold and request.format is not Format.BUNDLE:
        raise InvalidInput("Only the `bundle` format can withhold a turn.")
    if request.format is Format.HTML:  # it reports the damage that stops every other format
        from moothall.adapters.formats.dossier import to_html

        content = to_html(compile_dossier(hall.auditor, hall.queries, hall.reports, request.id))
        return Export(file_name=f"{request.id}.html", content=content)
    debate = hall.queries.debate(GetDebate(id=request.id))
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
            wanted = parse(ExportBundle, id=debate.id, withhold=request.withhold)
            return export_bundle(hall.checkpoints, wanted)
        case Format.ARTIFACT:
            now = iso_time(datetime.now(UTC), "milliseconds")
            artifact = to_artifact(debate, hall.queries.log(GetLog(id=request.id)), now)
            return Export(file_name=artifact_name(debate, now), content=to_json(artifact))
