"""The Workspaces pages: the list, and each one's members and policy.

A workspace is named in a query or a form, never in a path, where a browser would resolve `..` away.
"""

from urllib.parse import urlencode

from fastapi import Response

from moothall.adapters.web.form_errors import CORRECTABLE
from moothall.adapters.web.forms import Form, TheForm
from moothall.adapters.web.routing import PageRouter, TheVisit, Visit, see_other
from moothall.application.messages import workspaces as messages
from moothall.application.messages.fields import parse
from moothall.application.messages.requests import Command
from moothall.domain.errors import MoothallError
from moothall.domain.values import WHOLE_STORE
from moothall.domain.workspaces import unknown_workspace

_MEMBER_KINDS = ("person", "group", "key")

router = PageRouter()


@router.page("/workspaces", messages.ListWorkspaces)
def workspaces(visit: TheVisit) -> Response:
    return _list(visit, Form())


@router.action("/workspaces", messages.CreateWorkspace)
def create(visit: TheVisit, form: TheForm) -> Response:
    try:
        made = visit.execute(parse(messages.CreateWorkspace, name=form["name"].strip()))
    except CORRECTABLE as error:
        return _list(visit, form, error)
    return _back_to(made.name, "created")


@router.page("/workspaces/settings", messages.ListWorkspaces)
def settings(visit: TheVisit, workspace: str = "", done: str = "") -> Response:
    return _settings(visit, workspace, Form(), done=done)


@router.action("/workspaces/grant", messages.GrantAccess)
def grant(visit: TheVisit, form: TheForm) -> Response:
    return _do(visit, form, messages.GrantAccess, "granted", scope=form["scope"], **_member(form))


@router.action("/workspaces/revoke", messages.RevokeAccess)
def revoke(visit: TheVisit, form: TheForm) -> Response:
    return _do(visit, form, messages.RevokeAccess, "revoked", **_member(form))


@router.action("/workspaces/policy", messages.SetPolicy)
def set_policy(visit: TheVisit, form: TheForm) -> Response:
    policy = {"approvals": form.number("approvals"), "erase_after": form.text("erase_after")}
    return _do(visit, form, messages.SetPolicy, "saved", **policy)


def _member(form: Form) -> dict[str, str]:
    return {form["kind"]: form["member"].strip()} if form["kind"] in _MEMBER_KINDS else {}


def _do(
    visit: Visit,
    form: Form,
    kind: type[Command[messages.WorkspaceView]],
    done: str,
    /,
    **fields: object,
) -> Response:
    try:
        changed = visit.execute(parse(kind, workspace=form["workspace"], **fields))
    except CORRECTABLE as error:
        return _settings(visit, form["workspace"], form, error)
    return _back_to(changed.name, done)


def _back_to(workspace: str, done: str) -> Response:
    return see_other(f"/workspaces/settings?{urlencode({'workspace': workspace, 'done': done})}")


def _list(visit: Visit, form: Form, error: MoothallError | None = None) -> Response:
    return visit.render_form("oversight/workspaces.html", error, form=form)


def _settings(
    visit: Visit, name: str, form: Form, error: MoothallError | None = None, done: str = ""
) -> Response:
    """The whole store has members, like a workspace, but no policy."""
    known = visit.workspaces
    workspace = next((each for each in known.workspaces if each.name == name), None)
    if workspace is None and (name != WHOLE_STORE or known.store_wide is None):
        raise unknown_workspace(name)
    return visit.render_form(
        "oversight/settings.html",
        error,
        name=name,
        workspace=workspace,
        members=workspace.members if workspace else known.store_wide,
        form=form,
        done=done,
    )
