"""How each assistant program is started with its tools off, and how its JSON lines are read."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from moothall.adapters.providers.failures import message_in, words_of
from moothall.adapters.providers.http.anthropic_events import read_event
from moothall.adapters.providers.http.reply_assembly import Piece
from moothall.adapters.providers.json_access import dig, tokens
from moothall.adapters.providers.programs.sign_ins import SignIn, claude_sign_in, codex_sign_in

_FAILED = "error"
# An allowance that lasts hours or days. It comes as a 429, but trying again soon cannot help.
_ALLOWANCE_SPENT = re.compile(
    r"hit your (?!rate)[\w' -]{0,30}limit|(session|weekly|\d-hour) limit reached"
    r"|out of (extra )?usage|TerminalQuotaError|exhausted your daily quota",
    re.I,
)
_PASSING_LIMIT = re.compile(r"temporarily limiting requests|RetryableQuotaError")
_NOT_SPENT = " (not your usage limit)"  # left in, its words would be taken for a spent quota


@dataclass(frozen=True)
class Dialect:
    arguments: tuple[str, ...]
    read: Callable[[object], Piece]
    """A piece with a `finish` ends the program's reply."""
    events: tuple[str, ...]
    """The event types that distinguish its JSON lines from a reply in plain text."""
    attaches_files: bool = True
    """It replaces `@path` in a prompt with that file, even with no tools."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Written to a private folder, which the arguments call `{files}`."""
    sign_in: Callable[[], SignIn] = SignIn
    """Restores the sign-in that the arguments would lose."""


def _read_claude(event: object) -> Piece:
    if dig(event, "type") == "stream_event":
        piece = read_event(dig(event, "event"))
        return Piece(text=piece.text, reasoning=piece.reasoning)
    if dig(event, "type") != "result":
        return Piece()
    result, subtype = dig(event, "result"), dig(event, "subtype")
    if dig(event, "is_error") or subtype != "success":
        said = result or dig(event, "errors", 0) or subtype
        status = dig(event, "api_error_status")
        return _failed({"message": said, "code": status} if isinstance(said, str) else said)
    ending = read_event(event)
    return Piece(
        whole_text=result,
        finish=ending.finish or "stop",
        input_tokens=ending.input_tokens,
        output_tokens=ending.output_tokens,
    )


def _read_codex(event: object) -> Piece:
    match dig(event, "type"), dig(event, "item", "type"):
        case "item.completed", "agent_message":  # any before the last are remarks along the way
            return Piece(whole_text=dig(event, "item", "text"))
        case "item.completed", "reasoning":
            return Piece(reasoning=dig(event, "item", "text"))
        case "turn.completed", _:
            return _finished(dig(event, "usage"))
        case "turn.failed", _:
            return _failed(dig(event, "error"))
    return _warning(event)


def _read_gemini(event: object) -> Piece:
    match dig(event, "type"), dig(event, "role") or dig(event, "status"):
        case "message", "assistant":
            return Piece(text=dig(event, "content"))
        case "result", "success":
            return _with_thinking(dig(event, "stats"))
        case "result", _:
            return _failed(dig(event, "error"))
    return _warning(event)


def _finished(usage: object) -> Piece:
    return Piece(
        finish="stop",
        input_tokens=tokens(usage, "input_tokens"),
        output_tokens=tokens(usage, "output_tokens"),
    )


def _with_thinking(stats: object) -> Piece:
    """Gemini's thinking is billed as output, but shows only in its total."""
    piece, total = _finished(stats), tokens(stats, "total_tokens")
    if total is not None and piece.input_tokens is not None and piece.output_tokens is not None:
        piece.output_tokens = max(piece.output_tokens, total - piece.input_tokens)
    return piece


def as_api_error(error: object) -> object:
    """A program's own words for a limit, under the code by which an API's would be classed."""
    words = words_of(error)
    if _PASSING_LIMIT.search(words):
        return {"message": message_in(error).replace(_NOT_SPENT, ""), "code": 429}
    if _ALLOWANCE_SPENT.search(words):
        return {"message": message_in(error), "code": "insufficient_quota"}
    return error


def _failed(error: object) -> Piece:
    return Piece(finish=_FAILED, error=as_api_error(error))


def _warning(event: object) -> Piece:
    said = dig(event, "message") if dig(event, "type") == "error" else None
    return Piece(error=as_api_error(said))


DIALECTS = {
    "claude": Dialect(
        (
            *("--print", "--output-format", "stream-json", "--verbose"),
            *("--include-partial-messages", "--no-session-persistence"),
            *("--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--setting-sources", ""),
            *("--system-prompt", "You hold a seat in a debate. Follow the instructions given."),
        ),
        _read_claude,
        ("system", "assistant", "stream_event", "result"),
        sign_in=claude_sign_in,
    ),
    "codex": Dialect(
        (
            *("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config"),
            *("--sandbox", "read-only", "-c", 'web_search="disabled"'),
            *("-c", "features.shell_tool=false", "-c", "features.unified_exec=false"),
            *("-c", "features.view_image=false"),
            *("-c", "features.apps=false", "-c", "features.plugins=false", "-"),
        ),
        _read_codex,
        ("thread.started", "item.completed", "turn.completed", "turn.failed", "error"),
        attaches_files=False,
        sign_in=codex_sign_in,
    ),
    "gemini": Dialect(
        (
            *("--output-format=stream-json", "--approval-mode=default", "--skip-trust"),
            *("--extensions=none", "--allowed-mcp-server-names=none"),
            # The first outranks the user's rules, but is ignored if the machine has its own.
            *("--admin-policy={files}/no-tools.toml", "--policy={files}/no-tools.toml"),
        ),
        _read_gemini,
        ("init", "message", "result", "error"),
        files={"no-tools.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'},
    ),
}
