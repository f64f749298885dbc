"""Where a provider is reached, as users type it, and keeping its key out of what is recorded."""

from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from moothall.domain.errors import InvalidInput

_SHORTEST_SECRET = 6  # a stand-in key such as "x" is no secret, and hiding it would mangle text


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise InvalidInput("The API key holds characters that no header can carry.")

    def without_key(self, text: str) -> str:
        secret = self.key and len(self.key) >= _SHORTEST_SECRET
        return text.replace(self.key, "[key]") if secret and self.key else text


def split_url(url: str) -> SplitResult:
    """The URL is not quoted in these errors, since a bad one may hold a password."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.strip().isprintable():
        raise InvalidInput("The provider's URL must be http://HOST or https://HOST, then any path.")
    if parts.username or parts.password or parts.query:
        raise InvalidInput("The provider's URL may hold no password or query; give a key instead.")
    return parts


def openai_base_url(url: str) -> str:
    """Accept a bare host, a base with its own prefix, or the whole endpoint pasted."""
    parts = split_url(url)
    path = parts.path.rstrip("/")
    base = path.removesuffix("/chat/completions") if path else "/v1"
    return parts._replace(path=base, fragment="").geturl()
