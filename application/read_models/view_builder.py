"""From read-model rows to views: commitments become words, and option indexes their names."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pydantic_core import from_json

from moothall.application.messages import views
from moothall.application.ports.rows import DELETED, ReadModels, StateRow
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.projection import Doc
from moothall.domain import events
from moothall.domain.events.envelope import Envelope
from moothall.domain.events.fields import Outcome, Vote
from moothall.domain.lifecycle import Status
from moothall.domain.parsing.ballot import NO_OPTION
from moothall.domain.prompts.render import erased_option
from moothall.domain.texts import ERASED, Bodies

MISSING = "[missing: run moothall verify]"

_FROM_BRIEF = ("title", "goals", "constraints", "kind", "language", "tags", "anchors")
_ANSWERS = {Outcome.GO: "yes", Outcome.ITERATE: "conditional", Outcome.STOP: "no"}


def summary_view(snapshot: Snapshot, row: StateRow) -> views.DebateSummary:
    fields, _ = headline_with(snapshot, row)
    return views.DebateSummary(**{name: fields[name] for name in views.DebateSummary.model_fields})


def headline_with(
    snapshot: Snapshot, row: StateRow, also: Collection[str] = ()
) -> tuple[Doc, Bodies]:
    """A summary's fields, and the texts committed as `also`, read in the same query."""
    state = from_json(row.doc)
    wanted = [ref["commitment"] for ref in (state["brief"]["topic"], *state["brief"]["options"])]
    bodies = snapshot.texts(row.stream, {*wanted, *also})
    topic, *options = (bodies.get(commitment, ERASED) for commitment in wanted)
    return _headline(row, state, {"topic": topic, "options": options}), bodies


def debate_view(snapshot: Snapshot, stream: str) -> views.DebateView:
    return view_of(snapshot, snapshot.read_models(stream))


def view_of(
    snapshot: Snapshot, rows: ReadModels, erased_since: Collection[str] = ()
) -> views.DebateView:
    """Rows of an earlier state know nothing of later redactions, hence `erased_since`."""
    assert rows.state is not None, "the stream was found through its state row"
    docs = [from_json(row.doc) if row else None for row in (rows.state, rows.decision)]
    kinds = [row.kind for row in rows.entries]
    entries = [from_json(row.doc) for row in rows.entries]
    erased = _mark_erasures(kinds, entries, erased_since)
    bodies = snapshot.texts(rows.state.stream, set(commitments_in([docs, entries])))
    (state, decision), entries = in_words([docs, entries], bodies, erased)

    def of(kind: type[events.Event]) -> list[Doc]:
        return [entry for k, entry in zip(kinds, entries, strict=True) if k == kind.type]

    brief = state.pop("brief")
    fields = _headline(rows.state, state, brief)
    options = fields["options"] if fields.pop("on_options") else []
    turns, ballots = of(events.TurnRecorded), of(events.BallotCast)
    failures = _unfilled(of(events.AttemptFailed), turns + ballots)
    for entry in (*turns, *ballots, *failures):
        del entry["position"]
    ballots = [ballot | {"vote": _name(ballot["vote"], options)} for ballot in ballots]
    # Only an open floor votes in the open: any other ballot is blind until the count.
    members = [seat["name"] for seat in fields["seats"] if seat["votes"] and fields["by_hand"]]
    votes = {ballot["seat"]: ballot["vote"] for ballot in ballots if ballot["seat"] in members}
    return views.DebateView(
        **fields,
        **{name: brief[name] for name in _FROM_BRIEF},
        forked=next(iter(of(events.DebateForked)), None),
        deleted=rows.state.status == DELETED,
        standing_votes=votes,
        awaiting=[seat for seat in members if seat not in votes],
        interjections=of(events.ContextInterjected),
        reassignments=of(events.SeatReassigned),
        usage=_spending([*turns, *ballots, *of(events.AttemptFailed)]),
        context=[{"name": d["name"], "text": d["body"]} for d in brief["context"]],
        transcript=turns,
        ballots=ballots,
        failures=failures,
        force_closes=of(events.DebateForceClosed),
        redactions=of(events.TextsRedacted),
        decision=decision and _decision(decision, fields, brief, options),
    )


def _mark_erasures(kinds: list[str], entries: list[Doc], since: Collection[str]) -> set[str]:
    """Tell each turn whether it is erased, and each redaction which turns it took."""
    redactions = [e for k, e in zip(kinds, entries, strict=True) if k == events.TextsRedacted.type]
    erased_by = {commitment: r for r in redactions for commitment in r["erased"]}
    for redaction in redactions:
        redaction["turns"] = []
    for turn in (e for k, e in zip(kinds, entries, strict=True) if k == events.TurnRecorded.type):
        speech = turn["content"]["commitment"]
        turn["erased"] = speech in erased_by or speech in since
        if speech in erased_by:
            erased_by[speech]["turns"].append(turn["index"])
    return {*erased_by, *since}


