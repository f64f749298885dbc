"""The output pane's content: the outcome, then its reasons beside the votes and doubts."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from moothall.adapters.formats import outcomes, phrases
from moothall.adapters.formats.intents import INTENTS
from moothall.adapters.formats.markdown_terminal import Prose
from moothall.adapters.formats.oversight_phrases import others_due, signature_lines
from moothall.adapters.formats.styled import (
    COLOURS,
    answer_and_findings,
    listed,
    notices,
    ranked_answers,
    safe,
    section,
    verdict,
    why_it_stopped,
)
from moothall.adapters.formats.votes import VotePath, vote_paths
from moothall.application.messages.views import DebateView
from moothall.domain.lifecycle import Status
from moothall.domain.texts import cut_at_word, shorten

_TOPIC_CHARS, _SUMMARY_CHARS = 240, 1500
_LATEST_FAILURES = 32
_KEYS = {"follow_up": "f follow up", "sign_off": "o sign off", "hindsight": "h hindsight"}

Parts = Iterator[RenderableType]


def welcome(offline_only: bool) -> Parts:
    yield Text("Put a question to a panel of models.", "bold")
    table = Table.grid(padding=(0, 2))
    for intent in INTENTS.values():
        table.add_row(Text(intent.label, "bold"), intent.about)
    yield section("What do you want?", table, "Ctrl-T switches")
    if offline_only:
        advice = (
            "Keyword rules will stand in. For a language model, set OPENAI_API_KEY, "
            "or start with: moothall tui --model PROVIDER:MODEL"
        )
        yield section("No model is set up", Text(advice))
    else:
        example = "Should we move our jobs to a queue? Goals: fewer reruns. Constraints: by June."
        yield section("Say what matters", Text(example, "italic"))
    yield Text("\nThe arrow keys change pane. F1 lists the keys.", "dim")


def on_offer(debate: DebateView) -> list[str]:
    """What is worth a key here. The application still decides whether it is allowed."""
    if debate.deleted or debate.decision is None or debate.status is Status.EXHAUSTED:
        return []
    decided = debate.status is Status.DECIDED
    offered = {
        "follow_up": True,
        "sign_off": decided and not debate.expired_at,
        "hindsight": (decided or debate.decision.withdrawn) and not debate.answer_key,
    }
    return [name for name in offered if offered[name]]


def keys_on_offer(debate: DebateView) -> str:
    return phrases.DOT.join(_KEYS[name] for name in on_offer(debate))


def headline(debate: DebateView, *, running: bool) -> Parts:
    yield safe(shorten(debate.topic, _TOPIC_CHARS), "bold")
    decision, lines = debate.decision, list[RenderableType]()
    if decision and decision.answer:
        lines += [Prose(cut_at_word(decision.answer, _SUMMARY_CHARS), "bold cyan"), Text()]
    if decision:
        lines.append(verdict(debate, decision))
        if decision.absent and decision.majority:  # otherwise the verdict names them
            lines.append(safe(f"Absent: {', '.join(decision.absent)}", "yellow"))
    if stopped := why_it_stopped(debate):
        lines.append(safe(*stopped))
    if debate.status is Status.PAUSED:
        lines.append(Text("Press r to go on. No recorded turn is asked for again.", "dim"))
    elif debate.status is Status.ACTIVE and not running:
        lines.append(safe(phrases.whose_turn(debate)))
        by_model = debate.next and debate.next.by_model
        advice = "If nothing is running it, press r." if by_model else "Speak with `moothall say`."
        if owners := others_due(debate):
            advice = f"Waiting for {phrases.some_of(list(dict.fromkeys(owners.values())))}."
        lines.append(safe(advice, "dim"))
    if lines := [*lines, *notices(debate)]:
        yield from (Text(), *lines)
    if decision is None:
        return
    if motion := outcomes.motion_not_adopted(debate, decision):
        yield section("Motion", Prose(cut_at_word(motion, _SUMMARY_CHARS)))
    yield from listed("Conditions", decision.conditions, prose=True)
    if summary := outcomes.summary_after_answer(decision):
        yield from (Text(), Prose(cut_at_word(summary, _SUMMARY_CHARS)))


def case(debate: DebateView, *, detailed: bool) -> Parts:
    decision = debate.decision
    if decision and (detailed or decision.method != "votes"):
        yield from answer_and_findings(debate, decision)
        yield from ranked_answers(debate, decision, openings=True)
    if decision and (executive := decision.executive):
        yield from listed("Why", executive.why, prose=True)
        actions = decision.actions if detailed else executive.top_actions
        yield from listed("Next steps", actions, numbered=True, prose=True)
        if executive.stop_go_criteria:
            yield section("Stop or go", Prose(executive.stop_go_criteria))
    if decision and detailed:
        yield from listed("Tradeoffs", decision.tradeoffs, prose=True)
        for heading, items in outcomes.further_lists(decision):
            yield from listed(heading, items, prose=True)
        if decision.rationale:
            yield section("Rationale", Prose(decision.rationale))
        for words in (decision.answer or "", outcomes.summary_after_answer(decision)):
            if len(words) > _SUMMARY_CHARS:
                yield section("In full", Prose(words))


def count(debate: DebateView, *, detailed: bool) -> Parts:
    if (decision := debate.decision) and (decision.votes or decision.absent):
        yield _votes(vote_paths(debate, decision))
        dissent = map(phrases.dissent_line, decision.minority_report)
        yield from listed(outcomes.dissent_heading(decision), dissent, prose=True)
    if decision:
        yield from listed("Sign-off", signature_lines(decision))
    failures = debate.failures[-_LATEST_FAILURES:]
    yield from listed("Missed turns", map(phrases.failure_line, failures))
    yield from listed("Fallbacks", phrases.fallback_lines(debate))
    if decision and decision.executive:
        risks = decision.risks if detailed else decision.executive.top_risks
        yield from listed("Risks", risks, prose=True)
    if detailed:
        yield from _particulars(debate)


def _votes(paths: Sequence[VotePath]) -> RenderableType:
    opened = any(path.opening for path in paths)
    table = Table.grid(padding=(0, 1))
    for _ in range(4):
        table.add_column(overflow="fold")
    for path in paths:
        first, final = path.opening or "", path.final or "absent"
        weight = "bold" if path.changed else ""
        table.add_row(
            safe(path.seat),
            safe(shorten(first, 40), "dim"),
            Text("\u2192" * opened, weight or "dim"),
            safe(shorten(final, 40), f"{weight} {COLOURS.get(final, '')}".strip()),
        )
    return section("Votes", table, "opening \u2192 final" * opened)


def _particulars(debate: DebateView) -> Parts:
    yield section("Question", safe(debate.topic.strip()), debate.kind)
    yield from listed("Options", debate.options)
    yield from listed("Goals", debate.goals)
    yield from listed("Constraints", debate.constraints)
    yield from listed(
        "Seats", (f"{s.name}: {s.model or s.owner or 'by hand'}" for s in debate.seats)
    )
    facts = [f"{phrases.counted(debate.version, 'event')}, head {debate.head[:16]}"]
    if debate.decision and debate.decision.worded_by:
        facts.append(f"Worded by {'the chair' if debate.decision.worded_by == 'chair' else 'code'}")
    if spent := phrases.usage_line(debate.usage):
        facts.append(spent.removesuffix("."))
    yield from listed("Record", facts)
