"""Styles, scripts and the icon. Each URL depends on the content, so a browser may cache it."""

from fastapi import APIRouter, Response

from moothall.adapters.web.jinja import ASSETS
from moothall.adapters.web.security_headers import SecuredRoute
from moothall.domain.errors import NotFound

router = APIRouter(route_class=SecuredRoute)

_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in ASSETS:
        raise NotFound("There is no such file.")
    kept = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(ASSETS[name], headers=kept, media_type=_TYPES[name.rpartition(".")[2]])
