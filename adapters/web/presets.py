"""The providers that the agent form offers, with each one's usual URL and some of its models."""

from typing import NamedTuple
from urllib.parse import urlsplit

from moothall.adapters.current_models import CURRENT_MODELS
from moothall.domain.values import OFFLINE


class Preset(NamedTuple):
    label: str
    url: str = ""
    models: tuple[str, ...] = ()
    hosted: bool = False

    @property
    def host(self) -> str | None:
        return urlsplit(self.url).hostname


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", CURRENT_MODELS["openai"], hosted=True),
    "anthropic": Preset(
        "Anthropic",
        "https://api.anthropic.com",
        CURRENT_MODELS["anthropic"],
        hosted=True,
    ),
    "gemini": Preset(
        "Google Gemini",
        "https://generativelanguage.googleapis.com",
        CURRENT_MODELS["gemini"],
        hosted=True,
    ),
    "openrouter": Preset(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        CURRENT_MODELS["openrouter"],
        hosted=True,
    ),
    "ollama": Preset("Ollama", "http://localhost:11434", ("llama3.2", "qwen3", "gemma3")),
    "compatible": Preset("OpenAI-compatible server"),
    OFFLINE: Preset("Offline rules"),
}
