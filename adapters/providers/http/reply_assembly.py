"""Assembling a reply from streamed pieces. A reply that was not streamed is a single piece."""

from collections.abc import Callable

from pydantic import BaseModel

from moothall.adapters.providers.failures import from_error, message_in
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
_LONGEST_MESSAGE = 2000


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


class Assembly:
    def __init__(
        self, source: str, secrets: Secrets, on_text: Callable[[str], None] | None
    ) -> None:
        self._source = source
        self._secrets = secrets
        self._live = LiveSpeech(on_text, secrets) if on_text else None
        self._pieces: list[Piece] = []

    def add(self, piece: Piece) -> None:
        self._pieces.append(piece)
        if self._live and piece.text:
            self._live.add(piece.text)

    def reply(self) -> Reply:
        """Raises ProviderFailure unless the provider said that it had finished."""
        finish = self._require_finish()
        streamed = self._joined(lambda piece: piece.text)
        text = self._secrets.hide(self._last(lambda piece: piece.whole_text) or streamed)
        if self._live:
            self._live.add("" if streamed else text)
            self._live.end()
        inputs = [p.input_tokens for p in self._pieces if p.input_tokens is not None]
        outputs = [p.output_tokens for p in self._pieces if p.output_tokens is not None]
        return Reply(
            text=text,
            reasoning=self._secrets.hide(self._joined(lambda piece: piece.reasoning)),
            truncated=finish in _CUT_SHORT,
            usage=Usage(
                input_tokens=inputs[-1] if inputs else None,
                output_tokens=outputs[-1] if outputs else None,
            ),
        )

    def sentence(self, what: str) -> str:
        """An error message, cut only after the key is hidden so that half a key cannot remain."""
        return self._secrets.hide(f"{self._source} {what}")[:_LONGEST_MESSAGE]

    def failure(self, fault: Fault, what: str, *, retry: bool = True) -> ProviderFailure:
        return ProviderFailure(fault, self.sentence(what), retry=retry)

    def reported(self, error: object) -> ProviderFailure:
        return from_error(self.sentence(f"reported an error: {message_in(error)}"), error)

    def _require_finish(self) -> str:
        finish = self._last(lambda piece: piece.finish).lower()
        refusal = self._joined(lambda piece: piece.refusal)
        if refusal or finish in _BLOCKED:
            why = refusal or f"its filter blocked the reply ({finish})"
            raise self.failure(Fault.REFUSED, f"refused: {why}", retry=False)
        if finish in _COMPLETE or finish in _CUT_SHORT:
            return finish
        if errors := [piece.error for piece in self._pieces if piece.error]:
            raise self.reported(errors[-1])
        if finish:
            raise self.failure(Fault.MALFORMED, f"did not finish its reply (reason: {finish})")
        if any(piece.text or piece.reasoning or piece.whole_text for piece in self._pieces):
            raise self.failure(Fault.MALFORMED, "ended before its reply was finished")
        raise self.failure(Fault.MALFORMED, "gave an answer with no reply in it")

    def _joined(self, part: Callable[[Piece], str | None]) -> str:
        return "".join(filter(None, map(part, self._pieces)))

    def _last(self, part: Callable[[Piece], str | None]) -> str:
        return next(filter(None, map(part, reversed(self._pieces))), "")
