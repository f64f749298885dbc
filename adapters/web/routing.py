"""What pages share: a router that demands each route's scope, the visit, and the posted form."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from starlette.datastructures import FormData

from moothall.adapters.web.templating import templates
from moothall.application import inputs
from moothall.application.commands import Caller
from moothall.application.hall import Hall
from moothall.domain.access.keys import ANONYMOUS

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would post our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
}


def secured(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if "immutable" not in response.headers.get("Cache-Control", ""):
        response.headers["Cache-Control"] = "no-store"  # its text may later be erased
    return response


class SecuredRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_securely(request: Request) -> Response:
            return secured(await handle(request))

        return handle_securely


class PageRouter(APIRouter):
    """Each route names the command or query whose scope it needs."""

    def __init__(self) -> None:
        super().__init__(route_class=SecuredRoute)

    def page(self, path: str, needs: type[inputs.Request]) -> Callable[[Endpoint], Endpoint]:
        return self.get(path, dependencies=[_scope_of(needs)])

    def action(self, path: str, needs: type[inputs.Request]) -> Callable[[Endpoint], Endpoint]:
        """Where a form is posted. The guard has checked that it came from one of our pages."""
        return self.post(path, dependencies=[_scope_of(needs)])


def _scope_of(kind: type[inputs.Request]) -> Any:
    async def check(request: Request) -> None:
        request.state.caller.require(kind)

    return Depends(check)


class Visit:
    """One request for a page. Templates have it as `visit`."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.hall: Hall = request.app.state.hall

    @property
    def caller(self) -> Caller:
        caller: Caller = self.request.state.caller
        return caller

    @property
    def admitted(self) -> bool:
        return hasattr(self.request.state, "caller")

    @property
    def signed_in(self) -> bool:
        return self.admitted and self.caller.actor.name != ANONYMOUS

    def html(self, template: str, /, **context: object) -> str:
        return templates.get_template(template).render(context, visit=self)

    def render(self, template: str, status: int = 200, /, **context: object) -> Response:
        return HTMLResponse(self.html(template, **context), status)


def see_other(path: str) -> Response:
    return RedirectResponse(path, 303)


async def _visit(request: Request) -> Visit:
    return Visit(request)


async def _form(request: Request) -> "Form":
    # The guard has bounded the body, so no field needs a limit of its own.
    posted = await request.form(max_part_size=len(await request.body()))
    return Form(posted)


class Form:
    """What was typed, by field; a field that is absent is blank."""

    def __init__(self, fields: FormData | dict[str, str] | None = None) -> None:
        self._fields = FormData(fields or {})

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return [str(value).replace("\r\n", "\n") for value in self._fields.getlist(name)]

    def text(self, name: str) -> str | None:
        return self[name].strip() or None

    def lines(self, name: str) -> list[str]:
        return [line for line in self[name].split("\n") if line.strip()]

    def number(self, name: str) -> int | float | str | None:
        """Text that is no number is passed on, for the command to refuse by name."""
        text = self.text(name)
        try:
            return text and (int(text) if text.removeprefix("-").isdecimal() else float(text))
        except ValueError:
            return text


TheVisit = Annotated[Visit, Depends(_visit)]
TheForm = Annotated[Form, Depends(_form)]
