"""Google's Gemini API."""

import re
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import urlsplit

import httpx2
from google import genai
from google.genai import errors, types

from moothall.adapters.providers.http.base import SCHEMA, HttpModel, Request
from moothall.adapters.providers.http.endpoints import Endpoint
from moothall.adapters.providers.http.hooks import NO_KEY
from moothall.adapters.providers.http.reply_assembly import Piece
from moothall.adapters.providers.json_access import dig, tokens

_VERSION = re.compile(r"/(v\d+(?:(?:alpha|beta)\d*)?)$")


class GeminiContent(HttpModel):
    key_header = "x-goog-api-key"

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        named = _VERSION.search(urlsplit(endpoint.url).path)
        # Aliases such as `gemini-flash-latest` exist only on v1beta.
        version = named[1] if named else "v1beta" if model.endswith("-latest") else "v1"
        base_url = endpoint.url.removesuffix(named[0]) if named else endpoint.url
        model = model.removeprefix("models/")
        super().__init__(endpoint, model, f"{base_url}/{version}/models/{model}")
        if version == "v1":
            self.if_not_found += (
                " Some models are only on v1beta: end GOOGLE_GEMINI_BASE_URL with /v1beta."
            )
        # A client of our own also keeps the SDK from choosing aiohttp, which has no such hooks.
        self._http = httpx2.AsyncClient(**self._client_options)
        self._client = genai.Client(
            api_key=NO_KEY,
            vertexai=False,
            http_options=types.HttpOptions(
                base_url=base_url, api_version=version, httpx_async_client=self._http
            ),
        )

    async def aclose(self) -> None:
        await self._http.aclose()
        self._client.close()

    async def _send(self, request: Request) -> AsyncGenerator[Piece, None]:
        format_ = self._format(request)
        level = types.ThinkingLevel(request.effort.upper()) if request.effort else None
        config = types.GenerateContentConfig(
            system_instruction=request.system,
            thinking_config=types.ThinkingConfig(thinking_level=level) if level else None,
            max_output_tokens=request.settings.max_output_tokens,
            response_mime_type="application/json" if format_ else None,
            response_json_schema=request.prompt.schema if format_ == SCHEMA else None,
            # Left on, each of these has the SDK send further requests by itself.
            automatic_continuation=False,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            **request.temperature,
        )
        models = self._client.aio.models
        asked: Any = {"model": self._model, "contents": request.user, "config": config}
        if request.streamed:
            async for chunk in await models.generate_content_stream(**asked):
                yield _read(chunk)
        else:
            yield _read(await models.generate_content(**asked))

    def _error_in_stream(self, error: Exception) -> object:
        return error.details if isinstance(error, errors.APIError) else None


def _read(response: types.GenerateContentResponse) -> Piece:
    chunk = response.model_dump(exclude_none=True, warnings=False)
    candidate, usage = dig(chunk, "candidates", 0), dig(chunk, "usage_metadata")
    parts = dig(candidate, "content", "parts") or []
    blocked = dig(chunk, "prompt_feedback", "block_reason")
    return Piece(
        text="".join(part.get("text", "") for part in parts if not part.get("thought")),
        reasoning="".join(part.get("text", "") for part in parts if part.get("thought")),
        refusal=blocked and f"its filter blocked the prompt ({blocked.value})",
        finish=dig(candidate, "finish_reason"),
        input_tokens=tokens(usage, "prompt_token_count"),
        cached_tokens=tokens(usage, "cached_content_token_count") or None,
        output_tokens=tokens(usage, "candidates_token_count", "thoughts_token_count"),
    )
