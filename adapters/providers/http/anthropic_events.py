"""The JSON of Anthropic's Messages API, which the `claude` program prints too."""

from moothall.adapters.providers.http.reply_assembly import Piece
from moothall.adapters.providers.json_access import dig, tokens

_INPUT = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def read_event(event: object) -> Piece:
    """A whole message, or one event of a stream."""
    delta = dig(event, "delta")
    blocks = dig(event, "content") or [dig(event, "content_block") or delta]
    ending = delta or event
    usage = dig(event, "usage")
    read = usage or dig(event, "message", "usage")
    finish = dig(ending, "stop_reason")
    return Piece(
        text="".join(dig(block, "text") or "" for block in blocks),
        reasoning="".join(dig(block, "thinking") or "" for block in blocks),
        refusal=dig(ending, "stop_details", "explanation") if finish == "refusal" else None,
        finish=finish,
        input_tokens=tokens(read, *_INPUT),
        cached_tokens=tokens(read, "cache_read_input_tokens") or None,
        cache_write_tokens=tokens(read, "cache_creation_input_tokens") or None,
        output_tokens=tokens(usage, "output_tokens"),
    )
