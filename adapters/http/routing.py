"""What routes share: the caller's client, and a scope check made before the body is read."""

from collections.abc import Callable
from typing import Annotated, Any, get_args, get_type_hints

from fastapi import APIRouter, Depends, Header, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from moothall.adapters.http.errors import Error
from moothall.application.app import Application, Client
from moothall.application.messages import requests

ERRORS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Error}, "5XX": {"model": Error}}

# Only declares the scheme: the middleware has checked the key by then.
_BEARER = HTTPBearer(
    scheme_name="ApiKey", description="Needed once any key has been made.", auto_error=False
)


async def _application(request: Request) -> Application:
    application: Application = request.app.state.application
    return application


TheApplication = Annotated[Application, Depends(_application)]


async def _client(request: Request, application: TheApplication) -> Client:
    return application.client(request.state.caller)


TheClient = Annotated[Client, Depends(_client)]


async def _client_with_key(
    client: TheClient, idempotency_key: Annotated[str | None, Header()] = None
) -> Client:
    return client.with_key(idempotency_key)


TheSender = Annotated[Client, Depends(_client_with_key)]
"""The client of a command that takes an `Idempotency-Key`."""


def needs(kind: type[requests.Request]) -> dict[str, Any]:
    """A route's arguments that refuse a caller who may not send this, whatever the body holds."""

    async def check(request: Request, _: Annotated[object, Depends(_BEARER)]) -> None:
        request.state.caller.require(kind)

    return {"dependencies": [Depends(check)], "openapi_extra": {"x-scope": kind.needs}}


class _Method(APIRoute):
    """A route that requires the scope of its one command or query, so none can lack a scope."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        hints = get_type_hints(endpoint).values()
        kinds = (kind for hint in hints for kind in (hint, *get_args(hint)))
        (kind,) = (k for k in kinds if isinstance(k, type) and issubclass(k, requests.Request))
        super().__init__(path, endpoint, **options | needs(kind))


def service(name: str) -> APIRouter:
    return APIRouter(
        prefix=f"/moothall.v1.{name}",
        route_class=_Method,
        responses=ERRORS,
        generate_unique_id_function=lambda route: route.path.rpartition("/")[2],
    )
