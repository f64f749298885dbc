"""Who may manage which agent. One that is in no workspace is shared, and is the store's."""

from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.domain.errors import InvalidInput
from moothall.domain.scopes import Scope
from moothall.domain.values import WHOLE_STORE


def confined_to(workspace: str | None) -> str | None:
    return None if workspace == WHOLE_STORE else workspace


def require_admin(caller: Caller, workspace: str | None) -> None:
    if workspace is None:
        caller.require_store_wide(Scope.ADMIN, "What every workspace shares")
    caller.require(AddAgent, workspace)


def require_allowed(model: str, caller: Caller) -> None:
    """`model` is a resolved name."""
    if model.startswith("cli:"):
        caller.require_local("A `cli:` model runs a local program")


def require_url_allowed(caller: Caller, url: str | None, present: str | None = None) -> None:
    """The server calls a URL from its own place in the network."""
    if url and url != present:
        caller.require_store_wide(Scope.ADMIN, "Setting a URL")


def placed(command: AddAgent, caller: Caller) -> AddAgent:
    """The same command, in the caller's only workspace if it names none."""
    require_url_allowed(caller, command.url)
    own = caller.within(Scope.ADMIN)
    if command.workspace or not own:
        return command
    if len(own) > 1:
        raise InvalidInput(f"Say which `workspace` the agent is in: {', '.join(sorted(own))}.")
    return command.model_copy(update={"workspace": next(iter(own))})
