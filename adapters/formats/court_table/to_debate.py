"""Converting a Court Table discussion and its logs to a past round-robin debate."""

from collections.abc import Mapping, Sequence

from moothall.adapters.formats.court_table import vocabulary
from moothall.adapters.formats.court_table.database import DiscussionRow, LogRow
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Fault, Limits, Step
from moothall.domain.imports.source_debate import Past, PastEnding, PastOverride, PastTurn
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.definition import Protocol
from moothall.domain.protocols.round_robin import MODERATOR, SCRIBE, round_robin
from moothall.domain.texts import clean
from moothall.domain.values import MAX_SEATS

SOURCE = "court-table"

_FAULTS = {"success": None, "timeout": Fault.TIMEOUT, "error": Fault.SERVER_ERROR}
_PHASES = {vocabulary.label_line(phase): phase for phase in vocabulary.LABELS}


def to_past(
    row: DiscussionRow, logs: Sequence[LogRow], names: Mapping[int, str]
) -> tuple[Past, dict[str, int]]:
    """The debate, and the id of the agent in each seat."""
    # Court Table lets any agent be retried, whether or not it takes part.
    speakers = dict.fromkeys(log.agent_id for log in logs if not log.is_moderator)
    guests = [agent for agent in speakers if agent not in row.agent_ids]
    debaters = [*row.agent_ids, *guests]
    if not 0 < len(debaters) < MAX_SEATS:
        raise InvalidInput(f"It has {len(debaters):,} debaters, and may have 1 to {MAX_SEATS - 1}.")
    seats = vocabulary.seats_for([names.get(agent, absent_name(agent)) for agent in debaters])
    agents = dict(zip(seats, debaters, strict=True))
    moderator = row.moderator_id or next((log.agent_id for log in logs if log.is_moderator), None)
    protocol = round_robin(seats, moderated=moderator is not None).model_copy(
        update={"rounds": row.max_rounds if row.max_rounds > 0 else vocabulary.ROUNDS}
    )
    placer = _Placer(protocol, agents)
    turns = [placer.turn(log) for log in logs]
    completed, notes = row.status == "completed", []
    if row.status == "running":
        notes.append("It was still running, so it is paused; `moothall resume` carries it on.")
    notes += [f"Agent {agent} spoke without taking part, and has a seat now." for agent in guests]
    last_seen = logs[-1].created_at if logs else row.created_at
    stop = PastOverride(reason="Stopped in Court Table.", at=last_seen)
    past = Past(
        source=SOURCE,
        id=f"{SOURCE}-{row.id}-{''.join(filter(str.isdigit, row.created_at[:19]))}",
        topic=row.topic,
        language=row.language.strip() or vocabulary.LANGUAGE,
        protocol=protocol,
        limits=Limits(chars=row.max_char_limit if row.max_char_limit > 0 else vocabulary.CHARS),
        began_at=row.created_at,
        turns=turns,
        paused=not completed,
        # Only a stop leaves a completed discussion without its summary.
        ending=PastEnding(status=Status.DECIDED, synthesis=row.final_summary)
        if completed and row.final_summary
        else None,
        overrides=[stop] if completed and not row.final_summary else [],
        notes=notes,
    )
    return past, agents | ({SCRIBE: debaters[0]} if moderator is None else {MODERATOR: moderator})


def absent_name(agent: int) -> str:
    return f"Deleted agent {agent}"


def usable_name(name: str) -> str:
    return "".join(char if char.isprintable() else " " for char in clean(name)).strip() or "unnamed"


class _Placer:
    """Infers each log's round, which Court Table does not store, from who spoke before it."""

    def __init__(self, protocol: Protocol[str], agents: Mapping[str, int]) -> None:
        self._protocol, self._agents = protocol, agents
        self._positions = {phase.seats[0]: at for at, phase in enumerate(protocol.phases)}
        self._round = 1
        self._heard: dict[str, bool] = {}
        """The debaters asked in this round, and whether each answered."""
        self._summed_up = False

    def turn(self, log: LogRow) -> PastTurn:
        seat, words = MODERATOR, log.content
        if log.is_moderator:
            line = next((line for line in _PHASES if words.startswith(line)), "")
            position, words = self._moderating(_PHASES.get(line)), words.removeprefix(line)
        else:
            seat = self._debater(log)
            position = self._positions[seat]
        phase = self._protocol.phases[position].name
        return PastTurn(
            seat=seat,
            words=words,
            at=log.created_at,
            step=Step(phase=phase, position=position, round=self._round),
            latency_ms=max(log.response_time, 0),
            fault=_FAULTS[log.status],
        )

    def _debater(self, log: LogRow) -> str:
        own = [seat for seat, agent in self._agents.items() if agent == log.agent_id]
        seat = next((seat for seat in own if seat not in self._heard), None)
        if seat is None:
            midway = len(self._heard) < len(self._agents) and not self._summed_up
            labelled = log.content.startswith(vocabulary.RETRY_FAILED)
            retry = labelled or (midway and not self._heard[own[-1]])
            seat = own[-1] if retry else own[0]
            if not retry and self._round < self._protocol.rounds:
                self._round, self._heard, self._summed_up = self._round + 1, {}, False
        self._heard[seat] = log.status == "success"
        return seat

    def _moderating(self, phase: str | None) -> int:
        """The position of a moderator's turn. A failed one has no label, so it is inferred."""
        if phase is None and not self._heard:
            phase = "opening"
        elif phase is None and len(self._heard) == len(self._agents):
            phase = "closing" if self._summed_up else "round_summary"
        self._summed_up |= phase == "round_summary"
        last = len(self._protocol.phases) - 1
        interim = min(2 * max(len(self._heard), 1), max(last - 3, 2))
        return {"opening": 0, "round_summary": last - 1, "closing": last}.get(phase or "", interim)
