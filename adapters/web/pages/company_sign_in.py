"""Company sign-in: sending the browser to the OpenID provider, and taking it back."""

import asyncio
from typing import TYPE_CHECKING

from fastapi import APIRouter, Response

from moothall.adapters.web.cookies import CALLBACK, Attempt, Attempts
from moothall.adapters.web.pages.sign_in import (
    CANCELLED,
    begin_session,
    offer,
    own_path,
    public_origin,
)
from moothall.adapters.web.routing import TheVisit, Visit, see_other
from moothall.adapters.web.security_headers import SecuredRoute
from moothall.domain.errors import NotFound, Refused, Unavailable

if TYPE_CHECKING:
    from moothall.adapters.web.identity_provider import IdentityProvider

_NOT_BEGUN_HERE = "This sign-in is not the one that this browser began last, or is over. Try again."

router = APIRouter(route_class=SecuredRoute)


# Reached by a link: the policy's `form-action` would stop a form's redirect to the provider.
@router.get("/sign-in/company")
async def leave(visit: TheVisit) -> Response:
    provider, attempts = _set_up(visit)
    wanted = own_path(visit.request.query_params.get("next", ""))
    attempt = Attempt.new(public_origin(visit) or str(visit.request.base_url).rstrip("/"), wanted)
    try:
        response = see_other(await provider.authorization_url(attempt))
    except (Refused, Unavailable) as error:
        return _failed(visit, wanted, error)
    await asyncio.to_thread(attempts.keep, response, attempt)
    return response


@router.get(CALLBACK)
async def come_back(visit: TheVisit) -> Response:
    provider, attempts = _set_up(visit)
    attempt = await asyncio.to_thread(attempts.answered_by, visit.request)
    if attempt is None:  # the cookie stays, since another tab may yet finish its attempt
        denied = visit.request.query_params.get("error") == "access_denied"  # some omit `state`
        return offer(visit, 400, "/", CANCELLED if denied else _NOT_BEGUN_HERE)
    try:
        identity = await provider.identify(attempt, visit.request.query_params)
    except (Refused, Unavailable) as error:
        response = _failed(visit, attempt.wanted, error)
    else:
        response = await asyncio.to_thread(
            begin_session, visit, identity, attempt.wanted, secure=attempt.over_tls
        )
    attempts.drop(response)
    return response


def _set_up(visit: Visit) -> tuple["IdentityProvider", Attempts]:
    dashboard = visit.request.app.state.pages
    if dashboard.provider is None:
        raise NotFound("Company sign-in is not set up on this server.")
    return dashboard.provider, dashboard.attempts


def _failed(visit: Visit, wanted: str, error: Refused | Unavailable) -> Response:
    return offer(visit, 503 if isinstance(error, Unavailable) else 400, wanted, str(error))
