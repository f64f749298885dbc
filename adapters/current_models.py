"""Each hosted provider's current models, the default first. A test checks them with the SDKs."""

CURRENT_MODELS: dict[str, tuple[str, ...]] = {
    "openai": ("gpt-6.1-sol", "gpt-6.1-terra", "gpt-6-luna"),
    "anthropic": ("claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5"),
    "gemini": ("gemini-3.8-flash", "gemini-4-argon", "gemini-3.5-flash-lite"),
    "openrouter": (
        "openai/gpt-6.1-sol",
        "anthropic/claude-sonnet-5.5",
        "anthropic/claude-haiku-5.5",
    ),
}