def logged_fields(envelope: Envelope[events.Event]) -> Doc:
    """Those of a `LoggedEvent`."""
    stored = from_json(envelope.stored) | {"hash": envelope.hash}
    return {name: stored[name] for name in views.LoggedEvent.model_fields}


def commitments_in(doc: Any) -> Iterator[str]:
    if isinstance(doc, dict) and "commitment" in doc:
        yield doc["commitment"]
    elif isinstance(doc, dict | list):
        for item in doc.values() if isinstance(doc, dict) else doc:
            yield from commitments_in(item)


def in_words(doc: Any, bodies: Bodies, erased: Collection[str]) -> Any:
    if isinstance(doc, list):
        return [in_words(item, bodies, erased) for item in doc]
    if not isinstance(doc, dict):
        return doc
    if "commitment" in doc:
        return bodies.get(doc["commitment"], ERASED if doc["commitment"] in erased else MISSING)
    return {key: in_words(item, bodies, erased) for key, item in doc.items()}


def _headline(row: StateRow, state: Doc, brief: Doc) -> Doc:
    options = [erased_option(i) if o == ERASED else o for i, o in enumerate(brief["options"])]
    outcomes = {name: state[name] for name in ("outcome", "standing_outcome")}
    return state | {
        "id": row.name or row.stream,
        "stream": row.stream,
        "opened_at": row.opened_at,
        "imported_from": state.get("imported", {}).get("source"),
        "topic": brief["topic"],
        "options": options,
        **{name: options[o] if isinstance(o, int) else o for name, o in outcomes.items()},
    }


def _name(choice: str | int, options: Sequence[str]) -> str:
    """`options` is empty when the vote was on a motion."""
    if isinstance(choice, int):
        return options[choice]
    return NO_OPTION if options and choice == Vote.OPPOSE else choice


def _unfilled(failures: list[Doc], filled: list[Doc]) -> list[Doc]:
    """The last failure of each step that its seat never went on to fill."""

    def step(entry: Doc) -> tuple[int, int, str]:
        return entry["round"], entry["position"], entry["seat"]

    done, attempts = set(map(step, filled)), Counter(map(step, failures))
    last = {step(failure): failure for failure in failures}
    return [f | {"attempts": attempts[key]} for key, f in last.items() if key not in done]


def _spending(entries: list[Doc]) -> Doc:
    """A call that failed without a reply reported nothing, and is left out."""
    calls = [e for e in entries if e["latency_ms"] is not None and (e["usage"] or "kind" not in e)]

    def total(values: list[Any]) -> Any:
        return None if None in values else sum(values)

    tokens = {
        name: total([call["usage"] and call["usage"][name] for call in calls])
        for name in ("input_tokens", "output_tokens")
    }
    return tokens | {"cost": total([call["cost"] for call in calls])}


def _decision(doc: Doc, debate: Doc, brief: Doc, options: Sequence[str]) -> Doc:
    vote, record = doc["vote"] or {}, doc["record"] or {}
    votes = {seat: _name(choice, options) for seat, choice in vote.get("votes", ())}
    summary = (" " if vote else "\n\n").join(record.get("summary", ())) or doc["synthesis"] or ""
    answer = debate["outcome"]
    if brief["question"] == "yes_no" and vote.get("motion") == brief["topic"] and answer:
        answer = _ANSWERS[Outcome(answer)]
    return {
        "outcome": debate["outcome"],
        "motion": vote.get("motion"),
        "tally": {_name(choice, options): n for choice, n in vote.get("counts", ())},
        "confidence": vote.get("confidence"),
        "absent": vote.get("absent", []),
        "votes": votes,
        "changed_votes": [
            {"seat": seat, "opening": _name(opening, options), "final": _name(final, options)}
            for seat, opening, final in vote.get("changes", ())
        ],
        "minority_report": [
            d | {"vote": votes[d["seat"]], "unreadable": d["seat"] in vote["unreadable"]}
            for d in doc["dissent"]
        ],
        "synthesis": doc["synthesis"] or summary,
        "summary": summary,
        "rationale": " ".join(record.get("rationale", ())),
        **{name: record.get(name, []) for name in ("tradeoffs", "risks", "actions")},
        "executive": _executive(record, answer) if record.get("why") else None,
        "worded_by": record.get("worded_by"),
        "offline": debate["offline"],
        "withdrawn": debate["status"] == Status.FORCE_CLOSED,
        "decided_at": doc["decided_at"],
    }


def _executive(record: Doc, answer: str | None) -> Doc:
    return {
        "decision": answer,
        "why": record["why"],
        "top_risks": record["risks"][:3],
        "top_actions": record["actions"][:5],
        "stop_go_criteria": " ".join(record["stop_go_criteria"]),
    }
