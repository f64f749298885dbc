"""Every failure as `{code, message, details}`, with gRPC's code names and Connect's statuses."""

from collections.abc import Mapping
from typing import Any, cast

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from moothall.adapters.http.pages import Pages
from moothall.adapters.http.rpc.negotiation import is_rpc
from moothall.application.messages.fields import explain
from moothall.domain.errors import InvalidInput, MoothallError

STATUSES = {
    "invalid_argument": 400,
    "failed_precondition": 400,
    "unauthenticated": 401,
    "permission_denied": 403,
    "not_found": 404,
    "unimplemented": 404,
    "already_exists": 409,
    "aborted": 409,
    "resource_exhausted": 429,
    "internal": 500,
    "data_loss": 500,
    "unavailable": 503,
}
COURT_TABLE = "/api"
"""Under this path a failure is `{error}`, as Court Table's clients expect."""

NO_SUCH_PAGE = "There is no such page."

HEADERS = {
    "unauthenticated": {"WWW-Authenticate": "Bearer"},
    "resource_exhausted": {"Retry-After": "10"},
    "unavailable": {"Retry-After": "5"},
}


class Error(BaseModel):
    code: str
    message: str
    details: list[dict[str, Any]]


class CourtTableError(BaseModel):
    error: str


class NotJson(InvalidInput):
    """The body is of another media type."""


class BadBody(HTTPException):
    def __init__(self, message: str) -> None:
        super().__init__(400, message)


class _RpcRefusal(Response):
    """The connectrpc library sends it, since each protocol has its own form for an error."""

    def __init__(self, request: Request, error: Error) -> None:
        request.state.refused = error

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await scope["app"].state.rpc(scope, receive, send)


def error_response(
    request: Request,
    code: str,
    message: str,
    status: int | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    error = Error(code=code, message=message, details=[])
    if is_rpc(request):
        return _RpcRefusal(request, error)
    status, headers = status or STATUSES[code], headers or HEADERS.get(code)
    pages: Pages = request.app.state.pages
    if pages.owns(request) or (status == 404 and wants_a_page(request)):
        return pages.error(request, status, message, headers)
    body = CourtTableError(error=message) if _for_court_table(request) else error
    return JSONResponse(body.model_dump(), status, headers)


def refusal(request: Request, error: MoothallError) -> Response:
    status = 415 if isinstance(error, NotJson) and not _for_court_table(request) else None
    return error_response(request, error.code, str(error), status)


def wants_a_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _for_court_table(request: Request) -> bool:
    return f"{request.scope['path']}/".startswith(f"{COURT_TABLE}/")


def translate_errors(app: FastAPI) -> None:
    app.add_exception_handler(MoothallError, _refused)
    app.add_exception_handler(RequestValidationError, _bad_request)
    app.add_exception_handler(HTTPException, _bad_call)


async def _refused(request: Request, error: Exception) -> Response:
    return refusal(request, cast(MoothallError, error))


async def _bad_request(request: Request, error: Exception) -> Response:
    first = cast(RequestValidationError, error).errors()[0]
    if first["type"] == "json_invalid":
        return refusal(request, InvalidInput("The request body is not valid JSON."))
    return refusal(request, InvalidInput(explain([{**first, "loc": first["loc"][1:]}])))


async def _bad_call(request: Request, error: Exception) -> Response:
    failure = cast(HTTPException, error)
    if isinstance(failure, BadBody):
        return refusal(request, InvalidInput(failure.detail))
    if failure.status_code == 400:
        return refusal(request, InvalidInput("The request body cannot be read as JSON."))
    message = "There is no such method; /openapi.json lists them."
    if wants_a_page(request):
        message = NO_SUCH_PAGE
    return error_response(request, "unimplemented", message, failure.status_code, failure.headers)
