"""The providers reached over HTTP: where each is, and how it is configured. No SDK loads here."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import SecretStr

from moothall.adapters.providers.http import endpoints
from moothall.adapters.providers.http.endpoints import Endpoint
from moothall.adapters.settings import Settings
from moothall.application.ports.providers import Access, Provider
from moothall.domain.errors import InvalidInput


@dataclass(frozen=True)
class Service:
    connect: Callable[[Endpoint, str, Settings], Provider]
    tidy: Callable[[str], str]
    configured: Callable[[Settings], tuple[str | None, SecretStr | None]]
    usual_url: str | None
    needs: str = ""
    """What to say when neither a key nor a URL is given. Empty if that is enough."""
    borrows_sdk: bool = False
    """It uses another company's SDK, whose environment variables are not meant for it."""

    def base_url(self, settings: Settings, url: str | None = None) -> str:
        url = url or self.configured(settings)[0] or self.usual_url
        if url is None:
            raise InvalidInput(self.needs).about("url")
        return self.tidy(url)

    def endpoint(self, settings: Settings, access: Access) -> Endpoint:
        if access.url:
            return Endpoint(self.tidy(access.url), access.token, sealed=True)
        url, secret = self.configured(settings)
        key = access.token or (secret.get_secret_value() if secret else None)
        if self.needs and not (key or url):
            raise InvalidInput(self.needs)
        return Endpoint(self.base_url(settings), key, sealed=self.borrows_sdk or bool(access.token))


def _openai(endpoint: Endpoint, model: str, settings: Settings) -> Provider:
    from moothall.adapters.providers.http.openai import OpenAIChat

    return OpenAIChat(endpoint, model, settings.openai_limit_field)


def _openrouter(endpoint: Endpoint, model: str, settings: Settings) -> Provider:
    from moothall.adapters.providers.http.openai import OpenRouterChat

    return OpenRouterChat(endpoint, model, settings.openai_limit_field)


def _anthropic(endpoint: Endpoint, model: str, settings: Settings) -> Provider:
    from moothall.adapters.providers.http.anthropic import AnthropicMessages

    return AnthropicMessages(endpoint, model)


def _gemini(endpoint: Endpoint, model: str, settings: Settings) -> Provider:
    from moothall.adapters.providers.http.gemini import GeminiContent

    return GeminiContent(endpoint, model)


def _ollama(endpoint: Endpoint, model: str, settings: Settings) -> Provider:
    from moothall.adapters.providers.http.ollama import OllamaChat

    return OllamaChat(endpoint, model)


SERVICES = {
    "openai": Service(
        _openai,
        endpoints.openai_base_url,
        lambda s: (s.openai_base_url, s.openai_api_key),
        "https://api.openai.com/v1",
        "An openai: model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server.",
    ),
    "anthropic": Service(
        _anthropic,
        endpoints.anthropic_base_url,
        lambda s: (s.anthropic_base_url, s.anthropic_api_key),
        "https://api.anthropic.com",
        "An anthropic: model needs ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL for another server.",
    ),
    "gemini": Service(
        _gemini,
        endpoints.gemini_base_url,
        lambda s: (s.google_gemini_base_url, s.gemini_api_key or s.google_api_key),
        "https://generativelanguage.googleapis.com",
        "A gemini: model needs GEMINI_API_KEY or GOOGLE_API_KEY.",
    ),
    "ollama": Service(
        _ollama,
        endpoints.ollama_base_url,
        lambda s: (s.ollama_host, s.ollama_api_key),
        "127.0.0.1",
    ),
    "openrouter": Service(
        _openrouter,
        endpoints.openrouter_base_url,
        lambda s: (s.openrouter_base_url, s.openrouter_api_key),
        "https://openrouter.ai/api/v1",
        "An openrouter: model needs OPENROUTER_API_KEY.",
        borrows_sdk=True,
    ),
    "compatible": Service(
        _openai,
        endpoints.openai_base_url,
        lambda s: (s.compatible_url, s.compatible_api_key),
        None,
        "A compatible: model needs MOOTHALL_COMPATIBLE_URL, or an agent with a URL.",
        borrows_sdk=True,
    ),
}
