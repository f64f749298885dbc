"""The sign-in page, signing in with an API key, and signing out."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from moothall.adapters.web import cookies
from moothall.adapters.web.forms import TheForm
from moothall.adapters.web.routing import TheVisit, Visit, see_other
from moothall.adapters.web.security_headers import SecuredRoute
from moothall.application.logging import log
from moothall.application.messages.sessions import Identity
from moothall.domain.errors import Forbidden, InvalidInput, Unauthenticated, Unavailable

CANCELLED = "Signing in was cancelled, or the sign-in provider did not allow it."

# A browser reads a backslash as a slash, and drops a cookie that a longer path would overfill.
_OWN_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,2000}")

router = APIRouter(route_class=SecuredRoute)


def own_path(wanted: str) -> str:
    return wanted if _OWN_PATH.fullmatch(wanted) else "/"


def public_origin(visit: Visit) -> str:
    """Blank unless `public_url` is set."""
    return (visit.request.app.state.settings.public_url or "").rstrip("/")


def offer(visit: Visit, status: int, wanted: str, error: str | None = None) -> Response:
    """The sign-in page. Either way of signing in then leads to `wanted`."""
    return visit.render("sign_in.html", status, error=error, **_ways_in(visit, wanted))


def _ways_in(visit: Visit, wanted: str) -> dict[str, str | None]:
    company = None
    if visit.request.app.state.pages.provider:
        # At the public address, since the attempt's cookie must be set where the callback comes.
        company = f"{public_origin(visit)}/sign-in/company?next={quote(wanted, safe='')}"
    return {"next": wanted, "company": company}


def offer_instead(visit: Visit) -> Response:
    """Shown in place of the page that was wanted."""
    request = visit.request
    query = request.scope["query_string"].decode("latin-1")
    wanted = quote(request.scope["path"]) + (f"?{query}" if query else "")
    ended = "Your session has ended. Sign in again." if cookies.session_of(request) else None
    return offer(visit, 401, wanted if request.method == "GET" else _page_of_form(visit), ended)


def _page_of_form(visit: Visit) -> str:
    """The page from which a form was sent, where its draft is waiting."""
    _, host, path = visit.request.headers.get("referer", "").partition(
        f"//{visit.request.headers.get('host')}/"
    )
    return own_path(f"/{path}") if host else "/"


def begin_session(visit: Visit, proof: str | Identity, wanted: str, *, secure: bool) -> Response:
    try:
        with _store_unnamed():
            session = visit.application.sign_in(proof)
            _end_session(visit)  # its cookie is about to be replaced, so nothing else could
    except Unauthenticated:
        unknown = InvalidInput("That key is not known, or was revoked.").about("key")
        return visit.render_form("sign_in.html", unknown, **_ways_in(visit, wanted))
    except Forbidden as error:
        return offer(visit, 403, wanted, str(error))
    except Unavailable as error:
        return offer(visit, 503, wanted, str(error))
    response = see_other(wanted)
    cookies.keep_session(response, session, secure=secure)
    return response


@router.get("/sign-in")
def sign_in_page(visit: TheVisit) -> Response:
    if visit.request.headers.get("accept") == "application/json":
        return JSONResponse(_access_of_session(visit))
    wanted = own_path(visit.request.query_params.get("next", ""))
    with _store_unnamed():
        needed = visit.application.requires_key()
    return offer(visit, 200, wanted) if needed else see_other(wanted)


@router.post("/sign-in")
def sign_in(visit: TheVisit, form: TheForm) -> Response:
    # Behind a TLS proxy, only the browser knows the scheme.
    secure = visit.request.headers.get("origin", "").startswith("https:")
    return begin_session(visit, form["key"].strip(), own_path(form["next"]), secure=secure)


@router.post("/sign-out")
def sign_out(visit: TheVisit) -> Response:
    with _store_unnamed():
        _end_session(visit)
    response = see_other("/")
    cookies.drop_session(response)
    return response


def _access_of_session(visit: Visit) -> dict[str, object] | None:
    """What an open page asks now and then, since it is cheaper than asking for the page."""
    try:
        with _store_unnamed():
            caller = visit.application.authenticate(cookies.session_of(visit.request))
    except Unauthenticated:
        return None
    return {"scope": caller.scope, "workspaces": dict(caller.workspaces)}


def _end_session(visit: Visit) -> None:
    if session := cookies.session_of(visit.request):
        visit.application.sign_out(session)


@contextmanager
def _store_unnamed() -> Iterator[None]:
    """The store's own error may name the database's host, and the visitor is anonymous."""
    try:
        yield
    except Unavailable as error:
        log.error("store_unavailable", cause=str(error))
        raise Unavailable("The store cannot be used. Try again later.") from None
