"""Expiring debates under their workspaces' policies, and listing the legal holds."""

from pydantic import Field

from moothall.application.messages.erasure import HeldBack, Swept
from moothall.application.messages.fields import DebateId, OnlyIn
from moothall.application.messages.requests import Command, Query
from moothall.application.messages.views import Intervention
from moothall.domain.scopes import Scope
from moothall.domain.values import Value


class RunRetention(Command["RetentionRun"]):
    """Erase the texts of every debate that ended longer ago than its workspace keeps them."""

    needs, store_wide = Scope.MODERATE, False

    workspace: OnlyIn = None
    dry_run: bool = Field(False, strict=True, description="Only say what would be erased.")


class Expiry(Value):
    id: str = Field(description="Its UUID, once the readable id has gone with the other texts.")
    stream: str
    workspace: str
    ended_at: str


class RetentionRun(Value):
    dry_run: bool
    expired: list[Expiry]
    held: list[HeldBack] = Field(description="Due, and skipped.")
    out_of_reach: list[str] = Field(description="Damaged debates, and copies that are elsewhere.")
    swept: Swept | None = Field(description="Null if nothing was erased.")


class ListHolds(Query["HoldList"]):
    id: DebateId | None = Field(None, description="Only this debate's.")
    workspace: OnlyIn = None


class Hold(Intervention):
    """`seq` is its number, by which it is released."""

    id: str
    stream: str
    workspace: str


class HoldList(Value):
    holds: list[Hold]
