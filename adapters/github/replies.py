"""The few fields that are read from GitHub's replies.

githubkit's own models require every field of one API version, which an Enterprise server may lack.
"""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from moothall.domain.errors import Unavailable
from moothall.domain.github.sync import NODE_ID

T = TypeVar("T")

UNREADABLE = "The reply is not one that GitHub gives; check GITHUB_API_URL."

NodeId = Annotated[str, Field(pattern=f"^{NODE_ID.pattern}$")]


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Account(Reply):
    login: str


class Node(Reply):
    id: NodeId


def read_as(shape: type[T], document: object) -> T:
    try:
        return TypeAdapter(shape).validate_python(document)
    except ValidationError:
        raise Unavailable(UNREADABLE) from None
