"""How models are named, and the one spelling under which each is recorded."""

import re
from typing import NamedTuple

from moothall.adapters.providers.http.services import SERVICES
from moothall.adapters.providers.programs.assistants import DIALECTS
from moothall.domain.errors import InvalidInput
from moothall.domain.values import OFFLINE

_PROGRAM = "cli"
_ALIASES = {"google": "gemini"}
_ARGUMENT = re.compile(r"\w[\w.:/@\[\]-]*", re.ASCII)  # nothing a program could take for a flag


class ModelName(NamedTuple):
    kind: str
    model: str = ""
    is_program: bool = False

    def __str__(self) -> str:
        return ":".join(filter(None, (_PROGRAM if self.is_program else "", self.kind, self.model)))


def parse_name(text: str) -> ModelName:
    kind, model = _split(text)
    kind = _ALIASES.get(kind, kind)
    if (kind in SERVICES and model) or (kind == OFFLINE and not model):
        return ModelName(kind, model)
    if kind == _PROGRAM:
        kind, model = _split(model)
    elif kind in SERVICES:  # `gemini` alone is an API with its model left out, not the program
        raise InvalidInput(f"'{text}' is not a model; write {kind}:MODEL.")
    if kind not in DIALECTS:
        known = [*(f"{name}:MODEL" for name in SERVICES), *(f"{_PROGRAM}:{d}" for d in DIALECTS)]
        raise InvalidInput(f"'{text}' is not a model; write {', '.join(known)} or {OFFLINE}.")
    if model and not _ARGUMENT.fullmatch(model):
        raise InvalidInput(
            f"'{model}' cannot be passed to {kind}: a model's name starts with a letter or digit, "
            "and holds only those and . _ - : / @ [ ]."
        )
    return ModelName(kind, model, is_program=True)


def _split(text: str) -> tuple[str, str]:
    kind, _, rest = text.partition(":")
    return kind.strip().casefold(), rest.strip()
