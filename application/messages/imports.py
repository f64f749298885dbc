"""The command that imports a debate, and its receipt."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from moothall.application.messages.requests import Command, StoreQuery
from moothall.domain.imports.source_debate import Past
from moothall.domain.scopes import Scope
from moothall.domain.values import Value

Result = Literal["imported", "unchanged", "changed", "id_taken"]


class ImportDebate(Command["ImportReceipt"]):
    past: Past
    stamp: str | None = None
    """Differs whenever the source may have changed, and says nothing of its words."""
    agents: Mapping[str, str] = Field(default_factory=dict)
    """By seat, the UUID of the agent that held it, which may be a removed one."""


class ImportReceipt(Value):
    id: str
    result: Result
    notes: tuple[str, ...] = ()


class FindImported(StoreQuery[set[str]]):
    """The ids that were imported under these very stamps, whose sources need not be read."""

    needs = Scope.ADMIN

    stamps: Mapping[str, str]
