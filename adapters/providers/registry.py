"""Looking up, and caching, the provider for a model's name."""

import threading
from collections.abc import Sequence
from functools import partial

from moothall.adapters.current_models import CURRENT_MODELS
from moothall.adapters.providers.http.client_pool import ClientPool
from moothall.adapters.providers.http.services import SERVICES
from moothall.adapters.providers.names import ModelName, parse_name
from moothall.adapters.providers.offline.provider import OfflineProvider
from moothall.adapters.providers.programs.provider import Program, locate
from moothall.adapters.settings import Settings
from moothall.application.ports.providers import Access, Provider
from moothall.domain.errors import InvalidInput
from moothall.domain.events.fields import Price
from moothall.domain.values import OFFLINE

_KEPT = 128  # remote callers can make up any number of models' names


class ProviderRegistry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._providers: dict[tuple[ModelName, Access], Provider] = {}
        self._connecting = threading.Lock()

    @property
    def default_model(self) -> str:
        return self.default_models[0]

    @property
    def default_models(self) -> Sequence[str]:
        # One vendor only: a question goes to several just when the user has asked for that.
        return self._settings.models or self.models_with_keys()[:1] or [OFFLINE]

    def models_with_keys(self) -> list[str]:
        """The usual model of each hosted provider whose key is set, OpenAI first."""
        usual = {kind: models[0] for kind, models in CURRENT_MODELS.items()}
        usual["openai"] = self._settings.openai_model
        return [
            f"{kind}:{model}"
            for kind, model in usual.items()
            if SERVICES[kind].configured(self._settings)[1]
        ]

    def resolve(self, model: str, access: Access | None = None) -> str:
        name, access = parse_name(model), access or Access()
        if _is_served(name):
            SERVICES[name.kind].endpoint(self._settings, access)
        elif access.url or access.token:
            raise InvalidInput(f"{name} is not reached over HTTP, so it takes no URL or token.")
        elif name.is_program:
            locate(name.kind)
        return str(name)

    def base_url(self, model: str, url: str | None = None) -> str | None:
        name = parse_name(model)
        return SERVICES[name.kind].base_url(self._settings, url) if _is_served(name) else None

    def list_price(self, model: str, prompt_tokens: int) -> Price | None:
        if not _is_served(name := parse_name(model)):
            return None
        from moothall.adapters.providers.list_prices import list_price

        return list_price(name, prompt_tokens)

    def provider(self, model: str, access: Access | None = None) -> Provider:
        key = parse_name(model), access or Access()
        with self._connecting:
            if key not in self._providers:
                if len(self._providers) == _KEPT:  # its calls finish, and it is then collected
                    del self._providers[next(iter(self._providers))]
                self._providers[key] = self._connect(*key)
            return self._providers[key]

    async def aclose(self) -> None:
        providers, self._providers = self._providers, {}
        for provider in providers.values():
            await provider.aclose()

    def _connect(self, name: ModelName, access: Access) -> Provider:
        if not _is_served(name):
            return Program(name.kind, name.model) if name.is_program else OfflineProvider()
        service = SERVICES[name.kind]
        endpoint = service.endpoint(self._settings, access)
        try:
            return ClientPool(partial(service.connect, endpoint, name.model, self._settings))
        except ValueError as error:
            if "proxy" not in str(error).lower():
                raise
            # The library's own words quote the URL, which may hold a password.
            raise InvalidInput(
                "A proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used; its URL must "
                "begin with http://, https://, socks5:// or socks5h://."
            ) from None


def _is_served(name: ModelName) -> bool:
    return name.kind in SERVICES and not name.is_program
