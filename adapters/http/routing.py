"""What routes share: the hall, the caller, and the check of the caller's scope."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, get_args, get_type_hints

from fastapi import APIRouter, Depends, Header, Request
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer

from moothall.adapters.http.errors import Error
from moothall.application.messages import fields
from moothall.application.messages.caller import Caller
from moothall.application.services import Services

ERRORS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Error}, "5XX": {"model": Error}}

# Only declares the scheme: the guard has checked the key by then.
_BEARER = HTTPBearer(
    scheme_name="ApiKey", description="Needed once any key has been made.", auto_error=False
)


async def _hall(request: Request) -> Services:
    hall: Services = request.app.state.hall
    return hall


async def _caller(
    request: Request, idempotency_key: Annotated[str | None, Header()] = None
) -> Caller:
    caller: Caller = request.state.caller
    return replace(caller, idempotency_key=idempotency_key)


TheHall = Annotated[Services, Depends(_hall)]
TheCaller = Annotated[Caller, Depends(_caller)]


def needs(kind: type[fields.Request]) -> dict[str, Any]:
    """A route's arguments that refuse a caller who may not send this, whatever the body holds."""

    async def check(request: Request, _: Annotated[object, Depends(_BEARER)]) -> None:
        request.state.caller.require(kind)

    return {"dependencies": [Depends(check)], "openapi_extra": {"x-scope": kind.needs}}


class _Method(APIRoute):
    """It needs whatever its one command or query does, so no method can go without a scope."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        hints = get_type_hints(endpoint).values()
        kinds = (kind for hint in hints for kind in (hint, *get_args(hint)))
        (kind,) = (k for k in kinds if isinstance(k, type) and issubclass(k, fields.Request))
        super().__init__(path, endpoint, **options | needs(kind))


def service(name: str) -> APIRouter:
    return APIRouter(
        prefix=f"/moothall.v1.{name}",
        route_class=_Method,
        responses=ERRORS,
        generate_unique_id_function=lambda route: route.path.rpartition("/")[2],
    )
