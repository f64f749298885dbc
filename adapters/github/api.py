"""Requests to GitHub: the token, bounded waits for rate limits, and failures as one sentence."""

import re
import time
from collections.abc import Callable
from contextlib import ExitStack, nullcontext, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import SecretStr

from moothall.adapters.github.pacing import Pacer
from moothall.adapters.github.replies import UNREADABLE, read_as
from moothall.domain.errors import (
    Forbidden,
    InvalidInput,
    MoothallError,
    NotFound,
    Refused,
    Unavailable,
)
from moothall.domain.texts import clean, shorten

if TYPE_CHECKING:
    from githubkit import GitHub, Response

T = TypeVar("T")

TIMEOUT_SECONDS = 30
MAX_RETRIES = 5
MAX_WAIT_SECONDS = 60.0
"""For all the requests of one command together."""

_SECONDARY_WAIT_SECONDS = 60.0
"""GitHub asks for a minute if it names no time, and for longer each time after that."""
_TOO_FAST = re.compile(r"rate limit|submitted too quickly|abuse detection", re.I)
_HEADERS = {"X-GitHub-Api-Version": "2022-11-28"}
_ERRORS: dict[int | str | None, type[MoothallError]] = {
    **dict.fromkeys((401, 403, "FORBIDDEN", "INSUFFICIENT_SCOPES"), Forbidden),
    **dict.fromkeys((404, 410, "NOT_FOUND"), NotFound),
    **dict.fromkeys(range(500, 600), Unavailable),
}


class Api:
    """Only a rate limit is retried: after any other failure, a write may have been carried out."""

    def __init__(self, url: str, token: SecretStr | None, cleanup: ExitStack, pacer: Pacer) -> None:
        self._url = url
        self._token = token.get_secret_value().strip() if token else ""
        self._cleanup = cleanup
        self._pacer = pacer
        self._patience = MAX_WAIT_SECONDS

    def rest(self, shape: type[T], method: str, path: str, **options: Any) -> T:
        return self._send(
            shape,
            f"{method} {path}",
            lambda client: client.request(method, path, headers=_HEADERS, **options).json(),
            writes=method != "GET",
        )

    def graphql(self, shape: type[T], query: str, **variables: object) -> T:
        """githubkit sends it to `/api/graphql` if the URL is an Enterprise server's `/api/v3`."""
        return self._send(
            shape,
            "a query",
            lambda client: client.graphql(query, variables),
            writes=query.lstrip().startswith("mutation"),
        )

    @cached_property
    def _client(self) -> "GitHub[Any]":
        from githubkit import GitHub

        if not self._token:
            raise Refused("GitHub needs a token; set GITHUB_TOKEN.")
        if not (self._token.isascii() and self._token.isprintable()):
            raise InvalidInput("GITHUB_TOKEN holds characters that no header can carry.")
        if not _is_plain(self._url):
            raise InvalidInput("GITHUB_API_URL must be an http(s) URL with no password or query.")
        client = GitHub(
            self._token,
            base_url=self._url.rstrip("/"),
            user_agent="moothall",
            timeout=TIMEOUT_SECONDS,
            http_cache=False,
            auto_retry=False,
        )
        self._cleanup.enter_context(client)
        return client

    def _send(
        self, shape: type[T], what: str, request: Callable[["GitHub[Any]"], object], *, writes: bool
    ) -> T:
        from githubkit import exception

        retries = 0
        while True:
            try:
                client = self._client
                with self._pacer.writing() if writes else nullcontext():
                    return read_as(shape, request(client))
            except exception.RequestFailed as error:
                status, message = error.response.status_code, _message(error.response)
                limited = status == 429 or (status in (403, 422) and _TOO_FAST.search(message))
                if not (limited or isinstance(error, exception.RateLimitExceeded)):
                    raise self._failure(status, f"{what} with {status}", message) from None
                asked = _asked_wait(error.response)
            except exception.GraphQLFailed as error:
                first = (error.response.errors or [])[0]
                if not _TOO_FAST.search(first.message):
                    what = f"{what} with an error"
                    raise self._failure(first.type, what, first.message) from None
                asked = None
            except exception.RequestError as error:
                cause = type(error.exc).__name__
                raise Unavailable(f"GitHub did not answer {what} ({cause}); try again.") from None
            except ValueError:
                raise Unavailable(UNREADABLE) from None
            self._wait(asked or _SECONDARY_WAIT_SECONDS * 2**retries, retries)
            retries += 1

    def _wait(self, seconds: float, retries: int) -> None:
        if seconds > self._patience or retries == MAX_RETRIES:
            raise Unavailable(
                f"GitHub's rate limit is reached; try again in {seconds:,.0f} seconds."
            )
        self._patience -= seconds
        self._pacer.sleep(seconds)

    def _failure(self, kind: int | str | None, what: str, message: str) -> MoothallError:
        said = shorten(clean(message.replace(self._token, "[token]")), 200).rstrip(".")
        return _ERRORS.get(kind, Refused)(f"GitHub answered {what}: {said or 'no reason given'}.")


def _is_plain(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        return bool(reachable) and url.isprintable() and not ("@" in parts.netloc or parts.query)
    return False


def _message(response: "Response[Any]") -> str:
    """GitHub's message with its first detail, since a 422 says only "Validation Failed"."""
    parts = []
    with suppress(ValueError, LookupError, TypeError):
        document = response.json()
        parts.append(str(document["message"]))
        detail = document["errors"][0]
        parts.append(detail if isinstance(detail, str) else str(detail["message"]))
    return ": ".join(parts)


def _asked_wait(response: "Response[Any]") -> float | None:
    headers = response.headers
    with suppress(KeyError, ValueError):
        return max(int(headers["retry-after"]), 0.01)
    with suppress(KeyError, ValueError):
        # Every reply names the hourly reset, also when another limit is the one that was hit.
        if headers.get("x-ratelimit-remaining", "0") == "0":
            return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return None
