"""Mapping Court Table's names, providers and labels to moothall's."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from moothall.domain.agent import RESERVED, SEPARATORS, name_key
from moothall.domain.debate.seats import seats_named_after
from moothall.domain.protocols.round_robin import MODERATOR, SCRIBE

TIMEOUT, ROUNDS, CHARS, LANGUAGE = 30, 3, 1000, "English"
"""Court Table's defaults."""

CUSTOM = "custom"
RETRY_FAILED = "Retry failed: "
LABELS = {
    "opening": "Opening Remarks",
    "interim": "Interim Moderation",
    "round_summary": "Round Summary",
    "closing": "Closing Remarks",
}
"""By the phase of a round-robin."""

_PROVIDERS = {"ollama": "ollama", "openai": "openai", "anthropic": "anthropic", "google": "gemini"}
_HINTS = {
    "ollama": "ollama",
    "localhost:11434": "ollama",
    "openai.com": "openai",
    "anthropic.com": "anthropic",
    "googleapis.com": "google",
}


def label_line(phase: str) -> str:
    return f"[Moderator - {LABELS.get(phase, LABELS['interim'])}]\n"


def model_of(provider_type: str, url: str, model_name: str) -> str:
    hinted = (kind for hint, kind in _HINTS.items() if hint in url)
    return f"{_PROVIDERS.get(provider_type or next(hinted, CUSTOM), 'compatible')}:{model_name}"


def provider_of(model: str) -> tuple[str, str]:
    """Its `provider_type` and `model_name`."""
    provider, _, name = model.partition(":")
    kind = next((kind for kind, ours in _PROVIDERS.items() if ours == provider), CUSTOM)
    return kind, name or provider


def registered_name(name: str) -> str:
    """Whatever would make the name read as a model's is percent-encoded."""
    if name_key(name) in RESERVED:
        return "".join(f"%{byte:02X}" for byte in name[0].encode()) + name[1:]
    name = re.sub("%(?=[0-9A-Fa-f]{2})", "%25", name)
    return "".join(quote(c) if set(name_key(c)) & set(SEPARATORS) else c for c in name)


def shown_name(registered: str) -> str:
    name = unquote(registered)
    return name if name.isprintable() and name.strip() else registered


def seats_for(names: Sequence[str]) -> list[str]:
    return seats_named_after(names, reserved=(MODERATOR, SCRIBE))
