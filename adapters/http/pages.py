"""The interface through which the server hosts the dashboard's pages beside its APIs."""

from collections.abc import Mapping
from typing import Protocol

from fastapi import APIRouter, Request, Response


class Pages(Protocol):
    router: APIRouter

    def owns(self, request: Request) -> bool:
        """Whether the path is a page's, even of one that does not exist."""

    def is_open(self, request: Request) -> bool:
        """Whether the path may be requested without signing in."""

    def key_of(self, request: Request) -> str | None:
        """The API key with which this browser signed in."""

    def error(
        self, request: Request, status: int, message: str, headers: Mapping[str, str] | None
    ) -> Response: ...
