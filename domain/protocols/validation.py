"""Validating a protocol: it names only what it has, its votes add up, and it ends."""

from collections import Counter
from collections.abc import Iterator

from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.definition import Form, Phase, Protocol
from moothall.domain.values import MAX_NAME_CHARS, MAX_SEATS, MAX_TEXT_CHARS, MAX_TURNS

MAX_PHASES = 100

_STAGES = ("opening", "round", "closing")
_COUNTED: dict[Form, tuple[tuple[str, ...], Form | None]] = {
    Form.ANSWER: (("answer", "majority"), None),
    Form.RANKING: (("answer", "majority"), Form.ANSWER),
    Form.RUN_OFF: (("majority",), Form.BALLOT),
    Form.FINDINGS: (("review",), None),
    Form.VERDICTS: (("review",), Form.FINDINGS),
}
_NEEDED = {"answer": (Form.ANSWER,), "review": (Form.FINDINGS, Form.VERDICTS)}


def check_protocol(protocol: Protocol[str]) -> None:
    for faults in (_bounds, _names, _phases, _ending, _counted_forms, _forms_together, _voting):
        if fault := next(faults(protocol), None):
            raise InvalidInput(f"The protocol cannot be used: {fault}.")


def _bounds(protocol: Protocol[str]) -> Iterator[str]:
    if not 1 <= len(protocol.seats) <= MAX_SEATS:
        yield f"it has {len(protocol.seats)} seats, and may have 1 to {MAX_SEATS} seats"
    if not 1 <= len(protocol.phases) <= MAX_PHASES:
        yield f"it has {len(protocol.phases)} phases, and may have 1 to {MAX_PHASES}"
    briefs, tasks = (s.brief for s in protocol.seats), (p.task for p in protocol.phases)
    if any(len(text or "") > MAX_TEXT_CHARS for text in (protocol.charter, *briefs, *tasks)):
        yield f"a text in it is over the limit of {MAX_TEXT_CHARS:,} characters"


def _names(protocol: Protocol[str]) -> Iterator[str]:
    seats = [seat.name for seat in protocol.seats]
    for name in (protocol.name, *seats, *(phase.name for phase in protocol.phases)):
        if not (name.strip() and name.isprintable() and len(name) <= MAX_NAME_CHARS):
            yield f"the name {name[:40]!r} is not 1 to {MAX_NAME_CHARS} printable characters"
    for name, times in Counter(map(str.casefold, seats)).items():
        if times > 1:
            yield f"two seats are named '{name}'"


def _phases(protocol: Protocol[str]) -> Iterator[str]:
    seats, phases = {s.name for s in protocol.seats}, {p.name for p in protocol.phases}
    stages = [_STAGES.index(phase.stage) for phase in protocol.phases]
    if stages != sorted(stages):
        yield "its phases must go opening, then round, then closing"
    for phase in protocol.phases:
        for seat in sorted(set(phase.seats) - seats):
            yield f"the phase '{phase.name}' names '{seat}', which is not a seat"
        for seen in sorted(set(phase.sees or ()) - phases):
            yield f"the phase '{phase.name}' sees '{seen}', which is not a phase"
        if len(set(phase.seats)) < len(phase.seats):
            yield f"the phase '{phase.name}' names a seat twice"
        if phase.form in (Form.MOTION, Form.SYNTHESIS, Form.RECORD) and len(phase.seats) != 1:
            yield f"the {phase.form} in the phase '{phase.name}' needs exactly one seat"
        if phase.quorum == "any" and phase.stage != "round":
            yield f"the quorum 'any' is counted over a round, and '{phase.name}' is not in one"


def _ending(protocol: Protocol[str]) -> Iterator[str]:
    phases = protocol.phases
    if protocol.by_hand:
        if phases[-1].stage != "round" or {p.form for p in phases} - {Form.SPEECH, Form.POSITION}:
            yield "one driven by hand has only speeches and positions, and ends in its rounds"
        return
    for phase in phases:
        if not phase.seats:
            yield f"the phase '{phase.name}' names no seat, so it could run for ever"
    if all(phase.quorum == "none" for phase in phases):
        yield "every phase has the quorum 'none', so it could conclude with nobody heard"
    if protocol.rounds < 1:
        yield "`rounds` must be at least 1: with no bound it could run for ever"
    replies = sum(len(p.seats) * (protocol.rounds if p.stage == "round" else 1) for p in phases)
    if max(replies, protocol.rounds) > MAX_TURNS:
        yield f"`rounds` could take more than the limit of {MAX_TURNS:,} turns"


