"""The interface through which the server hosts the dashboard's pages beside its APIs."""

from collections.abc import Mapping
from typing import Protocol

from fastapi import APIRouter, Request, Response

from moothall.application.messages.sessions import Session


class Pages(Protocol):
    router: APIRouter

    def owns(self, request: Request) -> bool:
        """Whether the path is a page's, even of one that does not exist."""

    def is_open(self, request: Request) -> bool:
        """Whether the path may be requested without signing in."""

    def session_of(self, request: Request) -> Session | None:
        """The session that this browser presents, which may have ended."""

    def error(
        self, request: Request, status: int, message: str, headers: Mapping[str, str] | None
    ) -> Response: ...
