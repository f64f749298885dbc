"""Ollama's native API: unlike its `/v1` route, it lets a caller set the window."""

from collections.abc import AsyncGenerator
from typing import Any

import ollama

from moothall.adapters.providers.http.base import JSON_MODE, SCHEMA, HttpModel, Request
from moothall.adapters.providers.http.endpoints import Endpoint
from moothall.adapters.providers.http.reply_assembly import Piece
from moothall.adapters.providers.json_access import tokens


class OllamaChat(HttpModel):
    window = 16384

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        super().__init__(endpoint, model, f"{endpoint.url}/api/chat")
        self._client = ollama.AsyncClient(host=endpoint.url, **self._client_options)

    async def aclose(self) -> None:
        await self._client.close()  # type: ignore[no-untyped-call]

    async def _send(self, request: Request) -> AsyncGenerator[Piece, None]:
        formats = {SCHEMA: request.prompt.schema, JSON_MODE: "json", None: None}
        asked: dict[str, Any] = {
            "model": self._model,
            "messages": request.messages(),
            "format": formats[self._format(request)],
            "think": request.effort,
            "options": {
                "num_predict": request.settings.max_output_tokens,
                # Never sized to the prompt: each change makes Ollama load the model again.
                "num_ctx": request.settings.context_window or self.window,
                **request.temperature,
            },
        }
        if request.streamed:
            async for chunk in await self._client.chat(stream=True, **asked):
                yield _read(chunk)
        else:
            yield _read(await self._client.chat(**asked))

    def _error_in_stream(self, error: Exception) -> object:
        return error.error if isinstance(error, ollama.ResponseError) else None


def _read(chunk: ollama.ChatResponse) -> Piece:
    counts = chunk.model_dump(include={"prompt_eval_count", "eval_count"})
    return Piece(
        text=chunk.message.content,
        reasoning=chunk.message.thinking,
        finish=(chunk.done_reason or "stop") if chunk.done else None,
        input_tokens=tokens(counts, "prompt_eval_count"),
        output_tokens=tokens(counts, "eval_count"),
    )
