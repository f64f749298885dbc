"""The FastAPI application: every route, behind the security middleware."""

from importlib.metadata import version

from fastapi import APIRouter, FastAPI

from moothall.adapters.http import (
    agent_service,
    audit_service,
    debate_service,
    health,
    history_service,
    key_service,
    person_service,
    report_service,
    streams,
    webhook_service,
    workspace_service,
)
from moothall.adapters.http.court_table import agent_routes, discussion_routes
from moothall.adapters.http.errors import translate_errors
from moothall.adapters.http.metrics import Metrics
from moothall.adapters.http.pages import Pages
from moothall.adapters.http.request_log import Observer
from moothall.adapters.http.routing import Method
from moothall.adapters.http.rpc.negotiation import RpcMiddleware
from moothall.adapters.http.rpc.server import RpcServer
from moothall.adapters.http.security_middleware import SecurityMiddleware
from moothall.adapters.settings import Settings
from moothall.application.app import Application

_ROUTERS = (
    debate_service.router,
    history_service.router,
    agent_service.router,
    key_service.router,
    workspace_service.router,
    person_service.router,
    webhook_service.router,
    report_service.router,
    audit_service.router,
    streams.router,
    health.router,
    agent_routes.router,
    discussion_routes.router,
)


def create_app(
    application: Application, settings: Settings, pages: Pages, *more: APIRouter
) -> FastAPI:
    # The built-in documentation pages would load their scripts from a CDN.
    app = FastAPI(
        title="Moothall",
        version=version("moothall"),
        docs_url=None,
        redoc_url=None,
        lifespan=lambda _: application.serving(),
    )
    app.state.application, app.state.settings, app.state.pages = application, settings, pages
    for router in (*_ROUTERS, *more, pages.router):
        app.include_router(router)
    methods = {r.path: r for router in _ROUTERS for r in router.routes if isinstance(r, Method)}
    app.state.rpc = RpcServer(application, methods).answer
    app.add_middleware(RpcMiddleware, rpc=app.state.rpc)
    hosts = (settings.host, *settings.allowed_hosts)
    app.add_middleware(
        SecurityMiddleware, application=application, hosts=hosts, pages=pages, routes=app.routes
    )
    app.state.metrics = Metrics(application)
    app.add_middleware(Observer, metrics=app.state.metrics, routes=app.routes)
    translate_errors(app)
    return app
