"""Every failure as `{code, message, details}`, with gRPC's code names and Connect's statuses."""

from typing import Any, cast

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from moothall.application.inputs import explain
from moothall.application.log import log
from moothall.domain.errors import MoothallError

STATUSES = {
    "invalid_argument": 400,
    "failed_precondition": 400,
    "permission_denied": 403,
    "not_found": 404,
    "already_exists": 409,
    "aborted": 409,
    "internal": 500,
    "data_loss": 500,
    "unavailable": 503,
}


class Error(BaseModel):
    code: str
    message: str
    details: list[dict[str, Any]]


def error_response(code: str, message: str, status: int | None = None) -> JSONResponse:
    body = Error(code=code, message=message, details=[])
    return JSONResponse(body.model_dump(), status or STATUSES[code])


def translate_errors(app: FastAPI) -> None:
    app.add_exception_handler(MoothallError, _refusal)
    app.add_exception_handler(RequestValidationError, _bad_request)
    app.add_exception_handler(HTTPException, _bad_call)
    app.add_exception_handler(Exception, _crash)


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    return error_response(cast(MoothallError, error).code, str(error))


async def _bad_request(_: Request, error: Exception) -> JSONResponse:
    first = cast(RequestValidationError, error).errors()[0]
    if first["type"] == "json_invalid":
        return error_response("invalid_argument", "The request body is not valid JSON.")
    return error_response("invalid_argument", explain([{**first, "loc": first["loc"][1:]}]))


async def _bad_call(_: Request, error: Exception) -> JSONResponse:
    refusal = cast(HTTPException, error)
    if refusal.status_code == 400:
        return error_response("invalid_argument", "The request body cannot be read as JSON.")
    message = "There is no such method; POST to one that /openapi.json lists."
    response = error_response("unimplemented", message, refusal.status_code)
    response.headers.update(refusal.headers or {})
    return response


async def _crash(request: Request, error: Exception) -> JSONResponse:
    log.error("request_failed", path=request.url.path, error=type(error).__name__)
    return error_response("internal", "The server failed to handle this request.")
