"""Anthropic, and servers that speak its Messages API."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any, ClassVar

import anthropic

from moothall.adapters.providers.http.anthropic_events import read_event
from moothall.adapters.providers.http.base import (
    CACHE_CONTROL,
    SCHEMA,
    HttpModel,
    Request,
    documents,
)
from moothall.adapters.providers.http.endpoints import Endpoint
from moothall.adapters.providers.http.hooks import NO_KEY
from moothall.adapters.providers.http.reply_assembly import Piece


class AnthropicMessages(HttpModel):
    key_header = "x-api-key"
    required_headers: ClassVar[Mapping[str, str]] = {"anthropic-version": "2023-06-01"}
    formats = (SCHEMA,)
    cache_mark = CACHE_CONTROL

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        super().__init__(endpoint, model, f"{endpoint.url}/v1/messages")
        self._client = anthropic.AsyncAnthropic(
            base_url=endpoint.url,
            api_key=NO_KEY,
            max_retries=0,
            timeout=None,  # with its default, the SDK also refuses a large unstreamed limit
            http_client=anthropic.DefaultAsyncHttpxClient(**self._client_options),
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def _send(self, request: Request) -> AsyncGenerator[Piece, None]:
        options: dict[str, Any] = {"stream": True} if request.streamed else {}
        output: dict[str, Any] = {"effort": request.effort} if request.effort else {}
        if request.prompt.schema and self._format(request):
            schema = anthropic.transform_schema(request.prompt.schema)
            output["format"] = {"type": SCHEMA, "schema": schema}
        if output:
            options["output_config"] = output
        if request.system is not None:
            options["system"] = request.system
        call = self._client.messages.with_streaming_response.create(
            model=self._model,
            messages=[{"role": "user", "content": request.content(self.cache_mark)}],
            max_tokens=request.settings.max_output_tokens,
            extra_body=request.temperature,  # `create` has no such argument
            **options,
        )
        async with aclosing(documents(call, request)) as events:
            async for event in events:
                yield read_event(event)

    def _objection(self, request: Request, complaint: str) -> str | None:
        # A server that knows no `output_config` refuses the effort in it as well as the format.
        in_config = request.effort if "output_config" in complaint else None
        return super()._objection(request, complaint) or in_config
