"""The dashboard: its routes, and the `Pages` interface that the HTTP server calls."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from starlette.routing import Route

from moothall.adapters.settings import Settings
from moothall.adapters.web import assets, cookies
from moothall.adapters.web.form_errors import in_plain_words
from moothall.adapters.web.pages import (
    agents,
    audit,
    company_sign_in,
    debate,
    evaluations,
    forks,
    holds,
    listings,
    moderation,
    new_debate,
    participate,
    people,
    reports,
    retention,
    sign_in,
    unreadable,
    workspaces,
)
from moothall.adapters.web.routing import Visit
from moothall.adapters.web.security_headers import secured
from moothall.application.messages.sessions import Session
from moothall.application.ports.vault import Vault

_GUARDED: tuple[APIRouter, ...] = (
    listings.router,
    new_debate.router,
    debate.router,
    participate.router,
    moderation.router,
    audit.router,
    unreadable.router,
    forks.router,
    agents.router,
    reports.router,
    evaluations.router,
    workspaces.router,
    holds.router,
    retention.router,
    people.router,
)
_OPEN = (assets.router, sign_in.router, company_sign_in.router)
_HEADINGS = {400: "That cannot be done", 405: "Not found"}


class Dashboard:
    def __init__(self, vault: Vault, settings: Settings) -> None:
        self.attempts = cookies.Attempts(vault)
        self.provider = None
        if settings.oidc_issuer or settings.oidc_client_id:
            from moothall.adapters.web.identity_provider import IdentityProvider  # loads Authlib

            self.provider = IdentityProvider(settings)
        self.router = APIRouter(include_in_schema=False)
        for router in (*_OPEN, *_GUARDED):
            self.router.include_router(router)
        self._open = _sections(_OPEN)
        self._sections = self._open | _sections(_GUARDED)

    def owns(self, request: Request) -> bool:
        return _section(request.scope["path"]) in self._sections

    def is_open(self, request: Request) -> bool:
        return _section(request.scope["path"]) in self._open

    def session_of(self, request: Request) -> Session | None:
        return cookies.session_of(request)

    def error(
        self, request: Request, status: int, message: str, headers: Mapping[str, str] | None
    ) -> Response:
        visit = Visit(request)
        if status == HTTPStatus.UNAUTHORIZED:
            response = sign_in.offer_instead(visit)
        else:
            heading = _HEADINGS.get(status) or HTTPStatus(status).phrase.capitalize()
            message = in_plain_words(message)
            response = visit.render("error.html", status, heading=heading, message=message)
        response.headers.update(headers or {})
        return secured(response)


def _section(path: str) -> str:
    return path.removeprefix("/").partition("/")[0]


def _sections(routers: tuple[APIRouter, ...]) -> set[str]:
    routes = (route for router in routers for route in router.routes)
    return {_section(route.path) for route in routes if isinstance(route, Route)}
