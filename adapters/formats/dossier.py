"""A debate as one printable HTML page that runs no script and loads no other file."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup

from moothall.adapters.formats import outcomes, oversight_phrases, phrases
from moothall.adapters.formats.finding_lines import FindingLines
from moothall.adapters.formats.markdown_html import markdown
from moothall.adapters.formats.printable import visible
from moothall.application.messages.dossier import Dossier
from moothall.application.messages.views import DebateView, Redaction
from moothall.domain.review.files import UNNAMED
from moothall.domain.values import DEFAULT_WORKSPACE


def to_html(dossier: Dossier) -> str:
    return _template().render(
        **vars(dossier),
        votes=_votes(dossier.debate) if dossier.debate else [],
        lines=dossier.debate and FindingLines(dossier.debate),
        links=_erasure_links(dossier.log.redactions if dossier.log else ()),
        flawed={problem.seq for problem in dossier.verification.problems},
        now=datetime.now(UTC).isoformat(),
        phrases=phrases,
        outcomes=outcomes,
        oversight=oversight_phrases,
        default_workspace=DEFAULT_WORKSPACE,
        unnamed=UNNAMED,
    )


@cache
def _template() -> Template:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(clock=phrases.clock, counted=phrases.counted, prose=_prose)
    source = files("moothall.adapters.formats").joinpath("dossier.html.jinja")
    return environment.from_string(source.read_text("utf-8"))


def _printable(value: object) -> str:
    words = visible(str(value))
    return Markup(words) if isinstance(value, Markup) else words


def _prose(words: str) -> Markup:
    return Markup('<div class="prose" dir="auto">{}</div>').format(
        markdown(visible(words), links=False)
    )


def _erasure_links(redactions: Iterable[Redaction]) -> dict[int, dict[int, str]]:
    """By event, the words of each link between a redaction and what it erased."""
    links: dict[int, dict[int, str]] = defaultdict(dict)
    for redaction in redactions:
        for part in redaction.parts:
            links[redaction.seq].setdefault(part.seq, part.what)
            links[part.seq][redaction.seq] = f"erased at {redaction.seq}"
    return links


def _votes(debate: DebateView) -> list[dict[str, object]]:
    """A row for each voter: its earlier ballots and the one that was counted."""
    decision = debate.decision
    if decision is None:
        return []
    rows: list[dict[str, object]] = []
    holders = {seat.name: seat.model for seat in debate.seats}
    for seat in (*decision.votes, *decision.absent):
        cast = [ballot for ballot in debate.ballots if ballot.seat == seat]
        final = decision.votes.get(seat)
        earlier = [ballot.vote for ballot in (cast[:-1] if final else cast)]
        models = dict.fromkeys(filter(None, map(phrases.model_of, cast)))
        rows.append(
            {
                "seat": seat,
                "model": ", then ".join(models) or holders.get(seat) or "",
                "earlier": earlier,
                "final": final,
                "changed": any(change.seat == seat for change in decision.changed_votes),
            }
        )
    return rows
