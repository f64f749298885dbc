"""What a caller can ask about API keys, and the answers."""

from pydantic import Field

from moothall.application.messages.fields import Name, WorkspaceName
from moothall.application.messages.requests import Command, StoreQuery
from moothall.domain.scopes import Scope
from moothall.domain.values import Value


class CreateApiKey(Command["NewApiKey"]):
    name: Name = Field(description="The actor on every event that the key causes.")
    scope: Scope = Field(Scope.WRITE, description="Each includes those before it.")
    workspace: WorkspaceName | None = Field(None, description="By default, the whole store.")


class RevokeApiKey(Command["ApiKeyView"]):
    name: Name


class ListApiKeys(StoreQuery["ApiKeyList"]):
    needs = Scope.ADMIN


class ApiKeyView(Value):
    name: str
    scope: Scope
    created_at: str
    created_by: str
    revoked_at: str | None
    workspace: str | None = Field(
        None, description="Where it was given `scope`, if not everywhere."
    )
    access: dict[str, Scope] = Field(
        default_factory=dict, description="Its scopes now, by workspace; `all` is the whole store."
    )


class NewApiKey(ApiKeyView):
    key: str = Field(repr=False, description="Shown this once: only its hash is kept.")


class ApiKeyList(Value):
    keys: list[ApiKeyView]
