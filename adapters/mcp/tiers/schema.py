"""What a tier holds, under debate-hall's keys and with its defaults."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from moothall.application.messages.commands import DEFAULT, Arguments, Seconds
from moothall.application.messages.fields import Name
from moothall.domain.values import MAX_TURNS, OFFLINE

PrimerTier = Literal["none", "literacy", "standard", "advanced"]
CompressionTier = Literal["none", "basic", "aggressive", "ultra"]
Service = Literal["openrouter", "openai", "anthropic", "gemini", "ollama", "compatible"]

MAX_REFINEMENTS = 1000


def _flags(given: object) -> list[str]:
    if not isinstance(given, dict):
        raise ValueError("must map each flag's name to its value")
    flags = []
    for key, value in given.items():
        flag = f"--{str(key).lstrip('-')}"
        if isinstance(value, bool):
            flags += [flag] if value else []
        elif isinstance(value, str | int | float):
            flags += [flag, str(value)]
        else:
            raise ValueError("may hold only text, numbers, true and false")
    return flags


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("must be a block of `key: value` lines")
        return {key: value for key, value in given.items() if value not in (None, "")}


class _Source(_Table):
    """Where replies come from."""

    provider: Literal["cli", Service, "agent", "offline"]
    cli: Literal["claude", "codex", "gemini"] | None = None
    model: Name | None = None
    timeout: Seconds | None = None

    @property
    def missing(self) -> str | None:
        """The key that this provider needs and was not given."""
        key = "cli" if self.provider == "cli" else "model"
        return None if self.provider == OFFLINE or getattr(self, key) else key

    @property
    def name(self) -> str:
        """As moothall names the model or agent."""
        parts = {
            "cli": ("cli", self.cli, self.model),
            "agent": (self.model,),
            OFFLINE: (OFFLINE,),
        }.get(self.provider, (self.provider, self.model))
        return ":".join(filter(None, parts))


class Role(_Source):
    role: Name | None = None
    prompt_file: str | None = None
    cli_args: Annotated[Arguments, BeforeValidator(_flags)] = ()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.missing:
            raise ValueError(f"needs `{self.missing}`, since its provider is {self.provider}")
        return self


class Fallback(_Source):
    enabled: bool = False
    timeout: Seconds = 60

    @model_validator(mode="before")
    @classmethod
    def _usual_model(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("provider") not in (None, "openrouter"):
            return given
        model = given.get("model") or "anthropic/claude-haiku-4"
        return given | {"provider": "openrouter", "model": model}


class TierSettings(_Table):
    consensus_required: bool = True
    max_refinement_loops: int = Field(3, ge=0, le=MAX_REFINEMENTS)
    max_turns: int | None = Field(None, ge=1, le=MAX_TURNS)
    provider_timeout: Seconds | None = 120
    context_turns: int | None = Field(None, le=MAX_TURNS)
    primer_tier: PrimerTier = "standard"
    compression_tier: CompressionTier = "aggressive"
    show_token_counts: bool = True
    fallback: Fallback | None = None


class Tier(_Table):
    wind: Role
    wall: Role
    door: Role
    settings: TierSettings = Field(default_factory=lambda: TierSettings.model_validate({}))


def built_in_tier() -> Tier:
    """The default model in every seat, writing prose, under moothall's own timeout."""
    role = {"provider": "agent", "model": DEFAULT}
    tier = Tier.model_validate(dict.fromkeys(("wind", "wall", "door"), role))
    plain = {"primer_tier": "none", "compression_tier": "none", "provider_timeout": None}
    return tier.model_copy(update={"settings": tier.settings.model_copy(update=plain)})
