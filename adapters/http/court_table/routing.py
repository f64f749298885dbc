"""What Court Table's routes share."""

import re
from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import BeforeValidator

from moothall.adapters.http.errors import COURT_TABLE, CourtTableError


def _digits(value: object) -> object:
    if not re.fullmatch(r"[+-]?[0-9]{1,19}", str(value)):
        raise ValueError("must be an integer")
    return value


Integer = Annotated[int, BeforeValidator(_digits)]
Id = Annotated[Integer, Path(alias="id")]


def resource(name: str) -> APIRouter:
    return APIRouter(
        prefix=f"{COURT_TABLE}/{name}",
        tags=["Court Table"],
        responses={"4XX": {"model": CourtTableError}, "5XX": {"model": CourtTableError}},
        generate_unique_id_function=lambda route: route.name,
    )
