"""The protocol and limits of each mode, made from the built-in protocols."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from moothall.adapters.formats.debate_hall.threads import NO_VOTE, USUAL_ROUNDS, USUAL_TURNS
from moothall.adapters.mcp.tiers.schema import TierSettings
from moothall.application.messages.commands import Names
from moothall.application.messages.fields import Name, explain
from moothall.domain.errors import InvalidInput
from moothall.domain.protocols.definition import Form, Protocol
from moothall.domain.protocols.raci import raci
from moothall.domain.protocols.wind_wall_door import DIALECTIC, SPEED


@dataclass(frozen=True)
class Shape:
    protocol: Protocol[str]
    turns: int
    rounds: int
    marks: tuple[str, ...] = ()


class _RaciConfig(BaseModel):
    responsible: Name
    accountable: Name
    consulted: Names | None = None
    informed: Names | None = None


def shape_of(mode: str, settings: TierSettings, raci_config: Mapping[str, object] | None) -> Shape:
    if mode == "standard":
        return _standard(settings)
    if mode not in ("speed", "raci"):
        raise InvalidInput("`mode` must be standard, speed or raci.")
    protocol, rounds = (SPEED, 1) if mode == "speed" else (_raci(raci_config), USUAL_ROUNDS)
    turns = len(protocol.phases)
    return Shape(protocol, min(turns, settings.max_turns or turns), rounds)


def _standard(settings: TierSettings) -> Shape:
    speeches = tuple(phase for phase in DIALECTIC.phases if phase.form is not Form.BALLOT)
    if not settings.consensus_required:
        unvoted = DIALECTIC.model_copy(update={"phases": speeches, "verdict": "none", "rounds": 1})
        return Shape(unvoted, settings.max_turns or USUAL_TURNS, USUAL_ROUNDS, (NO_VOTE,))
    loops = settings.max_refinement_loops
    return Shape(
        DIALECTIC.model_copy(update={"rounds": loops + 1}),
        # A limit that nobody chose must not cut short the refinements that somebody did.
        turns=settings.max_turns or max(USUAL_TURNS, len(speeches) + loops),
        rounds=max(USUAL_ROUNDS, loops + 1),
    )


def _raci(config: Mapping[str, object] | None) -> Protocol[str]:
    if config is None:
        raise InvalidInput("The raci mode needs `raci_config`, with responsible and accountable.")
    try:
        roles = _RaciConfig.model_validate(config)
    except ValidationError as error:
        raise InvalidInput(f"In `raci_config`, {explain(error.errors())}") from None
    return raci(roles.responsible, roles.accountable, roles.consulted or (), roles.informed or ())
