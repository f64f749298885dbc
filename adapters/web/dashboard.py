"""The dashboard: its routes, and the `Pages` interface that the HTTP server calls."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from starlette.routing import Route

from moothall.adapters.web import assets
from moothall.adapters.web.pages import (
    agents,
    audit,
    debate,
    evaluations,
    forks,
    listings,
    moderation,
    new_debate,
    participate,
    reports,
    sign_in,
)
from moothall.adapters.web.routing import Visit
from moothall.adapters.web.security_headers import secured
from moothall.application.ports.vault import Vault

_GUARDED: tuple[APIRouter, ...] = (
    listings.router,
    new_debate.router,
    debate.router,
    participate.router,
    moderation.router,
    audit.router,
    forks.router,
    agents.router,
    reports.router,
    evaluations.router,
)
_OPEN = (assets.router, sign_in.router)


class Dashboard:
    def __init__(self, vault: Vault) -> None:
        self.sessions = sign_in.Sessions(vault)
        self.router = APIRouter(include_in_schema=False)
        for router in (*_OPEN, *_GUARDED):
            self.router.include_router(router)
        self._open = _sections(_OPEN)
        self._sections = self._open | _sections(_GUARDED)

    def owns(self, request: Request) -> bool:
        return _section(request.scope["path"]) in self._sections

    def is_open(self, request: Request) -> bool:
        return _section(request.scope["path"]) in self._open

    def key_of(self, request: Request) -> str | None:
        return self.sessions.key_of(request)

    def error(
        self, request: Request, status: int, message: str, headers: Mapping[str, str] | None
    ) -> Response:
        visit = Visit(request)
        if status == HTTPStatus.UNAUTHORIZED:
            response = sign_in.ask_for_key(visit)
        else:
            heading = HTTPStatus(status).phrase.capitalize()
            response = visit.render("error.html", status, heading=heading, message=message)
        response.headers.update(headers or {})
        return secured(response)


def _section(path: str) -> str:
    return path.removeprefix("/").partition("/")[0]


def _sections(routers: tuple[APIRouter, ...]) -> set[str]:
    routes = (route for router in routers for route in router.routes)
    return {_section(route.path) for route in routes if isinstance(route, Route)}
