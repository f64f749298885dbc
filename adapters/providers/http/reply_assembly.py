"""Assembling a reply from streamed pieces. A reply that was not streamed is a single piece."""

import io
import json
from collections.abc import Callable

from pydantic import BaseModel

from moothall.adapters.providers.failures import from_error, message_in
from moothall.adapters.providers.http.channels import may_have_channels, split_channels
from moothall.adapters.providers.secret_filter import LiveSpeech, Secrets
from moothall.application.ports.providers import ProviderFailure
from moothall.domain.events.fields import Fault, Usage
from moothall.domain.parsing.model_reply import Reply

# Every provider's finish reasons, in lower case. New ones keep appearing; they mean unfinished.
_COMPLETE = ("stop", "eos", "end_turn", "stop_sequence")
_CUT_SHORT = ("length", "max_tokens", "model_context_window_exceeded")
_BLOCKED = (
    *("content_filter", "refusal"),
    *("safety", "recitation", "prohibited_content", "blocklist", "spii"),
)
_COUNTS = ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens")
_LONGEST_MESSAGE = 2000
_OPENING = 20  # characters, which is enough to tell markup from speech


class Piece(BaseModel):
    text: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    whole_text: str | None = None
    """Replaces all the text so far."""
    finish: str | None = None
    error: object = None
    """The provider's account of what went wrong. A later, good finish overrules it."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None

    def take_from(self, later: "Piece") -> None:
        """Update the fields of which only the last value counts."""
        self.whole_text = later.whole_text or self.whole_text
        self.finish = later.finish or self.finish
        self.error = later.error or self.error
        for name in _COUNTS:
            if (count := getattr(later, name)) is not None:
                setattr(self, name, count)


class Assembly:
    def __init__(
        self, source: str, secrets: Secrets, on_text: Callable[[str], None] | None
    ) -> None:
        self._source = source
        self._secrets = secrets
        self._live = LiveSpeech(on_text, secrets) if on_text else None
        # No piece is kept: a long stream of them would take many times the size of its body.
        self._text, self._reasoning, self._refusal = io.StringIO(), io.StringIO(), io.StringIO()
        self._latest = Piece()
        self._opening = ""
        self._speaking = False

    def add(self, piece: Piece) -> None:
        self._text.write(piece.text or "")
        self._reasoning.write(piece.reasoning or "")
        self._refusal.write(piece.refusal or "")
        self._latest.take_from(piece)
        if not (self._live and piece.text):
            return
        if self._speaking:
            self._live.add(piece.text)
            return
        # A reply in channel markup is held back, and passed on when it has been taken apart.
        self._opening = (self._opening + piece.text).lstrip()[:_OPENING]
        if not may_have_channels(self._opening):
            self._speaking = True
            self._live.add(self._text.getvalue())

    def reply(self, *, json_in_reasoning: bool = False) -> Reply:
        """Raises ProviderFailure unless the provider said that it had finished."""
        finish = self._require_finish()
        latest, cut_off = self._latest, finish in _CUT_SHORT
        thoughts, text = split_channels(latest.whole_text or self._text.getvalue(), cut_off=cut_off)
        reasoning = self._reasoning.getvalue() + thoughts
        # An object in reasoning that was cut short, or among other thoughts, is only a draft.
        if json_in_reasoning and not cut_off and not text.strip() and _is_object(reasoning):
            text, reasoning = reasoning, ""
        text = self._secrets.hide(text)
        if self._live:
            self._live.add("" if self._speaking else text)
            self._live.end()
        return Reply(
            text=text,
            reasoning=self._secrets.hide(reasoning),
            truncated=cut_off,
            usage=Usage(**{name: getattr(latest, name) for name in _COUNTS}),
        )

    def sentence(self, what: str) -> str:
        """An error message, cut only after the key is hidden so that half a key cannot remain."""
        return self._secrets.hide(f"{self._source} {what}")[:_LONGEST_MESSAGE]

    def failure(self, fault: Fault, what: str, *, retry: bool = True) -> ProviderFailure:
        return ProviderFailure(fault, self.sentence(what), retry=retry)

    def reported(self, error: object) -> ProviderFailure:
        return from_error(self.sentence(f"reported an error: {message_in(error)}"), error)

    def _require_finish(self) -> str:
        finish = (self._latest.finish or "").lower()
        refusal = self._refusal.getvalue()
        if refusal or finish in _BLOCKED:
            why = refusal or f"its filter blocked the reply ({finish})"
            raise self.failure(Fault.REFUSED, f"refused: {why}", retry=False)
        if finish in _COMPLETE or finish in _CUT_SHORT:
            return finish
        if self._latest.error:
            raise self.reported(self._latest.error)
        if finish:
            raise self.failure(Fault.MALFORMED, f"did not finish its reply (reason: {finish})")
        if self._text.tell() or self._reasoning.tell() or self._latest.whole_text:
            raise self.failure(Fault.MALFORMED, "ended before its reply was finished")
        raise self.failure(Fault.MALFORMED, "gave an answer with no reply in it")


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text, strict=False), dict)
    except (ValueError, RecursionError):
        return False
