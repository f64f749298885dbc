"""From a model's name to the provider that can call it."""

from moothall.adapters.providers.endpoints import Endpoint, openai_base_url
from moothall.adapters.providers.offline import OfflineProvider
from moothall.adapters.settings import Settings
from moothall.application.ports import Access, Provider
from moothall.domain.errors import InvalidInput
from moothall.domain.values import OFFLINE

_OPENAI_URL = "https://api.openai.com/v1"


class ProviderRegistry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._providers: dict[str, Provider] = {OFFLINE: OfflineProvider()}

    @property
    def default_model(self) -> str:
        return f"openai:{self._settings.openai_model}" if self._settings.openai_api_key else OFFLINE

    def resolve(self, model: str, access: Access | None = None) -> str:
        if model.casefold() == OFFLINE:
            return OFFLINE
        kind, _, name = model.partition(":")
        if kind.casefold() != "openai" or not name.strip():
            raise InvalidInput(f"'{model}' is not a model; write openai:MODEL or {OFFLINE}.")
        self._openai_endpoint()
        return f"openai:{name.strip()}"

    def base_url(self, model: str, url: str | None = None) -> str | None:
        if model == OFFLINE:
            return None
        return openai_base_url(url or self._settings.openai_base_url or _OPENAI_URL)

    def provider(self, model: str, access: Access | None = None) -> Provider:
        if model not in self._providers:
            from moothall.adapters.providers.openai_chat import OpenAIChat

            self._providers[model] = OpenAIChat(
                self._openai_endpoint(), model.partition(":")[2], self._settings.openai_limit_field
            )
        return self._providers[model]

    async def aclose(self) -> None:
        for provider in self._providers.values():
            await provider.aclose()
        self._providers = {OFFLINE: self._providers[OFFLINE]}

    def _openai_endpoint(self) -> Endpoint:
        key, url = self._settings.openai_api_key, self._settings.openai_base_url
        if key is None and url is None:
            raise InvalidInput(
                "An openai: model needs OPENAI_API_KEY, or OPENAI_BASE_URL for a compatible server."
            )
        return Endpoint(
            openai_base_url(url or _OPENAI_URL), key.get_secret_value() if key else None
        )