def _counted_forms(protocol: Protocol[str]) -> Iterator[str]:
    """Each form that code counts needs its verdict, all the voters, and a phase before it."""
    for position, phase in enumerate(protocol.phases):
        if phase.form not in _COUNTED:
            continue
        verdicts, after = _COUNTED[phase.form]
        earlier = [each.form for each in protocol.phases[:position]]
        if protocol.verdict not in verdicts:
            yield f"the form '{phase.form}' needs the `verdict` {' or '.join(verdicts)}"
        if set(phase.seats) != set(protocol.voters) or phase.quorum not in ("all", "majority"):
            yield f"the phase '{phase.name}' needs every voter, and the quorum 'all' or 'majority'"
        if after and (after not in earlier or phase.stage != "closing"):
            yield f"the phase '{phase.name}' belongs in the closing, after the form '{after}'"
        if phase.form in earlier and phase.form is not Form.ANSWER:
            yield f"only one phase may have the form '{phase.form}'"
        if phase.form is Form.FINDINGS and phase.stage != "opening":
            yield f"the phase '{phase.name}' belongs in the opening"


def _forms_together(protocol: Protocol[str]) -> Iterator[str]:
    for form in _NEEDED.get(protocol.verdict, ()):
        if not protocol.has(form) or protocol.has(Form.BALLOT):
            yield f"the `verdict` {protocol.verdict} needs the form '{form}', and no 'ballot'"
    for phase in protocol.phases if protocol.has(Form.ANSWER) else ():
        if phase.form is Form.PROPOSAL and set(phase.seats) != set(protocol.voters):
            yield f"the phase '{phase.name}' needs every voter, since proposals are answers"
    answers_too = protocol.verdict == "majority" and protocol.has(Form.ANSWER)
    if answers_too and (protocol.has(Form.MOTION) or not protocol.has(Form.BALLOT)):
        yield "under the `verdict` majority, the form 'answer' needs a 'ballot' and no 'motion'"
    if protocol.quick and not (protocol.verdict == "majority" and protocol.has(Form.PROPOSAL)):
        yield "`quick` needs blind proposals and a vote, as the council has"


def _voting(protocol: Protocol[str]) -> Iterator[str]:
    ballots = [phase for phase in protocol.phases if phase.form is Form.BALLOT]
    if bool(protocol.voters) != (protocol.verdict != "none"):
        yield "a `verdict` of majority or unanimous needs ballots, and ballots need a `verdict`"
    if protocol.by_hand:
        if protocol.verdict == "unanimous":
            yield "one driven by hand is counted by majority"
        return
    decides = protocol.has_a_decider and protocol.verdict == "majority" and not ballots
    positions = any(phase.form is Form.POSITION for phase in protocol.phases)
    if positions or (any(seat.votes for seat in protocol.seats) and not decides):
        yield (
            "`votes` and the form 'position' are for one driven by hand; use a ballot phase, or "
            "give `votes` only to the seat whose synthesis decides"
        )
    if sum(len(phase.seats) for phase in ballots) > len(protocol.voters):
        yield "a seat may be in only one ballot phase"
    if len({phase.stage for phase in ballots}) > 1:
        yield "its ballot phases must be in one stage"
    for position, phase in enumerate(protocol.phases):
        yield from _place_in_vote(protocol, phase, protocol.phases[position + 1 :])


def _place_in_vote(
    protocol: Protocol[str], phase: Phase[str], later: tuple[Phase[str], ...]
) -> Iterator[str]:
    voted_later = [p.stage for p in later if p.form is Form.BALLOT]
    if phase.form is Form.BALLOT:
        if phase.quorum not in ("all", "majority"):
            yield f"the ballot '{phase.name}' needs the quorum 'all' or 'majority'"
        if protocol.verdict == "unanimous" and (phase.stage, phase.quorum) != ("round", "all"):
            yield f"under unanimity the ballot '{phase.name}' is in the round, with quorum 'all'"
    if phase.form is Form.MOTION and (phase.stage not in voted_later or phase.quorum != "all"):
        yield f"the motion '{phase.name}' needs the quorum 'all' and a later ballot in its stage"
    if phase.form is Form.RECORD and (
        protocol.verdict not in ("majority", "answer") or phase.stage != "closing" or voted_later
    ):
        yield f"the record '{phase.name}' belongs in the closing, after a majority vote"
