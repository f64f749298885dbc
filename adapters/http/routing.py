"""What routes share: the caller's client, and a scope check made before the body is read."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from inspect import iscoroutinefunction
from typing import Annotated, Any, get_args, get_type_hints

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import TypeAdapter
from starlette.datastructures import Headers

from moothall.adapters.http.errors import BadBody, Error
from moothall.adapters.http.rpc import contract
from moothall.adapters.http.rpc.proto_json import from_proto_json
from moothall.application.app import Application, Client
from moothall.application.messages import requests
from moothall.domain.errors import InvalidInput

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


def _build_now(kind: type[requests.Request]) -> None:
    """Schemas wait for their first use so that commands start quickly, but FastAPI then warns."""
    kind.model_config["defer_build"] = False
    kind.model_rebuild()


class Method(APIRoute):
    """A route that requires the scope of its one command or query, so none can lack a scope."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        hints = get_type_hints(endpoint, include_extras=True)
        answer, client = hints.pop("return"), hints.pop("client")
        ((self._parameter, hint),) = hints.items()
        self.kind: type[requests.Request] = (get_args(hint) or [hint])[0]
        _build_now(self.kind)
        self._takes_key = client == TheSender
        self._answer: TypeAdapter[Any] = TypeAdapter(answer)
        super().__init__(path, endpoint, **options | needs(self.kind))

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_either_json(request: Request) -> Response:
            return await handle(_ProtoJsonRequest(request.scope, request.receive))

        return handle_either_json

    async def call(self, request: requests.Request, client: Client, headers: Headers) -> Any:
        """The answer as JSON has it, for a request that came in another protocol."""
        if self._takes_key:
            client = client.with_key(headers.get("idempotency-key"))
        call = partial(self.endpoint, client=client, **{self._parameter: request})
        answer = await (call() if iscoroutinefunction(call) else asyncio.to_thread(call))
        return self._answer.dump_python(answer, mode="json")


class _ProtoJsonRequest(Request):
    """Accepts a body as a protobuf client writes it, too."""

    async def json(self) -> Any:
        fields, method = await super().json(), contract.methods().get(self.scope["path"])
        try:
            return from_proto_json(method.input, fields) if method else fields
        except InvalidInput as error:  # FastAPI lets only its own kind of error out of here
            raise BadBody(str(error)) from None


def service(name: str) -> APIRouter:
    return APIRouter(
        prefix=f"/moothall.v1.{name}",
        route_class=Method,
        responses=ERRORS,
        generate_unique_id_function=lambda route: route.path.rpartition("/")[2],
    )
