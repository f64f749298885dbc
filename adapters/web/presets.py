"""The providers that the agent form offers, with each one's usual URL and some of its models."""

from typing import NamedTuple

from moothall.domain.values import OFFLINE


class Preset(NamedTuple):
    label: str
    url: str = ""
    models: tuple[str, ...] = ()
    hosted: bool = False


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", ("gpt-5", "gpt-5-mini"), hosted=True),
    "anthropic": Preset(
        "Anthropic",
        "https://api.anthropic.com",
        ("claude-sonnet-4-5", "claude-haiku-4-5"),
        hosted=True,
    ),
    "gemini": Preset(
        "Google Gemini",
        "https://generativelanguage.googleapis.com",
        ("gemini-2.5-pro", "gemini-2.5-flash"),
        hosted=True,
    ),
    "openrouter": Preset(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        ("openai/gpt-5", "anthropic/claude-sonnet-4.5"),
        hosted=True,
    ),
    "ollama": Preset("Ollama", "http://localhost:11434", ("llama3.2", "qwen3", "gemma3")),
    "compatible": Preset("OpenAI-compatible server"),
    OFFLINE: Preset("Offline rules"),
}
