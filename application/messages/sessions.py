"""Signing in: who a provider says someone is, and the session that they get."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from moothall.application.messages.fields import Line, Text
from moothall.domain.values import Value

MAX_GROUPS = 1000


class Identity(Value):
    """Only from a token that has been verified."""

    issuer: Text
    subject: Text
    name: Annotated[Line, Field(max_length=500)] | None = None
    email: Annotated[Line, Field(max_length=500)] | None = None
    groups: tuple[Text, ...] = Field((), max_length=MAX_GROUPS)


@dataclass(frozen=True)
class Session:
    token: str = field(repr=False)


Credential = str | Session | None
"""A string is an API key."""


@dataclass(frozen=True)
class NewSession:
    token: str = field(repr=False)
    seconds: int
