"""The HTTP providers' base: drop rejected features, assemble the reply, explain failures."""

import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from moothall.adapters.providers.failures import error_in, output_ceiling, words_of
from moothall.adapters.providers.http.endpoints import Endpoint
from moothall.adapters.providers.http.hooks import Exchange, client_options, is_whole, watched
from moothall.adapters.providers.http.refusals import Advice, refusal
from moothall.adapters.providers.http.reply_assembly import Assembly, Piece
from moothall.adapters.providers.http.wrong_address import why_unreachable
from moothall.adapters.providers.json_access import dig
from moothall.adapters.providers.secret_filter import Secrets
from moothall.application.ports.providers import ProviderFailure
from moothall.domain.debate.budgets import estimate_tokens
from moothall.domain.events.fields import CallSettings, Effort, Fault
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.prompts.prompt import Prompt
from moothall.domain.texts import clean

SCHEMA, JSON_MODE = "json_schema", "json_object"
CACHE_CONTROL = {"cache_control": {"type": "ephemeral"}}
_SYSTEM_ROLE, _CACHING = "system", "caching"
_FEWEST_CACHED_TOKENS = 4096  # some models cache nothing shorter
_ABOUT_FORMAT = re.compile(
    r"(\b|_)format|output_config|json[ _-]?(object|mode)|schema|grammar|mime|structured output",
    re.I,
)
_ABOUT_EFFORT = re.compile(r"effort|think|reasoning", re.I)
_ABOUT_SYSTEM_ROLE = re.compile(
    r"roles must alternate|only user and assistant roles|does not support 'system'"
    r"|(system|developer) (role|message|prompt|instruction)s? (is |are )?not (supported|enabled)",
    re.I,
)
_MISREAD = (ValueError, TypeError, AttributeError, LookupError, RecursionError)


@dataclass(frozen=True)
class Request:
    prompt: Prompt
    settings: CallSettings
    streamed: bool
    rejected: frozenset[str]
    """The features that this server has turned down. Each level of effort is one by itself."""

    @property
    def system(self) -> str | None:
        """None if the model has no system role. The instructions then open the user's message."""
        return None if _SYSTEM_ROLE in self.rejected else self.prompt.system

    @property
    def user(self) -> str:
        moved = self.system is None
        return f"{self.prompt.system}\n\n{self.prompt.user}" if moved else self.prompt.user

    @property
    def is_worth_caching(self) -> bool:
        shared = estimate_tokens(self.prompt.user[: self.prompt.shared])
        return shared >= _FEWEST_CACHED_TOKENS and _CACHING not in self.rejected

    def content(self, cache_mark: Mapping[str, Any] | None) -> Any:
        """The user's message: whole, or in two parts of which the first is marked for the cache."""
        if not (cache_mark and self.is_worth_caching):
            return self.user
        own = self.prompt.user[self.prompt.shared :]
        shared = {"type": "text", "text": self.user.removesuffix(own), **cache_mark}
        return [shared, {"type": "text", "text": own}]

    def messages(self, cache_mark: Mapping[str, Any] | None = None) -> list[Any]:
        roles = {"system": self.system, "user": self.content(cache_mark)}
        return [{"role": role, "content": text} for role, text in roles.items() if text is not None]

    def at_most(self, tokens: int | None) -> "Request":
        limit = min(filter(None, (tokens, self.settings.max_output_tokens)))
        return replace(self, settings=self.settings.model_copy(update={"max_output_tokens": limit}))

    @property
    def effort(self) -> Effort | None:
        return None if self.settings.effort in self.rejected else self.settings.effort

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
    answers_in_reasoning: ClassVar[bool] = False
    """Whether some servers of this kind give a structured answer as the model's reasoning."""
    cache_mark: Mapping[str, Any] | None = None
    """What ends the part of a prompt that is to be cached, if the provider has to be told."""
    window: int | None = None
    usual_path: str | None = None
    if_not_found = (
        "If the model is mistyped or retired, mend it in the agent, or name another with --model "
        "PROVIDER:MODEL or in the `models` setting; `moothall doctor` lists current ones."
    )

    def __init__(self, endpoint: Endpoint, model: str, called: str) -> None:
        self.endpoint = endpoint.url
        self._model = model
        self._called = called
        self._secrets = Secrets([endpoint.key])
        self._client_options = client_options(endpoint, self.key_header, self.required_headers)
        self._rejected: frozenset[str] = frozenset()
        self._ceiling: int | None = None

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
        if self._caches(request) and "cache" in complaint.lower():
            return _CACHING
        if request.effort and _ABOUT_EFFORT.search(complaint):
            return request.effort
        return self._format(request) if _ABOUT_FORMAT.search(complaint) else None

    def _caches(self, request: Request) -> bool:
        return self.cache_mark is not None and request.is_worth_caching

    def _format(self, request: Request) -> str | None:
        # These providers put the schema before the prompt, so each phase would miss the cache.
        unused = request.rejected | {SCHEMA} if self._caches(request) else request.rejected
        left = (name for name in self.formats if name not in unused)
        return next(left, None) if request.prompt.schema else None

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        prompt = replace(prompt, system=clean(prompt.system), user=clean(prompt.user))
        request = Request(prompt, settings, on_text is not None, self._rejected)
        request = request.at_most(self._ceiling)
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
                complaint = _complaint(failure, exchange)
                ceiling = output_ceiling(complaint)
                if ceiling and ceiling < request.settings.max_output_tokens:
                    self._ceiling, request = ceiling, request.at_most(ceiling)
                    continue
                feature = self._objection(request, complaint)
                if _ABOUT_SYSTEM_ROLE.search(str(failure)):  # a template's error has any status
                    feature = _SYSTEM_ROLE
                if feature is None or feature in request.rejected:
                    raise
                request = replace(request, rejected=request.rejected | {feature})
            else:
                self._rejected |= request.rejected
                structured = self.answers_in_reasoning and self._format(request) is not None
                return assembly.reply(json_in_reasoning=structured)

    async def _receive(
        self, request: Request, exchange: Exchange, assembly: Assembly
    ) -> AsyncGenerator[Piece, None]:
        try:
            async with aclosing(self._send(request)) as pieces:
                async for piece in pieces:
                    yield piece
        except Exception as error:  # SDKs raise all sorts on a reply that they did not expect
            refused = refusal(exchange, assembly, self._advice)
            raise refused or self._breakdown(error, exchange, assembly) from None
        if refused := refusal(exchange, assembly, self._advice):
            raise refused

    @property
    def _advice(self) -> Advice:
        path = f"Check the URL's path, which is usually {self.usual_path or 'empty'}."
        return Advice(path, self.if_not_found)

    def _breakdown(
        self, error: Exception, exchange: Exchange, assembly: Assembly
    ) -> ProviderFailure:
        cause = str(error.__cause__ or error) or "the connection failed"
        if exchange.response is None:
            if isinstance(error, _MISREAD):
                return assembly.failure(Fault.BAD_REQUEST, f"was not asked: {cause}", retry=False)
            why = why_unreachable(error, self.endpoint) or cause
            return assembly.failure(Fault.UNREACHABLE, f"could not be reached: {why}")
        if reported := self._error_in_stream(error):
            return assembly.reported(error_in(reported))
        if isinstance(error, _MISREAD):
            unread = f"gave an answer with no reply readable in it. {self._advice.path}"
            return assembly.failure(Fault.MALFORMED, unread)
        return assembly.failure(Fault.UNREACHABLE, f"ended before its reply was finished: {cause}")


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
