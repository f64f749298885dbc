"""A debate's events in words: a line for each, and everything on record about one."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from moothall.adapters.formats import phrases
from moothall.adapters.formats.markdown_terminal import Prose
from moothall.adapters.formats.styled import safe, section
from moothall.adapters.tui.gist import gist
from moothall.application.messages.views import Ballot, DebateView, Log, LoggedEvent, Turn
from moothall.domain.events import AttemptFailed, DebateConcluded, DebateOpened
from moothall.domain.texts import ERASED, shorten

_LINE_CHARS = 160
_SAYING = ("speech", "message", "text", "reason", "synthesis")
_BEHIND = {"reasoning": "Reasoning", "raw": "Raw reply"}


class Timeline:
    def __init__(self, debate: DebateView, log: Log) -> None:
        self.debate = debate
        self.events = log.events[: debate.version]
        self._texts = log.texts
        self._redactions = {redaction.seq: redaction for redaction in log.redactions}
        spoken: list[Turn | Ballot] = [*debate.transcript, *debate.ballots]
        self._spoken = {entry.seq: entry for entry in spoken}

    def line(self, event: LoggedEvent) -> Text:
        said = gist(self._said(event), _LINE_CHARS, prose=self._is_prose(event))
        number = (f"{event.seq:>{len(str(len(self.events)))}}  ", "dim")
        if event.seq in self._spoken or event.type == AttemptFailed.type:
            seat, phase = event.data["seat"], event.data["step"]["phase"]
            phase = "opening" if event.data.get("opening") else phase
            colour = "cyan" if event.seq in self._spoken else "red"
            who = safe(f"{shorten(seat, 18):<18} ", colour), safe(f"{phase:<9} ", "dim")
            return Text.assemble(number, *who, safe(said))
        detail = said or phrases.event_detail(event.data)
        return Text.assemble(number, safe(f"{event.type:<18} {detail}", "dim"))

    def account(self, event: LoggedEvent) -> Iterator[RenderableType]:
        entry, said = self._spoken.get(event.seq), self._said(event)
        notes = phrases.notes_on(entry, "") if entry else phrases.event_detail(event.data)
        yield Text.assemble(
            safe(entry.seat if entry else event.type, "bold cyan"), safe(f"  {notes}", "dim")
        )
        if said:
            yield from (
                Text(),
                Prose(said) if self._is_prose(event) else safe(said),
            )
        for name, title in _BEHIND.items():
            if (words := self._words(event.data.get(name))) not in ("", said):
                yield section(title, safe(words, "dim"))
        facts = [f"{phrases.clock(event.at)} UTC, by {event.actor.kind} {event.actor.name}"]
        if entry and entry.latency_ms is not None:
            facts.append(f"Answered in {entry.latency_ms:,} ms")
        yield section(
            f"Event {event.seq}", safe("\n".join([*facts, event.hash]), "dim"), event.type
        )

    def _is_prose(self, event: LoggedEvent) -> bool:
        return event.seq in self._spoken or event.type == DebateConcluded.type

    def _said(self, event: LoggedEvent) -> str:
        if isinstance(entry := self._spoken.get(event.seq), Ballot):
            return phrases.ballot_words(entry)
        if redaction := self._redactions.get(event.seq):
            return phrases.redaction_line(redaction)
        if event.type == DebateOpened.type:
            return self.debate.topic
        if event.type == DebateConcluded.type and self.debate.decision:
            return self.debate.decision.summary
        return self._words([event.data.get(name) for name in _SAYING])

    def _words(self, data: object) -> str:
        return "\n".join(self._texts.get(each) or ERASED for each in _commitments_in(data))


def _commitments_in(data: object) -> Iterator[str]:
    """Every text commitment in an event's `data`, as the log gives it."""
    if isinstance(data, dict) and "commitment" in data:
        yield data["commitment"]
    elif isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _commitments_in(item)
