"""REST documents in GitHub's published shapes, by way of the models that githubkit generates."""

from datetime import datetime
from functools import cache
from types import NoneType
from typing import Annotated, Literal, get_args, get_origin

from pydantic import BaseModel

_PLAIN = {str: "x", int: 1, bool: False, float: 1.0, datetime: "2026-01-05T09:30:00Z"}


@cache
def model(name):
    from githubkit_schemas.latest import models

    return getattr(models, name)


def document(name, /, **fields):
    """These fields, a filler for each other one that the schema requires, and a check of both."""
    whole = _filler(model(name)) | fields
    model(name).model_validate(whole)
    return whole


def _filler(kind):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is list:
        return []
    if origin is Literal:
        return arguments[0]
    if origin is not Annotated and NoneType in arguments:
        return None
    if arguments:
        return _filler(arguments[0])
    if issubclass(kind, BaseModel):
        kind.model_rebuild()
        required = {f.alias or name: f for name, f in kind.model_fields.items() if f.is_required()}
        return {name: _filler(field.annotation) for name, field in required.items()}
    return _PLAIN.get(kind)
