"""The dashboard's two cookies: the session, and a company sign-in that is under way.

Both are `SameSite=Lax`, since a strict one would not be sent on the way back from the provider.
"""

import json
import secrets
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import NamedTuple

from fastapi import Request, Response

from moothall.application.messages.sessions import NewSession, Session
from moothall.application.ports.vault import Vault
from moothall.domain.errors import Refused

SESSION = "moothall_session"
ATTEMPT = "moothall_sign_in"
CALLBACK = "/sign-in/callback"

_ATTEMPT_SECONDS = 600
_PURPOSE = "company sign-in"


def session_of(request: Request) -> Session | None:
    token = request.cookies.get(SESSION)
    return Session(token) if token else None


def keep_session(response: Response, session: NewSession, *, secure: bool) -> None:
    response.set_cookie(
        SESSION, session.token, session.seconds, httponly=True, samesite="lax", secure=secure
    )


def drop_session(response: Response) -> None:
    response.delete_cookie(SESSION, httponly=True)


class Attempt(NamedTuple):
    """What ties the provider's answer to the browser that asked for it."""

    state: str
    nonce: str
    verifier: str
    redirect_uri: str
    wanted: str
    expires: float

    @classmethod
    def new(cls, origin: str, wanted: str) -> "Attempt":
        state, nonce, verifier = (secrets.token_urlsafe(32) for _ in range(3))
        expires = time.time() + _ATTEMPT_SECONDS
        return cls(state, nonce, verifier, origin + CALLBACK, wanted, expires)

    @property
    def over_tls(self) -> bool:
        return self.redirect_uri.startswith("https:")


class Attempts:
    """The browser holds its attempt, sealed, so any node that has the key file can finish it."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def keep(self, response: Response, attempt: Attempt) -> None:
        sealed = self._vault.seal(json.dumps(attempt), _PURPOSE)
        response.set_cookie(
            ATTEMPT,
            urlsafe_b64encode(sealed).decode().rstrip("="),
            _ATTEMPT_SECONDS,
            path=CALLBACK,
            httponly=True,
            samesite="lax",
            secure=attempt.over_tls,
        )

    def answered_by(self, request: Request) -> Attempt | None:
        """This browser's attempt, if it is still good and the callback has its `state`."""
        try:
            sealed = urlsafe_b64decode(request.cookies[ATTEMPT] + "==")
            attempt = Attempt(*json.loads(self._vault.unseal(sealed, _PURPOSE)))
        except (KeyError, Refused, ValueError):
            return None
        state = request.query_params.get("state", "")
        matches = secrets.compare_digest(state.encode(), attempt.state.encode())
        return attempt if matches and time.time() < attempt.expires else None

    def drop(self, response: Response) -> None:
        response.delete_cookie(ATTEMPT, path=CALLBACK, httponly=True)
