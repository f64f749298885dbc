"""OpenAI, OpenRouter and compatible servers, through Chat Completions."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any
from urllib.parse import urlsplit

import openai

from moothall.adapters.providers.http.base import (
    CACHE_CONTROL,
    SCHEMA,
    HttpModel,
    Request,
    documents,
)
from moothall.adapters.providers.http.endpoints import CHAT_COMPLETIONS, Endpoint, is_azure
from moothall.adapters.providers.http.hooks import NO_KEY
from moothall.adapters.providers.http.reply_assembly import Piece
from moothall.adapters.providers.json_access import dig, tokens

_OTHER_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_STREAM_OPTIONS = "stream_options"
_STREAMING = "stream"
_CACHE_BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


class OpenAIChat(HttpModel):
    answers_in_reasoning = True  # LM Studio, when a schema keeps the model from closing its thought
    usual_path = "/v1"

    def __init__(self, endpoint: Endpoint, model: str, limit_field: str | None = None) -> None:
        base_url = endpoint.url.removesuffix(CHAT_COMPLETIONS)
        super().__init__(endpoint, model, base_url + CHAT_COMPLETIONS)
        self._client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=NO_KEY,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(**self._client_options),
        )
        if is_azure(endpoint.url):
            self.usual_path = "/openai/v1"
            self.if_not_found = (
                "On Azure, name your deployment as the model, as in --model openai:DEPLOYMENT, "
                "and give the URL https://RESOURCE.openai.azure.com/openai/v1."
            )
        hosted = urlsplit(endpoint.url).hostname == "api.openai.com"
        self._limit_field = limit_field or ("max_completion_tokens" if hosted else "max_tokens")
        self.cache_mark = _CACHE_BREAKPOINT if hosted else None

    async def aclose(self) -> None:
        await self._client.close()

    async def _send(self, request: Request) -> AsyncGenerator[Piece, None]:
        call = self._client.chat.completions.with_streaming_response.create(
            model=self._model, messages=request.messages(self.cache_mark), **self._options(request)
        )
        async with aclosing(documents(call, request)) as chunks:
            async for chunk in chunks:
                yield _read(chunk)

    def _options(self, request: Request) -> dict[str, Any]:
        limit_field = self._limit_field
        if limit_field in request.rejected:
            limit_field = _OTHER_LIMIT_FIELD[limit_field]
        options: dict[str, Any] = {limit_field: request.settings.max_output_tokens}
        if request.streamed and _STREAMING not in request.rejected:
            options["stream"] = True
            if _STREAM_OPTIONS not in request.rejected:
                options[_STREAM_OPTIONS] = {"include_usage": True}
        if request.effort:
            options["reasoning_effort"] = request.effort
        if format_ := self._format(request):
            options["response_format"] = {"type": format_}
            if format_ == SCHEMA:
                name, schema = request.prompt.cue.form.value, request.prompt.schema
                options["response_format"][SCHEMA] = {
                    "name": name,
                    "schema": schema,
                    "strict": True,
                }
        return options | request.temperature

    def _objection(self, request: Request, complaint: str) -> str | None:
        sent = self._options(request)
        optional = (self._limit_field, _STREAM_OPTIONS, _STREAMING)
        named = (field for field in optional if field in sent and _rejects(field, complaint))
        return next(named, None) or super()._objection(request, complaint)


class OpenRouterChat(OpenAIChat):
    usual_path = "/api/v1"

    def __init__(self, endpoint: Endpoint, model: str, limit_field: str | None = None) -> None:
        super().__init__(endpoint, model, limit_field)
        # Most of its other models cache a repeated start of a prompt unasked.
        self.cache_mark = CACHE_CONTROL if model.startswith("anthropic/") else None


def _rejects(field: str, complaint: str) -> bool:
    """Whether the server objects to the parameter itself, rather than to its value."""
    unknown = re.search(r"support|unknown|unrecognized|not permitted|instead", complaint, re.I)
    return complaint.startswith(field) or bool(re.search(rf"\b{field}\b", complaint) and unknown)


def _text_of(parts: str | list[object] | None) -> str:
    if isinstance(parts, str):
        return parts
    return "".join(dig(part, "text") for part in parts or () if dig(part, "type") == "text")


def _read(chunk: object) -> Piece:
    choice, usage = dig(chunk, "choices", 0), dig(chunk, "usage")
    details = dig(usage, "prompt_tokens_details")
    said = dig(choice, "delta") or dig(choice, "message")
    text, thinking = dig(said, "content"), None
    if isinstance(text, list):  # Mistral's typed parts
        thinking = "".join(_text_of(dig(part, "thinking")) for part in text)
        text = _text_of(text)
    return Piece(
        text=text,
        reasoning=dig(said, "reasoning_content") or dig(said, "reasoning") or thinking,
        refusal=dig(said, "refusal"),
        finish=dig(choice, "finish_reason"),
        error=dig(choice, "error"),
        input_tokens=tokens(usage, "prompt_tokens"),
        output_tokens=tokens(usage, "completion_tokens"),
        cached_tokens=tokens(details, "cached_tokens") or None,
        cache_write_tokens=tokens(details, "cache_write_tokens") or None,
    )
