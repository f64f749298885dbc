"""What the application needs of models: one that can be called, and finding it by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from moothall.domain.events.fields import CallSettings, Fault, Price
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.prompts.prompt import Prompt


class ProviderFailure(Exception):
    """A call that gave no reply. The message is fit to store: it holds no secret."""

    def __init__(
        self,
        fault: Fault,
        message: str,
        *,
        retry: bool = False,
        wait: float | None = None,
        window: int | None = None,
        overloaded: bool = False,
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry = retry
        self.wait = wait
        """Seconds that the provider asked us to wait."""
        self.window = window
        """With TOO_LONG: the model's window in tokens, if the provider stated it."""
        self.overloaded = overloaded
        """It is too busy for now, which tends to last longer than other passing faults."""


@dataclass(frozen=True)
class Access:
    """A registered agent's own endpoint and token, which replace the configured ones."""

    url: str | None = None
    token: str | None = field(default=None, repr=False)


class Provider(Protocol):
    """One model. It never retries a failure, and cancelling a call closes its connection."""

    @property
    def endpoint(self) -> str:
        """Calls to one endpoint share a cap on concurrency."""

    @property
    def window(self) -> int | None:
        """The tokens that prompt and reply must fit in, if a longer prompt is cut unannounced."""

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        """With `on_text`, the reply is streamed to it as well. Raises ProviderFailure."""

    async def aclose(self) -> None: ...


class Providers(Protocol):
    @property
    def default_model(self) -> str:
        """The first of `default_models`."""

    @property
    def default_models(self) -> Sequence[str]:
        """The models or agents that are dealt round the seats when a request names none."""

    def resolve(self, model: str, access: Access | None = None) -> str:
        """The name under which to record a model. Raises InvalidInput if it cannot be called."""

    def base_url(self, model: str, url: str | None = None) -> str | None:
        """`url` tidied, or else where the model is reached by default. None if not over HTTP."""

    def list_price(self, model: str, prompt_tokens: int) -> Price | None:
        """What its provider asks for prompts of about this length, if that is known."""

    def provider(self, model: str, access: Access | None = None) -> Provider: ...

    async def aclose(self) -> None: ...
