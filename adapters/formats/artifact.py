"""The JSON artifact of a run, in the shape that DebAItable's users already read."""

from typing import Any

from pydantic.alias_generators import to_camel

from moothall.adapters.formats.outcomes import outcome_label
from moothall.adapters.formats.phrases import dissent_line
from moothall.application.messages.views import Ballot, DebateView, Decision, Log, Turn
from moothall.domain.lifecycle import Status
from moothall.domain.parsing.loose_json import mended
from moothall.domain.parsing.model_reply import split_thinking
from moothall.domain.parsing.reply_schemas import PARTS, read_fields
from moothall.domain.protocols.definition import Form

_STATUSES = {Status.DECIDED: "succeeded", Status.STALEMATE: "succeeded", Status.ACTIVE: "running"}


def artifact_name(debate: DebateView, generated_at: str) -> str:
    return f"{debate.id}-{generated_at.replace(':', '-').replace('.', '-')}.json"


def to_artifact(debate: DebateView, log: Log, generated_at: str) -> dict[str, Any]:
    status = _STATUSES.get(debate.status, "failed")
    runs = [event.data["run"] for event in log.events if event.type == "run.started"]
    return {
        "generatedAt": generated_at,
        "decisionId": debate.id,
        "input": {
            "title": debate.title,
            "context": debate.topic,
            "goals": debate.goals,
            "constraints": debate.constraints,
            "decisionType": debate.kind,
        },
        "status": status,
        "offline": debate.offline,
        **({"importedFrom": debate.imported_from} if debate.imported else {}),
        "rounds": _rounds(debate, log),
        "record": debate.decision and _record(debate.decision, outcome_label(debate)),
        "runs": [
            {
                "runId": f"run_{run}",
                "decisionId": debate.id,
                "status": status if run == runs[-1] else "failed",
            }
            for run in runs
        ],
    }


def _rounds(debate: DebateView, log: Log) -> list[dict[str, Any]]:
    """A round is a phase; the chair's motion and record are not rounds."""
    phases = log.events[0].data["protocol"]["phases"]
    entries: list[Turn | Ballot] = [
        *debate.transcript,
        *(b for b in debate.ballots if not b.opening),
    ]
    numbers: dict[tuple[int, int], int] = {}
    rounds = []
    for entry in sorted(entries, key=lambda entry: entry.seq):
        data = log.events[entry.seq - 1].data
        form = Form(phases[data["step"]["position"]]["form"])
        if form not in (Form.MOTION, Form.RECORD):
            raw = log.texts[(data.get("raw") or data["speech"])["commitment"]] or ""
            number = numbers.setdefault((entry.round, data["step"]["position"]), len(numbers) + 1)
            output = {"roleKey": entry.seat, **_output(entry, form, raw)}
            rounds.append(
                {
                    "roundIndex": number,
                    "roleKey": entry.seat,
                    "model": entry.model,
                    "output": output,
                }
            )
    return rounds


def _output(entry: Turn | Ballot, form: Form, raw: str) -> dict[str, Any]:
    if isinstance(entry, Ballot):
        return {"vote": entry.vote, "reasons": entry.reasons, "conditions": entry.conditions}
    fields = read_fields(form, mended(split_thinking(raw)[1])) if form in PARTS else None
    if fields is None:
        return {"content": entry.content}
    given = ((part, fields.get(part.name, [])) for part in PARTS[form])
    return {to_camel(p.name): items if p.is_list else " ".join(items) for p, items in given}


def _record(decision: Decision, outcome: str | None) -> dict[str, Any]:
    fields = {
        "summary",
        "rationale",
        "tradeoffs",
        "risks",
        "actions",
        "confidence",
        "answer",
        "synthesis",
        "conditions",
        "tally",
    }
    dissent = " ".join(map(dissent_line, decision.minority_report))
    decided = decision.majority or not decision.tally
    executive = decision.executive and {to_camel(name): value for name, value in decision.executive}
    if executive and decision.on_motion:
        executive["decision"] = outcome
    return decision.model_dump(include=fields) | {
        "outcome": outcome,
        "minorityReport": dissent
        or ("No seat dissented." if decided else "There was no majority."),
        "executiveDecision": executive,
    }
