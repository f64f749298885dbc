"""Converting a debate-hall state file to a past debate that can be imported."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import get_args

from moothall.adapters.formats.debate_hall.state_files import (
    FileTurn,
    StateFile,
    check_hashes,
    content_hash,
)
from moothall.adapters.formats.debate_hall.threads import OCTAVE_OFF, TURNS_A_ROUND, protocol_for
from moothall.application.timestamps import iso_time
from moothall.domain.errors import InvalidInput
from moothall.domain.events import InjectionType
from moothall.domain.events.fields import Limits, Usage
from moothall.domain.events.import_fields import Consensus
from moothall.domain.imports.record import resumable
from moothall.domain.imports.source_debate import (
    Past,
    PastBinding,
    PastEnding,
    PastInterjection,
    PastOverride,
    PastTurn,
)
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.catalogue import built_in
from moothall.domain.protocols.consult_committee import committee, consult
from moothall.domain.protocols.definition import Protocol
from moothall.domain.protocols.raci import raci
from moothall.domain.protocols.validation import check_protocol
from moothall.domain.protocols.wind_wall_door import DIALECTIC, SPEED

SOURCE = "debate-hall-mcp"

_ENDINGS = {
    "synthesis": Status.DECIDED,
    "stalemate": Status.STALEMATE,
    "exhaustion": Status.EXHAUSTED,
}


def to_past(state: StateFile) -> Past:
    return _Translator(state).past()


class _Translator:
    def __init__(self, state: StateFile) -> None:
        self._state = state
        self._notes: list[str] = []
        self._tombstones = state.tombstones()
        # A second tombstone's hash is only that of the first one's marker.
        self._erased = {e[0].original_content_hash: i for i, e in self._tombstones.items()}

    def past(self) -> Past:
        state, protocol = self._state, self._protocol()
        vote = state.consensus_metadata
        times = [p.joined_at for p in state.participants or ()] + [t.timestamp for t in state.turns]
        if state.path_contracts:
            self._notes.append("Its path contracts have no place here, and stay in the file.")
        return Past(
            source=SOURCE,
            id=state.thread_id,
            topic=state.topic,
            protocol=protocol,
            limits=self._limits(protocol),
            strict_cognition=state.strict_cognition,
            marks=() if state.octave_mode else (OCTAVE_OFF,),
            began_at=_time(times[0]) if times else None,
            turns=[_turn(turn, i in self._tombstones) for i, turn in enumerate(state.turns)],
            interjections=list(self._interjections()),
            pick=state.expected_next_role if self._takes_picks(protocol) else None,
            paused=state.status == "paused",
            ending=self._ending(),
            overrides=list(self._overrides()),
            findings=check_hashes(state),
            consensus=vote and Consensus(**dict(vote)),
            binding=self._binding(),
            notes=self._notes,
        )

    def _takes_picks(self, protocol: Protocol[str]) -> bool:
        """Whether the file's pick still applies: debate-hall leaves it there after closing."""
        return (self._state.mode, self._state.status) == ("mediated", "active") and protocol.by_hand

    def _protocol(self) -> Protocol[str]:
        try:
            if special := self._hearing() or self._run():
                check_protocol(special)
                return special
        except InvalidInput as error:
            self._notes.append(f"It is an ordinary debate here, driven by hand. {error}")
        plain: str | Protocol[str] = protocol_for(self._state.mode)
        return built_in(plain) if isinstance(plain, str) else plain

    def _hearing(self) -> Protocol[str] | None:
        state = self._state
        roles, members = [p.role for p in state.participants or ()], state.committee_metadata
        if state.session_type == "debate":
            return None
        if state.session_type == "consultation" and len(roles) == 2:
            return consult(roles[0], roles[1], by_hand=True)
        if state.session_type == "committee" and roles and members:
            if any(state.turns[index].role in members.members for index in self._tombstones):
                self._notes.append("Any vote in a member's erased turn is not counted.")
            return committee(roles[0], members.members, members.decision_type, by_hand=True)
        raise InvalidInput(f"The file does not say who took part in the {state.session_type}.")

    def _run(self) -> Protocol[str] | None:
        """The protocol to resume a paused run with. None if finished: its votes were never kept."""
        state, duties = self._state, self._state.turn_manifest
        if state.status != "paused" or state.mode == "fixed":
            return None
        protocol = SPEED if state.mode == "speed" else DIALECTIC
        if state.mode == "raci":
            if duties is None:
                raise InvalidInput("The file does not say who had which duty.")
            protocol = raci(**dict(duties))
        fitted = resumable(protocol, [turn.role for turn in state.turns])
        if fitted is None or state.max_turns < max(len(state.turns), 1):
            raise InvalidInput(f"Its turns do not fit a {protocol.name} run.")
        return fitted

    def _limits(self, protocol: Protocol[str]) -> Limits:
        state = self._state
        if protocol.name not in ("consult", "committee"):
            return Limits(turns=state.max_turns, rounds=state.max_rounds)
        if state.max_turns > TURNS_A_ROUND * state.max_rounds:
            self._notes.append(f"Its limit of {state.max_rounds} rounds no longer applies.")
        return Limits(turns=state.max_turns)

    def _interjections(self) -> Iterator[PastInterjection]:
        spoken = [_aware(turn.timestamp) for turn in self._state.turns]
        for entry in self._state.injected_context:
            comment = f"GitHub comment {entry.comment_id} by {entry.author or 'an unknown author'}"
            if content_hash(entry.content) in self._erased:
                self._notes.append(f"{comment} repeats an erased turn, and was left out.")
                continue
            typed = entry.injection_type in get_args(InjectionType)
            replies = entry.replied_to_turn in range(len(spoken))
            yield PastInterjection(
                words=entry.content,
                after=sum(time <= _aware(entry.processed_at) for time in spoken),
                comment_id=entry.comment_id,
                author=entry.author,
                injection_type=entry.injection_type if typed else "general",
                replied_to_turn=entry.replied_to_turn if replies else None,
            )

    def _ending(self) -> PastEnding | None:
        state, vote = self._state, self._state.consensus_metadata
        status = _ENDINGS.get(state.status)
        if state.status == "force_closed" and state.synthesis is not None:
            status = Status.STALEMATE if vote and not vote.consensus_reached else Status.DECIDED
        if state.synthesis is not None and status in (None, Status.EXHAUSTED):
            kept = "is shown only in the log" if status else "stays in the file"
            self._notes.append(f"It reached no decision, so its synthesis {kept}.")
        return PastEnding(status=status, synthesis=self._synthesis()) if status else None

    def _synthesis(self) -> str | int | None:
        words, turns = self._state.synthesis, self._state.turns
        if words is None:
            return None
        if (erased := self._erased.get(content_hash(words))) is not None:
            self._notes.append(f"The synthesis was a copy of turn {erased}, and is erased with it.")
            return erased
        return max((i for i, turn in enumerate(turns) if turn.content == words), default=words)

    def _overrides(self) -> Iterator[PastOverride]:
        state = self._state
        for entry in state.audit_log:
            if entry.action == "force_close":
                yield PastOverride(reason=entry.reason, at=_time(entry.timestamp))
            elif entry.turn_index in self._tombstones:
                at, turn = _time(entry.timestamp), entry.turn_index
                yield PastOverride(reason=entry.reason, at=at, turn=turn)
            else:
                self._notes.append(
                    f"A tombstone names turn {entry.turn_index}, which is not there."
                )
        forced = any(entry.action == "force_close" for entry in state.audit_log)
        if forced and state.status != "force_closed":
            self._notes.append(
                f"It went on to `{state.status}` after a force close, which is final."
            )
        elif state.status == "force_closed" and not forced:
            self._notes.append("It is force-closed, but its audit log does not say why.")
            yield PastOverride(reason="No reason was recorded.", at="")

    def _binding(self) -> PastBinding | None:
        if (bound := self._state.github_binding) is None:
            return None
        return PastBinding(**dict(bound))


def _turn(turn: FileTurn, erased: bool) -> PastTurn:
    usage = Usage(
        input_tokens=turn.token_input,
        output_tokens=turn.token_output,
        total_tokens=turn.token_total,
    )
    return PastTurn(
        seat=turn.role,
        words=None if erased else turn.content,
        at=_time(turn.timestamp),
        model=turn.model,
        agent_role=turn.agent_role,
        cognition=turn.cognition,
        usage=None if usage == Usage() else usage,
    )


def _aware(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _time(moment: datetime) -> str:
    return iso_time(_aware(moment))
