"""The form for a person's turn: what it says the turn is for, and reading what was filled in."""

import json

from moothall.adapters.web.forms import Form
from moothall.application.messages.views import DebateView
from moothall.domain.errors import InvalidInput
from moothall.domain.parsing.reply_parts import MAX_FINDINGS
from moothall.domain.protocols.wind_wall_door import DIALECTIC
from moothall.domain.review.files import UNNAMED
from moothall.domain.review.quotations import Material

_BY_HAND = {
    ("consult", "question"): "Put the question to the advisor, with what they need to know.",
    ("consult", "answer"): "Answer the question: your advice first, then the reasons and caveats.",
    ("consult", "discussion"): "Ask or answer whatever is still unclear, or close the debate.",
    ("committee", "brief"): "Brief the members: what is put to them, and what they need to know.",
    ("committee", "go_nogo"): "Say whether this is ready to go ahead. A later vote replaces yours.",
    ("committee", "vote"): "Say which way you lean, and why. A later vote replaces yours.",
    ("committee", "review"): "Say what is sound, what must change and what is missing, and vote.",
}
_VOICES = {seat.name: seat.brief for seat in DIALECTIC.seats}


def usual_task(protocol: str, phase: str, seat: str | None) -> str:
    """A protocol that is driven by hand prompts no model, and so has no task on record."""
    voice = _VOICES.get(seat or "") if protocol in ("fixed", "mediated") else None
    return _BY_HAND.get((protocol, phase)) or voice or "Add to the debate, or answer what was said."


def turn_from(form: Form, debate: DebateView) -> dict[str, str | None]:
    """The fields of a SubmitTurn."""
    vote = form.text("own_answer") or form.text("vote") or _ranking(form) or _verdicts(form)
    content = _findings(form, debate) if form["lists_findings"] else form["content"]
    return {
        "seat": form.text("guest") or form["seat"],
        "vote": vote,
        "content": None if vote and not content.strip() else content,
        "phase": form.text("phase"),
    }


def _ranking(form: Form) -> str | None:
    seats: list[str] = []
    for field in form.all("place"):
        if (seat := form[field]) in seats:
            raise InvalidInput(f"{seat} can have only one place.").about(field)
        seats += filter(None, [seat])
    return " > ".join(seats) or None


def _verdicts(form: Form) -> str | None:
    given = ((form[f"finding-{number}"], number) for number in form.all("judged"))
    return "; ".join(f"{verdict} {number}" for verdict, number in given if verdict) or None


def _findings(form: Form, debate: DebateView) -> str:
    """As a model's JSON. A mistyped quotation is refused, since its finding would be set aside."""
    material = Material([(each.name or UNNAMED, each.text) for each in debate.context])
    findings = []
    for number in range(1, MAX_FINDINGS + 1):
        typed = {
            name: form.text(f"{name}-{number}") for name in ("quote", "problem", "file", "line")
        }
        if not any(typed.values()):
            continue
        for name in ("quote", "problem"):
            if not typed[name]:
                raise InvalidInput(f"Finding {number} needs its {name}.").about(f"{name}-{number}")
        if not material.find(typed["quote"] or "", "", None):
            missing = f"The quotation of finding {number} is not in what is under review."
            raise InvalidInput(missing).about(f"quote-{number}")
        findings.append(typed | {"severity": form[f"severity-{number}"]})
    return json.dumps({"analysis": form["content"], "findings": findings}, ensure_ascii=False)
