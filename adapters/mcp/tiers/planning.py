"""The commands for `run_debate`, `resolve_question` and `resume_debate`. Nothing is stored here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moothall.adapters.mcp.tiers.briefs import agent_brief, role_brief
from moothall.adapters.mcp.tiers.context_files import Skipped, read_context
from moothall.adapters.mcp.tiers.modes import shape_of
from moothall.adapters.mcp.tiers.octave_primer import STYLES, primer_text
from moothall.adapters.mcp.tiers.schema import (
    CompressionTier,
    Fallback,
    PrimerTier,
    Tier,
    built_in_tier,
)
from moothall.adapters.mcp.tiers.tiers_file import STANDARD, load_tier
from moothall.adapters.settings import load_settings
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Ask, ResumeDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.views import DebateView
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.wind_wall_door import DIALECTIC
from moothall.domain.values import Value


@dataclass(frozen=True)
class Plan:
    command: Ask
    skipped: list[Skipped]
    """The context files that were left out or cut."""
    warnings: list[str]
    """What the tier asks for and the run will go without."""


class _Notation(Value):
    primer_tier: PrimerTier | None = None
    compression_tier: CompressionTier | None = None


def plan_run(
    caller: Caller,
    *,
    topic: str,
    thread_id: str,
    tier: str = STANDARD,
    mode: str = "standard",
    compression_tier: str | None = None,
    primer_tier: str | None = None,
    context_files: Sequence[str] | None = None,
    raci_config: Mapping[str, object] | None = None,
) -> Plan:
    notation = parse(_Notation, primer_tier=primer_tier, compression_tier=compression_tier)
    if context_files:
        caller.require_local("`context_files` reads local files")
    chosen = _tier(caller, tier)
    shape = shape_of(mode, chosen.settings, raci_config)
    documents, skipped = read_context(context_files or ())
    fallback, warnings = _fallback(chosen.settings.fallback)
    seats = [seat.name for seat in shape.protocol.seats]
    command = parse(
        Ask,
        id=thread_id,
        topic=topic,
        context=documents,
        protocol=shape.protocol,
        max_turns=shape.turns,
        max_rounds=shape.rounds,
        marks=shape.marks,
        **fallback,
        **_staffing(caller, chosen, shape.protocol.name, seats, notation),
    )
    return Plan(command, skipped, warnings)


def plan_resume(
    caller: Caller,
    debate: DebateView,
    *,
    tier: str | None = None,
    compression_tier: str | None = None,
    primer_tier: str | None = None,
    seats: dict[str, str] | None = None,
) -> ResumeDebate:
    """Build the resume command. An argument that is None keeps the value that the run had."""
    notation = parse(_Notation, primer_tier=primer_tier, compression_tier=compression_tier)
    held = [seat.name for seat in debate.seats if seat.model]
    if not held and debate.status is Status.PAUSED and not debate.by_hand:
        held, tier = [seat.name for seat in debate.seats], STANDARD if tier is None else tier
    if tier is None or not held:
        prompting = _notation(debate.protocol, notation) or None
        return parse(ResumeDebate, id=debate.id, seats=seats, prompting=prompting)
    staffing = _staffing(caller, _tier(caller, tier), debate.protocol, held, notation)
    staffing["seats"] |= seats or {}
    return parse(ResumeDebate, id=debate.id, **staffing)


def _tier(caller: Caller, name: str) -> Tier:
    """A remote caller has only the built-in one, which names no file."""
    if name != STANDARD:
        caller.require_local(f"Any tier but `{STANDARD}` is read from a local file")
    return load_tier(name) if caller.local else built_in_tier()


def _staffing(
    caller: Caller, tier: Tier, protocol: str, seats: Sequence[str], given: _Notation
) -> dict[str, Any]:
    """The fields that opening and resuming share: who holds each seat, and how each is asked."""
    settings = tier.settings
    voices = {} if protocol == "raci" else {"Wall": tier.wall, "Door": tier.door}
    roles = {seat: voices.get(seat, tier.wind) for seat in seats}
    briefs = {}
    if protocol == "raci" and caller.local:
        briefs = {seat: agent_brief(seat) for seat in seats}
    elif protocol == DIALECTIC.name:
        briefs = {seat: role_brief(seat, role) for seat, role in roles.items()}
    notation = _Notation(
        primer_tier=given.primer_tier or settings.primer_tier,
        compression_tier=given.compression_tier or settings.compression_tier,
    )
    return {
        "seats": {seat: role.name for seat, role in roles.items()},
        "settings": {"timeout": settings.provider_timeout},
        "timeouts": {
            seat: min(role.timeout, settings.provider_timeout or role.timeout)
            for seat, role in roles.items()
            if role.timeout
        },
        "prompting": {
            **_notation(protocol, notation),
            "recent_turns": max(settings.context_turns or 0, 0),
            "show_usage": settings.show_token_counts,
            "briefs": {seat: brief for seat, brief in briefs.items() if brief},
            "arguments": {seat: r.cli_args for seat, r in roles.items() if r.provider == "cli"},
        },
    }


def _notation(protocol: str, chosen: _Notation) -> dict[str, str]:
    """Only a standard run is held in OCTAVE."""
    fields = {}
    if protocol == DIALECTIC.name and chosen.primer_tier:
        fields["primer"] = primer_text(chosen.primer_tier)
    if protocol == DIALECTIC.name and chosen.compression_tier:
        fields["style"] = STYLES[chosen.compression_tier]
    return fields


def _fallback(fallback: Fallback | None) -> tuple[dict[str, Any], list[str]]:
    """debate-hall never tried its fallback, so files that work there may name an unusable one."""
    if not (fallback and fallback.enabled):
        return {}, []
    lacking = fallback.missing and f"`{fallback.missing}`"
    if fallback.provider == "openrouter":
        settings = load_settings()
        reachable = settings.openrouter_api_key or settings.openrouter_base_url
        lacking = None if reachable else "OPENROUTER_API_KEY"
    if lacking:
        return {}, [f"The tier's fallback needs {lacking}, so this run has none."]
    return {"fallback": fallback.name, "fallback_timeout": fallback.timeout}, []
