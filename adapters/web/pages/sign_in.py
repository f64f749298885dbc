"""Signing in with an API key, which the browser then holds only as ciphertext."""

import re
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from urllib.parse import quote

from fastapi import APIRouter, Request, Response

from moothall.adapters.web.forms import TheForm
from moothall.adapters.web.routing import TheVisit, Visit, see_other
from moothall.adapters.web.security_headers import SecuredRoute
from moothall.application.ports.vault import Vault
from moothall.domain.errors import Refused, Unauthenticated, Unavailable

COOKIE = "moothall_session"
LIFETIME_SECONDS = 7 * 24 * 3600

_PURPOSE = "dashboard session"
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")  # a browser reads a backslash as a slash

router = APIRouter(route_class=SecuredRoute)


class Sessions:
    """Session cookies. Every port of a host is sent them, so they must not work as API keys."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def begin(self, key: str) -> str:
        sealed = self._vault.seal(f"{int(time.time()) + LIFETIME_SECONDS} {key}", _PURPOSE)
        return urlsafe_b64encode(sealed).decode().rstrip("=")

    def key_of(self, request: Request) -> str | None:
        if COOKIE not in request.cookies:
            return None
        try:
            sealed = urlsafe_b64decode(request.cookies[COOKIE] + "==")
            ends, _, key = self._vault.unseal(sealed, _PURPOSE).partition(" ")
        except (Refused, ValueError):
            return None
        return key if time.time() < int(ends) else None


def ask_for_key(visit: Visit) -> Response:
    """Shown in place of the page that was wanted, to which signing in then leads."""
    request = visit.request
    query = request.scope["query_string"].decode("latin-1")
    wanted = quote(request.scope["path"]) + (f"?{query}" if query else "")
    ended = "Your session has ended. Sign in again." if COOKIE in request.cookies else None
    return visit.render(
        "sign_in.html", 401, next=wanted if request.method == "GET" else "/", error=ended
    )


@router.post("/sign-in")
def sign_in(visit: TheVisit, form: TheForm) -> Response:
    key = form["key"].strip()
    wanted = form["next"] if _OWN_PATH.fullmatch(form["next"]) else "/"
    try:
        visit.application.authenticate(key)
    except Unauthenticated:
        error = "That key is not known, or was revoked."
        return visit.render("sign_in.html", 400, next=wanted, error=error)
    except Unavailable:  # may name the database's host, and the caller is anonymous
        return visit.render("sign_in.html", 503, next=wanted, error="The store cannot be used.")
    response = see_other(wanted)
    response.set_cookie(
        COOKIE,
        visit.request.app.state.pages.sessions.begin(key),
        max_age=LIFETIME_SECONDS,
        httponly=True,
        samesite="lax",
        # Behind a TLS proxy, only the browser knows the scheme.
        secure=visit.request.headers.get("origin", "").startswith("https:"),
    )
    return response


@router.get("/sign-in")
async def sign_in_again() -> Response:
    """Home asks for a key if one is needed."""
    return see_other("/")


@router.post("/sign-out")
async def sign_out() -> Response:
    response = see_other("/")
    response.delete_cookie(COOKIE, httponly=True)
    return response
