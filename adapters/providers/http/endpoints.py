"""Normalising providers' URLs as users type them. Normalising twice changes nothing."""

import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from moothall.domain.errors import InvalidInput

CHAT_COMPLETIONS = "/chat/completions"
_OLLAMA_PORT = 11434
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")
_AZURE_PATH = "/openai/v1"


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str | None = field(default=None, repr=False)
    sealed: bool = False
    """The SDK's environment variables were set for another server, so none is sent to this one."""

    def __post_init__(self) -> None:
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise InvalidInput("The API key holds characters that no header can carry.")


def split_url(url: str) -> SplitResult:
    """The URL is not quoted in these errors, since a bad one may hold a password."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.strip().isprintable() or " " in parts.netloc:
        raise _bad_url("The provider's URL must be http://HOST or https://HOST, then any path.")
    on_azure = is_azure(url)
    if "api-version=" in parts.query or (on_azure and "/deployments/" in parts.path):
        host = parts.hostname if on_azure else "RESOURCE.openai.azure.com"
        raise _bad_url(
            f"For Azure, give the URL https://{host}{_AZURE_PATH}, with no deployment or query "
            "in it, and name the deployment as the model: openai:DEPLOYMENT."
        )
    if parts.username or parts.password or parts.query:
        raise _bad_url("The provider's URL may hold no password or query; give a key instead.")
    return parts


def _bad_url(message: str) -> InvalidInput:
    return InvalidInput(message).about("url")


def is_azure(url: str) -> bool:
    return (urlsplit(url.strip()).hostname or "").endswith(_AZURE_HOSTS)


def openai_base_url(url: str, usual: str = "/v1") -> str:
    """Accept a bare host, a base with its own prefix, or the whole endpoint pasted."""
    origin, path = _origin_and_path(url)
    if is_azure(origin):
        base = _without(f"{CHAT_COMPLETIONS}|/responses", path)
        if base in ("", "/v1", "/openai", _AZURE_PATH):
            return origin + _AZURE_PATH
    if not path or usual == f"{path}/v1":
        return origin + usual
    # An endpoint at the root is kept whole, since a bare host would gain `usual` next time.
    return origin + (_without(CHAT_COMPLETIONS, path) or CHAT_COMPLETIONS)


def openrouter_base_url(url: str) -> str:
    return openai_base_url(url, "/api/v1")


def anthropic_base_url(url: str) -> str:
    origin, path = _origin_and_path(url)
    return origin + _without("/v1|/messages", path)


def gemini_base_url(url: str) -> str:
    """A version such as `/v1beta` is kept: it selects the API."""
    origin, path = _origin_and_path(url)
    return origin + _without("/models(?:/[^/]+:[a-zA-Z]+)?", path)


def ollama_base_url(url: str) -> str:
    """As in Ollama's own OLLAMA_HOST, an address with no scheme has Ollama's port."""
    if "://" not in url:
        host, slash, rest = url.strip().partition("/")
        host = f"127.0.0.1{host}" if re.fullmatch(r":\d+", host) else host
        port = "" if re.search(r":\d+$", host) else f":{_OLLAMA_PORT}"
        url = f"http://{host}{port}{slash}{rest}"
    origin, path = _origin_and_path(url)
    return origin + _without(f"/api/chat|/api/generate|/api|/v1|{CHAT_COMPLETIONS}", path)


def _origin_and_path(url: str) -> tuple[str, str]:
    parts = split_url(url)
    return f"{parts.scheme}://{parts.netloc}", parts.path.rstrip("/")


def _without(endings: str, path: str) -> str:
    return re.sub(f"(?<!/)(?:{endings}|/)++$", "", path)
