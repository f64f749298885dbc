"""The probes and the metrics."""

from fastapi import APIRouter, Request
from fastapi.responses import PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST

from moothall.adapters.http.routing import ERRORS, TheApplication, needs
from moothall.application.messages.requests import StoreQuery
from moothall.domain.errors import MoothallError

router = APIRouter(default_response_class=PlainTextResponse)


@router.get("/healthz", operation_id="Health")
async def health() -> Response:
    """The process is alive. Needs no key."""
    return PlainTextResponse("ok")


@router.get("/readyz", operation_id="Readiness", responses={503: {"description": "Not ready"}})
def readiness(application: TheApplication) -> Response:
    """The store can be read. Needs no key."""
    try:
        application.check_store()
    except MoothallError:
        return PlainTextResponse("unavailable", 503)
    return PlainTextResponse("ok")


@router.get("/metrics", operation_id="Metrics", responses=ERRORS, **needs(StoreQuery))
async def metrics(request: Request) -> Response:
    """This process's metrics, in Prometheus's text format."""
    return Response(await request.app.state.metrics.scrape(), media_type=CONTENT_TYPE_LATEST)
