"""What stands in for any page of a debate that is damaged or gone, and the check of the store."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response

from moothall.adapters.web.routing import PageRouter, TheVisit, Visit
from moothall.adapters.web.security_headers import SecuredRoute, secured
from moothall.application.messages.audit import Verify
from moothall.application.messages.fields import parse
from moothall.application.messages.views import DebateView
from moothall.domain.errors import Damaged, InvalidInput, NotFound

router = PageRouter()


@router.page("/verify", Verify)
def verify_the_store(visit: TheVisit) -> Response:
    return visit.render("audit/store.html", verification=visit.query(Verify()))


class DebateRouter(PageRouter):
    """For the routes under `/debates/{debate_id}`."""

    def __init__(self) -> None:
        super().__init__()
        self.route_class = _DebateRoute


class _DebateRoute(SecuredRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except (Damaged, NotFound) as error:
                if "debate_id" not in request.path_params:
                    raise
                return secured(await asyncio.to_thread(_explain, Visit(request), error))

        return handle_or_explain


def _explain(visit: Visit, error: Damaged | NotFound) -> Response:
    debate_id = visit.request.path_params["debate_id"]
    if isinstance(error, NotFound):
        if if_readable(visit, debate_id):  # it is something else that was not found
            raise error
        if not _is_in_the_log(visit, debate_id):
            return visit.render("debate/missing.html", 404, message=str(error))
    return visit.render("debate/damaged.html", 500, debate_id=debate_id)


def if_readable(visit: Visit, debate_id: str) -> DebateView | None:
    try:
        return visit.debate(debate_id)
    except (Damaged, NotFound):
        return None


def _is_in_the_log(visit: Visit, debate_id: str) -> bool:
    """Verify finds a debate that damage hides from every other query."""
    try:
        return bool(visit.query(parse(Verify, id=debate_id)))
    except (InvalidInput, NotFound):
        return False
