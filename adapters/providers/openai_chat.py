"""OpenAI and compatible servers, through Chat Completions."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import openai
from pydantic import BaseModel, Field, ValidationError

from moothall.adapters.providers.endpoints import Endpoint
from moothall.adapters.providers.failures import from_status
from moothall.application.inputs import MAX_COUNT
from moothall.application.ports import ProviderFailure
from moothall.domain.prompts import Prompt
from moothall.domain.replies import Reply
from moothall.domain.terms import CallSettings, Fault, Usage

# How a schema is asked for, strictest first. The prompt itself always describes the fields.
_FORMATS = ("json_schema", "json_object", None)
_ABOUT_FORMAT = re.compile(r"response_format|json[ _-]?(schema|object|mode)|schema|grammar", re.I)
_OTHER_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_COMPLETE = ("stop", "eos", "end_turn", "stop_sequence")


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, le=MAX_COUNT)
    completion_tokens: int | None = Field(default=None, ge=0, le=MAX_COUNT)


class _Completion(BaseModel):
    """The SDK does not validate replies, and compatible servers send all sorts."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class OpenAIChat:
    window = None

    def __init__(self, endpoint: Endpoint, model: str, limit_field: str | None = None) -> None:
        self._endpoint = endpoint
        self._model = model
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.url, api_key=endpoint.key or "none", max_retries=0, timeout=None
        )
        hosted = urlsplit(endpoint.url).hostname == "api.openai.com"
        self._limit_field = limit_field or ("max_completion_tokens" if hosted else "max_tokens")
        self._format_step = 0

    @property
    def endpoint(self) -> str:
        return self._endpoint.url

    async def aclose(self) -> None:
        await self._client.close()

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        limit_field, step, swapped = self._limit_field, self._format_step, False
        while True:
            try:
                body = await self._send(prompt, settings, limit_field, _FORMATS[step])
            except openai.APIStatusError as error:
                # A rejected parameter is not billed, and is remembered once another works.
                complaint = (
                    f"{error.param} {error.message}" if error.status_code in (400, 422) else ""
                )
                if not swapped and _rejects(limit_field, complaint):
                    limit_field, swapped = _OTHER_LIMIT_FIELD[limit_field], True
                elif prompt.schema and _FORMATS[step] and _ABOUT_FORMAT.search(complaint):
                    step += 1
                else:
                    raise self._rejection(error) from None
            except openai.APIConnectionError as error:
                cause = str(error.__cause__ or "") or "the connection failed"
                raise self._failure(Fault.UNREACHABLE, f"could not be reached: {cause}") from None
            else:
                self._limit_field, self._format_step = limit_field, max(step, self._format_step)
                return self._read(body)

    async def _send(
        self, prompt: Prompt, settings: CallSettings, limit_field: str, format_: str | None
    ) -> object:
        options: dict[str, Any] = {limit_field: settings.max_output_tokens}
        if settings.temperature is not None:
            options["temperature"] = settings.temperature
        if prompt.schema and format_:
            options["response_format"] = {"type": format_}
            if format_ == "json_schema":
                schema = {"name": prompt.cue.form.value, "schema": prompt.schema, "strict": True}
                options["response_format"]["json_schema"] = schema
        response = await self._client.chat.completions.with_raw_response.create(
            model=self._model,
            messages=[
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            **options,
        )
        try:
            return response.http_response.json()
        except (ValueError, RecursionError):
            raise self._failure(
                Fault.MALFORMED, "answered with a page that is not JSON; check the URL", retry=False
            ) from None

    def _read(self, body: object) -> Reply:
        try:
            completion = _Completion.model_validate(body)
        except ValidationError:
            error = body.get("error") if isinstance(body, dict) else None
            problem = f"an error: {_message_in(error)}" if error else "no reply in it"
            raise self._failure(Fault.MALFORMED, f"answered 200 with {problem}") from None
        message, finish = completion.choices[0].message, completion.choices[0].finish_reason
        if message.refusal or finish == "content_filter":
            why = message.refusal or "its content filter blocked the reply"
            raise self._failure(Fault.REFUSED, f"refused: {why}", retry=False)
        if finish not in (*_COMPLETE, "length"):
            raise self._failure(Fault.MALFORMED, f"did not finish its reply (reason: {finish})")
        usage, hide = completion.usage or _Usage(), self._endpoint.without_key
        return Reply(
            text=hide(message.content or ""),
            reasoning=hide(message.reasoning_content or message.reasoning or ""),
            truncated=finish == "length",
            usage=Usage(input_tokens=usage.prompt_tokens, output_tokens=usage.completion_tokens),
        )

    def _rejection(self, error: openai.APIStatusError) -> ProviderFailure:
        return from_status(
            error.status_code,
            self._sentence(f"answered {error.status_code}: {_message_in(error.body)}"),
            error.response.headers,
            quota_spent="insufficient_quota" in (error.code, error.type),
        )

    def _failure(self, fault: Fault, what: str, *, retry: bool = True) -> ProviderFailure:
        return ProviderFailure(fault, self._sentence(what), retry=retry)

    def _sentence(self, what: str) -> str:
        return self._endpoint.without_key(f"{self._endpoint.url}/chat/completions {what}")


def _rejects(limit_field: str, complaint: str) -> bool:
    """Whether the server objects to the parameter itself, rather than to its value."""
    unknown = re.search(r"support|unknown|unrecognized|not permitted|instead", complaint, re.I)
    return complaint.startswith(limit_field) or bool(limit_field in complaint and unknown)


def _message_in(error: object) -> str:
    message = error.get("message", error) if isinstance(error, dict) else error
    return str(message or "no message")
