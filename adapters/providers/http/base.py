"""The HTTP providers' base: drop rejected features, assemble the reply, explain failures."""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from moothall.adapters.providers.failures import error_in, from_error, message_in, words_of
from moothall.adapters.providers.http.endpoints import Endpoint
from moothall.adapters.providers.http.hooks import Exchange, client_options, is_whole, watched
from moothall.adapters.providers.http.reply_assembly import Assembly, Piece
from moothall.adapters.providers.json_access import dig
from moothall.adapters.providers.secret_filter import Secrets
from moothall.application.ports.providers import ProviderFailure
from moothall.domain.events.fields import CallSettings, Fault
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.prompts.prompt import Prompt
from moothall.domain.texts import clean

SCHEMA, JSON_MODE = "json_schema", "json_object"
_ABOUT_FORMAT = re.compile(
    r"(\b|_)format|output_config|json[ _-]?(object|mode)|schema|grammar|mime|structured output",
    re.I,
)
_MISREAD = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


@dataclass(frozen=True)
class Request:
    prompt: Prompt
    settings: CallSettings
    streamed: bool
    rejected: frozenset[str]
    """The features that this server has turned down."""

    @property
    def messages(self) -> list[Any]:
        return [
            {"role": "system", "content": self.prompt.system},
            {"role": "user", "content": self.prompt.user},
        ]

    @property
    def temperature(self) -> dict[str, Any]:
        """Sent only if the user set one: reasoning models refuse any."""
        value = self.settings.temperature
        return {} if value is None else {"temperature": value}


class HttpModel(ABC):
    key_header: ClassVar[str] = "authorization"
    required_headers: ClassVar[Mapping[str, str]] = {}
    formats: ClassVar[tuple[str, ...]] = (SCHEMA, JSON_MODE)
    """How a schema can be asked for, strictest first. The prompt always describes the fields."""
    window: int | None = None

    def __init__(self, endpoint: Endpoint, model: str, called: str) -> None:
        self.endpoint = endpoint.url
        self._model = model
        self._called = called
        self._secrets = Secrets([endpoint.key])
        self._client_options = client_options(endpoint, self.key_header, self.required_headers)
        self._rejected: frozenset[str] = frozenset()

    @abstractmethod
    async def aclose(self) -> None: ...

    @abstractmethod
    def _send(self, request: Request) -> AsyncGenerator[Piece, None]:
        """Make one request through the SDK, letting its exceptions out."""

    def _error_in_stream(self, error: Exception) -> object:
        """What the server said, if this is how the SDK reports an error inside a stream."""
        return getattr(error, "body", None)

    def _objection(self, request: Request, complaint: str) -> str | None:
        """The optional feature of the request that a 400 or 422 complains about, if any."""
        return self._format(request) if _ABOUT_FORMAT.search(complaint) else None

    def _format(self, request: Request) -> str | None:
        left = (name for name in self.formats if name not in request.rejected)
        return next(left, None) if request.prompt.schema else None

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        prompt = replace(prompt, system=clean(prompt.system), user=clean(prompt.user))
        request = Request(prompt, settings, on_text is not None, self._rejected)
        while True:
            assembly = Assembly(self._called, self._secrets, on_text)
            try:
                async with (
                    watched() as exchange,
                    aclosing(self._receive(request, exchange, assembly)) as pieces,
                ):
                    async for piece in pieces:
                        assembly.add(piece)
            except ProviderFailure as failure:
                # A rejected feature is not billed, and is remembered once doing without it works.
                feature = self._objection(request, _complaint(failure, exchange))
                if feature is None or feature in request.rejected:
                    raise
                request = replace(request, rejected=request.rejected | {feature})
            else:
                self._rejected |= request.rejected
                return assembly.reply()

    async def _receive(
        self, request: Request, exchange: Exchange, assembly: Assembly
    ) -> AsyncGenerator[Piece, None]:
        try:
            async with aclosing(self._send(request)) as pieces:
                async for piece in pieces:
                    yield piece
        except Exception as error:  # SDKs raise all sorts on a reply that they did not expect
            raise _refusal(exchange, assembly) or self._breakdown(
                error, exchange, assembly
            ) from None
        if failure := _refusal(exchange, assembly):
            raise failure

    def _breakdown(
        self, error: Exception, exchange: Exchange, assembly: Assembly
    ) -> ProviderFailure:
        cause = str(error.__cause__ or error) or "the connection failed"
        if exchange.response is None:
            if isinstance(error, _MISREAD):
                return assembly.failure(Fault.BAD_REQUEST, f"was not asked: {cause}", retry=False)
            return assembly.failure(Fault.UNREACHABLE, f"could not be reached: {cause}")
        if reported := self._error_in_stream(error):
            return assembly.reported(error_in(reported))
        if isinstance(error, _MISREAD):
            return assembly.failure(Fault.MALFORMED, "gave an answer with no reply readable in it")
        return assembly.failure(Fault.UNREACHABLE, f"ended before its reply was finished: {cause}")


def _refusal(exchange: Exchange, assembly: Assembly) -> ProviderFailure | None:
    """The failure that the status or an unstreamed body shows, whatever the SDK raised."""
    response, body = exchange.response, exchange.body()
    if response is not None and not response.is_success:
        error, moved = error_in(body), response.headers.get("location")
        said = f"it has moved to {moved}" if moved else message_in(error)
        message = assembly.sentence(f"answered {response.status_code}: {said}")
        return from_error(message, error, response.status_code, response.headers)
    if isinstance(body, str) and body.lstrip().startswith("<"):
        page = "answered with a page that is not JSON; check the URL"
        return assembly.failure(Fault.MALFORMED, page, retry=False)
    return assembly.reported(error) if (error := dig(body, "error")) else None


def _complaint(failure: ProviderFailure, exchange: Exchange) -> str:
    status = None if exchange.response is None else exchange.response.status_code
    if failure.fault is not Fault.BAD_REQUEST or status not in (400, 422):
        return ""
    error = error_in(exchange.body())
    return f"{dig(error, 'param') or ''} {words_of(error)}"


async def documents(
    call: AbstractAsyncContextManager[Any], request: Request
) -> AsyncGenerator[object, None]:
    """The JSON from a `with_streaming_response` call of OpenAI's or Anthropic's SDK."""
    async with call as response:
        if request.streamed and not is_whole(response.http_response):
            async for event in await response.parse():
                yield event.to_dict(warnings=False)
        else:
            yield await response.json()
