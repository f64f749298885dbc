"""Finding the tiers file, and reading one tier from it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from moothall.adapters.files import read_text
from moothall.adapters.mcp.tiers.schema import Tier, built_in_tier
from moothall.adapters.mcp.tiers.search_paths import USER_FOLDER, first_file
from moothall.application.messages.fields import explain
from moothall.domain.errors import InvalidInput, NotFound
from moothall.domain.texts import shorten

if TYPE_CHECKING:
    from yaml import Node

STANDARD = "standard"
MAX_VALUES = 50_000

_FILE = "tiers.yaml"


def load_tier(name: str) -> Tier:
    """Read afresh each time, so that an edit needs no restart."""
    named = os.environ.get("DEBATE_HALL_TIERS_FILE")
    path = first_file([*([named] if named else []), _FILE, USER_FOLDER / _FILE])
    tiers = _read(path) if path else {}
    if name in tiers:
        try:
            return TypeAdapter(dict[str, Tier]).validate_python({name: tiers[name]})[name]
        except ValidationError as error:
            raise InvalidInput(f"In {path}, {explain(error.errors())}") from None
    # A tier that is misspelt or has lost its name must not quietly become the built-in one.
    if slip := next((k for k in tiers if k.strip().casefold() in (name, "wind")), None):
        raise InvalidInput(f"{path} has `{slip}` at the top, where the tier `{name}` belongs.")
    if name == STANDARD:
        return built_in_tier()
    where = f"in {path}" if path else f"and no {_FILE}"
    known = shorten(", ".join(dict.fromkeys([*tiers, STANDARD])), 500)
    raise NotFound(f"There is no tier '{shorten(name, 80)}' {where}; choose from {known}.")


def _read(path: Path) -> dict[str, Any]:
    import yaml

    text = read_text(path)
    try:
        _require_modest(yaml.compose(text, yaml.SafeLoader), path)
        tiers = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InvalidInput(f"{path} is not valid YAML{line}: {error.problem}.") from None
    except yaml.reader.ReaderError as error:
        number = text.count("\n", 0, error.position) + 1
        raise InvalidInput(f"{path} has a control character at line {number}.") from None
    except RecursionError:
        raise InvalidInput(f"{path} is nested too deeply.") from None
    except (ValueError, LookupError, AttributeError, OverflowError):  # from PyYAML's converters
        raise InvalidInput(f"{path} has a date, number, escape or tag that is not valid.") from None
    if not isinstance(tiers, dict | None):
        raise InvalidInput(f"{path} must have the names of tiers as its top-level keys.")
    return {str(name): tier for name, tier in (tiers or {}).items()}


def _require_modest(root: "Node | None", path: Path) -> None:
    """Count each alias as what it stands for, before anything is built from it."""
    waiting: list[Any] = [root] if root else []
    seen = 0
    while waiting:
        item = waiting.pop()
        inside = item if isinstance(item, tuple) else item.value
        if not isinstance(inside, str):
            waiting += inside
            seen += len(inside)
        if seen > MAX_VALUES:
            raise InvalidInput(f"{path} expands to more than the limit of {MAX_VALUES:,} values.")
