"""One answer, written in each provider's wire format, whole or as a stream."""

import json
from dataclasses import dataclass


@dataclass
class Said:
    text: str | None
    finish: str = "stop"
    """`stop`, `length` or `blocked`, which each wire spells its own way; else sent as it is."""
    usage: tuple | None = (11, 7)
    reasoning: str | None = None
    breaks: str | None = None
    """How a stream goes wrong after its text: `ends`, `drops`, `errs` or `hangs`."""

    def chunks(self):
        return [self.text[at : at + 5] for at in range(0, len(self.text or ""), 5)]

    def counts(self, *names):
        return dict(zip(names, self.usage or (), strict=False))


class Wire:
    """`opening` is a stream's events up to the end of the text, and `closing` the rest."""

    content_type = "text/event-stream"

    def streamed(self, request):
        return bool(request.body.get("stream"))

    def system(self, body):
        return body["messages"][0]["content"]

    def user(self, body):
        content = body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(part["text"] for part in content)

    def error(self, message, **fields):
        return {"error": {"message": message, **fields}}

    def frame(self, event):
        return f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"

    def frames(self, said):
        endings = {None: self.closing(said), "errs": [self.error("it broke midway", code=500)]}
        return [self.frame(event) for event in self.opening(said) + endings.get(said.breaks, [])]


class OpenAI(Wire):
    def format(self, body):
        return body.get("response_format", {}).get("type")

    def whole(self, said):
        message = {"content": said.text, "reasoning_content": said.reasoning}
        choice = {"message": message, "finish_reason": self._finish(said)}
        return {"choices": [choice], "usage": self._usage(said)}

    def opening(self, said):
        deltas = [{"reasoning_content": said.reasoning}, *({"content": c} for c in said.chunks())]
        return [{"choices": [{"delta": delta}]} for delta in deltas]

    def closing(self, said):
        last = {"choices": [{"delta": {}, "finish_reason": self._finish(said)}]}
        return [last, {"choices": [], "usage": self._usage(said)}, "[DONE]"]

    def _finish(self, said):
        return {"blocked": "content_filter"}.get(said.finish, said.finish)

    def _usage(self, said):
        return said.counts("prompt_tokens", "completion_tokens") or None


class Anthropic(Wire):
    def system(self, body):
        return body["system"]

    def format(self, body):
        return body.get("output_config", {}).get("format", {}).get("type")

    def error(self, message, **fields):
        return {"type": "error", **super().error(message, **fields)}

    def frame(self, event):
        return f"event: {event['type']}\n{super().frame(event)}"

    def whole(self, said):
        blocks = [{"type": kind, kind: text} for kind, text in self._texts(said, [said.text])]
        message = {"type": "message", "content": blocks or None, "usage": self._usage(said)}
        return message | self._ending(said)

    def opening(self, said):
        usage = said.usage and self._usage(said) | {"output_tokens": 1}
        deltas = [{"type": f"{k}_delta", k: text} for k, text in self._texts(said, said.chunks())]
        return [
            {"type": "message_start", "message": {"content": [], "usage": usage}},
            {"type": "ping"},
            *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        ]

    def closing(self, said):
        usage = said.usage and {"output_tokens": said.usage[1]}
        last = {"type": "message_delta", "delta": self._ending(said), "usage": usage}
        return [last, {"type": "message_stop"}]

    def _texts(self, said, chunks):
        texts = [("thinking", said.reasoning), *(("text", chunk) for chunk in chunks)]
        return [(kind, text) for kind, text in texts if text]

    def _ending(self, said):
        reasons = {"stop": "end_turn", "length": "max_tokens", "blocked": "refusal"}
        return {"stop_reason": reasons.get(said.finish, said.finish)}

    def _usage(self, said):
        if not said.usage:
            return None
        taken, given = said.usage
        return {"input_tokens": taken - 1, "cache_read_input_tokens": 1, "output_tokens": given}


class Gemini(Wire):
    def streamed(self, request):
        return ":streamGenerateContent" in request.path

    def system(self, body):
        return body["systemInstruction"]["parts"][0]["text"]

    def user(self, body):
        return body["contents"][-1]["parts"][0]["text"]

    def format(self, body):
        config = body["generationConfig"]
        if "responseJsonSchema" in config:
            return "json_schema"
        return "json_object" if "responseMimeType" in config else None

    def whole(self, said):
        return self._last(said, self._parts(said, [said.text]))

    def opening(self, said):
        parts = self._parts(said, said.chunks())
        return [{"candidates": [{"content": {"parts": [part]}}]} for part in parts]

    def closing(self, said):
        return [self._last(said, [])]

    def _parts(self, said, chunks):
        parts = [{"text": said.reasoning, "thought": True}, *({"text": c} for c in chunks)]
        return [part for part in parts if part["text"]]

    def _last(self, said, parts):
        reasons = {"stop": "STOP", "length": "MAX_TOKENS", "blocked": "SAFETY"}
        finish = reasons.get(said.finish, said.finish)
        body = {"candidates": [{"content": {"parts": parts}, "finishReason": finish}]}
        if said.usage:
            body["usageMetadata"] = {
                "promptTokenCount": said.usage[0],
                "candidatesTokenCount": said.usage[1] - 1,
                "thoughtsTokenCount": 1,
            }
        return body


class Ollama(Wire):
    content_type = "application/x-ndjson"

    def format(self, body):
        asked = body.get("format")
        return asked and ("json_object" if asked == "json" else "json_schema")

    def error(self, message, **fields):
        return {"error": message}

    def frame(self, event):
        return json.dumps(event) + "\n"

    def whole(self, said):
        return self._line(content=said.text, thinking=said.reasoning) | self._ending(said)

    def opening(self, said):
        return [
            self._line(thinking=said.reasoning),
            *(self._line(content=c) for c in said.chunks()),
        ]

    def closing(self, said):
        return [self._line(content="") | self._ending(said)]

    def _line(self, **message):
        return {"message": {"role": "assistant", **message}, "done": False}

    def _ending(self, said):
        counts = said.counts("prompt_eval_count", "eval_count")
        return {"done": True, "done_reason": said.finish, **counts}


def wire_of(path):
    marks = {"/messages": Anthropic, "/models/": Gemini, "/api/chat": Ollama}
    return next((wire for mark, wire in marks.items() if mark in path), OpenAI)()
