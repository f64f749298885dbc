"""debate-hall's rules for thread ids, role names and turns, which are narrower than moothall's."""

import re
import secrets
import unicodedata
from datetime import UTC, date, datetime

from moothall.domain.errors import InvalidInput
from moothall.domain.values import MAX_NAME_CHARS

MAX_TURN_CHARS = 32_000

_THREAD_ID = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})-[A-Za-z0-9][A-Za-z0-9._-]*")
_SLUG_CHARS = 30


def new_thread_id(given: str | None, topic: str, kind: str = "") -> str:
    if given is None:
        letters = unicodedata.normalize("NFKD", topic[:200]).encode("ascii", "ignore").decode()
        words = re.sub(r"[^a-z0-9\s-]", "", letters.lower()).replace("-", " ").split()
        slug = "-".join(words)[:_SLUG_CHARS].rstrip("-") or "debate"
        today = datetime.now(UTC).date().isoformat()
        return "-".join(filter(None, (today, slug, kind, secrets.token_hex(4))))
    shape = _THREAD_ID.fullmatch(given)
    if not shape or ".." in given:
        raise InvalidInput(
            "A new thread_id is YYYY-MM-DD-subject, in ASCII letters, digits and ._-"
        )
    try:
        date.fromisoformat(shape[1])
    except ValueError:
        raise InvalidInput(f"The thread_id begins with {shape[1]}, which is not a date.") from None
    return given


def role_name(name: str, field: str = "role") -> str:
    if not (name.strip() and name.isascii() and name.isprintable() and len(name) <= MAX_NAME_CHARS):
        raise InvalidInput(f"`{field}` must be 1 to {MAX_NAME_CHARS} printable ASCII characters.")
    return name


def optional_name(name: str | None, field: str) -> str | None:
    return role_name(name, field) if name and name.strip() else None


def turn_text(text: str, field: str, context: str | None = None) -> str:
    if not text.strip():
        raise InvalidInput(f"`{field}` is blank.")
    whole = f"[CONTEXT]\n{context}\n[/CONTEXT]\n\n{text}" if (context or "").strip() else text
    if len(whole) > MAX_TURN_CHARS:
        raise InvalidInput(
            f"`{field}` makes a turn over the limit of {MAX_TURN_CHARS:,} characters."
        )
    return whole
