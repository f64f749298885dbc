"""What pages share: a router that requires each route's scope, and the `Visit` request."""

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, TypeVar

from anyio import from_thread
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from moothall.adapters.web.form_errors import field_at_fault, in_plain_words, status_of
from moothall.adapters.web.form_markup import fields_in, marked
from moothall.adapters.web.jinja import sentence, templates
from moothall.adapters.web.security_headers import SecuredRoute
from moothall.application.app import Application, Client
from moothall.application.messages import fields, requests
from moothall.application.messages.caller import Caller
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.requests import Answer, Command, Query
from moothall.application.messages.run import Streamed
from moothall.application.messages.views import DebateView
from moothall.application.messages.workspaces import ListWorkspaces, WorkspaceList
from moothall.application.timestamps import NEVER
from moothall.domain.api_keys import ANONYMOUS
from moothall.domain.errors import MoothallError

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class PageRouter(APIRouter):
    """Each route names the command or query whose scope it needs."""

    def __init__(self) -> None:
        super().__init__(route_class=SecuredRoute)

    def page(self, path: str, needs: type[requests.Request]) -> Callable[[Endpoint], Endpoint]:
        return self.get(path, dependencies=[_scope_of(needs)])

    def action(self, path: str, needs: type[requests.Request]) -> Callable[[Endpoint], Endpoint]:
        """Where a form is posted. The middleware has checked that it came from one of our pages."""
        return self.post(path, dependencies=[_scope_of(needs)])


def _scope_of(kind: type[requests.Request]) -> Any:
    async def check(request: Request) -> None:
        request.state.caller.require(kind)

    return Depends(check)


class Visit:
    """One request for a page. Templates have it as `visit`."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.application: Application = request.app.state.application

    @property
    def client(self) -> Client:
        return self.application.client(self.caller)

    def query(self, query: Query[Answer]) -> Answer:
        return self.client.query(query)

    def execute(self, command: Command[Answer], once: str | None = None) -> Answer:
        """From a route's thread. `once` is a form's idempotency key."""
        return from_thread.run(self.client.with_key(once).execute, command, Streamed())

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

    @cached_property
    def workspaces(self) -> WorkspaceList:
        return self.query(ListWorkspaces())

    def workspace_choices(self, kind: type[requests.Request] = GetDebate) -> list[str]:
        """Those in which the caller may send such a request. Empty if that leaves no choice."""
        every = (each.name for each in self.workspaces.workspaces)
        names = [name for name in every if self.caller.may(kind, name)]
        return names if len(names) > 1 else []

    @property
    def plain_store(self) -> bool:
        """It has no keys, workspaces or policy, so a debate's page offers nothing about them."""
        if self.signed_in:
            return False
        first, *others = self.workspaces.workspaces
        return not (others or first.approvals or first.erase_after != NEVER)

    def debate(self, debate_id: str) -> DebateView:
        return self.query(fields.parse(GetDebate, id=debate_id))

    def debate_for(self, kind: type[requests.Request], debate_id: str) -> DebateView:
        """For a form's page. The route has only checked that they have the scope somewhere."""
        debate = self.debate(debate_id)
        self.caller.require(kind, debate.workspace)
        return debate

    def render(self, template: str, status: int = 200, /, **context: object) -> Response:
        return HTMLResponse(self._html(template, **context), status)

    def render_form(
        self, template: str, error: MoothallError | None, /, **context: object
    ) -> Response:
        """Render a form. The template gets `error`: why the submission was refused, if it was."""
        if error is None:
            return self.render(template, error=None, **context)
        # The labels are known only once the page is rendered, and the message needs them.
        draft = self._html(template, error=str(error), **context)
        message = in_plain_words(str(error), fields_in(draft, self.request.scope["path"]))
        page = self._html(template, error=message, **context)
        if field := field_at_fault(error, fields_in(page, self.request.scope["path"])):
            page = marked(page, field, sentence(message))
        return HTMLResponse(page, status_of(error))

    def _html(self, template: str, /, **context: object) -> str:
        return templates.get_template(template).render(context, visit=self)


def see_other(path: str) -> Response:
    return RedirectResponse(path, 303)


async def _visit(request: Request) -> Visit:
    return Visit(request)


TheVisit = Annotated[Visit, Depends(_visit)]
