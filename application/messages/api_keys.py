"""What a caller can ask about API keys, and the answers."""

from pydantic import Field

from moothall.application.messages.fields import Name
from moothall.application.messages.requests import Command, Query
from moothall.domain.scopes import Scope
from moothall.domain.values import Value


class CreateApiKey(Command["NewApiKey"]):
    name: Name = Field(description="The actor on every event that the key causes.")
    scope: Scope = Field(Scope.WRITE, description="Each includes those before it.")


class RevokeApiKey(Command["ApiKeyView"]):
    name: Name


class ListApiKeys(Query["ApiKeyList"]):
    needs = Scope.ADMIN


class ApiKeyView(Value):
    name: str
    scope: Scope
    created_at: str
    created_by: str
    revoked_at: str | None


class NewApiKey(ApiKeyView):
    key: str = Field(repr=False, description="Shown this once: only its hash is kept.")


class ApiKeyList(Value):
    keys: list[ApiKeyView]
