"""The built-in protocols, by name, shaped to the roles that a caller names."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.answer import answer
from moothall.domain.protocols.consult_committee import committee, consult
from moothall.domain.protocols.council import COUNCIL
from moothall.domain.protocols.definition import Protocol
from moothall.domain.protocols.raci import raci
from moothall.domain.protocols.review import REVIEW
from moothall.domain.protocols.round_robin import MODERATOR, SCRIBE, round_robin
from moothall.domain.protocols.wind_wall_door import DIALECTIC, FIXED, MEDIATED, SPEED

ABOUT = {
    "council": "Five roles propose, critique and vote; a chair words the record",
    "answer": "Each model answers blind; if they differ they critique, revise and rank",
    "review": "Five reviewers list findings in a diff or document; code checks each quotation",
    "dialectic": "Wind, Wall and Door; two vote on Door's synthesis until it stands",
    "speed": "Wind, Wall and Door once each; Door's words are the answer",
    "raci": "One proposes, some advise, one decides, others are told",
    "round-robin": "Debaters speak in turn for some rounds, moderated or not",
    "consult": "One question to one advisor",
    "committee": "Members vote go or no-go, choose, or review; the votes are counted",
    "fixed": "By hand: Wind, Wall and Door in rotation",
    "mediated": "By hand: anyone speaks, or whoever is picked",
}
_READY_MADE = {p.name: p for p in (COUNCIL, REVIEW, DIALECTIC, SPEED, FIXED, MEDIATED)}
_TAKES = {
    "raci": ("responsible", "accountable", "consulted", "informed"),
    "round-robin": ("members",),
    "answer": ("members",),
    "consult": ("questioner", "advisor"),
    "committee": ("members", "chair", "decision_type"),
}
_MEMBERS_ARE = {"round-robin": "debater", "committee": "member", "answer": "member"}
"""The protocols that seat any number of members, and what each calls one."""
CHAIR = "Chair"
DEFAULT_SIZE = 3


@dataclass(frozen=True)
class Roles:
    """Names for a protocol's seats. Each protocol takes only its own."""

    responsible: str | None = None
    accountable: str | None = None
    consulted: Sequence[str] | None = None
    informed: Sequence[str] | None = None
    questioner: str | None = None
    advisor: str | None = None
    chair: str | None = None
    members: Sequence[str] | None = None
    decision_type: str | None = None


@dataclass(frozen=True)
class SeatPlan:
    """The seats that a caller can fill in one built-in protocol."""

    protocol: str
    about: str
    by_hand: bool
    """Whether it is driven by hand when no seat is given a holder."""
    seats: tuple[str, ...]
    optional: tuple[str, ...] = ()
    member: str | None = None
    """What it calls a member, if it seats any number of them."""

    @property
    def reserved(self) -> tuple[str, ...]:
        """The names that no member may take."""
        return (*self.seats, MODERATOR, SCRIBE)


def built_in(
    name: str, roles: Roles | None = None, *, seats: Sequence[str] = (), models: int = 1
) -> Protocol[str]:
    """Build a protocol. `seats` have named holders; `models` counts the models for the rest."""
    name, roles = name.casefold().replace("_", "-"), roles or Roles()
    if name not in ABOUT:
        raise InvalidInput(f"There is no protocol named '{name}'; choose from {', '.join(ABOUT)}.")
    refuse_roles(roles, name)
    by_hand = not models and not seats
    match name:
        case "raci":
            return _raci(roles)
        case "consult":
            return consult(
                roles.questioner or "Questioner", roles.advisor or "Advisor", by_hand=by_hand
            )
        case "committee":
            chair = roles.chair or CHAIR
            members = _members(roles, seats, models, _MEMBERS_ARE[name], apart=(chair.casefold(),))
            return committee(chair, members, roles.decision_type or "review", by_hand=by_hand)
        case "answer":
            return answer(_members(roles, seats, models, _MEMBERS_ARE[name], apart=()))
        case "round-robin":
            debaters = _members(roles, seats, models, _MEMBERS_ARE[name], apart=(MODERATOR, SCRIBE))
            return round_robin(debaters, moderated=MODERATOR in map(str.casefold, seats))
    return _READY_MADE[name]


def seat_plan(name: str) -> SeatPlan:
    protocol = built_in(name)
    seats = () if protocol.by_hand else tuple(seat.name for seat in protocol.seats)
    plan = SeatPlan(protocol.name, ABOUT[protocol.name], built_in(name, models=0).by_hand, seats)
    match protocol.name:
        case "committee":
            return replace(plan, seats=(CHAIR,), member=_MEMBERS_ARE[protocol.name])
        case "answer":
            return replace(plan, seats=(), member=_MEMBERS_ARE[protocol.name])
        case "round-robin":
            return replace(
                plan, seats=(), optional=(MODERATOR,), member=_MEMBERS_ARE[protocol.name]
            )
    return plan


def refuse_roles(roles: Roles, protocol: str) -> None:
    for role in fields(roles):
        if getattr(roles, role.name) is not None and role.name not in _TAKES.get(protocol, ()):
            raise InvalidInput(f"The {protocol} protocol has no use for `{role.name}`.")


def _raci(roles: Roles) -> Protocol[str]:
    if roles == Roles():
        return raci("responsible", "accountable", ["consulted"], ["informed"])
    return raci(
        roles.responsible or "responsible",
        roles.accountable or "accountable",
        roles.consulted or (),
        roles.informed or (),
    )


def _members(
    roles: Roles, seats: Sequence[str], models: int, noun: str, apart: Sequence[str]
) -> Sequence[str]:
    """Those named as members; else one for each model and each seat named; else three."""
    if roles.members is not None:
        if not roles.members:
            raise InvalidInput(f"`members` is empty; name at least one {noun}.")
        return roles.members
    named = [seat for seat in seats if seat.casefold() not in apart]
    size = models if models > 1 else 0 if len(named) > 1 else DEFAULT_SIZE
    numbered = [f"{noun}-{number}" for number in range(1, size + 1)]
    return [*numbered, *(seat for seat in named if seat.casefold() not in numbered)]
